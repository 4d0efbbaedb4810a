import { SparkError } from '../../core/errors.ts';
import { preview } from '../../executor/pairs.ts';

/** A record of a numeric RDD as a double. */
export function numberOf(value: unknown): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'bigint') return Number(value);
  throw new SparkError('NOT_NUMERIC', `A numeric action needs numbers, and met ${preview(value)}.`);
}

/**
 * The count, mean, variance and extremes of some numbers, kept by Welford's method.
 *
 * @example
 * const stats = await numbers.stats();
 * console.log(stats.mean(), stats.stdev());
 */
export class StatCounter {
  private n = 0;
  private total = 0;
  private average = 0;
  private squares = 0;
  private least = Infinity;
  private greatest = -Infinity;

  merge(value: number): this {
    const delta = value - this.average;
    this.n++;
    this.total += value;
    this.average += delta / this.n;
    this.squares += delta * (value - this.average);
    this.least = Math.min(this.least, value);
    this.greatest = Math.max(this.greatest, value);
    return this;
  }

  mergeStats(other: StatCounter): this {
    if (other.n === 0) return this;
    const n = this.n + other.n;
    const delta = other.average - this.average;
    this.squares += other.squares + (this.n === 0 ? 0 : (delta * delta * this.n * other.n) / n);
    this.average += delta * (other.n / n);
    this.n = n;
    this.total += other.total;
    this.least = Math.min(this.least, other.least);
    this.greatest = Math.max(this.greatest, other.greatest);
    return this;
  }

  count(): number {
    return this.n;
  }

  /** NaN where there are no numbers. */
  mean(): number {
    return this.total / this.n;
  }

  sum(): number {
    return this.total;
  }

  min(): number {
    return this.least;
  }

  max(): number {
    return this.greatest;
  }

  /** Of the population. */
  variance(): number {
    return this.squares / this.n;
  }

  sampleVariance(): number {
    return this.n > 1 ? this.squares / (this.n - 1) : NaN;
  }

  /** Of the population. */
  stdev(): number {
    return Math.sqrt(this.variance());
  }

  sampleStdev(): number {
    return Math.sqrt(this.sampleVariance());
  }

  /** As in PySpark, `stdev` and `variance` are those of a sample unless `sample` is false. */
  asDict(sample = true): Record<'count' | 'mean' | 'sum' | 'min' | 'max' | 'stdev' | 'variance', number> {
    const variance = sample ? this.sampleVariance() : this.variance();
    const { n: count, total: sum, least: min, greatest: max } = this;
    return { count, mean: this.mean(), sum, min, max, stdev: Math.sqrt(variance), variance };
  }

  toString(): string {
    return `(count: ${this.n}, mean: ${this.mean()}, stdev: ${this.stdev()}, max: ${this.greatest}, min: ${this.least})`;
  }
}

import { SparkError } from '../../core/errors.ts';
import { Decimal } from '../../core/values/decimal.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { compareKeys } from '../../executor/keys/compare.ts';
import { integerArgument, wrongArgument } from '../dataframe/arguments.ts';
import { Actions, emptyError } from './actions.ts';
import type { RDD } from './rdd.ts';
import { numberOf, StatCounter } from './stat-counter.ts';

type Numeric = number | bigint;

/** Adds exactly where either side is a bigint or a decimal, as the two forms of a bigint column's values need. */
function add(a: unknown, b: unknown): unknown {
  if (typeof a === 'number' && typeof b === 'number') return a + b;
  if (b instanceof Decimal) return b.plus(a as Decimal);
  if (a instanceof Decimal) return a.plus(b as Decimal);
  const [first, second] = [numberOf(a), numberOf(b)];
  return Number.isInteger(first) && Number.isInteger(second)
    ? BigInt(a as Numeric) + BigInt(b as Numeric)
    : first + second;
}

function isMissing(value: unknown): boolean {
  return value === null || value === undefined || Number.isNaN(value);
}

/** Each bucket includes its lower edge, and the last one its upper edge too. Gives -1 outside them. */
function bucketOf(edges: readonly unknown[], value: unknown): number {
  if (isMissing(value) || compareKeys(value, edges[0]) < 0 || compareKeys(value, edges.at(-1)) > 0) return -1;
  let [low, high] = [0, edges.length - 2];
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (compareKeys(value, edges[middle]) >= 0) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The actions on numbers. The approximate ones of Spark give the exact answer. */
export abstract class NumericActions<out T> extends Actions<T> {
  /** 0 for an empty RDD. */
  sum<N extends Numeric | Decimal>(this: RDD<N>, options?: RunOptions): Promise<N extends number ? number : N>;
  sum(options?: RunOptions): Promise<unknown> {
    return this.aggregate<unknown>(0, add, add, options);
  }

  /** The count, mean, variance and extremes, in one pass. */
  stats(this: RDD<Numeric>, options?: RunOptions): Promise<StatCounter> {
    return this.aggregate(
      new StatCounter(),
      (stats, value) => stats.merge(numberOf(value)),
      (a, b) => a.mergeStats(b),
      options,
    );
  }

  async mean(this: RDD<Numeric>, options?: RunOptions): Promise<number> {
    return (await this.stats(options)).mean();
  }

  async variance(this: RDD<Numeric>, options?: RunOptions): Promise<number> {
    return (await this.stats(options)).variance();
  }

  async stdev(this: RDD<Numeric>, options?: RunOptions): Promise<number> {
    return (await this.stats(options)).stdev();
  }

  async sampleVariance(this: RDD<Numeric>, options?: RunOptions): Promise<number> {
    return (await this.stats(options)).sampleVariance();
  }

  async sampleStdev(this: RDD<Numeric>, options?: RunOptions): Promise<number> {
    return (await this.stats(options)).sampleStdev();
  }

  /** The edges and the counts of so many even buckets, or of the buckets between these edges. */
  async histogram(buckets: number | readonly T[], options?: RunOptions): Promise<[edges: T[], counts: number[]]> {
    const edges = typeof buckets === 'number' ? await this.#evenEdges(buckets, options) : [...buckets];
    const isRising = edges.every((edge, i) => !isMissing(edge) && (i === 0 || compareKeys(edges[i - 1], edge) < 0));
    if (typeof buckets !== 'number' && (edges.length < 2 || !isRising)) {
      throw wrongArgument('VALUE_NOT_ALLOWED', 'buckets', 'two or more edges in rising order', buckets);
    }
    const count = (counts: number[], value: T): number[] => {
      const bucket = bucketOf(edges, value);
      if (bucket >= 0) counts[bucket]++;
      return counts;
    };
    const zero = new Array<number>(edges.length - 1).fill(0);
    return [edges as T[], await this.aggregate(zero, count, (a, b) => a.map((n, i) => n + b[i]), options)];
  }

  countApprox(_timeout?: number, _confidence?: number): Promise<number> {
    return this.count();
  }

  sumApprox(this: RDD<number>, _timeout?: number, _confidence?: number): Promise<number> {
    return this.sum();
  }

  meanApprox(this: RDD<Numeric>, _timeout?: number, _confidence?: number): Promise<number> {
    return this.mean();
  }

  countApproxDistinct(_relativeSD?: number): Promise<number> {
    return this.distinct().count();
  }

  async #evenEdges(buckets: number, options?: RunOptions): Promise<unknown[]> {
    integerArgument('buckets', buckets, 1);
    const stats = await (this.filter((value) => !isMissing(value)) as RDD<unknown> as RDD<number>).stats(options);
    if (stats.count() === 0) throw emptyError('histogram');
    const [min, max] = [stats.min(), stats.max()];
    if (min === max) return [min, max];
    if (!Number.isFinite(max - min))
      throw new SparkError('NOT_NUMERIC', 'Even buckets cannot hold an infinite number.');
    return [...Array.from({ length: buckets }, (_, i) => min + (i * (max - min)) / buckets), max];
  }
}

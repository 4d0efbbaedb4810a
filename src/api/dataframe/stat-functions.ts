import type { Datum } from '../../core/datum.ts';
import type { RunOptions } from '../../engine/engine.ts';
import type { Plan } from '../../plan/plan.ts';
import { choiceArgument, seedArgument, shareArgument, textArgument, wrongArgument } from './arguments.ts';
import { referenceOf } from './column.ts';
import type { DataFrame } from './dataframe.ts';
import type { Frame } from './frame.ts';
import { literalOf } from './literals.ts';
import { collectDatums, type Probe } from './rewrites/probe.ts';
import { association, crosstab, frequentItems, quantiles, stratifiedSample } from './rewrites/statistics.ts';
import type { ColumnOrName, Reference } from './typing/columns.ts';

/** The share to keep of each stratum. An object's keys are strings, which Spark casts to the column's type. */
export type Fractions = ReadonlyMap<unknown, number> | Readonly<Record<string, number>>;

export type Quantiles<Cols> = Cols extends string ? number[] : number[][];

const LEAST_SUPPORT = 1e-4;

/**
 * Statistics of a frame's columns.
 *
 * @example
 * const [median] = await df.stat.approxQuantile('result', [0.5], 0.01);
 */
export class DataFrameStatFunctions<R> {
  readonly #frame: Frame;

  /** @internal */
  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /** The quantiles of a numeric column, or of several. With a `relativeError` of 0 they are exact. */
  async approxQuantile<Cols extends Reference<R> | readonly Reference<R>[]>(
    col: Cols,
    probabilities: readonly number[],
    relativeError: number,
    options?: RunOptions,
  ): Promise<Quantiles<Cols>> {
    const names = [col].flat().map((name) => textArgument('col', name));
    const wanted = probabilities.map((probability) => shareArgument('probabilities', probability));
    const error = shareArgument('relativeError', relativeError, Number.POSITIVE_INFINITY);
    const row = await this.#row((probe, input) => quantiles(probe, input, names, wanted, error), options);
    const lists = row.map((list) => list ?? []);
    return (typeof col === 'string' ? lists[0] : lists) as Quantiles<Cols>;
  }

  /** Pearson's correlation of two numeric columns, in which a null counts as 0. */
  async corr(col1: Reference<R>, col2: Reference<R>, method: 'pearson' = 'pearson'): Promise<number> {
    choiceArgument('method', method, ['pearson']);
    return this.#association('corr', col1, col2);
  }

  /** The sample covariance of two numeric columns, in which a null counts as 0. */
  cov(col1: Reference<R>, col2: Reference<R>): Promise<number> {
    return this.#association('cov', col1, col2);
  }

  /** Counts each pair of values: a row for each value of `col1`, and a column for each of `col2`. */
  crosstab(col1: Reference<R>, col2: Reference<R>): DataFrame {
    const names = [textArgument('col1', col1), textArgument('col2', col2)] as const;
    return this.#frame.rewrite((probe, input) => crosstab(probe, input, ...names));
  }

  /** For each column, an array that holds every value with at least this share of the rows, and maybe others. */
  freqItems(cols: readonly Reference<R>[], support: number | { readonly support?: number } = {}): DataFrame {
    const share = shareArgument('support', typeof support === 'number' ? support : (support.support ?? 0.01));
    if (share < LEAST_SUPPORT)
      throw wrongArgument('VALUE_OUT_OF_BOUNDS', 'support', `at least ${LEAST_SUPPORT}`, share);
    if (!Array.isArray(cols) || cols.length === 0)
      throw wrongArgument('NOT_LIST_OR_TUPLE', 'cols', 'a list of names', cols);
    return this.#frame.derive(frequentItems(this.#frame.plan, cols, share));
  }

  /** Keeps a random share of each stratum, and none of the others: `sampleBy('key', new Map([[0, 0.1], [1, 0.5]]))`. */
  sampleBy(
    col: ColumnOrName<R>,
    fractions: Fractions,
    seed?: number | bigint | { readonly seed?: number | bigint },
  ): DataFrame<R> {
    const entries: [unknown, unknown][] = fractions instanceof Map ? [...fractions] : Object.entries(fractions);
    const shares = entries.map(
      ([value, fraction]) => [literalOf(value), shareArgument('fractions', fraction)] as const,
    );
    const start = seedArgument(typeof seed === 'object' ? seed?.seed : seed);
    return this.#frame.derive(stratifiedSample(this.#frame.plan, referenceOf(col), shares, start));
  }

  async #association(measure: 'corr' | 'cov', col1: unknown, col2: unknown): Promise<number> {
    const names = [textArgument('col1', col1), textArgument('col2', col2)] as const;
    const [value] = await this.#row((probe, input) => association(probe, input, measure, names));
    return value as number;
  }

  #row(build: (probe: Probe, input: Plan) => Promise<Plan>, options?: RunOptions): Promise<Datum[]> {
    const { runtime, plan } = this.#frame;
    return runtime.run(async (signal) => {
      const probe = runtime.probe(signal);
      return (await collectDatums(probe, await build(probe, plan))).rows[0];
    }, options);
  }
}

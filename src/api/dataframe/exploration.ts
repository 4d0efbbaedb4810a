import { isPlainObject, seedArgument, shareArgument, textArgument, wrongArgument } from './arguments.ts';
import { referencesOf } from './column.ts';
import { Combinations } from './combinations.ts';
import type { DataFrame } from './dataframe.ts';
import { DataFrameNaFunctions } from './na-functions.ts';
import { Observation } from './observation.ts';
import { inStableOrder, splitsOf } from './rewrites/splits.ts';
import { describe, summary } from './rewrites/statistics.ts';
import { DataFrameStatFunctions } from './stat-functions.ts';
import type { ColumnOf, Many, Reference } from './typing/columns.ts';

type Seed = number | bigint;

export interface SampleOptions {
  readonly fraction?: number;
  readonly withReplacement?: boolean;
  readonly seed?: Seed;
}

/** The methods of a DataFrame that clean, sample and summarise it. */
export abstract class Exploration<R> extends Combinations<R> {
  /** Handles missing values: `df.na.fill(0)`. */
  get na(): DataFrameNaFunctions<R> {
    return new DataFrameNaFunctions(this);
  }

  /** Statistics: `await df.stat.corr('height', 'weight')`. */
  get stat(): DataFrameStatFunctions<R> {
    return new DataFrameStatFunctions(this);
  }

  /** The same as `na.drop`. */
  declare readonly dropna: DataFrameNaFunctions<R>['drop'];
  /** The same as `na.fill`. */
  declare readonly fillna: DataFrameNaFunctions<R>['fill'];
  /** The same as `na.replace`. */
  declare readonly replace: DataFrameNaFunctions<R>['replace'];
  /** The same as `stat.approxQuantile`. */
  declare readonly approxQuantile: DataFrameStatFunctions<R>['approxQuantile'];
  /** The same as `stat.corr`. */
  declare readonly corr: DataFrameStatFunctions<R>['corr'];
  /** The same as `stat.cov`. */
  declare readonly cov: DataFrameStatFunctions<R>['cov'];
  /** The same as `stat.crosstab`. */
  declare readonly crosstab: DataFrameStatFunctions<R>['crosstab'];
  /** The same as `stat.freqItems`. */
  declare readonly freqItems: DataFrameStatFunctions<R>['freqItems'];
  /** The same as `stat.sampleBy`. */
  declare readonly sampleBy: DataFrameStatFunctions<R>['sampleBy'];

  /** The count, mean, standard deviation, least and greatest value of these, or all, numeric and string columns. */
  describe(...cols: Many<Reference<R>>): DataFrame {
    const names = cols.flat().map((name) => textArgument('cols', name));
    return this.rewrite((probe, input) => describe(probe, input, names));
  }

  /** `describe` with quartiles, or with the statistics of your choice: `df.summary('count', '90%')`. */
  summary(...statistics: Many<string>): DataFrame {
    const names = statistics.flat().map((name) => textArgument('statistics', name));
    return this.rewrite((probe, input) => summary(probe, input, names));
  }

  /** A random share of the rows: `df.sample(0.1)`, `df.sample(0.1, { seed: 42 })`, `df.sample(true, 2.5)`. */
  sample(fraction: number, seed?: Seed | SampleOptions): DataFrame<R>;
  sample(withReplacement: boolean, fraction: number, seed?: Seed | SampleOptions): DataFrame<R>;
  sample(options: SampleOptions & { readonly fraction: number }): DataFrame<R>;
  sample(...args: unknown[]): DataFrame<R> {
    const numbers = args.filter((arg) => typeof arg === 'number' || typeof arg === 'bigint');
    const { withReplacement = args[0], fraction = numbers[0], seed = numbers[1] } = args.find(isPlainObject) ?? {};
    const repeats = withReplacement === true;
    const upper = shareArgument('fraction', fraction, repeats ? Number.POSITIVE_INFINITY : 1);
    return this.derive({
      kind: 'sample',
      input: this.plan,
      lower: 0,
      upper,
      withReplacement: repeats,
      seed: seedArgument(seed),
    });
  }

  /** Deals each row to one frame, by weight: `const [train, test] = df.randomSplit([0.8, 0.2], 42)`. */
  randomSplit(weights: readonly number[], seed?: Seed | { readonly seed?: Seed }): DataFrame<R>[] {
    const shares = weights.map((weight) => shareArgument('weights', weight, Number.POSITIVE_INFINITY));
    if (!shares.some((share) => share > 0))
      throw wrongArgument('VALUE_NOT_POSITIVE', 'weights', 'more than 0 in sum', weights);
    const start = seedArgument(typeof seed === 'object' ? seed?.seed : seed);
    return splitsOf(this.rewrite(inStableOrder).plan, shares, start).map((split) => this.derive(split));
  }

  /** Computes aggregates of the rows that pass, for an Observation or, by a name, for a stream's progress. */
  observe(observation: Observation | string, ...exprs: Many<ColumnOf<R>>): DataFrame<R> {
    const metrics = referencesOf(exprs);
    if (metrics.length === 0) throw wrongArgument('CANNOT_BE_EMPTY', 'exprs', 'at least one aggregate', exprs);
    const name =
      observation instanceof Observation
        ? observation.listenTo(this.runtime)
        : textArgument('observation', observation);
    return this.derive({ kind: 'observe', input: this.plan, name, metrics });
  }
}

const SHORTCUTS = {
  na: { dropna: 'drop', fillna: 'fill', replace: 'replace' },
  stat: {
    approxQuantile: 'approxQuantile',
    corr: 'corr',
    cov: 'cov',
    crosstab: 'crosstab',
    freqItems: 'freqItems',
    sampleBy: 'sampleBy',
  },
};

// Their types are declared above, so that each signature is written once.
for (const [group, methods] of Object.entries(SHORTCUTS)) {
  for (const [shortcut, method] of Object.entries(methods)) {
    function value(this: Record<string, Record<string, (...args: unknown[]) => unknown>>, ...args: unknown[]): unknown {
      return this[group][method](...args);
    }
    Object.defineProperty(Exploration.prototype, shortcut, { value, writable: true, configurable: true });
  }
}

import type { Literal } from '../../plan/expression.ts';
import { choiceArgument, integerArgument, isPlainObject, textArgument, wrongArgument } from './arguments.ts';
import type { DataFrame } from './dataframe.ts';
import type { Frame } from './frame.ts';
import { literalOf } from './literals.ts';
import { dropMissing, fillMissing, fillMissingByName, replaceValues } from './rewrites/missing-values.ts';
import type { Name, Reference } from './typing/columns.ts';
import type { NotNull, Nullable } from './typing/rows.ts';

export type Fill = string | number | bigint | boolean;

export type Subset<R> = Reference<R> | readonly Reference<R>[];

/** The columns, alone or as the option `subset`. */
export type SubsetArgument<R> = Subset<R> | { readonly subset?: Subset<R> } | null;

export interface DropOptions<R> {
  /** Drops a row where `any` (the default) or `all` of the values are missing. */
  readonly how?: 'any' | 'all';
  /** Keeps the rows that have at least this many values, whatever `how` says. */
  readonly thresh?: number | null;
  readonly subset?: Subset<R> | null;
}

export type DropArguments<R> =
  | [options?: DropOptions<R>]
  | [subset: readonly Reference<R>[]]
  | [how: 'any' | 'all', options: DropOptions<R> | readonly Reference<R>[]]
  | [how: 'any' | 'all', thresh?: number | null, subset?: Subset<R>];

export type Fills<R> = { readonly [K in Name<R>]?: Fill };

export type Filled<R, V> = [V] extends [Fill] ? R : NotNull<R, keyof V>;

export type ReplaceArguments<R, To> =
  | [toReplace: Fill | readonly Fill[], value: To | readonly To[], subset?: SubsetArgument<R>]
  | [replacements: ReadonlyMap<Fill, To> | Readonly<Record<string, To>>, subset?: SubsetArgument<R>];

export type Replaced<R, To> = null extends To ? Nullable<R> : R;

function subsetOf(given: unknown): string[] | undefined {
  const subset = isPlainObject(given) ? given.subset : given;
  return subset === undefined || subset === null
    ? undefined
    : [subset].flat().map((name) => textArgument('subset', name));
}

function fillOf(value: unknown): Literal {
  if (['string', 'number', 'bigint', 'boolean'].includes(typeof value)) return literalOf(value);
  throw wrongArgument('NOT_BOOL_OR_DICT_OR_FLOAT_OR_INT_OR_STR', 'value', 'a number, a string or a boolean', value);
}

function pairsOf(from: unknown, to: unknown): [unknown, unknown][] {
  const sources = [from].flat();
  if (to === undefined) throw wrongArgument('ARGUMENT_REQUIRED', 'value', 'the replacement, or null', to);
  if (Array.isArray(to) && to.length !== sources.length) {
    throw wrongArgument('LENGTH_SHOULD_BE_THE_SAME', 'value', `${sources.length} replacements`, to);
  }
  return sources.map((source, index) => [source, Array.isArray(to) ? to[index] : to]);
}

/**
 * Handles missing values, which are null and NaN.
 *
 * @example
 * df.na.fill({ age: 0, name: 'unknown' }).na.drop();
 */
export class DataFrameNaFunctions<R> {
  readonly #frame: Frame;

  /** @internal */
  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /** Drops the rows that miss values: `drop()`, `drop('all')`, `drop({ thresh: 2, subset: ['a', 'b', 'c'] })`. */
  drop(...args: DropArguments<R>): DataFrame<R> {
    const given: unknown[] = args;
    const {
      how = typeof given[0] === 'string' ? given[0] : 'any',
      thresh = given.find((arg) => typeof arg === 'number'),
      subset = given[2] ?? given.find(Array.isArray),
    } = given.find(isPlainObject) ?? {};
    const byHow = choiceArgument('how', how, ['any', 'all']) === 'all' ? 1 : undefined;
    const least = thresh === undefined || thresh === null ? byHow : integerArgument('thresh', thresh);
    const names = subsetOf(subset);
    return this.#frame.rewrite((probe, input) => dropMissing(probe, input, least, names));
  }

  /** Fills the missing values of the columns whose type suits the value, or of named columns: `fill({ age: 0 })`. */
  fill<V extends Fill | Fills<R>>(
    value: V & (V extends Fill ? unknown : Record<Exclude<keyof V, Name<R>>, never>),
    subset?: SubsetArgument<R>,
  ): DataFrame<Filled<R, V>> {
    if (isPlainObject(value)) {
      const fills = Object.entries(value).map(([name, fill]) => [name, fillOf(fill)] as const);
      return this.#frame.rewrite((probe, input) => fillMissingByName(probe, input, fills));
    }
    const [fill, names] = [fillOf(value), subsetOf(subset)];
    return this.#frame.rewrite((probe, input) => fillMissing(probe, input, fill, names));
  }

  /** Replaces values by others of their kind, or by null: `replace(['n/a', '-'], null)`, `replace(new Map([[1, 2]]))`. */
  replace<To extends Fill | null>(...args: ReplaceArguments<R, To>): DataFrame<Replaced<R, To>> {
    const [first, second, third]: unknown[] = args;
    const listed = first instanceof Map ? [...first] : isPlainObject(first) ? Object.entries(first) : undefined;
    const pairs = listed ?? pairsOf(first, second);
    const kinds = new Set(
      pairs.flat().flatMap((value) => (value === null ? [] : (typeof value).replace('bigint', 'number'))),
    );
    if (kinds.size > 1) {
      throw wrongArgument(
        'MIXED_TYPE_REPLACEMENT',
        'toReplace',
        'of one type with its replacements (a Map takes numbers as keys)',
        first,
      );
    }
    const replacements = pairs.map(([from, to]) => [fillOf(from), literalOf(to)] as const);
    const names = subsetOf(listed ? (third ?? second) : third);
    return this.#frame.rewrite((probe, input) => replaceValues(probe, input, replacements, names));
  }
}

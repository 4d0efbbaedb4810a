/**
 * How a built-in function is written. One entry gives its SQL name, its `F.*` form, its line in the reference, its
 * signature, its result type and its lowering:
 *
 * ```ts
 * scalar({
 *   name: 'repeat',
 *   doc: 'The text, `n` times over.',
 *   args: { str: STRING, n: INT },
 *   returns: STRING,
 *   sql: ([str, n]) => `repeat(${str}, ${n})`,
 * });
 * ```
 *
 * Where the result depends on the arguments' types or constant values, the entry has `resolve` in place of the last
 * two. It returns an implementation, or an expression built of other functions.
 */
import type { DataType, StructField } from '../core/types.ts';
import type { Call } from './call.ts';
import type { Expected } from './coercion/type-class.ts';
import type { RowCallback } from './sql/context.ts';
import type { AggregateSql, Apply, ScalarSql, Typed, WindowUse } from './typed.ts';

export interface Parameter {
  readonly kind: 'parameter';
  /** Arguments are cast to this as Spark's `ImplicitCastInputTypes` does. */
  readonly expected: Expected;
  readonly optional?: boolean;
  /** Stands in for an argument that was left out, and shows in the column's name. */
  readonly fallback?: Typed;
  readonly rest?: boolean;
  /** In `F.*` a string here is a value, as in PySpark, where elsewhere it names a column. */
  readonly literal?: boolean;
}

export type ParameterSpec = Expected | Parameter;

export function parameter(spec: ParameterSpec): Parameter {
  return 'kind' in spec && spec.kind === 'parameter' ? spec : { kind: 'parameter', expected: spec };
}

export function optional(spec: ParameterSpec, fallback?: Typed): Parameter {
  return { ...parameter(spec), optional: true, fallback };
}

/** Any number of further arguments, none included. */
export function rest(spec: ParameterSpec): Parameter {
  return { ...parameter(spec), rest: true };
}

export function literalArg(spec: ParameterSpec): Parameter {
  return { ...parameter(spec), literal: true };
}

interface Signature {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** One sentence for the reference and the editor. Operators and internal functions have none, and no `F.*` form. */
  readonly doc?: string;
  /** The parameters, in order. */
  readonly args: Readonly<Record<string, ParameterSpec>>;
  /** Spark takes `name => value` for this function, with the names in `args`. */
  readonly named?: boolean;
}

type OfArgs<T> = T | ((args: readonly Typed[]) => T);

interface Implementation {
  readonly returns: OfArgs<DataType>;
  /** By default a scalar is nullable where an argument is, and an aggregate always. */
  readonly nullable?: OfArgs<boolean>;
  /** The generated column name, where it is not `name(arg, …)` with the name as it was called. */
  readonly text?: OfArgs<string>;
  /** The arguments that the lowering gets, where `resolve` has cast, bound, added or dropped some. */
  readonly operands?: readonly Typed[];
  /** Tells apart calls that `operands` alone does not, such as those with different dropped constants. */
  readonly variant?: string;
}

/**
 * `sql` gives DuckDB SQL of exactly the result's `sqlType` that can stand as an operand, so an infix form needs
 * parentheses. It may use an operand several times: a large one is then bound once. `js` runs on each row's `Datum`s,
 * for where DuckDB cannot give Spark's answer; a null argument gives null unless `nulls` is set.
 */
export type Scalar = Implementation &
  Pick<Apply, 'volatile' | 'unfoldable'> &
  ({ readonly sql: ScalarSql } | { readonly js: RowCallback; readonly nulls?: boolean });

/** `sql` combines one or more calls of `emit.aggregate`. Operands may only appear inside those. */
export type Aggregate = Implementation & { readonly sql: AggregateSql };

export interface Generator {
  /** An array with one element for each row. */
  readonly elements: Typed;
  readonly columns: readonly StructField[];
  readonly position?: boolean;
  readonly spread?: boolean;
  readonly outer?: boolean;
  readonly text?: string;
}

type Resolver<T> = { readonly resolve: (args: readonly Typed[], call: Call) => T };

interface AggregateTraits {
  /** Set on window functions, which need OVER. */
  readonly window?: WindowUse;
  /** It takes WITHIN GROUP, and finds the keys in `call.withinGroup`. */
  readonly withinGroup?: boolean;
  /** It takes IGNORE NULLS, and finds it in `call.ignoreNulls`. */
  readonly ignoreNulls?: boolean;
}

export type ScalarDefinition = Signature & { readonly kind: 'scalar' } & Resolver<Scalar | Typed>;
export type AggregateDefinition = Signature & AggregateTraits & { readonly kind: 'aggregate' } & Resolver<Aggregate>;
export type GeneratorDefinition = Signature & { readonly kind: 'generator' } & Resolver<Generator>;
export type Definition = ScalarDefinition | AggregateDefinition | GeneratorDefinition;

export function scalar(entry: Signature & (Scalar | Resolver<Scalar | Typed>)): ScalarDefinition {
  return { ...entry, kind: 'scalar', resolve: 'resolve' in entry ? entry.resolve : () => entry };
}

export function aggregate(entry: Signature & AggregateTraits & (Aggregate | Resolver<Aggregate>)): AggregateDefinition {
  return { ...entry, kind: 'aggregate', resolve: 'resolve' in entry ? entry.resolve : () => entry };
}

export function generator(entry: Signature & Resolver<Generator>): GeneratorDefinition {
  return { ...entry, kind: 'generator' };
}

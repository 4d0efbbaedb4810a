/** Unresolved expressions: what the parser, the DataFrame API and the Connect server build. */
import type { Datum } from '../core/datum.ts';
import type { Origin } from '../core/errors.ts';
import type { DataType, Metadata } from '../core/types.ts';
import type { ForeignCode, Plan } from './plan.ts';

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly origin?: Origin;
}

export interface Literal extends Node<'literal'> {
  readonly type: DataType;
  readonly value: Datum;
}

/** `DATE '…'` and its kin, whose value depends on the session's time zone. */
export interface DatetimeLiteral extends Node<'datetimeLiteral'> {
  readonly type: 'date' | 'timestamp' | 'timestamp_ltz' | 'timestamp_ntz';
  readonly text: string;
}

/** A column, a field of one, or a lambda's parameter. With `planId`, the column of the frame that has this id. */
export interface ColumnReference extends Node<'column'> {
  readonly parts: readonly string[];
  readonly planId?: number;
}

/** `*`, `t.*`, `address.*` or `* EXCEPT (a, b.c)`. `count(*)` is a call with a star. */
export interface Star extends Node<'star'> {
  readonly target?: readonly string[];
  readonly except?: readonly (readonly string[])[];
  readonly planId?: number;
}

/** The columns whose whole name matches a regular expression. */
export interface RegexColumns extends Node<'regexColumns'> {
  readonly pattern: string;
}

/**
 * A function or an operator, by its lower-case name in Spark's registry or on Spark Connect: `+ - * / % div`,
 * `= <=> < <= > >=`, `and or not`, `& | ^ ~ << >> >>>`, `negative`, `positive`, `concat` for `||`, `isnull`,
 * `isnotnull`, `in(value, …list)`, `between(value, low, high)`, `like` and `ilike(value, pattern[, escape])`, `rlike`,
 * `when(condition, value, …[, otherwise])` for CASE, `struct` for a row constructor. `a != b` is `not(a = b)`.
 * Keywords become string literals: `extract('YEAR', d)`, `timestampadd('DAY', n, t)`.
 */
export interface Call extends Node<'call'> {
  readonly name: string;
  readonly args: readonly Expression[];
  readonly distinct?: boolean;
  readonly filter?: Expression;
  readonly ignoreNulls?: boolean;
  readonly withinGroup?: readonly SortOrder[];
}

/** `name => value` among the arguments of a call. */
export interface NamedArgument extends Node<'namedArgument'> {
  readonly name: string;
  readonly value: Expression;
}

export interface Cast extends Node<'cast'> {
  readonly child: Expression;
  readonly type: DataType;
  /** Without a mode, `spark.sql.ansi.enabled` decides. */
  readonly mode?: 'try' | 'ansi' | 'legacy';
}

/** Several names go with a generator that gives several columns. */
export interface Alias extends Node<'alias'> {
  readonly child: Expression;
  readonly names: readonly string[];
  readonly metadata?: Metadata;
}

/** `child[key]`, or `child.key` with a string literal. */
export interface Extract extends Node<'extract'> {
  readonly child: Expression;
  readonly key: Expression;
}

/** `withField`, or without a value `dropFields`. */
export interface UpdateField extends Node<'updateField'> {
  readonly child: Expression;
  readonly path: readonly string[];
  readonly value?: Expression;
}

export interface SortOrder extends Node<'sortOrder'> {
  readonly child: Expression;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export type FrameBound =
  | { readonly kind: 'unboundedPreceding' | 'currentRow' | 'unboundedFollowing' }
  | { readonly kind: 'preceding' | 'following'; readonly offset: Expression };

export interface WindowFrame {
  readonly unit: 'rows' | 'range';
  readonly lower: FrameBound;
  readonly upper: FrameBound;
}

export interface WindowSpec {
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortOrder[];
  readonly frame?: WindowFrame;
}

/** `child OVER (…)`. The parser has put the definitions of named windows in place. */
export interface Over extends Node<'over'> {
  readonly child: Expression;
  readonly spec: WindowSpec;
}

export interface Lambda extends Node<'lambda'> {
  readonly parameters: readonly string[];
  readonly body: Expression;
}

export interface Subquery extends Node<'subquery'> {
  readonly form: 'scalar' | 'exists' | 'in';
  readonly plan: Plan;
  /** The left side of `IN`: one expression for each column of the subquery. */
  readonly values?: readonly Expression[];
}

/** An expression string. It stays text, so that a cluster parses it with Spark's own grammar. */
export interface SqlExpression extends Node<'sqlExpression'> {
  readonly text: string;
}

/** A user's function of one row. */
export interface Udf extends ForeignCode {
  readonly name: string;
  readonly returnType: DataType;
  readonly deterministic: boolean;
  /** It takes the rows of a group instead, as one array of structs. */
  readonly aggregates?: boolean;
  /** The names under which a call passes its last arguments. */
  readonly keywords?: readonly string[];
}

export interface UdfCall extends Node<'udf'> {
  readonly udf: Udf;
  readonly args: readonly Expression[];
}

export type Expression =
  | Literal
  | DatetimeLiteral
  | ColumnReference
  | Star
  | RegexColumns
  | Call
  | NamedArgument
  | Cast
  | Alias
  | Extract
  | UpdateField
  | SortOrder
  | Over
  | Lambda
  | Subquery
  | SqlExpression
  | UdfCall;

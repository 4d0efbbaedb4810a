/** The functions whose name or arguments in PySpark are not those of SQL. */
import type { Call, Expression } from '../../../plan/expression.ts';
import { isPlainObject } from '../arguments.ts';
import { type AnyColumn, type Column, expressionOf, placed, referenceOf, referencesOf } from '../column.ts';
import type { ArgumentUses, ArgumentValue, ColumnOrName, Many, Numeric, Untyped } from '../typing/columns.ts';
import type { Argument } from './builtin.ts';

type Of<T, A> = Column<T, string, ArgumentUses<A>>;

function apply(name: string, args: readonly Expression[], traits?: Pick<Call, 'distinct' | 'ignoreNulls'>): AnyColumn {
  return placed({ kind: 'call', name, args, ...traits });
}

function argumentsOf(...values: (Argument | undefined)[]): Expression[] {
  return values
    .filter((value) => value !== undefined)
    .map((value) => (typeof value === 'string' ? referenceOf : expressionOf)(value));
}

/** The number of distinct combinations of these columns in which none is null. */
export function count_distinct<const C extends Many<ColumnOrName>>(...cols: C): Of<number, C> {
  return apply('count', referencesOf(cols), { distinct: true });
}

/** The same as `count_distinct`. */
export const countDistinct: typeof count_distinct = count_distinct;

/** The sum of the distinct values. */
export function sum_distinct<A extends ColumnOrName>(col: A): Of<Numeric<number | bigint, ArgumentValue<A>> | null, A> {
  return apply('sum', [referenceOf(col)], { distinct: true });
}

/** The same as `sum_distinct`. */
export const sumDistinct: typeof sum_distinct = sum_distinct;

/** The distinct values, joined by a delimiter, which is a value. */
export function listagg_distinct<A extends ColumnOrName>(
  col: A,
  delimiter?: string | Uint8Array | Column,
): Of<Untyped, A> {
  const separator = delimiter === undefined ? [] : [expressionOf(delimiter)];
  return apply('listagg', [referenceOf(col), ...separator], { distinct: true });
}

/** The same as `listagg_distinct`. */
export const string_agg_distinct: typeof listagg_distinct = listagg_distinct;

/** The value in the row at `offset` of the window's frame, counted from 1. */
export function nth_value<A extends ColumnOrName>(
  col: A,
  offset: number,
  ignoreNulls: boolean | { readonly ignoreNulls?: boolean } = false,
): Of<ArgumentValue<A> | null, A> {
  const skips = isPlainObject(ignoreNulls) ? ignoreNulls.ignoreNulls : ignoreNulls;
  return apply('nth_value', argumentsOf(col, offset), skips ? { ignoreNulls: true } : undefined);
}

/** In a rollup, cube or grouping sets: 1 where the row sums over this column, and 0 where it is grouped by it. */
export function grouping<A extends ColumnOrName>(col: A): Of<number, A> {
  return apply('grouping', [referenceOf(col)]);
}

/** The `grouping` of each grouping column, as the bits of one number. */
export function grouping_id<const C extends Many<ColumnOrName>>(...cols: C): Of<number, C> {
  return apply('grouping_id', referencesOf(cols));
}

/** The URI of the file that the row was read from: `files.withColumn('source', F.input_file_name())`. */
export function input_file_name(): Column<string, string, never> {
  return apply('input_file_name', []);
}

/** A map of keys and values in turn: `F.create_map(F.lit('a'), 'x', F.lit('b'), 'y')`. */
export function create_map<const C extends Many<ColumnOrName>>(...cols: C): Of<Map<Untyped, Untyped>, C> {
  return apply('map', referencesOf(cols));
}

/** The natural logarithm, or with two arguments the logarithm to the base that comes first. */
export function log<A extends Argument, B extends Argument = never>(arg1: A, arg2?: B): Of<number | null, A | B> {
  return apply(arg2 === undefined ? 'ln' : 'log', argumentsOf(arg1, arg2));
}

/** The number with every bit flipped. */
export function bitwise_not<A extends ColumnOrName>(col: A): Of<ArgumentValue<A>, A> {
  return apply('~', [referenceOf(col)]);
}

/** The same as `bitwise_not`. */
export const bitwiseNOT: typeof bitwise_not = bitwise_not;

/** The number with the opposite sign. */
export function negate<A extends ColumnOrName>(col: A): Of<ArgumentValue<A>, A> {
  return apply('negative', [referenceOf(col)]);
}

/** The opposite of a condition. */
export function not<A extends ColumnOrName>(col: A): Of<ArgumentValue<A>, A> {
  return apply('not', [referenceOf(col)]);
}

/** The text without spaces at both ends, or without the characters in the column `characters`. */
export function trim<A extends ColumnOrName, B extends ColumnOrName = never>(
  col: A,
  characters?: B,
): Of<ArgumentValue<A>, A | B> {
  return apply('trim', argumentsOf(characters, col));
}

/** The text without spaces at its start, or without the characters in the column `characters`. */
export function ltrim<A extends ColumnOrName, B extends ColumnOrName = never>(
  col: A,
  characters?: B,
): Of<ArgumentValue<A>, A | B> {
  return apply('ltrim', argumentsOf(characters, col));
}

/** The text without spaces at its end, or without the characters in the column `characters`. */
export function rtrim<A extends ColumnOrName, B extends ColumnOrName = never>(
  col: A,
  characters?: B,
): Of<ArgumentValue<A>, A | B> {
  return apply('rtrim', argumentsOf(characters, col));
}

/** The timestamp some units later: `F.timestamp_add('HOUR', F.lit(2), 'time')`. */
export function timestamp_add<A extends Argument, B extends Argument>(
  unit: string,
  quantity: A,
  ts: B,
): Of<Date | null, A | B> {
  return apply('timestampadd', [expressionOf(unit), ...argumentsOf(quantity, ts)]);
}

/** The whole units from one timestamp to another: `F.timestamp_diff('DAY', 'start', 'end')`. */
export function timestamp_diff<A extends Argument, B extends Argument>(
  unit: string,
  start: A,
  end: B,
): Of<number | null, A | B> {
  return apply('timestampdiff', [expressionOf(unit), ...argumentsOf(start, end)]);
}

/** The functions that make a column of something else: a name, a value, SQL text. */

import { textArgument } from '../arguments.ts';
import { type AnyColumn, Column, conditionOf, expressionOf, named, placed, referenceOf } from '../column.ts';
import type { DataFrame } from '../dataframe.ts';
import type {
  ArgumentUses,
  ArgumentValue,
  ColumnOrName,
  Known,
  OperandUses,
  OperandValue,
  OutputName,
  Untyped,
} from '../typing/columns.ts';

type Sorted<C> = Column<Untyped, string, ArgumentUses<C>>;

/** A column by name: `F.col('age')`, `F.col('address.city')`, `F.col('*')`. */
export function col<S extends string>(name: S): Column<ArgumentValue<S>, OutputName<S>, Known<S>> {
  return placed(named(textArgument('col', name)));
}

/** The same as `col`. */
export const column: typeof col = col;

/** A constant: `F.lit(1)`, `F.lit('text')`, `F.lit([1, 2])`. A whole number is an int where it fits. */
export function lit<V>(value: V): Column<OperandValue<V>, string, OperandUses<V>> {
  if (Array.isArray(value))
    return placed({ kind: 'call', name: 'array', args: value.map((each) => lit(each).expression) });
  return new Column(expressionOf(value));
}

/** A SQL expression: `F.expr('price * (1 - discount)')`. */
export function expr(text: string): Column<Untyped, string, never> {
  return placed({ kind: 'sqlExpression', text: textArgument('str', text) }) as Column<Untyped, string, never>;
}

/** Starts a choice between values: `F.when(F.col('age').lt(18), 'minor').otherwise('adult')`. */
export function when<C extends Column, V>(
  condition: C,
  value: V,
): Column<OperandValue<V> | undefined, string, OperandUses<C | V>> {
  return placed({ kind: 'call', name: 'when', args: [conditionOf(condition), expressionOf(value)] });
}

/** Calls a SQL function, or a registered one, by its name: `F.call_function('upper', 'name')`. */
export function call_function(funcName: string, ...cols: ColumnOrName[]): Column {
  return placed({ kind: 'call', name: textArgument('funcName', funcName).toLowerCase(), args: cols.map(referenceOf) });
}

/** The same as `call_function`. */
export const call_udf: typeof call_function = call_function;

/** Marks a frame as small enough to be sent to every executor of a cluster: `big.join(F.broadcast(small), 'id')`. */
export function broadcast<R>(df: DataFrame<R>): DataFrame<R> {
  return df.hint('broadcast');
}

function columnOf(col: unknown): AnyColumn {
  return new Column(referenceOf(col));
}

/** Sorts upwards, nulls first. */
export function asc<C extends ColumnOrName>(col: C): Sorted<C> {
  return columnOf(col).asc();
}

/** Sorts upwards, nulls first. */
export const asc_nulls_first: typeof asc = asc;

/** Sorts upwards, nulls last. */
export function asc_nulls_last<C extends ColumnOrName>(col: C): Sorted<C> {
  return columnOf(col).asc_nulls_last();
}

/** Sorts downwards, nulls last: `df.orderBy(F.desc('result'))`. */
export function desc<C extends ColumnOrName>(col: C): Sorted<C> {
  return columnOf(col).desc();
}

/** Sorts downwards, nulls first. */
export function desc_nulls_first<C extends ColumnOrName>(col: C): Sorted<C> {
  return columnOf(col).desc_nulls_first();
}

/** Sorts downwards, nulls last. */
export const desc_nulls_last: typeof desc = desc;

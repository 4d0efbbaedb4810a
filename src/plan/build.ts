/** Short ways to write the commonest expressions. */
import type { Datum } from '../core/datum.ts';
import type { DataType } from '../core/types.ts';
import type { Alias, Call, ColumnReference, Expression, Literal, SortOrder } from './expression.ts';

export function literal(value: Datum, type: DataType): Literal {
  return { kind: 'literal', type, value };
}

export function column(...parts: string[]): ColumnReference {
  return { kind: 'column', parts };
}

export function call(name: string, ...args: Expression[]): Call {
  return { kind: 'call', name, args };
}

export function alias(child: Expression, name: string): Alias {
  return { kind: 'alias', child, names: [name] };
}

/** Spark puts nulls first when ascending and last when descending. */
export function sortOrder(child: Expression, descending = false, nullsFirst = !descending): SortOrder {
  return { kind: 'sortOrder', child, descending, nullsFirst };
}

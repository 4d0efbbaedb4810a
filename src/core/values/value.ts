import { isDate, isMap, isUint8Array } from 'node:util/types';
import { Decimal } from './decimal.ts';
import { CalendarInterval, DayTimeInterval, YearMonthInterval } from './intervals.ts';
import { Variant } from './variant.ts';
import { DenseVector, SparseVector, type Vector } from './vectors.ts';

/** What a column holds, as a program sees it. */
export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Date
  | Decimal
  | YearMonthInterval
  | DayTimeInterval
  | CalendarInterval
  | Variant
  | Vector
  | Value[]
  | Map<Value, Value>
  | Row;

/** A row, or a struct: a plain object with one property a column. */
export interface Row {
  [column: string]: Value;
}

const VALUE_CLASSES = [
  Decimal,
  YearMonthInterval,
  DayTimeInterval,
  CalendarInterval,
  Variant,
  DenseVector,
  SparseVector,
];

/** Whether the value is an object whose properties stand for fields. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  if (Object.getPrototypeOf(value) === Object.prototype) return true;
  if (Array.isArray(value) || isDate(value) || isMap(value) || isUint8Array(value)) return false;
  // Sets, promises, typed arrays and their like keep their contents out of sight of their properties.
  if (Object.prototype.toString.call(value) !== '[object Object]') return false;
  return !VALUE_CLASSES.some((valueClass) => value instanceof valueClass);
}

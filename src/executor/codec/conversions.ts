/** The values that are stored as simpler ones. */
import { dateOfMillis, type PreciseDate } from '../../core/values/dates.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { CalendarInterval, DayTimeInterval, YearMonthInterval } from '../../core/values/intervals.ts';
import { Variant } from '../../core/values/variant.ts';
import { DenseVector, SparseVector } from '../../core/values/vectors.ts';

interface Conversion<Value = never, Parts = never> {
  /** The prototype of the values that always take this conversion. */
  readonly prototype?: object | null;
  split(value: Value): unknown;
  join(parts: Parts): unknown;
}

function conversion<Value, Parts>(
  prototype: object | null | undefined,
  split: (value: Value) => Parts,
  join: (parts: Parts) => Value,
): Conversion {
  return { prototype, split, join };
}

export const CONVERSIONS: Readonly<Record<string, Conversion>> = {
  bigint: conversion(undefined, (value: bigint) => String(value), BigInt),
  object: conversion(undefined, (value: object) => Object.entries(value), Object.fromEntries),
  dictionary: conversion(
    null,
    (value: object) => Object.entries(value),
    (entries) => Object.setPrototypeOf(Object.fromEntries(entries), null),
  ),
  map: conversion(
    Map.prototype,
    (map: Map<unknown, unknown>) => [...map],
    (entries) => new Map(entries),
  ),
  set: conversion(
    Set.prototype,
    (set: Set<unknown>) => [...set],
    (items) => new Set(items),
  ),
  date: conversion(
    Date.prototype,
    (date: PreciseDate) => [date.getTime(), date.microsecond ?? 0],
    ([millis, microsecond]) => dateOfMillis(millis, microsecond),
  ),
  decimal: conversion(
    Decimal.prototype,
    ({ unscaled, scale }: Decimal) => [unscaled, scale] as const,
    (parts) => new Decimal(...parts),
  ),
  yearMonth: conversion(
    YearMonthInterval.prototype,
    ({ months }: YearMonthInterval) => months,
    (months) => new YearMonthInterval(months),
  ),
  dayTime: conversion(
    DayTimeInterval.prototype,
    ({ microseconds }: DayTimeInterval) => microseconds,
    (microseconds) => new DayTimeInterval(microseconds),
  ),
  calendar: conversion(
    CalendarInterval.prototype,
    ({ months, days, microseconds }: CalendarInterval) => [months, days, microseconds] as const,
    (parts) => new CalendarInterval(...parts),
  ),
  variant: conversion(
    Variant.prototype,
    ({ value, metadata }: Variant) => [value, metadata] as const,
    (parts) => new Variant(...parts),
  ),
  dense: conversion(
    DenseVector.prototype,
    ({ values }: DenseVector) => values,
    (values) => new DenseVector(values),
  ),
  sparse: conversion(
    SparseVector.prototype,
    ({ size, indices, values }: SparseVector) => [size, indices, values] as const,
    (parts) => new SparseVector(...parts),
  ),
};

const NAMES = new Map(Object.entries(CONVERSIONS).map(([name, { prototype }]) => [prototype, name]));

export function conversionOf(value: object): string | undefined {
  return NAMES.get(Object.getPrototypeOf(value));
}

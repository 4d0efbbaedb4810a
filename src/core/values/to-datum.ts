/** From what a program gives to the engine's `Datum`, checked against the column's type. */
import { inspect } from 'node:util';
import { isDate, isMap, isUint8Array } from 'node:util/types';
import type { Datum } from '../datum.ts';
import { SparkError } from '../errors.ts';
import {
  type DataType,
  type DecimalType,
  isVectorType,
  type MapType,
  quoteIfNeeded,
  type StructType,
} from '../types.ts';
import { MILLIS_PER_DAY, microsOfDate } from './dates.ts';
import { Decimal } from './decimal.ts';
import { CalendarInterval, DayTimeInterval, YearMonthInterval } from './intervals.ts';
import { isRecord } from './value.ts';
import { Variant } from './variant.ts';
import { fieldsOfVector, isVector } from './vectors.ts';

export type DatumConverter = (value: unknown) => Datum;

/** Where a value goes. `path` is empty for a whole row. */
interface Target {
  readonly type: DataType;
  readonly path: string;
}

export function showValue(value: unknown): string {
  return inspect(value, { depth: 1, maxArrayLength: 5, maxStringLength: 60, breakLength: Infinity });
}

function refuse(condition: string, value: unknown, { type, path }: Target, reason = ''): never {
  const place = path ? `the column ${path} of type ${type.simpleString()}` : `a row of ${type.simpleString()}`;
  throw new SparkError(condition, `The value ${showValue(value)} does not fit ${place}${reason && `: ${reason}`}.`);
}

function wrongType(value: unknown, target: Target, expected: string): never {
  return refuse('FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME', value, target, `it takes ${expected}`);
}

function outOfBounds(value: unknown, target: Target, reason = 'it is out of range'): never {
  return refuse('VALUE_OUT_OF_BOUNDS', value, target, reason);
}

function smallInteger(bits: number, target: Target): DatumConverter {
  const limit = 2 ** (bits - 1);
  return (value) => {
    const number = typeof value === 'bigint' ? Number(value) : (value as number);
    if (!Number.isInteger(number)) return wrongType(value, target, 'a whole number');
    return number >= -limit && number < limit ? number | 0 : outOfBounds(value, target);
  };
}

function longInteger(value: unknown, target: Target): bigint {
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? value : outOfBounds(value, target);
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (!Number.isInteger(value)) return wrongType(value, target, 'a whole number');
  return outOfBounds(value, target, 'a number beyond 2^53 is not exact, so give a bigint');
}

function floating(value: unknown, target: Target): number {
  if (typeof value === 'number') return value;
  if (typeof value !== 'bigint') return wrongType(value, target, 'a number');
  const number = Number(value);
  return Number.isFinite(number) && BigInt(number) === value
    ? number
    : outOfBounds(value, target, 'it would be rounded');
}

function decimal(type: DecimalType, target: Target): DatumConverter {
  const limit = 10n ** BigInt(type.precision);
  const read = (value: unknown): Decimal => {
    try {
      if (value instanceof Decimal || typeof value !== 'object') return Decimal.from(value as Decimal);
    } catch {
      // Reported below, with the column's name.
    }
    return wrongType(value, target, 'a Decimal, or a number or text that spells one');
  };
  return (value) => {
    const { unscaled } = read(value).round(type.scale);
    return unscaled < limit && unscaled > -limit ? unscaled : outOfBounds(value, target);
  };
}

function validDate(value: unknown, target: Target): Date {
  return isDate(value) && !Number.isNaN(value.getTime()) ? value : wrongType(value, target, 'a valid Date');
}

function days(value: unknown, target: Target): number {
  const count = validDate(value, target).getTime() / MILLIS_PER_DAY;
  return Number.isInteger(count)
    ? count
    : wrongType(value, target, "a Date at midnight UTC, as new Date('2024-01-31')");
}

function text(value: unknown, target: Target): string {
  if (typeof value === 'string') return value;
  const printable = ['number', 'bigint', 'boolean'].includes(typeof value) || value instanceof Decimal;
  return printable ? String(value) : wrongType(value, target, 'a string');
}

function entries(type: MapType, target: Target): DatumConverter {
  const key = datumConverter(type.keyType, `${target.path}.key`, false);
  const item = datumConverter(type.valueType, `${target.path}.value`, type.valueContainsNull);
  const identity = (datum: Datum): unknown =>
    typeof datum === 'object'
      ? JSON.stringify(datum, (_, part) => (typeof part === 'bigint' ? `${part}` : part))
      : datum;
  return (value) => {
    if (!isMap(value) && !isRecord(value)) return wrongType(value, target, 'a Map');
    const pairs = (isMap(value) ? [...value] : Object.entries(value)).map(([k, v]) => [key(k), item(v)]);
    const distinct = new Set(pairs.map((pair) => identity(pair[0])));
    return distinct.size === pairs.length ? pairs : refuse('DUPLICATED_MAP_KEY', value, target, 'two keys are equal');
  };
}

/** Reads a property that the object may lack, without finding what every object inherits. */
function propertyReader(name: string): (record: Record<string, unknown>) => unknown {
  if (name in Object.prototype) return (record) => (Object.hasOwn(record, name) ? record[name] : undefined);
  return (record) => record[name];
}

/** Converts a row or struct, given as an object (by name) or an array (by position). */
export function structConverter(type: StructType, path = ''): (value: unknown) => Datum[] {
  const target = { type, path };
  const properties = type.fields.map((field) => propertyReader(field.name));
  const fields = type.fields.map(({ name, dataType, nullable }) =>
    datumConverter(dataType, `${path && `${path}.`}${quoteIfNeeded(name)}`, nullable),
  );
  return (value) => {
    if (isRecord(value)) return fields.map((convert, i) => convert(properties[i](value)));
    if (!Array.isArray(value)) return wrongType(value, target, 'an object or an array');
    if (value.length === fields.length) return fields.map((convert, i) => convert(value[i]));
    return refuse('FIELD_STRUCT_LENGTH_MISMATCH', value, target, `it has ${value.length} values, not ${fields.length}`);
  };
}

function nonNullConverter(target: Target): DatumConverter {
  const { type, path } = target;
  const int = smallInteger(32, target);
  switch (type.kind) {
    case 'void':
      return (value) => wrongType(value, target, 'only null');
    case 'boolean':
      return (value) => (typeof value === 'boolean' ? value : wrongType(value, target, 'true or false'));
    case 'tinyint':
      return smallInteger(8, target);
    case 'smallint':
      return smallInteger(16, target);
    case 'int':
      return int;
    case 'bigint':
      return (value) => longInteger(value, target);
    case 'float':
      return (value) => Math.fround(floating(value, target));
    case 'double':
      return (value) => floating(value, target);
    case 'decimal':
      return decimal(type, target);
    case 'string':
      return (value) => text(value, target);
    case 'binary':
      return (value) => (isUint8Array(value) ? value : wrongType(value, target, 'a Uint8Array'));
    case 'date':
      return (value) => days(value, target);
    case 'timestamp':
    case 'timestamp_ntz':
      return (value) => microsOfDate(validDate(value, target));
    case 'yearMonth':
      return (value) =>
        value instanceof YearMonthInterval ? int(value.months) : wrongType(value, target, 'a YearMonthInterval');
    case 'dayTime':
      return (value) =>
        value instanceof DayTimeInterval
          ? longInteger(value.microseconds, target)
          : wrongType(value, target, 'a DayTimeInterval');
    case 'interval':
      return (value) =>
        value instanceof CalendarInterval
          ? [int(value.months), int(value.days), longInteger(value.microseconds, target)]
          : wrongType(value, target, 'a CalendarInterval');
    case 'variant':
      return (value) =>
        value instanceof Variant ? [value.value, value.metadata] : wrongType(value, target, 'a Variant');
    case 'array': {
      const element = datumConverter(type.elementType, `${path}.element`, type.containsNull);
      return (value) => (Array.isArray(value) ? Array.from(value, element) : wrongType(value, target, 'an array'));
    }
    case 'map':
      return entries(type, target);
    case 'struct': {
      const struct = structConverter(type, path);
      if (!isVectorType(type)) return struct;
      return (value) =>
        isVector(value) ? struct(fieldsOfVector(value)) : wrongType(value, target, 'a DenseVector or a SparseVector');
    }
  }
}

/** Picks the conversion once, for all the values of a column. `undefined` counts as null. `path` names it in errors. */
export function datumConverter(type: DataType, path = 'value', nullable = true): DatumConverter {
  const target = { type, path };
  const convert = nonNullConverter(target);
  return (value) => {
    if (value !== null && value !== undefined) return convert(value);
    return nullable ? null : refuse('FIELD_NOT_NULLABLE_WITH_NAME', value, target, 'it takes no nulls');
  };
}

export function toDatum(value: unknown, type: DataType, path?: string): Datum {
  return datumConverter(type, path)(value);
}

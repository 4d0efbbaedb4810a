/** From the engine's `Datum` to what a program sees. */
import type { Datum } from '../datum.ts';
import { type DataType, isVectorType } from '../types.ts';
import { dateOfMicros, dateOfMillis, MILLIS_PER_DAY } from './dates.ts';
import { Decimal } from './decimal.ts';
import { CalendarInterval, DayTimeInterval, YearMonthInterval } from './intervals.ts';
import { rowMaker } from './row-maker.ts';
import type { Value } from './value.ts';
import { Variant } from './variant.ts';
import { vectorOfDatum } from './vectors.ts';

export interface ValueOptions {
  /** Give a `bigint` for every value of a bigint column, also where a `number` would be exact. */
  readonly alwaysBigInt?: boolean;
}

type Converter = (datum: never) => Value;

/** A `number` where that is exact. */
export function narrowBigInt(value: bigint): number | bigint {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

/** Undefined where the datum is the value. */
function nonNullConverter(type: DataType, options: ValueOptions): Converter | undefined {
  switch (type.kind) {
    case 'bigint':
      return options.alwaysBigInt ? undefined : narrowBigInt;
    case 'decimal':
      return (unscaled: bigint) => new Decimal(unscaled, type.scale);
    case 'date':
      return (days: number) => dateOfMillis(days * MILLIS_PER_DAY);
    case 'timestamp':
    case 'timestamp_ntz':
      return dateOfMicros;
    case 'yearMonth':
      return (months: number) => new YearMonthInterval(months);
    case 'dayTime':
      return (micros: bigint) => new DayTimeInterval(micros);
    case 'interval':
      return (parts: [number, number, bigint]) => new CalendarInterval(...parts);
    case 'variant':
      return (parts: [Uint8Array, Uint8Array]) => new Variant(...parts);
    case 'array': {
      const element = valueConverter(type.elementType, options);
      return (elements: Datum[]) => elements.map(element);
    }
    case 'map': {
      const [key, value] = [type.keyType, type.valueType].map((side) => valueConverter(side, options));
      return (entries: Datum[][]) => new Map(entries.map((entry) => [key(entry[0]), value(entry[1])]));
    }
    case 'struct': {
      if (isVectorType(type)) return vectorOfDatum;
      const fields = type.fields.map((field) => valueConverter(field.dataType, options));
      const readers = fields.map((convert, i) => (datums: Datum[]) => convert(datums[i]));
      return rowMaker(type.fieldNames(), readers);
    }
    default:
      return undefined;
  }
}

/** The converter of the types whose datum is their value. */
export function unconverted(datum: Datum): Value {
  return datum as Value;
}

/** Picks the conversion once, for all the datums of a type. */
export function valueConverter(type: DataType, options: ValueOptions = {}): (datum: Datum) => Value {
  const convert = nonNullConverter(type, options);
  return convert ? (datum) => (datum === null ? null : convert(datum as never)) : unconverted;
}

export function toValue(datum: Datum, type: DataType, options?: ValueOptions): Value {
  return valueConverter(type, options)(datum);
}

/** Spark's casts of single values, in JavaScript. They fold constants, and take the rows that DuckDB cannot. */
import type { Datum } from '../../core/datum.ts';
import { internalError, SparkError } from '../../core/errors.ts';
import {
  FIELD_MICROS,
  parseCalendarInterval,
  parseDayTimeInterval,
  parseYearMonthInterval,
} from '../../core/intervals/parse.ts';
import { formatDatum, formatDouble } from '../../core/text/index.ts';
import { isAnsiInterval, isFloating, isIntegral } from '../../core/type-traits.ts';
import {
  BIGINT,
  type DataType,
  type DayTimeIntervalType,
  type DecimalType,
  INT,
  MAX_PRECISION,
  type YearMonthIntervalType,
} from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { bitsOf, fits, integralDatum, leastOf } from '../sql/integers.ts';
import { orNull } from '../sql/row-sql.ts';
import { parseBoolean, parseDecimal, parseDouble, parseInteger } from './parse.ts';
import type { CastMode } from './rules.ts';

type Value = NonNullable<Datum>;
type Interval = YearMonthIntervalType | DayTimeIntervalType;

export interface Conversion {
  readonly from: DataType;
  readonly to: DataType;
  readonly mode: CastMode;
  readonly timeZone: string;
}

const MICROS_PER_SECOND = 1_000_000n;
const LONGEST_SHOWN = 200;

function shown(value: Value, { from, timeZone }: Conversion): string {
  const text = formatDatum(value, from, { timeZone }).slice(0, LONGEST_SHOWN);
  return from.kind === 'string' ? `'${text}'` : text;
}

/** The failure of a cast: an error, but null for `try_cast` and, unless Spark `insists`, with ANSI off. */
function failure(condition: string, reason: string, value: Value, cast: Conversion, insists = false): null {
  if (cast.mode === 'try' || (cast.mode === 'legacy' && !insists)) return null;
  const subject = `The ${cast.from.sql()} value ${shown(value, cast)} cannot be cast to ${cast.to.sql()}`;
  throw new SparkError(condition, `${subject}: ${reason}. Use try_cast to get NULL for such values.`);
}

function malformed(value: Value, cast: Conversion): null {
  return failure('CAST_INVALID_INPUT', 'it is malformed', value, cast);
}

function overflow(value: Value, cast: Conversion, insists = false): null {
  return failure('CAST_OVERFLOW', 'it is out of range', value, cast, insists);
}

/** The months or microseconds in one of the interval's last unit. */
export function unitOf(type: Interval): bigint {
  return type.kind === 'dayTime' ? FIELD_MICROS[type.endField] : [12n, 1n][type.endField];
}

/** The exact number that a value of any type but text and floating point stands for. */
function numberOf(value: Value, from: DataType): Decimal {
  const whole = BigInt(value as bigint | number | boolean);
  if (from.kind === 'decimal') return new Decimal(whole, from.scale);
  if (from.kind === 'timestamp') return new Decimal(whole, 6);
  if (from.kind !== 'dayTime' && from.kind !== 'yearMonth') return new Decimal(whole);
  return unitOf(from) === MICROS_PER_SECOND ? new Decimal(whole, 6) : new Decimal(whole / unitOf(from));
}

function truncated({ unscaled, scale }: Decimal): bigint {
  return unscaled / 10n ** BigInt(scale);
}

/** Java's cast of a floating-point number to `int` or `long`, which stops at the ends of the range. */
export function saturated(value: number | bigint, type: DataType): bigint {
  if (Number.isNaN(value)) return 0n;
  if (value <= leastOf(type)) return leastOf(type);
  if (value >= -leastOf(type)) return -leastOf(type) - 1n;
  return typeof value === 'bigint' ? value : BigInt(Math.trunc(value));
}

/** Spark compares with the limits as doubles, so 2^63 passes for the greatest bigint. */
function withinRange(value: number, type: DataType): boolean {
  return Math.floor(value) <= Number(-leastOf(type) - 1n) && Math.ceil(value) >= Number(leastOf(type));
}

function toIntegral(value: Value, cast: Conversion): Datum {
  const { from, to, mode } = cast;
  if (from.kind === 'string') {
    const whole = parseInteger(value as string, mode === 'legacy');
    return whole !== undefined && fits(whole, to) ? integralDatum(whole, to) : malformed(value, cast);
  }
  if (isFloating(from)) {
    if (mode !== 'legacy' && !withinRange(value as number, to)) return overflow(value, cast);
    return integralDatum(saturated(value as number, to.kind === 'bigint' ? BIGINT : INT), to);
  }
  const floors = from.kind === 'timestamp' && (value as bigint) % MICROS_PER_SECOND < 0n;
  const whole = truncated(numberOf(value, from)) - BigInt(floors);
  const wraps = mode === 'legacy' && from.kind !== 'timestamp' && !isAnsiInterval(from);
  return wraps || fits(whole, to) ? integralDatum(whole, to) : overflow(value, cast, isAnsiInterval(from));
}

function toFloating(value: Value, cast: Conversion): Datum {
  const { from, to } = cast;
  let number: number | undefined = Number(value);
  if (from.kind === 'string') number = parseDouble(value as string);
  if (from.kind === 'decimal') number = numberOf(value, from).toNumber();
  if (from.kind === 'timestamp') number = Number(value) / 1e6;
  if (number === undefined) return malformed(value, cast);
  return to.kind === 'float' ? Math.fround(number) : number;
}

/** The unscaled value in the type, halves rounded away from zero, or `undefined` where it has too many digits. */
export function decimalDatum(number: Decimal, type: DecimalType): bigint | undefined {
  const rounded = number.round(type.scale);
  return rounded.precision <= type.precision ? rounded.unscaled : undefined;
}

function toDecimal(value: Value, to: DecimalType, cast: Conversion): Datum {
  const { from } = cast;
  let number: Decimal;
  if (from.kind === 'string') {
    const parts = parseDecimal(value as string);
    if (!parts) return malformed(value, cast);
    const whole = parts.digits.length - parts.scale;
    if (whole > MAX_PRECISION) return failure('NUMERIC_OUT_OF_SUPPORTED_RANGE', 'it is too large', value, cast);
    const kept = parts.digits.slice(0, Math.max(whole + to.scale + 1, 0));
    number = kept ? new Decimal(BigInt(parts.negative ? `-${kept}` : kept), kept.length - whole) : new Decimal(0n);
  } else if (isFloating(from)) {
    if (!Number.isFinite(value)) return null;
    number = new Decimal(formatDouble(value as number));
  } else number = numberOf(value, from);
  const condition = 'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION';
  return decimalDatum(number, to) ?? failure(condition, 'it has too many digits', value, cast, isAnsiInterval(from));
}

function toTimestamp(value: Value, cast: Conversion): Datum {
  const { from, mode } = cast;
  if (from.kind === 'boolean') return BigInt(value as boolean);
  if (isIntegral(from)) return saturated(BigInt(value as number) * MICROS_PER_SECOND, BIGINT);
  if (!isFloating(from)) return integralDatum(truncated(numberOf(value, from).multiply(MICROS_PER_SECOND)), BIGINT);
  if (!Number.isFinite(value)) return malformed(value, cast);
  const micros = (value as number) * 1e6;
  return mode === 'legacy' || withinRange(micros, BIGINT) ? saturated(micros, BIGINT) : overflow(value, cast);
}

function toInterval(value: Value, to: Interval, cast: Conversion): Datum {
  const unit = unitOf(to);
  if (cast.from.kind === 'string') {
    const parse = (text: string): Datum =>
      to.kind === 'dayTime' ? parseDayTimeInterval(text, to) : parseYearMonthInterval(text, to);
    return (cast.mode === 'try' ? orNull(parse) : parse)(value as string);
  }
  if (cast.from.kind === to.kind) {
    return unit === MICROS_PER_SECOND ? value : integralDatum((BigInt(value as number) / unit) * unit, to);
  }
  const amount = numberOf(value, cast.from).multiply(unit).round().unscaled;
  return fits(amount, to) ? integralDatum(amount, to) : overflow(value, cast, true);
}

function toBytes(value: Value, from: DataType): Uint8Array {
  if (from.kind === 'string') return new TextEncoder().encode(value as string);
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(BigInt(value as number));
  return Uint8Array.from(bytes.subarray(8 - bitsOf(from) / 8));
}

/** Casts a value to text, or between two flat types other than those of the datetime and variant casts. */
export function castDatum(value: Value, cast: Conversion): Datum {
  const { from, to, mode, timeZone } = cast;
  if (isIntegral(to)) return toIntegral(value, cast);
  if (isFloating(to)) return toFloating(value, cast);
  switch (to.kind) {
    case 'string':
      return formatDatum(value, from, { timeZone, ansi: mode !== 'legacy' });
    case 'boolean':
      return from.kind === 'string' ? (parseBoolean(value as string) ?? malformed(value, cast)) : Number(value) !== 0;
    case 'decimal':
      return toDecimal(value, to, cast);
    case 'timestamp':
      return toTimestamp(value, cast);
    case 'binary':
      return toBytes(value, from);
    case 'interval':
      return orNull(parseCalendarInterval)(value);
    case 'yearMonth':
    case 'dayTime':
      return toInterval(value, to, cast);
    default:
      throw internalError(`There is no cast from ${from.sql()} to ${to.sql()}.`);
  }
}

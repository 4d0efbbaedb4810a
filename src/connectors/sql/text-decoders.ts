/** From the text of a field, as databases print it, straight into a vector. */
import { daysOf, isValidDate, SECONDS_PER_DAY, wallClock } from '../../core/datetime/calendar.ts';
import type { Zone } from '../../core/datetime/index.ts';
import { SparkError } from '../../core/errors.ts';
import { type DecimalType, quoteName } from '../../core/types.ts';
import { unscaledOf } from '../decimal-text.ts';
import type { VectorBuilder } from '../vector-builder.ts';
import type { Column } from './dialect.ts';

/** Adds the value in `bytes` from `start` up to `end`. */
export type Decoder = (out: VectorBuilder, bytes: Buffer, start: number, end: number) => void;

/** What MySQL's 0000-00-00 becomes. */
export type ZeroDates = 'exception' | 'null' | 'round';

const [ZERO, MINUS, POINT] = Buffer.from('0-.');
const SAFE_DIGITS = 15;
const POWERS = Array.from({ length: SAFE_DIGITS + 1 }, (_, exponent) => Number(`1e${exponent}`));

export function doesNotFit({ name, type }: Column, shown: string, advice?: string): SparkError {
  const remedy = advice ?? `Give it another type with the option customSchema, such as '${quoteName(name)} STRING'.`;
  const message = `The value ${shown.slice(0, 80)} of the column ${quoteName(name)} does not fit ${type.sql()}. ${remedy}`;
  return new SparkError('CANNOT_READ_JDBC_VALUE', message);
}

/** The digits after the point in the number that `shortNumber` last read. */
let fractionDigits = 0;

/** The digits of a plain number as an integer, or NaN where it has too many or is written otherwise. */
function shortNumber(bytes: Buffer, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  if (end - first > SAFE_DIGITS || end <= first) return Number.NaN;
  let value = 0;
  fractionDigits = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (bytes[at] === POINT && fractionDigits === 0 && at + 1 < end) fractionDigits = end - at - 1;
    else return Number.NaN;
  }
  return first > start ? -value : value;
}

function integerDecoder(column: Column, bits: number): Decoder {
  const limit = 2 ** (bits - 1);
  return (out, bytes, start, end) => {
    const value = shortNumber(bytes, start, end);
    if (fractionDigits === 0 && value >= -limit && value < limit) return out.integer(value);
    const text = bytes.toString('utf8', start, end);
    const whole = /^(-?\d+)(?:\.0*)?$/.exec(text);
    const big = whole && BigInt(whole[1]);
    if (big === null || BigInt.asIntN(bits, big) !== big) throw doesNotFit(column, text);
    if (bits === 64) out.big(big);
    else out.integer(Number(big));
  };
}

function decimalDecoder(column: Column, type: DecimalType): Decoder {
  const limit = POWERS[Math.min(type.precision, SAFE_DIGITS)];
  return (out, bytes, start, end) => {
    const value = shortNumber(bytes, start, end) * POWERS[type.scale - fractionDigits];
    if (Math.abs(value) < limit) return out.integer(value);
    const text = bytes.toString('utf8', start, end);
    const unscaled = unscaledOf(text, type, column.rounds);
    if (unscaled === undefined) throw doesNotFit(column, text);
    out.big(unscaled);
  };
}

function floatingDecoder(column: Column): Decoder {
  return (out, bytes, start, end) => {
    // Both operands are exact, so that the quotient is the nearest double.
    let value = shortNumber(bytes, start, end) / POWERS[fractionDigits];
    if (Number.isNaN(value)) value = end > start ? Number(bytes.toString('latin1', start, end)) : Number.NaN;
    if (Number.isNaN(value)) throw doesNotFit(column, bytes.toString('utf8', start, end));
    out.floating(value);
  };
}

/** The instant of a wall clock, both in seconds since 1970. */
export function secondOfWallClock(zone: Zone, second: number): number {
  const offset = zone.offsetAt(second - SECONDS_PER_DAY);
  if (offset === zone.offsetAt(second + SECONDS_PER_DAY)) return second - offset;
  const days = Math.floor(second / SECONDS_PER_DAY);
  return Number(zone.instantOf(wallClock(days, (second - days * SECONDS_PER_DAY) * 1e6)) / 1_000_000n);
}

/** Adds a timestamp from the seconds that the column holds. */
export function timestampAdder(
  { type, isInstant }: Column,
  zone: Zone,
): (out: VectorBuilder, second: number, micros: number) => void {
  if (isInstant && type.kind === 'timestamp_ntz') {
    return (out, second, micros) => out.timestamp(second + zone.offsetAt(second), micros);
  }
  if (isInstant || type.kind === 'timestamp_ntz') return (out, second, micros) => out.timestamp(second, micros);
  return (out, second, micros) => out.timestamp(secondOfWallClock(zone, second), micros);
}

function digitsAt(bytes: Buffer, start: number, count: number): number {
  let value = 0;
  for (let at = start; at < start + count; at++) {
    const digit = bytes[at] - ZERO;
    value = digit >= 0 && digit <= 9 ? value * 10 + digit : Number.NaN;
  }
  return value;
}

const FIRST_DAY = daysOf(1, 1, 1);
const ZERO_DATE_ADVICE =
  'Add zeroDateTimeBehavior=CONVERT_TO_NULL to the URL, or read it as a string with customSchema.';

/** `yyyy-MM-dd`, and then perhaps ` HH:mm:ss` and a fraction, of which six digits count. */
function momentDecoder(column: Column, zone: Zone, zeroDates: ZeroDates): Decoder {
  const add = timestampAdder(column, zone);
  const isDate = column.type.kind === 'date';
  return (out, bytes, start, end) => {
    const length = end - start;
    const year = digitsAt(bytes, start, 4);
    const month = digitsAt(bytes, start + 5, 2);
    const day = digitsAt(bytes, start + 8, 2);
    let second = length === 10 ? 0 : Number.NaN;
    let micros = 0;
    if (length === 19 || (length > 20 && length <= 27 && bytes[start + 19] === POINT)) {
      second =
        digitsAt(bytes, start + 11, 2) * 3600 + digitsAt(bytes, start + 14, 2) * 60 + digitsAt(bytes, start + 17, 2);
      const places = Math.min(6, length - 20);
      if (places > 0) micros = digitsAt(bytes, start + 20, places) * POWERS[6 - places];
    }
    let days = FIRST_DAY;
    if (!Number.isNaN(year + second + micros) && isValidDate(year, month, day)) days = daysOf(year, month, day);
    else {
      const isZero = year + month + day + second === 0;
      if (isZero && zeroDates === 'null') return out.null();
      if (!isZero || zeroDates === 'exception') {
        throw doesNotFit(column, bytes.toString('utf8', start, end), isZero ? ZERO_DATE_ADVICE : undefined);
      }
    }
    if (isDate) out.integer(days);
    else add(out, days * SECONDS_PER_DAY + second, micros);
  };
}

export const copyBytes: Decoder = (out, bytes, start, end) => out.bytes(bytes, start, end);

export function textDecoder(column: Column, zone: Zone, zeroDates: ZeroDates = 'exception'): Decoder {
  const { type } = column;
  switch (type.kind) {
    case 'void':
      return (out) => out.null();
    case 'boolean':
      return (out, bytes, start, end) => {
        const value = shortNumber(bytes, start, end);
        if (Number.isNaN(value)) throw doesNotFit(column, bytes.toString('utf8', start, end));
        out.integer(value === 0 ? 0 : 1);
      };
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return integerDecoder(column, { tinyint: 8, smallint: 16, int: 32, bigint: 64 }[type.kind]);
    case 'float':
    case 'double':
      return floatingDecoder(column);
    case 'decimal':
      return decimalDecoder(column, type);
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz':
      return momentDecoder(column, zone, zeroDates);
    case 'string':
    case 'binary':
      return copyBytes;
    default:
      throw new SparkError(
        'UNSUPPORTED_DATATYPE',
        `The column ${quoteName(column.name)} cannot be read as ${type.sql()}.`,
      );
  }
}

/** One value as `java.util.Formatter` shows it. Spark hands over its inner form, so a date is its number of days. */
import type { Datum } from '../../core/datum.ts';
import { notImplemented } from '../../core/errors.ts';
import { formatDatum } from '../../core/text/index.ts';
import { isFloating, isNested } from '../../core/type-traits.ts';
import type { DataType } from '../../core/types.ts';
import { formatError, type Specifier } from './format-specifier.ts';

const INTEGER_BITS: Partial<Record<DataType['kind'], number>> = {
  tinyint: 8,
  smallint: 16,
  int: 32,
  date: 32,
  yearMonth: 32,
  bigint: 64,
  timestamp: 64,
  timestamp_ntz: 64,
  dayTime: 64,
};

function plainText(value: Datum, type: DataType): string {
  if (INTEGER_BITS[type.kind]) return String(value);
  if (isNested(type) || type.kind === 'binary') throw notImplemented(`Formatting a value of ${type.sql()} with %s`);
  return formatDatum(value, type, { timeZone: 'UTC' });
}

function signed(digits: string, negative: boolean, { flags, width }: Specifier, zeros = flags.includes('0')): string {
  const grouped = flags.includes(',')
    ? digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','))
    : digits;
  const [before, after = ''] = negative ? (flags.includes('(') ? '()' : '-') : [/[+ ]/.exec(flags)?.[0] ?? ''];
  return before + grouped.padStart(zeros ? width - before.length - after.length : 0, '0') + after;
}

function integerText(value: bigint, bits: number, specifier: Specifier): string {
  const { conversion, flags, width } = specifier;
  if (conversion === 'd') return signed(String(value < 0n ? -value : value), value < 0n, specifier);
  const prefix = flags.includes('#') ? { x: '0x', o: '0' }[conversion]! : '';
  const digits = BigInt.asUintN(bits, value).toString(conversion === 'x' ? 16 : 8);
  return prefix + digits.padStart(flags.includes('0') ? width - prefix.length : 0, '0');
}

/** The value times 10 to the `places`. Java rounds half up from the shortest digits, not from the binary value. */
function scaled(magnitude: number, places: number): string {
  const [mantissa, exponent] = magnitude.toExponential().split('e');
  const digits = mantissa.replace('.', '');
  const kept = Number(exponent) + 1 + places;
  if (kept < 0) return '0';
  return String(BigInt(digits.slice(0, kept).padEnd(kept, '0')) + (digits[kept] >= '5' ? 1n : 0n));
}

function withPoint(digits: string, places: number, always: boolean): string {
  const padded = digits.padStart(places + 1, '0');
  const point = padded.length - places;
  return places > 0 || always ? `${padded.slice(0, point)}.${padded.slice(point)}` : padded;
}

function floatingDigits(magnitude: number, { conversion, precision = 6, flags }: Specifier): string {
  const point = flags.includes('#');
  if (conversion === 'f') return withPoint(scaled(magnitude, precision), precision, point);
  const places = conversion === 'g' ? Math.max(precision, 1) - 1 : precision;
  const unrounded = Number(magnitude.toExponential().split('e')[1]);
  const digits = scaled(magnitude, places - unrounded);
  const exponent = digits.length > places + 1 ? unrounded + 1 : unrounded;
  const significant = digits.slice(0, places + 1);
  if (conversion === 'g' && exponent >= -4 && exponent <= places)
    return withPoint(significant, places - exponent, point);
  return `${withPoint(significant, places, point)}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function floatingText(value: number, specifier: Specifier): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return signed('Infinity', value < 0, specifier, false);
  return signed(floatingDigits(Math.abs(value), specifier), value < 0 || Object.is(value, -0), specifier);
}

function converted(value: Datum, type: DataType, specifier: Specifier): string {
  const { conversion, precision, source } = specifier;
  const bits = INTEGER_BITS[type.kind];
  if (conversion === 'b') return String(value !== null && value !== false).slice(0, precision);
  if (value === null) return 'null'.slice(0, precision);
  if (conversion === 's') return plainText(value, type).slice(0, precision);
  if ('efg'.includes(conversion) && isFloating(type)) return floatingText(value as number, specifier);
  if ('dox'.includes(conversion) && bits) return integerText(BigInt(value as number), bits, specifier);
  if (conversion === 'c' && bits && typeof value === 'number' && value >= 0 && value <= 0x10ffff)
    return String.fromCodePoint(value);
  throw formatError(source, `cannot show this value of ${type.sql()}`);
}

export function formatValue(value: Datum, type: DataType, specifier: Specifier): string {
  const text = converted(value, type, specifier);
  const cased = specifier.upperCase ? text.toUpperCase() : text;
  return specifier.flags.includes('-') ? cased.padEnd(specifier.width) : cased.padStart(specifier.width);
}

/** Interval text → Datum, for literals and for casts from strings. Each function throws a SparkError on bad text. */
import { SparkError } from '../errors.ts';
import { DAY_TIME_UNITS, type DayTimeIntervalType, YEAR_MONTH_UNITS, type YearMonthIntervalType } from '../types.ts';

export type CalendarInterval = [months: number, days: number, microseconds: bigint];

/** The microseconds in a day, an hour, a minute and a second, by the field numbers of a day-time interval. */
export const FIELD_MICROS: readonly bigint[] = [86_400_000_000n, 3_600_000_000n, 60_000_000n, 1_000_000n];

function invalid(reason: string, text: string, problem: string): SparkError {
  return new SparkError(`INVALID_INTERVAL_FORMAT.${reason}`, `'${text}' is not a valid interval: ${problem}.`);
}

function fits(bits: number, value: bigint): boolean {
  return BigInt.asIntN(bits, value) === value;
}

/** Spark trims control characters too. */
function trimAll(text: string): string {
  const blank = (index: number): boolean => text.charCodeAt(index) <= 0x20 || text.charCodeAt(index) === 0x7f;
  let start = 0;
  let end = text.length;
  while (start < end && blank(start)) start++;
  while (end > start && blank(end - 1)) end--;
  return text.slice(start, end);
}

function fractionMicros(digits = ''): bigint {
  return BigInt(digits.padEnd(6, '0').slice(0, 6));
}

const LITERAL_FORM = /^interval\s+([+-])?'([^']*)'\s+(\w+)(?:\s+to\s+(\w+))?$/i;

/** Splits `-1-2`, or `INTERVAL -'1-2' YEAR TO MONTH` with exactly these units, into a sign and `1-2`. */
function signAndBody(text: string, from: string, to: string): [sign: bigint, body: string] {
  let body = trimAll(text);
  let sign = 1n;
  const literal = LITERAL_FORM.exec(body);
  if (literal?.[3].toLowerCase() === from && literal[4]?.toLowerCase() === (from === to ? undefined : to)) {
    if (literal[1] === '-') sign = -sign;
    body = literal[2];
  }
  return [body[0] === '-' ? -sign : sign, body.replace(/^[+-]/, '')];
}

/** The months of `1-2`, `14` or `INTERVAL '1-2' YEAR TO MONTH`, where the form fits the type's fields. */
export function parseYearMonthInterval(text: string, { startField, endField }: YearMonthIntervalType): number {
  const [sign, body] = signAndBody(text, YEAR_MONTH_UNITS[startField], YEAR_MONTH_UNITS[endField]);
  const both = startField !== endField;
  const match = (both ? /^(\d+)-(\d+)$/ : /^(\d+)$/).exec(body);
  if (!match)
    throw invalid('UNMATCHED_FORMAT_STRING', text, `the form should be [+|-]${both ? 'y-m' : 'ym'[endField]}`);
  const extraMonths = BigInt(match[2] ?? 0);
  const months = sign * (BigInt(match[1]) * (startField === 0 ? 12n : 1n) + extraMonths);
  if (extraMonths > 11n || !fits(32, months)) throw invalid('INTERVAL_PARSING', text, 'a field is out of range');
  return Number(months);
}

const LEADING_DIGITS = [9, 10, 12, 13];
const SEPARATORS = ['', ' ', ':', ':'];
const FIELD_LIMITS = [0n, 23n, 59n, 59n];
const dayTimePatterns: RegExp[] = [];

function dayTimePattern(start: number, end: number): RegExp {
  let pattern = `(\\d{1,${LEADING_DIGITS[start]}})`;
  for (let field = start + 1; field <= end; field++) pattern += `${SEPARATORS[field]}(\\d{1,2})`;
  return new RegExp(`^${pattern}${end === 3 ? '(?:\\.(\\d{1,9}))?' : ''}$`);
}

/** The microseconds of `1 02:03:04.5` or `INTERVAL '2:03' HOUR TO MINUTE`, where the form fits the type's fields. */
export function parseDayTimeInterval(text: string, { startField, endField }: DayTimeIntervalType): bigint {
  const [sign, body] = signAndBody(text, DAY_TIME_UNITS[startField], DAY_TIME_UNITS[endField]);
  dayTimePatterns[startField * 4 + endField] ??= dayTimePattern(startField, endField);
  const match = dayTimePatterns[startField * 4 + endField].exec(body);
  if (!match) {
    const form = 'd h:m:s.n'.slice(startField * 2, endField === 3 ? undefined : endField * 2 + 1);
    throw invalid('UNMATCHED_FORMAT_STRING_WITH_NOTICE', text, `the form should be [+|-]${form}`);
  }
  let micros = fractionMicros(match[endField - startField + 2]);
  let inRange = true;
  for (let field = startField; field <= endField; field++) {
    const value = BigInt(match[field - startField + 1]);
    if (field > startField && value > FIELD_LIMITS[field]) inRange = false;
    micros += value * FIELD_MICROS[field];
  }
  if (!inRange || !fits(64, sign * micros)) throw invalid('INTERVAL_PARSING', text, 'a field is out of range');
  return sign * micros;
}

/** For each unit, the part of a calendar interval that it adds to, and how much. */
const UNITS = new Map<string, readonly [part: number, size: bigint]>([
  ['year', [0, 12n]],
  ['month', [0, 1n]],
  ['week', [1, 7n]],
  ['day', [1, 1n]],
  ['hour', [2, FIELD_MICROS[1]]],
  ['minute', [2, FIELD_MICROS[2]]],
  ['second', [2, FIELD_MICROS[3]]],
  ['millisecond', [2, 1000n]],
  ['microsecond', [2, 1n]],
]);

/** Reads `1 year -2 days 3.5 seconds`, with or without the word `interval`. `units` are the ones used, in the singular. */
export function parseUnitList(text: string): { interval: CalendarInterval; units: string[] } {
  const words = trimAll(text)
    .toLowerCase()
    .split(/[\t-\r ]+/);
  let next = words[0] === 'interval' || words[0] === '' ? 1 : 0;
  if (next === words.length) throw invalid('INPUT_IS_EMPTY', text, 'it is empty');
  const parts = [0n, 0n, 0n];
  const units: string[] = [];
  while (next < words.length) {
    let amount = words[next++];
    if (amount === '+' || amount === '-') amount += words[next++] ?? '';
    const [, sign, whole, fraction] = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(amount) ?? [];
    if (whole === undefined) throw invalid('INVALID_VALUE', text, `${amount} is not a number`);
    if (fraction?.length > 9) throw invalid('INVALID_PRECISION', text, `${amount} is finer than a nanosecond`);
    if (next === words.length) throw invalid('MISSING_UNIT', text, `a unit should follow ${amount}`);
    const unit = words[next++].replace(/s$/, '');
    const [part, size] = UNITS.get(unit) ?? [];
    if (part === undefined) throw invalid('INVALID_UNIT', text, `${words[next - 1]} is not a unit`);
    if (fraction !== undefined && unit !== 'second') throw invalid('INVALID_FRACTION', text, `${unit}s must be whole`);
    const value = BigInt(whole) * size! + fractionMicros(fraction);
    parts[part] += sign === '-' ? -value : value;
    if (!fits(part === 2 ? 64 : 32, parts[part])) throw invalid('ARITHMETIC_EXCEPTION', text, 'it is too large');
    units.push(unit);
  }
  return { interval: [Number(parts[0]), Number(parts[1]), parts[2]], units };
}

/** The calendar interval of text such as `interval 1 year 2 days`, or `10 minutes` for a window or a watermark. */
export function parseCalendarInterval(text: string): CalendarInterval {
  return parseUnitList(text).interval;
}

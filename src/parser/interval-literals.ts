/** `INTERVAL 1 DAY 2 HOURS`, `INTERVAL '1-2' YEAR TO MONTH` and `INTERVAL '1 day'`. */
import { SparkError } from '../core/errors.ts';
import { FIELD_MICROS, parseDayTimeInterval, parseUnitList, parseYearMonthInterval } from '../core/intervals/parse.ts';
import { DAY_TIME_UNITS, DayTimeIntervalType, YEAR_MONTH_UNITS, YearMonthIntervalType } from '../core/types.ts';
import { literal } from '../plan/build.ts';
import type { Literal } from '../plan/expression.ts';
import type { Cursor } from './cursor.ts';
import type { Token } from './lexer.ts';
import { markerLength, parameter } from './parameters.ts';

const UNIT = /^(?:YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|(?:MILLI|MICRO|NANO)?SECOND)S?$/;
export const FIELD_KEYS = [...YEAR_MONTH_UNITS, ...DAY_TIME_UNITS].map((unit) => unit.toUpperCase());

/** The type of the fields `from`, or `from TO to`, given as keywords. */
export function intervalType(cursor: Cursor, from: string, to?: string): YearMonthIntervalType | DayTimeIntervalType {
  const start = FIELD_KEYS.indexOf(from);
  const end = FIELD_KEYS.indexOf(to ?? from);
  if (start < 0 || (to !== undefined && end <= start) || start < 2 !== end < 2) {
    const message = `There is no interval from ${from} to ${to}.`;
    throw cursor.error('INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION', message, cursor.peek(-1));
  }
  return start < 2 ? new YearMonthIntervalType(start, end) : new DayTimeIntervalType(start - 2, end - 2);
}

/** Whether an amount and a unit stand at this place. */
export function startsAmount(cursor: Cursor, ahead: number): boolean {
  const signed = cursor.peek(ahead).key === '-' || cursor.peek(ahead).key === '+';
  const value = ahead + (signed ? 1 : 0);
  const { kind, text } = cursor.peek(value);
  const length = kind === 'string' || (kind === 'number' && /^[\d.]+$/.test(text)) ? 1 : markerLength(cursor, value);
  return length > 0 && UNIT.test(cursor.peek(value + length).key);
}

function amount(cursor: Cursor): string {
  const negative = cursor.acceptOne('+', '-') === '-';
  const token = cursor.peek();
  let text = token.text;
  if (markerLength(cursor) > 0) {
    const value = parameter(cursor);
    const plain = value.kind === 'literal' && value.type.kind !== 'decimal' && typeof value.value !== 'object';
    if (!plain) throw cursor.error('PARSE_SYNTAX_ERROR', 'Syntax error: this should be a number or a string.', token);
    text = String(value.value);
  } else cursor.next();
  if (!negative) return text;
  return text.startsWith('-') ? text.slice(1) : `-${text}`;
}

function placed<T>(cursor: Cursor, token: Token, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof SparkError ? error.at(cursor.origin(token)) : error;
  }
}

function fieldOf(unit: string): number {
  return FIELD_KEYS.indexOf(unit === 'week' ? 'DAY' : unit.endsWith('second') ? 'SECOND' : unit.toUpperCase());
}

/** A list of units takes the narrowest type that has them all. */
function unitListLiteral(cursor: Cursor, { interval, units }: ReturnType<typeof parseUnitList>, token: Token): Literal {
  const [months, days, micros] = interval;
  const fields = [...new Set(units)].map(fieldOf);
  const [start, end] = [Math.min(...fields), Math.max(...fields)];
  if (end < 2) return literal(months, new YearMonthIntervalType(start, end));
  if (start < 2) {
    throw cursor.error('_LEGACY_ERROR_TEMP_0029', 'An interval cannot mix years or months with smaller units.', token);
  }
  const total = BigInt(days) * FIELD_MICROS[0] + micros;
  if (BigInt.asIntN(64, total) !== total) {
    throw cursor.error('INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION', 'The interval is too large.', token);
  }
  return literal(total, new DayTimeIntervalType(start - 2, end - 2));
}

export function intervalFromText(cursor: Cursor, text: string, token: Token): Literal {
  let parsed: ReturnType<typeof parseUnitList>;
  try {
    parsed = parseUnitList(text);
  } catch (error) {
    throw cursor.error('INVALID_TYPED_LITERAL', (error as SparkError).message.replace(/^\S+ /, ''), token);
  }
  return unitListLiteral(cursor, parsed, token);
}

function fieldRange(cursor: Cursor, text: string, token: Token): Literal {
  if (cursor.peek(-1).kind === 'number') {
    throw cursor.error('_LEGACY_ERROR_TEMP_0027', 'The value of an interval with TO must be a string.', token);
  }
  const from = cursor.expectOne(...FIELD_KEYS);
  cursor.expect('TO');
  const type = intervalType(cursor, from, cursor.expectOne(...FIELD_KEYS));
  const value = placed(cursor, token, () =>
    type.kind === 'yearMonth' ? parseYearMonthInterval(text, type) : parseDayTimeInterval(text, type),
  );
  return literal(value, type);
}

/** The keyword INTERVAL, where `startsAmount` holds after it. */
export function intervalLiteral(cursor: Cursor): Literal {
  const token = cursor.next();
  let text = '';
  do {
    const value = amount(cursor);
    if (cursor.peek(1).key === 'TO') {
      const range = fieldRange(cursor, value, token);
      if (text === '' && !startsAmount(cursor, 0)) return range;
      throw cursor.error('_LEGACY_ERROR_TEMP_0024', 'An interval with TO can have no other units.', token);
    }
    if (/\p{L}/u.test(value)) {
      throw cursor.error('_LEGACY_ERROR_TEMP_0026', `'${value}' should be a number, since a unit follows.`, token);
    }
    text += ` ${value} ${cursor.next().text}`;
  } while (startsAmount(cursor, 0));
  return unitListLiteral(
    cursor,
    placed(cursor, token, () => parseUnitList(text.trim())),
    token,
  );
}

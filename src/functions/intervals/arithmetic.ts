/** `+`, `-`, `*` and `/` where an operand is a date, a timestamp or an interval. */
import { addMonths, fitsLong, MICROS_PER_DAY } from '../../core/datetime/calendar.ts';
import { zoneOf } from '../../core/datetime/index.ts';
import type { CalendarParts } from '../../core/datetime/interval-text.ts';
import { shiftTimestamp } from '../../core/datetime/shift.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { isAnsiInterval, isDatetime, isTimestamp } from '../../core/type-traits.ts';
import {
  DATE,
  DAY_TIME,
  type DataType,
  DayTimeIntervalType,
  DOUBLE,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  YEAR_MONTH,
} from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY_TIMESTAMP, exactly, NUMERIC } from '../coercion/type-class.ts';
import { tightestType, widerType } from '../coercion/widen.ts';
import { microsBetweenSql } from '../datetime/difference.ts';
import { refuseLegacyIntervals } from '../datetime/settings.ts';
import { addMonthsSql, shiftByDays, shiftTimestampSql } from '../datetime/shift.ts';
import { hasPlainYear, zoneFor } from '../datetime/zone-sql.ts';
import type { Scalar } from '../definition.ts';
import type { RowCallback } from '../sql/context.ts';
import { sqlField } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { orNull, rowSql, where } from '../sql/row-sql.ts';
import type { Typed } from '../typed.ts';
import { calendarScaleOf, type Operation, scaleOf, sumOf } from './amounts.ts';

type Sign = '+' | '-';

const DAYS = new DayTimeIntervalType(0);
const BIG_DAY = BigInt(MICROS_PER_DAY);

const isInterval = (type: DataType): boolean => isAnsiInterval(type) || type.kind === 'interval';
const isTry = (call: Call): boolean => call.name.startsWith('try_');
const isStrict = (call: Call): boolean => call.env.ansi || isTry(call);
const guarded = (run: RowCallback, call: Call): RowCallback => (isTry(call) ? orNull(run) : run);

function infix(operator: string, left: Typed, right: Typed): string {
  return `${left.text} ${operator} ${right.text}`;
}

function operate({ run, shortcut }: Operation, returns: DataType, operands: Typed[], text: string, call: Call): Scalar {
  return {
    returns,
    operands,
    text,
    sql: (values, emit) => rowSql(emit, values, returns, guarded(run, call), shortcut?.(values)),
  };
}

/** A day-time interval moves the calendar by its whole days. */
function partsOf(sign: Sign, value: Datum, type: DataType): CalendarParts {
  const micros = value as bigint;
  const [months, days, rest] =
    type.kind === 'interval'
      ? (value as CalendarParts)
      : type.kind === 'yearMonth'
        ? [value as number, 0, 0n]
        : [0, Number(micros / BIG_DAY), micros % BIG_DAY];
  return sign === '+' ? [months, days, rest] : [-months, -days, -rest];
}

function shiftSql(sign: Sign, start: Operand, interval: Operand, call: Call, emit: Emitter): string {
  const zone = zoneFor(start.type, emit);
  if (isTry(call) || start.traits.value !== undefined) {
    const shift = (micros: bigint, value: Datum): bigint => {
      const result = shiftTimestamp(micros, partsOf(sign, value, interval.type), zone);
      if (fitsLong(result)) return result;
      throw new SparkError('DATETIME_OVERFLOW', 'The result is beyond what a timestamp can hold.');
    };
    if (isTry(call) || interval.traits.value !== undefined)
      return rowSql(emit, [start, interval], start.type, guarded(shift, call));
  }
  const signed = (amount: string | Operand): string => `(${sign}${amount})`;
  const field = (index: number): string => signed(sqlField(interval.sql, index));
  if (interval.type.kind === 'yearMonth') return shiftTimestampSql(start, { months: signed(interval) }, zone, emit);
  if (interval.type.kind === 'interval')
    return shiftTimestampSql(start, { months: field(0), days: field(1), micros: field(2) }, zone, emit);
  const known = interval.traits.value;
  const onlyTime = zone.fixedOffset !== undefined || (typeof known === 'bigint' && known / BIG_DAY === 0n);
  const split = { days: `${signed(interval)} // ${MICROS_PER_DAY}`, micros: `${signed(interval)} % ${MICROS_PER_DAY}` };
  return shiftTimestampSql(start, onlyTime ? { micros: signed(interval) } : split, zone, emit);
}

/** Text is moved as a timestamp, and the result is text again. */
function shiftTime(sign: Sign, start: Typed, interval: Typed, call: Call): Scalar {
  const isText = start.type.kind === 'string';
  if (start.type.kind === 'void') throw call.mismatch('CAST_WITHOUT_SUGGESTION', 'a NULL needs a type to be moved');
  const time =
    isText || start.type.kind === 'date' ? call.cast(start, TIMESTAMP) : call.coerce(start, exactly(ANY_TIMESTAMP));
  return {
    returns: isText ? start.type : time.type,
    operands: [isText && isTry(call) ? call.cast(start, TIMESTAMP, 'try') : time, interval],
    text: infix(sign, start, interval),
    sql: ([from, by], emit) => {
      const moved = shiftSql(sign, from, by, call, emit);
      return isText ? emit.cast(emit.operand(moved, TIMESTAMP), start.type).sql : moved;
    },
  };
}

function dateOf(days: number): number {
  if ((days | 0) === days) return days;
  throw new SparkError('ARITHMETIC_OVERFLOW', 'The result is beyond what a date can hold.');
}

/** A date moved by a year-month or a calendar interval. */
function dateByCalendar(sign: Sign, type: DataType, call: Call): Operation {
  return {
    run: (date: number, value: Datum) => {
      const parts = partsOf(sign, value, type);
      if (parts[2] === 0n) return dateOf(addMonths(date, parts[0]) + parts[1]);
      if (isStrict(call)) {
        const message = 'An interval with hours, minutes or seconds cannot move a date. Cast the date to a timestamp.';
        throw new SparkError('INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION', message);
      }
      const zone = zoneOf(call.env.timeZone);
      return zone.clockAt(shiftTimestamp(zone.startOfDay(date), parts, zone)).days;
    },
    shortcut: ([date, interval]) => {
      const [months, days, micros] =
        type.kind === 'yearMonth' ? [interval.sql, 0, 0] : [0, 1, 2].map((index) => sqlField(interval.sql, index));
      const near = [months, days].map((amount) => `${amount} BETWEEN -1000000 AND 1000000`).join(' AND ');
      const moved = `(${addMonthsSql(date, `${sign}${months}`)} ${sign} ${days})`;
      return where(`${micros} = 0 AND ${near} AND ${hasPlainYear(date)}`, moved);
    },
  };
}

function shiftDate(sign: Sign, date: Typed, interval: Typed, call: Call): Scalar {
  const { type } = interval;
  const shape = { returns: DATE, operands: [date, interval], text: infix(sign, date, interval) };
  if (type.kind !== 'dayTime') return operate(dateByCalendar(sign, type, call), DATE, shape.operands, shape.text, call);
  if (type.endField > 0) return shiftTime(sign, date, interval, call);
  const days = `extractansiintervaldays(${interval.text})`;
  return {
    ...shape,
    text: `date_add(${date.text}, ${sign === '+' ? days : `(- ${days})`})`,
    sql: ([start, micros]) => `(${start} ${sign} CAST(${micros} // ${MICROS_PER_DAY} AS INTEGER))`,
  };
}

function shift(sign: Sign, start: Typed, interval: Typed, call: Call): Scalar {
  return start.type.kind === 'date' ? shiftDate(sign, start, interval, call) : shiftTime(sign, start, interval, call);
}

/** Whether the interval moves the other operand, as opposed to being added to it. */
function moves(interval: DataType, other: DataType): boolean {
  if (interval.kind === 'yearMonth') return isDatetime(other);
  const isSum = other.kind === interval.kind || (other.kind === 'void' && interval.kind === 'dayTime');
  return isInterval(interval) && !isSum;
}

function mismatch(left: Typed, right: Typed, call: Call): SparkError {
  const [a, b] = [left.type.sql(), right.type.sql()];
  return widerType(left.type, right.type, call.env)
    ? call.mismatch('BINARY_OP_WRONG_TYPE', `the operator does not take "${a}" and "${b}"`)
    : call.mismatch('BINARY_OP_DIFF_TYPES', `the types "${a}" and "${b}" do not go together`);
}

function sum(sign: Sign, left: Typed, right: Typed, call: Call): Scalar {
  const type = tightestType(left.type, right.type, call.env);
  if (!type || !isInterval(type)) throw mismatch(left, right, call);
  // The fields of an interval's type only say how it prints, so the operands need no cast.
  const operands = [left, right].map((side) => (side.type.kind === 'void' ? call.cast(side, type) : side));
  return operate(sumOf(sign, type, isStrict(call)), type, operands, `(${infix(sign, left, right)})`, call);
}

function add(left: Typed, right: Typed, call: Call): Scalar {
  if (moves(right.type, left.type)) return shift('+', left, right, call);
  if (moves(left.type, right.type)) return shift('+', right, left, call);
  const [time, other] = isDatetime(left.type) ? [left, right] : [right, left];
  if (isDatetime(time.type) && other.type.kind === 'void') return shift('+', time, call.cast(other, DAY_TIME), call);
  if (time.type.kind === 'date' && other.type.kind !== 'string') return shiftByDays('+', time, other, call);
  return sum('+', left, right, call);
}

function subtractTimestamps(left: Typed, right: Typed, call: Call): Scalar {
  const mixed = isTimestamp(left.type) && isTimestamp(right.type) && left.type.kind !== right.type.kind;
  const type = mixed ? TIMESTAMP_NTZ : isTimestamp(left.type) ? left.type : right.type;
  const castable = (side: Typed): boolean => isDatetime(side.type) || (side.type.kind === 'string' && call.env.ansi);
  return {
    returns: DAY_TIME,
    operands: [left, right].map((side) => (castable(side) ? call.cast(side, type) : call.coerce(side, exactly(type)))),
    text: `(${infix('-', left, right)})`,
    sql: ([end, start], emit) => microsBetweenSql(start, end, emit),
  };
}

function subtract(left: Typed, right: Typed, call: Call): Scalar {
  if (moves(right.type, left.type)) return shift('-', left, right, call);
  if (isTimestamp(left.type) || isTimestamp(right.type)) return subtractTimestamps(left, right, call);
  const likeDate = right.type.kind === 'void' || (right.type.kind === 'string' && call.env.ansi);
  if (right.type.kind === 'date' || (left.type.kind === 'date' && likeDate)) {
    return {
      returns: DAYS,
      operands: [left, right].map((side) => call.coerce(side, DATE)),
      text: `(${infix('-', left, right)})`,
      sql: ([end, start]) => `((${end} - ${start}) * ${MICROS_PER_DAY})`,
    };
  }
  if (left.type.kind === 'date' && right.type.kind !== 'string') return shiftByDays('-', left, right, call);
  return sum('-', left, right, call);
}

function scale(operator: '*' | '/', left: Typed, right: Typed, call: Call): Scalar {
  const [interval, number] = operator === '*' && !isInterval(left.type) ? [right, left] : [left, right];
  if (!isInterval(interval.type)) throw mismatch(left, right, call);
  if (interval.type.kind === 'interval') {
    const text = call.text([interval, number], operator === '*' ? 'multiply_interval' : 'divide_interval');
    const operands = [interval, call.coerce(number, DOUBLE)];
    return {
      ...operate(calendarScaleOf(operator, isStrict(call)), interval.type, operands, text, call),
      nullable: true,
    };
  }
  const type = interval.type.kind === 'yearMonth' ? YEAR_MONTH : DAY_TIME;
  const factor = call.coerce(number, NUMERIC);
  return operate(
    scaleOf(operator, type, factor.type),
    type,
    [interval, factor],
    `(${infix(operator, interval, number)})`,
    call,
  );
}

/**
 * The operation with its own column name, or `undefined` where neither operand is a datetime or an interval. Under a
 * `call` whose name begins with `try_`, a failure gives null.
 */
export function datetimeArithmetic(
  operator: '+' | '-' | '*' | '/',
  left: Typed,
  right: Typed,
  call: Call,
): Scalar | undefined {
  if (![left, right].some(({ type }) => isDatetime(type) || isInterval(type))) return undefined;
  refuseLegacyIntervals(call.env);
  const result =
    operator === '+'
      ? add(left, right, call)
      : operator === '-'
        ? subtract(left, right, call)
        : scale(operator, left, right, call);
  return isTry(call) ? { ...result, nullable: true, text: call.text([left, right]) } : result;
}

/** Moves a date or a timestamp. */
import { fitsLong } from '../../core/datetime/calendar.ts';
import { formatTimestamp, type Zone } from '../../core/datetime/index.ts';
import type { CalendarParts } from '../../core/datetime/interval-text.ts';
import { DAY_NAMES } from '../../core/datetime/pattern.ts';
import { shiftTimestamp } from '../../core/datetime/shift.ts';
import { SparkError } from '../../core/errors.ts';
import { isTimestamp } from '../../core/type-traits.ts';
import { BIGINT, DATE, INT, SMALLINT, STRING, TINYINT } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, ANY_TIMESTAMP, exactly } from '../coercion/type-class.ts';
import { type Definition, literalArg, type Scalar, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { rowSql, where } from '../sql/row-sql.ts';
import { isFoldable, type Typed } from '../typed.ts';
import { type TimeUnit, timeUnit } from './units.ts';
import { hasPlainYear, onClockSql, zoneFor } from './zone-sql.ts';

function dayCount(days: Typed, call: Call): Typed {
  if (days.type.kind !== 'string' || !(call.env.ansi || isFoldable(days)))
    return call.coerce(days, exactly([INT, SMALLINT, TINYINT]));
  if (call.env.ansi || call.constant(call.cast(days, INT, 'try')) !== null) return call.cast(days, INT);
  throw new SparkError('SECOND_FUNCTION_ARGUMENT_NOT_INTEGER', `The days of \`${call.name}\` must be an integer.`);
}

/** `date_add` or `date_sub`, which the operators come to as well. */
export function shiftByDays(operator: '+' | '-', start: Typed, days: Typed, call: Call): Scalar {
  const castable = isTimestamp(start.type) || start.type.kind === 'string';
  return {
    returns: DATE,
    operands: [castable ? call.cast(start, DATE) : call.coerce(start, exactly(DATE)), dayCount(days, call)],
    text: call.text([start, days], operator === '+' ? 'date_add' : 'date_sub'),
    sql: ([date, count]) => `(${date} ${operator} CAST(${count} AS INTEGER))`,
  };
}

export function addMonthsSql(date: string | Operand, months: string | Operand): string {
  return `CAST(${date} + to_months(${months}) AS DATE)`;
}

/** The SQL form of `shiftTimestamp`, for those parts that are given. */
export function shiftTimestampSql(
  start: string | Operand,
  { months, days, micros }: { months?: string; days?: string; micros?: string },
  zone: Zone,
  emit: Emitter,
): string {
  const onCalendar = (instant: string, interval: string): string =>
    onClockSql(instant, zone, (local) => `(${local} + ${interval})`, emit);
  let sql = String(start);
  if (months) sql = onCalendar(sql, `to_months(CAST(${months} AS INTEGER))`);
  if (days) sql = onCalendar(sql, `to_days(CAST(${days} AS INTEGER))`);
  return micros ? `(${sql} + to_microseconds(${micros}))` : sql;
}

/** So many of any part lie within a hundred thousand years. */
const SAFE_AMOUNTS = { months: 1e6, days: 3e7, micros: 3e18 };

function addUnits({ name, part, size }: TimeUnit, [quantity, start]: readonly Operand[], emit: Emitter): string {
  const zone = zoneFor(start.type, emit);
  const add = (count: bigint, micros: bigint): bigint => {
    const amount = count * BigInt(size);
    const parts: CalendarParts =
      part === 'micros' ? [0, 0, amount] : part === 'days' ? [0, Number(amount), 0n] : [Number(amount), 0, 0n];
    const result = BigInt.asIntN(part === 'micros' ? 64 : 32, amount) === amount && shiftTimestamp(micros, parts, zone);
    if (result !== false && fitsLong(result)) return result;
    throw new SparkError('DATETIME_OVERFLOW', `Adding ${count} ${name} to ${formatTimestamp(micros, zone)} overflows.`);
  };
  const most = BigInt(Math.floor(SAFE_AMOUNTS[part] / size));
  const native = shiftTimestampSql(start, { [part]: `${quantity} * ${size}` }, zone, emit);
  const safe = `${quantity} BETWEEN -${most} AND ${most} AND ${hasPlainYear(start)}`;
  return rowSql(emit, [quantity, start], start.type, add, where(safe, native));
}

function weekdayNamed(name: string): number {
  const upper = name.toUpperCase();
  return DAY_NAMES.findIndex((day) =>
    [2, 3, day.length].some((length) => day.slice(0, length).toUpperCase() === upper),
  );
}

function nextDaySql([date, name]: readonly Operand[], emit: Emitter): string {
  const find = (text: string): number | null => {
    const weekday = weekdayNamed(text);
    if (weekday < 0 && emit.env.ansi)
      throw new SparkError('ILLEGAL_DAY_OF_WEEK', `'${text}' is not a day of the week.`);
    return weekday < 0 ? null : weekday;
  };
  const next = `${date} + CAST((${rowSql(emit, [name], INT, find)} + 7 - isodow(${date})) % 7 + 1 AS INTEGER)`;
  return `CASE WHEN ${date} IS NOT NULL THEN ${next} END`;
}

export const shifts: readonly Definition[] = [
  scalar({
    name: 'date_add',
    aliases: ['dateadd'],
    doc: 'The date that is `days` after `start`.',
    args: { start: ANY, days: ANY },
    resolve: ([start, days], call) => shiftByDays('+', start, days, call),
  }),
  scalar({
    name: 'date_sub',
    doc: 'The date that is `days` before `start`.',
    args: { start: ANY, days: ANY },
    resolve: ([start, days], call) => shiftByDays('-', start, days, call),
  }),
  scalar({
    name: 'add_months',
    doc: 'The date that is `months` after `start`, or the last day of that month where it is too short.',
    args: { start: DATE, months: INT },
    returns: DATE,
    sql: ([start, months]) => addMonthsSql(start, months),
  }),
  scalar({
    name: 'last_day',
    doc: 'The last day of the month that the date is in.',
    args: { date: DATE },
    returns: DATE,
    sql: ([date]) => `last_day(${date})`,
  }),
  scalar({
    name: 'next_day',
    doc: "The first later date that falls on a day of the week, such as 'Mon'.",
    args: { date: DATE, dayOfWeek: literalArg(STRING) },
    returns: DATE,
    nullable: true,
    sql: nextDaySql,
  }),
  scalar({
    name: 'timestampadd',
    aliases: ['timestamp_add'],
    doc: 'The timestamp moved by a number of units, from MICROSECOND to YEAR.',
    args: { unit: literalArg(ANY), quantity: BIGINT, ts: ANY_TIMESTAMP },
    resolve: ([written, quantity, start], call) => {
      const unit = timeUnit(written, call, ['DAYOFYEAR']);
      return {
        returns: start.type,
        text: call.text([written, quantity, start], 'timestampadd'),
        sql: (operands, emit) => addUnits(unit, operands.slice(1), emit),
      };
    },
  }),
];

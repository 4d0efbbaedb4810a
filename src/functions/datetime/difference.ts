/** The time between two dates or timestamps. */
import { MICROS_PER_DAY, MICROS_PER_SECOND, SECONDS_PER_DAY } from '../../core/datetime/calendar.ts';
import { BIGINT, BOOLEAN, DATE, DOUBLE, INT, TIMESTAMP } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { type TimeUnit, timeUnit } from './units.ts';
import { clockSql, instantSql, zoneFor } from './zone-sql.ts';

/** Spark subtracts wall-clock times, so that a day with a change of the clocks still counts as one. */
export function microsBetweenSql(start: Operand, end: Operand, emit: Emitter): string {
  return `(epoch_us(${clockSql(end, emit)}) - epoch_us(${clockSql(start, emit)}))`;
}

/** Gives `body` both wall-clock times, each computed once where a zone's rules make that costly. */
function withClocks(a: Operand, b: Operand, emit: Emitter, body: (a: string, b: string) => string): string {
  if (zoneFor(a.type, emit).fixedOffset !== undefined) return body(clockSql(a, emit), clockSql(b, emit));
  return once(emit, clockSql(a, emit), (first) => once(emit, clockSql(b, emit), (second) => body(first, second)));
}

/** The last month counts only if its day and time have been reached. */
function wholeMonthsSql(start: string, end: string): string {
  const [startDate, endDate] = [start, end].map((clock) => `CAST(${clock} AS DATE)`);
  const [startTime, endTime] = [start, end].map((clock) => `CAST(${clock} AS TIME)`);
  const reached = `(${endDate} + CASE WHEN ${endDate} > ${startDate} AND ${endTime} < ${startTime} THEN -1
    WHEN ${endDate} < ${startDate} AND ${endTime} > ${startTime} THEN 1 ELSE 0 END)`;
  return `((date_diff('month', ${startDate}, ${reached}) * 32 + day(${reached}) - day(${startDate})) // 32)`;
}

function unitsBetween({ part, size }: TimeUnit, start: Operand, end: Operand, emit: Emitter): string {
  if (part === 'months') return `(${withClocks(start, end, emit, wholeMonthsSql)} // ${size})`;
  return `(${microsBetweenSql(start, end, emit)} // ${part === 'days' ? size * MICROS_PER_DAY : size})`;
}

function monthsBetween([end, start, roundOff]: readonly Operand[], emit: Emitter): string {
  const zone = zoneFor(TIMESTAMP, emit);
  const months = withClocks(end, start, emit, (a, b) => {
    const isLast = (clock: string): string => `last_day(${clock}) = CAST(${clock} AS DATE)`;
    const secondOfDay = (instant: Operand, clock: string): string =>
      `(epoch_us(${instant}) - epoch_us(${instantSql(`date_trunc('day', ${clock})`, zone, emit)})) // ${MICROS_PER_SECOND}`;
    const seconds = `(day(${a}) - day(${b})) * ${SECONDS_PER_DAY} + ${secondOfDay(end, a)} - ${secondOfDay(start, b)}`;
    return `(date_diff('month', ${b}, ${a}) + CASE WHEN day(${a}) = day(${b}) OR (${isLast(a)} AND ${isLast(b)}) THEN 0
      ELSE CAST(${seconds} AS DOUBLE) / ${31 * SECONDS_PER_DAY} END)`;
  });
  const rounded = `(floor(${months} * 1e8 + 0.5) / 1e8)`;
  return roundOff.traits.value === true
    ? rounded
    : `CASE ${roundOff} WHEN true THEN ${rounded} WHEN false THEN ${months} END`;
}

export const differences: readonly Definition[] = [
  scalar({
    name: 'datediff',
    aliases: ['date_diff'],
    doc: 'The number of days from `start` to `end`.',
    args: { end: DATE, start: DATE },
    returns: INT,
    sql: ([end, start]) => `CAST(${end} - ${start} AS INTEGER)`,
  }),
  scalar({
    name: 'months_between',
    doc: 'The months from `date2` to `date1`, where what is left over counts in months of 31 days.',
    args: { date1: TIMESTAMP, date2: TIMESTAMP, roundOff: optional(BOOLEAN, constant(true, BOOLEAN)) },
    returns: DOUBLE,
    sql: monthsBetween,
  }),
  scalar({
    name: 'timestampdiff',
    aliases: ['timestamp_diff'],
    doc: 'The number of whole units, from MICROSECOND to YEAR, from `start` to `end`.',
    args: { unit: literalArg(ANY), start: TIMESTAMP, end: TIMESTAMP },
    resolve: (args, call) => {
      const unit = timeUnit(args[0], call);
      return {
        returns: BIGINT,
        text: call.text(args, 'timestampdiff'),
        sql: ([, start, end], emit) => unitsBetween(unit, start, end, emit),
      };
    },
  }),
];

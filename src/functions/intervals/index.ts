/** Intervals from their fields. */
import { MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND } from '../../core/datetime/calendar.ts';
import { CALENDAR_INTERVAL, DAY_TIME, DecimalType, INT, YEAR_MONTH } from '../../core/types.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import type { RowCallback } from '../sql/context.ts';
import { sqlStruct } from '../sql/dialect.ts';
import type { Operand } from '../sql/emitter.ts';
import { orNull, rowSql, where } from '../sql/row-sql.ts';
import { calendarInterval, intervalAmount } from './amounts.ts';

const SECONDS_TYPE = new DecimalType(18, 6);
const COUNT = optional(INT, constant(0, INT));
const SECONDS = optional(SECONDS_TYPE, constant(0n, SECONDS_TYPE, '0.000000'));
const OVERFLOW = 'INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION';

/** Fields of this size cannot overflow, whichever are added up. */
function areSmall(fields: readonly Operand[]): string {
  return fields.map((field) => `${field} BETWEEN -99999999 AND 99999999`).join(' AND ');
}

function timeOf(hours: number, minutes: number, micros: bigint): bigint {
  return BigInt(hours) * BigInt(MICROS_PER_HOUR) + BigInt(minutes) * BigInt(MICROS_PER_MINUTE) + micros;
}

function timeSql([hours, minutes, seconds]: readonly Operand[]): string {
  const whole = `CAST(trunc(${seconds}) AS BIGINT) * ${MICROS_PER_SECOND}`;
  const fraction = `CAST(CAST(${seconds} % 1 AS DECIMAL(7, 6)) * CAST(${MICROS_PER_SECOND} AS DECIMAL(7, 0)) AS BIGINT)`;
  return `((CAST(${hours} AS BIGINT) * 60 + ${minutes}) * ${MICROS_PER_MINUTE} + ${whole} + ${fraction})`;
}

const makeCalendar: RowCallback = (years, months, weeks, days, hours, minutes, micros) =>
  calendarInterval(BigInt(years * 12 + months), BigInt(weeks * 7 + days), timeOf(hours, minutes, micros), true);

function calendarMaker(name: string, doc: string): Definition {
  const lenient = name.startsWith('try_');
  return scalar({
    name,
    doc,
    args: {
      years: lenient ? INT : COUNT,
      months: COUNT,
      weeks: COUNT,
      days: COUNT,
      hours: COUNT,
      mins: COUNT,
      secs: SECONDS,
    },
    resolve: (args, { env }): Scalar => {
      const strict = env.ansi && !lenient;
      return {
        returns: CALENDAR_INTERVAL,
        nullable: !strict || args.some((arg) => arg.nullable),
        sql: (fields, emit) => {
          const [years, months, weeks, days, ...time] = fields;
          const parts = sqlStruct([`${years} * 12 + ${months}`, `${weeks} * 7 + ${days}`, timeSql(time)]);
          const native = `CASE WHEN ${areSmall(fields)} THEN ${parts} END`;
          return rowSql(
            emit,
            fields,
            CALENDAR_INTERVAL,
            strict ? makeCalendar : orNull(makeCalendar),
            where(areSmall(fields), native),
          );
        },
      };
    },
  });
}

export const definitions: readonly Definition[] = [
  calendarMaker('make_interval', 'A calendar interval of these amounts.'),
  calendarMaker('try_make_interval', 'A calendar interval of these amounts, or null where they overflow.'),
  scalar({
    name: 'make_dt_interval',
    doc: 'A day-time interval of these amounts.',
    args: { days: COUNT, hours: COUNT, mins: COUNT, secs: SECONDS },
    returns: DAY_TIME,
    sql: (fields, emit) => {
      const make: RowCallback = (days, hours, minutes, micros) =>
        intervalAmount(timeOf(days * 24 + hours, minutes, micros), DAY_TIME, OVERFLOW);
      const native = `(CAST(${fields[0]} AS BIGINT) * ${MICROS_PER_DAY} + ${timeSql(fields.slice(1))})`;
      return rowSql(emit, fields, DAY_TIME, make, where(areSmall(fields), native));
    },
  }),
  scalar({
    name: 'make_ym_interval',
    doc: 'A year-month interval of these amounts.',
    args: { years: COUNT, months: COUNT },
    returns: YEAR_MONTH,
    sql: (fields, emit) => {
      const make: RowCallback = (years, months) => intervalAmount(BigInt(years * 12 + months), YEAR_MONTH, OVERFLOW);
      return rowSql(emit, fields, YEAR_MONTH, make, where(areSmall(fields), `(${fields[0]} * 12 + ${fields[1]})`));
    },
  }),
];

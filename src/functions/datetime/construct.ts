/** Dates and timestamps from their fields. */
import {
  daysOf,
  fitsLong,
  isValidDate,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  wallClock,
} from '../../core/datetime/calendar.ts';
import { findZone, type Zone, zoneOf } from '../../core/datetime/index.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { DATE, type DataType, DecimalType, INT, STRING, TIMESTAMP, TIMESTAMP_NTZ } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import { via } from '../resolve.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { literalText, rowSql, where } from '../sql/row-sql.ts';
import type { Typed } from '../typed.ts';
import { instantSql, zoneFor } from './zone-sql.ts';

function outOfBounds(strict: boolean, what: string): null {
  if (!strict) return null;
  throw new SparkError('DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION', `There is no ${what}.`);
}

function dayOf(year: number, month: number, day: number, strict: boolean): number | null {
  if (Math.abs(year) > 999_999_999 || !isValidDate(year, month, day))
    return outOfBounds(strict, `date with year ${year}, month ${month} and day ${day}`);
  const days = daysOf(year, month, day);
  if ((days | 0) === days) return days;
  throw new SparkError('ARITHMETIC_OVERFLOW', `The year ${year} is beyond what a date can hold.`);
}

/** Sixty seconds exactly are the start of the next minute. */
function timeOf(hour: number, minute: number, micros: number, strict: boolean): number | null {
  const seconds = micros / MICROS_PER_SECOND;
  if (strict && seconds > 60 && seconds < 61)
    throw new SparkError('INVALID_FRACTION_OF_SECOND', `The seconds must lie between 0 and 60, and are ${seconds}.`);
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || seconds < 0 || seconds > 60)
    return outOfBounds(strict, `time with hour ${hour}, minute ${minute} and second ${seconds}`);
  return hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + micros;
}

/** True of every date in the common era but a leap day. */
function isPlainDate([year, month, day]: readonly Operand[]): string {
  const length = `CASE WHEN ${month} = 2 THEN 28 WHEN ${month} IN (4, 6, 9, 11) THEN 30 ELSE 31 END`;
  return `${year} BETWEEN 1 AND 9999 AND ${month} BETWEEN 1 AND 12 AND ${day} BETWEEN 1 AND ${length}`;
}

function timestampSql(operands: readonly Operand[], type: DataType, strict: boolean, emit: Emitter): string {
  const [year, month, day, hour, minute, second, zoneId] = operands;
  const sessionZone = zoneFor(type, emit);
  const make = (
    y: number,
    m: number,
    d: number,
    h: number,
    min: number,
    micros: bigint,
    id?: string,
  ): bigint | null => {
    const zone = id === undefined ? sessionZone : zoneOf(id);
    const time = timeOf(h, min, Number(micros), strict);
    const days = dayOf(y, m, d, strict);
    if (time === null || days === null) return null;
    const instant = zone.instantOf(wallClock(days, time));
    if (fitsLong(instant)) return instant;
    throw new SparkError('DATETIME_OVERFLOW', `The year ${y} is beyond what a timestamp can hold.`);
  };
  const zone: Zone | null = zoneId ? findZone(literalText(zoneId) ?? '') : sessionZone;
  if (!zone) return rowSql(emit, operands, type, make);
  const plainTime = `${hour} BETWEEN 0 AND 23 AND ${minute} BETWEEN 0 AND 59 AND ${second} BETWEEN 0 AND 60`;
  const secondMicros = `CAST(CAST(${second} AS DECIMAL(9, 6)) * CAST(${MICROS_PER_SECOND} AS DECIMAL(7, 0)) AS BIGINT)`;
  const micros = `CAST(${hour} * 60 + ${minute} AS BIGINT) * ${MICROS_PER_MINUTE} + ${secondMicros}`;
  const local = `(make_date(${year}, ${month}, ${day}) + to_microseconds(${micros}))`;
  return rowSql(
    emit,
    operands,
    type,
    make,
    where(`${isPlainDate(operands)} AND ${plainTime}`, instantSql(local, zone, emit)),
  );
}

/** The forms that take a date and a TIME. With that type switched off, only a date alone can give a value. */
function fromDate([date, time]: readonly Typed[], type: DataType, call: Call): Scalar {
  const day = call.coerce(date, exactly(DATE));
  if (!time) return via(call.cast(day, type));
  if (time.type.kind === 'void') return via(constant(null, type));
  throw time.type.kind === 'string'
    ? notImplemented('The TIME type')
    : call.mismatch('UNEXPECTED_INPUT_TYPE', `"${time.text}" is not a TIME`);
}

const FIELD_TYPES = [INT, INT, INT, INT, INT, new DecimalType(16, 6), STRING];

function timestampMaker(name: string, type: DataType, counts: readonly number[], doc: string): Definition {
  const later = ['months', 'days', 'hours', 'mins', 'secs', ...(type === TIMESTAMP ? ['timezone'] : [])];
  return scalar({
    name,
    doc,
    args: { years: ANY, ...Object.fromEntries(later.map((field) => [field, optional(ANY)])) },
    resolve: (args, call): Scalar => {
      if (!counts.includes(args.length)) throw call.wrongCount(counts.join(' or '));
      if (args.length < 6)
        return { ...fromDate(args, type, call), text: call.text(args, name.replace(/.*_ltz/, 'make_timestamp')) };
      const strict = call.env.ansi && !name.startsWith('try_');
      return {
        returns: type,
        operands: args.map((arg, i) => call.coerce(arg, FIELD_TYPES[i])),
        nullable: (operands) => !strict || operands.some((operand) => operand.nullable),
        text: call.text(name === 'try_make_timestamp' ? args.slice(0, 6) : args),
        sql: (operands, emit) => timestampSql(operands, type, strict, emit),
      };
    },
  });
}

function timestampMakers(name: string, type: DataType, counts: readonly number[], what: string): Definition[] {
  return [
    timestampMaker(name, type, counts, `${what}.`),
    timestampMaker(`try_${name}`, type, counts, `${what}, or null where there is none.`),
  ];
}

export const constructors: readonly Definition[] = [
  scalar({
    name: 'make_date',
    doc: 'The date with this year, month and day.',
    args: { year: INT, month: INT, day: INT },
    resolve: (args, { env: { ansi } }): Scalar => ({
      returns: DATE,
      nullable: !ansi || args.some((arg) => arg.nullable),
      sql: (operands, emit) =>
        rowSql(
          emit,
          operands,
          DATE,
          (y, m, d) => dayOf(y, m, d, ansi),
          where(isPlainDate(operands), `make_date(${operands.join(', ')})`),
        ),
    }),
  }),
  ...timestampMakers('make_timestamp', TIMESTAMP, [1, 2, 3, 6, 7], 'The timestamp with these fields'),
  ...timestampMakers(
    'make_timestamp_ltz',
    TIMESTAMP,
    [2, 3, 6, 7],
    "The instant with these fields in a zone, by default the session's",
  ),
  ...timestampMakers('make_timestamp_ntz', TIMESTAMP_NTZ, [2, 6], 'The wall-clock time with these fields'),
];

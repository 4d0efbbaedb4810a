/** Buckets of time. The analyzer turns `window` into a row for each element of `time_windows`. */
import { MICROS_PER_DAY } from '../../core/datetime/calendar.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { parseCalendarInterval } from '../../core/intervals/parse.ts';
import { isIntegral, isTimestamp } from '../../core/type-traits.ts';
import { ArrayType, CALENDAR_INTERVAL, type DataType, StructType } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { canCast } from '../cast/index.ts';
import { ANY, ANY_TIMESTAMP } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlStruct, sqlType } from '../sql/dialect.ts';
import type { Typed } from '../typed.ts';

interface Grid {
  readonly time: Typed;
  readonly duration: bigint;
  readonly slide: bigint;
  readonly start: bigint;
}

function microsOf(written: Typed): bigint {
  const value = written.kind === 'constant' ? written.value : null;
  if (value !== null && isIntegral(written.type)) return BigInt(value as number | bigint);
  const parts = typeof value === 'string' ? parseCalendarInterval(value) : undefined;
  if (parts?.[0] === 0) return BigInt(parts[1]) * BigInt(MICROS_PER_DAY) + parts[2];
  const message = `The durations of a window are literals such as '10 minutes', with no months or years, not ${written.text}.`;
  throw new SparkError('INVALID_PARAMETER_VALUE.INTERVAL', message);
}

function boundsType(type: DataType): DataType | undefined {
  if (type.kind !== 'struct' || type.fieldNames().join() !== 'start,end') return undefined;
  return isTimestamp(type.fields[1].dataType) ? type.fields[1].dataType : undefined;
}

/** A window stands for its last instant, so that windows can be put in larger ones. */
function timeOf(time: Typed, call: Call): Typed {
  return boundsType(time.type) ? call.fn('window_time', time) : call.coerce(time, ANY_TIMESTAMP);
}

function gridOf([time, ...written]: readonly Typed[], call: Call): Grid {
  const [duration, slide = duration, start = 0n] = written.map(microsOf);
  if (duration <= 0n || slide <= 0n) throw call.mismatch('VALUE_OUT_OF_RANGE', 'the durations must be above zero');
  if (slide > duration || start >= slide || -start >= slide) {
    const rule = 'the slide must be at most the duration, and the start less than the slide';
    throw call.mismatch('PARAMETER_CONSTRAINT_VIOLATION', rule);
  }
  return {
    time: timeOf(time, call),
    duration,
    slide,
    start,
  };
}

function windowType(time: Typed): StructType {
  return new StructType().add('start', time.type).add('end', time.type);
}

/** The microseconds at which the last window that holds the time begins. */
function lastStartSql(time: string, { slide, start }: Grid): string {
  return `(epoch_us(${time}) - ((epoch_us(${time}) - (${start})) % ${slide} + ${slide}) % ${slide})`;
}

function windowSql(start: string, { duration }: Grid): string {
  return sqlStruct([`make_timestamp(${start})`, `make_timestamp(${start} + ${duration})`]);
}

/** The windows that hold a time. Where windows do not overlap, it is the one window itself, of a time that is not null. */
function windowsOf(args: readonly Typed[], call: Call): Scalar {
  const grid = gridOf(args, call);
  const { duration, slide, start } = grid;
  const common = { operands: [grid.time], variant: `${duration} ${slide} ${start}`, nullable: false };
  if (duration === slide)
    return {
      ...common,
      returns: windowType(grid.time),
      sql: ([time]) => windowSql(lastStartSql(time.sql, grid), grid),
    };
  const returns = new ArrayType(windowType(grid.time), false);
  return {
    ...common,
    returns,
    sql: ([time], emit) => {
      const each = emit.fresh();
      const starts = `range(${lastStartSql(time.sql, grid)}, epoch_us(${time}) - ${duration}, -${slide})`;
      const windows = `list_transform(${starts}, lambda ${each}: ${windowSql(each, grid)})`;
      return `CASE WHEN ${time} IS NULL THEN CAST([] AS ${sqlType(returns)}) ELSE ${windows} END`;
    },
  };
}

/** The window of one row, before the analyzer joins those that touch. */
function sessionBounds([written, gap]: readonly Typed[], call: Call): Scalar {
  const time = timeOf(written, call);
  if (!canCast(gap.type, CALENDAR_INTERVAL, 'ansi'))
    throw call.mismatch('UNEXPECTED_INPUT_TYPE', `the gap is text such as '5 minutes', not "${gap.type.sql()}"`);
  const known =
    gap.kind === 'constant' && typeof gap.value === 'string'
      ? constant(parseCalendarInterval(gap.value), CALENDAR_INTERVAL, gap.text)
      : undefined;
  const end = call.fn('+', time, known ?? call.cast(gap, CALENDAR_INTERVAL));
  return { returns: windowType(time), operands: [time, end], sql: (bounds) => sqlStruct(bounds.map(String)) };
}

/** The analyzer rewrites these calls where they are whole items of a SELECT or a GROUP BY. */
function misplaced(): never {
  throw notImplemented('A time window in this place of a query');
}

const SESSION_PARAMETERS = { timeColumn: ANY, gapDuration: literalArg(ANY) };

const GRID_PARAMETERS = {
  timeColumn: ANY,
  windowDuration: literalArg(ANY),
  slideDuration: optional(literalArg(ANY)),
  startTime: optional(literalArg(ANY)),
};

export const timeWindows: readonly Definition[] = [
  scalar({ name: 'time_windows', args: GRID_PARAMETERS, resolve: windowsOf }),
  scalar({
    name: 'window',
    doc: 'Puts a row in each window of time that holds its timestamp, as a struct of `start` and `end`.',
    args: GRID_PARAMETERS,
    resolve: misplaced,
  }),
  scalar({ name: 'session_bounds', args: SESSION_PARAMETERS, resolve: sessionBounds }),
  scalar({
    name: 'session_window',
    doc: 'Groups the rows that follow each other within a gap, as a struct of `start` and `end`.',
    args: SESSION_PARAMETERS,
    resolve: misplaced,
  }),
  scalar({
    name: 'window_time',
    doc: 'The last instant of a window of time, a microsecond before its end.',
    args: { windowColumn: ANY },
    resolve: ([window], call): Scalar => {
      const returns = boundsType(window.type);
      if (!returns) throw call.mismatch('UNEXPECTED_INPUT_TYPE', `"${window.text}" is not a window of time`);
      return { returns, nullable: true, sql: ([bounds]) => `(${sqlField(bounds.sql, 1)} - to_microseconds(1))` };
    },
  }),
];

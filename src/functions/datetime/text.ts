/** Dates and timestamps to and from text, by a pattern. */
import { MICROS_PER_SECOND } from '../../core/datetime/calendar.ts';
import { BIGINT, DATE, type DataType, STRING, TIMESTAMP, TIMESTAMP_NTZ } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { type Expected, exactly, NUMERIC } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, type Scalar, scalar } from '../definition.ts';
import { via } from '../resolve.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { literalText, rowSql, where } from '../sql/row-sql.ts';
import type { Typed } from '../typed.ts';
import { datetimeCastSql } from './casts.ts';
import { formatSql, parseSql } from './pattern-sql.ts';

const DEFAULT_PATTERN = constant('yyyy-MM-dd HH:mm:ss', STRING);
const SOURCES = [STRING, DATE, TIMESTAMP, TIMESTAMP_NTZ];

/** Only text is read by the pattern. A date starts in the session's zone, and either timestamp stays as it is. */
function timestampSql(
  [source, pattern]: readonly Operand[],
  type: DataType,
  lenientName: string | undefined,
  emit: Emitter,
): string {
  if (source.type.kind === 'string') return parseSql(source, pattern, type, lenientName, emit);
  return source.type.kind === 'date' ? datetimeCastSql(source, TIMESTAMP, 'ansi', emit) : source.sql;
}

/**
 * Spark reads a date as the instant at which it starts, and takes that instant's date. Where the pattern has no time,
 * only a zone that once skipped a whole day, to cross the date line, can make that another.
 */
function staysOnItsDay([source, pattern]: readonly Operand[], { env }: Emitter): boolean {
  const onlyDate = /^[yMd\W]+$/.test(literalText(pattern) ?? '');
  return source.type.kind === 'string' && onlyDate && !/^Pacific|Manila|Kwajalein|MIT/.test(env.timeZone);
}

function nullableUnless(strict: boolean): (args: readonly Typed[]) => boolean {
  return (args) => !strict || args.some((arg) => arg.nullable);
}

function parsing(name: string, type: DataType, sources: Expected, doc: string): Definition {
  return scalar({
    name,
    doc,
    // As in PySpark, where a string names the column of patterns in all but these.
    args: {
      col: sources,
      format: optional(['to_date', 'try_to_date', 'to_timestamp'].includes(name) ? literalArg(STRING) : STRING),
    },
    resolve: ([source, pattern], call): Scalar => {
      const strict = call.env.ansi && !name.startsWith('try_');
      if (!pattern) return via(call.cast(source, type, strict ? 'ansi' : 'legacy'));
      const lenientName = strict ? `try_to_${type === DATE ? 'date' : 'timestamp'}` : undefined;
      return {
        returns: type,
        operands: [call.coerce(source, exactly(SOURCES)), pattern],
        nullable: nullableUnless(strict),
        sql: (operands, emit) => {
          if (type !== DATE) return timestampSql(operands, type, lenientName, emit);
          if (staysOnItsDay(operands, emit)) return parseSql(operands[0], operands[1], DATE, lenientName, emit);
          const instant = emit.operand(timestampSql(operands, TIMESTAMP, lenientName, emit), TIMESTAMP);
          return datetimeCastSql(instant, DATE, 'ansi', emit);
        },
      };
    },
  });
}

function unixTime([source, pattern]: readonly Typed[], call: Call): Scalar {
  const operands = source ? [source, pattern] : [call.fn('current_timestamp'), DEFAULT_PATTERN];
  const lenientName = call.env.ansi ? 'try_to_timestamp' : undefined;
  return {
    returns: BIGINT,
    operands,
    text: call.text(operands),
    nullable: nullableUnless(call.env.ansi),
    sql: (values, emit) => `(epoch_us(${timestampSql(values, TIMESTAMP, lenientName, emit)}) // ${MICROS_PER_SECOND})`,
  };
}

/** Spark lets the microseconds wrap around here. */
function secondsSql(seconds: Operand, emit: Emitter): Operand {
  const wrapped = (count: bigint): bigint => BigInt.asIntN(64, count * BigInt(MICROS_PER_SECOND));
  const native = where(
    `${seconds} BETWEEN -9000000000000 AND 9000000000000`,
    `make_timestamp(${seconds} * ${MICROS_PER_SECOND})`,
  );
  return emit.operand(rowSql(emit, [seconds], TIMESTAMP, wrapped, native), TIMESTAMP);
}

export const textConversions: readonly Definition[] = [
  scalar({
    name: 'date_format',
    doc: "A date or timestamp as text, by a pattern such as 'dd/MM/yyyy'.",
    args: { date: TIMESTAMP, format: literalArg(STRING) },
    returns: STRING,
    sql: ([timestamp, pattern], emit) => formatSql(timestamp, pattern, emit),
  }),
  scalar({
    name: 'from_unixtime',
    doc: 'Seconds since 1970-01-01 00:00:00 UTC as text, by a pattern.',
    args: { timestamp: BIGINT, format: optional(literalArg(STRING), DEFAULT_PATTERN) },
    returns: STRING,
    nullable: true,
    sql: ([seconds, pattern], emit) => formatSql(secondsSql(seconds, emit), pattern, emit),
  }),
  scalar({
    name: 'unix_timestamp',
    doc: 'The seconds since 1970-01-01 00:00:00 UTC of a timestamp, of text in a pattern, or of now.',
    args: { timestamp: optional(exactly(SOURCES)), format: optional(literalArg(exactly(STRING)), DEFAULT_PATTERN) },
    resolve: unixTime,
  }),
  scalar({
    name: 'to_unix_timestamp',
    doc: 'The seconds since 1970-01-01 00:00:00 UTC of a timestamp, or of text in a pattern.',
    args: { timestamp: exactly(SOURCES), format: optional(exactly(STRING), DEFAULT_PATTERN) },
    resolve: unixTime,
  }),
  parsing('to_date', DATE, SOURCES, 'The date in a text, read by a pattern or else as a cast does.'),
  parsing('try_to_date', DATE, SOURCES, 'The date in a text, or null where there is none.'),
  parsing(
    'to_timestamp',
    TIMESTAMP,
    [...SOURCES, NUMERIC],
    'The timestamp in a text, read by a pattern or else as a cast does.',
  ),
  parsing(
    'try_to_timestamp',
    TIMESTAMP,
    [...SOURCES, NUMERIC],
    'The timestamp in a text, or null where there is none.',
  ),
  parsing(
    'to_timestamp_ltz',
    TIMESTAMP,
    [...SOURCES, NUMERIC],
    "The instant in a text, whose zone is by default the session's.",
  ),
  parsing('to_timestamp_ntz', TIMESTAMP_NTZ, SOURCES, 'The wall-clock time in a text, whatever zone that names.'),
];

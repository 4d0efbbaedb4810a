/** Casts among string, date, timestamp and timestamp_ntz. */
import { formatDate, formatTimestamp, parseDatetime, specialDatetime } from '../../core/datetime/index.ts';
import { SparkError } from '../../core/errors.ts';
import { type DataType, STRING } from '../../core/types.ts';
import type { CastMode } from '../cast/index.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { literalText, rowSql, where } from '../sql/row-sql.ts';
import { clockSql, hasPlainYear, instantSql, zoneFor } from './zone-sql.ts';

const DATE_GLOB = '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]';
const DATE_SYNTAX = '\\d{4}-\\d\\d-\\d\\d';
const TIME_SYNTAX = '[ T](?:[01]\\d|2[0-3]):\\d\\d:\\d\\d(?:\\.\\d{1,9})?';
const OFFSET_SYNTAX = '(?:Z|[+-](?:0\\d|1[0-4]):[0-5]\\d)';

/** The value of text in one of the usual ISO forms, which DuckDB reads as Spark does. For any other text it is null. */
export function isoTextSql(text: string | Operand, to: DataType, emit: Emitter): string {
  if (to.kind === 'date') {
    return `CASE WHEN ${text} GLOB '${DATE_GLOB}' THEN TRY_CAST(${text} AS DATE)
      WHEN ${text} GLOB '${DATE_GLOB}[ T]*' THEN TRY_CAST(left(${text}, 10) AS DATE) END`;
  }
  const local = `TRY_CAST(${text} AS TIMESTAMP)`;
  const withOffset = to.kind === 'timestamp' ? `make_timestamp(epoch_us(TRY_CAST(${text} AS TIMESTAMPTZ)))` : local;
  return `CASE WHEN regexp_full_match(${text}, '${DATE_SYNTAX}(?:${TIME_SYNTAX})?') THEN ${instantSql(local, zoneFor(to, emit), emit)}
    WHEN regexp_full_match(${text}, '${DATE_SYNTAX}${TIME_SYNTAX}${OFFSET_SYNTAX}') THEN ${withOffset} END`;
}

function fromText(value: Operand, to: DataType, mode: CastMode, emit: Emitter): string {
  const { timeZone, now } = emit.env;
  const special = specialDatetime(literalText(value) ?? '', to, timeZone, now);
  if (special !== null) return emit.literal(special, to).sql;
  const parse = (text: string): number | bigint | null => {
    const parsed = parseDatetime(text, to, timeZone);
    if (parsed !== null || mode !== 'ansi') return parsed;
    const message = `The text '${text}' is not a valid "${to.sql()}". Correct it, or use try_cast to get NULL for it.`;
    throw new SparkError('CAST_INVALID_INPUT', message);
  };
  return rowSql(emit, [value], to, parse, (slow) => `coalesce(${isoTextSql(value, to, emit)}, ${slow})`);
}

function toText(value: Operand, emit: Emitter): string {
  const zone = zoneFor(value.type, emit);
  const print = value.type.kind === 'date' ? formatDate : (micros: bigint) => formatTimestamp(micros, zone);
  return rowSql(emit, [value], STRING, print, where(hasPlainYear(value), `CAST(${clockSql(value, emit)} AS VARCHAR)`));
}

export function datetimeCastSql(value: Operand, to: DataType, mode: CastMode, emit: Emitter): string {
  if (value.type.kind === to.kind) return value.sql;
  if (value.type.kind === 'string') return fromText(value, to, mode, emit);
  if (to.kind === 'string') return toText(value, emit);
  if (to.kind === 'date') return `CAST(${clockSql(value, emit)} AS DATE)`;
  if (value.type.kind === 'timestamp') return clockSql(value, emit);
  const local = value.type.kind === 'date' ? `${mode === 'try' ? 'TRY_CAST' : 'CAST'}(${value} AS TIMESTAMP)` : value;
  return instantSql(local, zoneFor(to, emit), emit);
}

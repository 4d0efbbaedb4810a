/** The start of the year, month, hour and so on. */
import { DATE, type DataType, STRING, TIMESTAMP } from '../../core/types.ts';
import { type Definition, literalArg, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { literalText } from '../sql/row-sql.ts';
import { instantSql, localSql, onClockSql, zoneFor } from './zone-sql.ts';

type Levels = Readonly<Record<string, readonly string[]>>;

const DATE_LEVELS: Levels = {
  year: ['YEAR', 'YYYY', 'YY'],
  quarter: ['QUARTER'],
  month: ['MONTH', 'MON', 'MM'],
  week: ['WEEK'],
};

const TIMESTAMP_LEVELS: Levels = {
  ...DATE_LEVELS,
  day: ['DAY', 'DD'],
  hour: ['HOUR'],
  minute: ['MINUTE'],
  second: ['SECOND'],
  millisecond: ['MILLISECOND'],
  microsecond: ['MICROSECOND'],
};

/** An unknown level gives null. */
function byLevel(
  format: Operand,
  levels: Levels,
  type: DataType,
  sql: (level: string) => string,
  emit: Emitter,
): string {
  const known = literalText(format)?.toUpperCase();
  if (known !== undefined) {
    const level = Object.keys(levels).find((key) => levels[key].includes(known));
    return level ? sql(level) : emit.literal(null, type).sql;
  }
  const branches = Object.entries(levels).map(
    ([level, names]) => `WHEN upper(${format}) IN ('${names.join("', '")}') THEN ${sql(level)}`,
  );
  return `CASE ${branches.join(' ')} END`;
}

function truncateTimestamp(level: string, timestamp: Operand, emit: Emitter): string {
  const zone = zoneFor(TIMESTAMP, emit);
  const truncate = (value: string): string => `date_trunc('${level}', ${value})`;
  if (level.endsWith('second')) return truncate(timestamp.sql);
  if (level in DATE_LEVELS) return instantSql(truncate(localSql(timestamp, zone)), zone, emit);
  return onClockSql(timestamp, zone, truncate, emit);
}

export const truncations: readonly Definition[] = [
  scalar({
    name: 'trunc',
    doc: "The first day of the date's year, quarter, month or week.",
    args: { date: DATE, format: literalArg(STRING) },
    returns: DATE,
    nullable: true,
    sql: ([date, format], emit) =>
      byLevel(format, DATE_LEVELS, DATE, (level) => `CAST(date_trunc('${level}', ${date}) AS DATE)`, emit),
  }),
  scalar({
    name: 'date_trunc',
    doc: "The start of the timestamp's year, month, day, hour or other unit.",
    args: { format: literalArg(STRING), timestamp: TIMESTAMP },
    returns: TIMESTAMP,
    nullable: true,
    sql: ([format, timestamp], emit) =>
      byLevel(format, TIMESTAMP_LEVELS, TIMESTAMP, (level) => truncateTimestamp(level, timestamp, emit), emit),
  }),
];

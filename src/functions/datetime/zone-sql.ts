/** Instants and wall-clock times in SQL. Both are DuckDB's zone-less TIMESTAMP. */
import { UTC, type Zone, zoneOf } from '../../core/datetime/index.ts';
import type { DataType } from '../../core/types.ts';
import { sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { refuseZonelessDefault } from './settings.ts';

type Sql = string | Operand;

/** The zone in which a value of this type is read. */
export function zoneFor(type: DataType, { env }: Pick<Emitter, 'env'>): Zone {
  if (type.kind === 'timestamp') refuseZonelessDefault(env);
  return type.kind === 'timestamp' ? zoneOf(env.timeZone) : UTC;
}

function plusSeconds(timestamp: Sql, seconds: number): string {
  return seconds === 0 ? String(timestamp) : `(${timestamp} + INTERVAL '${seconds} seconds')`;
}

/** What the zone's clocks show at an instant. */
export function localSql(instant: Sql, zone: Zone): string {
  if (zone.fixedOffset !== undefined) return plusSeconds(instant, zone.fixedOffset);
  return `timezone(${sqlString(zone.id)}, make_timestamptz(epoch_us(${instant})))`;
}

/** A timestamp of either type on the wall clock. */
export function clockSql(timestamp: Operand, emit: Emitter): string {
  return localSql(timestamp, zoneFor(timestamp.type, emit));
}

function laterInstant(local: string, zone: Zone): string {
  return `make_timestamp(epoch_us(timezone(${sqlString(zone.id)}, ${local})))`;
}

/**
 * The instant at which the zone's clocks show this. Of a time that they show twice DuckDB takes the later and Java the
 * earlier, so the offset of the day before is tried first.
 */
export function instantSql(local: Sql, zone: Zone, emit: Emitter): string {
  if (zone.fixedOffset !== undefined) return plusSeconds(local, -zone.fixedOffset);
  return once(emit, local, (clock) =>
    once(
      emit,
      plusSeconds(laterInstant(plusSeconds(clock, -86_400), zone), 86_400),
      (guess) => `CASE WHEN ${localSql(guess, zone)} = ${clock} THEN ${guess} ELSE ${laterInstant(clock, zone)} END`,
    ),
  );
}

/** Changes an instant by way of the zone's clocks. The result keeps the offset where it can, as Java's does. */
export function onClockSql(instant: Sql, zone: Zone, change: (local: string) => string, emit: Emitter): string {
  if (zone.fixedOffset !== undefined) return instantSql(change(localSql(instant, zone)), zone, emit);
  return once(emit, instant, (start) =>
    once(emit, localSql(start, zone), (before) => {
      const after = change(before);
      const guess = `make_timestamp(epoch_us(${start}) + (epoch_us(${after}) - epoch_us(${before})))`;
      return `CASE WHEN ${localSql(guess, zone)} = ${after} THEN ${guess} ELSE ${instantSql(after, zone, emit)} END`;
    }),
  );
}

/** Whether DuckDB prints the year of this date or timestamp as Spark does, in whatever zone. */
export function hasPlainYear(value: Sql): string {
  return `${value} BETWEEN DATE '1000-01-02' AND DATE '9999-12-30'`;
}

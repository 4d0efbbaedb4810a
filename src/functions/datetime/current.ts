/** The time at which the query began. */
import { zoneOf } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { DATE, type DataType, STRING, TIMESTAMP, TIMESTAMP_NTZ } from '../../core/types.ts';
import { type Definition, scalar } from '../definition.ts';
import type { Environment } from '../environment.ts';

function current(
  name: string,
  doc: string,
  returns: DataType,
  value: (env: Environment) => Datum,
  aliases?: string[],
): Definition {
  return scalar({
    name,
    aliases,
    doc,
    args: {},
    returns,
    text: `${name}()`,
    sql: (_, emit) => emit.literal(value(emit.env), returns).sql,
  });
}

export const currents: readonly Definition[] = [
  current(
    'current_date',
    'The date on which the query began.',
    DATE,
    (env) => zoneOf(env.timeZone).clockAt(env.now).days,
    ['curdate'],
  ),
  current('current_timestamp', 'The instant at which the query began.', TIMESTAMP, (env) => env.now),
  current('now', 'The instant at which the query began.', TIMESTAMP, (env) => env.now),
  current('localtimestamp', 'The wall-clock time at which the query began.', TIMESTAMP_NTZ, (env) =>
    zoneOf(env.timeZone).toLocal(env.now),
  ),
  current('current_timezone', "The session's time zone.", STRING, (env) => env.timeZone),
];

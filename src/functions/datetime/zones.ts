/** Wall-clock times from one zone to another. */
import { findZone, zoneOf } from '../../core/datetime/index.ts';
import { STRING, TIMESTAMP, TIMESTAMP_NTZ } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Definition, literalArg, optional, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { literalText, rowSql } from '../sql/row-sql.ts';
import { instantSql, localSql } from './zone-sql.ts';

function convertSql(source: Operand, target: Operand, time: Operand, emit: Emitter): string {
  const [from, to] = [source, target].map((id) => findZone(literalText(id) ?? ''));
  if (from && to) return localSql(instantSql(time, from, emit), to);
  const convert = (a: string, b: string, micros: bigint): bigint => zoneOf(b).toLocal(zoneOf(a).toInstant(micros));
  return rowSql(emit, [source, target, time], time.type, convert);
}

export const zoneConversions: readonly Definition[] = [
  scalar({
    name: 'from_utc_timestamp',
    doc: 'Takes a time of day in UTC, and gives the time that the clocks of `tz` show then.',
    args: { timestamp: TIMESTAMP, tz: literalArg(STRING) },
    returns: TIMESTAMP,
    sql: ([time, zone], emit) => convertSql(emit.literal('UTC', STRING), zone, time, emit),
  }),
  scalar({
    name: 'to_utc_timestamp',
    doc: 'Takes a time on the clocks of `tz`, and gives the time in UTC then.',
    args: { timestamp: TIMESTAMP, tz: literalArg(STRING) },
    returns: TIMESTAMP,
    sql: ([time, zone], emit) => convertSql(zone, emit.literal('UTC', STRING), time, emit),
  }),
  scalar({
    name: 'convert_timezone',
    doc: "A wall-clock time of one zone, by default the session's, as that of another.",
    args: { sourceTz: STRING, targetTz: ANY, sourceTs: optional(ANY) },
    resolve: (args, call) => {
      const [source, target, time] = args.length === 3 ? args : [call.fn('current_timezone'), ...args];
      return {
        returns: TIMESTAMP_NTZ,
        operands: [source, call.coerce(target, STRING), call.coerce(time, TIMESTAMP_NTZ)],
        text: call.text([source, target, time]),
        sql: ([from, to, value], emit) =>
          convertSql(args.length === 3 ? from : emit.literal(emit.env.timeZone, STRING), to, value, emit),
      };
    },
  }),
];

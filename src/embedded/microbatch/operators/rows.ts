/** The stateful operators that let some rows through and change none. */
import type { Slice } from '../../../analyzer/logical.ts';
import { BIGINT, BOOLEAN, TIMESTAMP } from '../../../core/types.ts';
import { fieldName, sqlField } from '../../../functions/sql/dialect.ts';
import type { Attribute } from '../../../functions/typed.ts';
import { scanOf } from '../step.ts';
import { unsupported } from '../stream-relation.ts';
import {
  type Compilation,
  checkSettled,
  columnReachedBy,
  eventTimeAmong,
  reachedBy,
  report,
  type Stream,
  sameKeys,
  watermarksOf,
} from './stream.ts';

export interface Deduplication {
  /** All the columns to pass on, the keys among them. */
  readonly columns: readonly Attribute[];
  readonly keys: readonly Attribute[];
  readonly withinWatermark?: boolean;
}

/** The state has the keys seen, and with `withinWatermark` when each may be forgotten. */
export function deduplicate(
  { columns, keys, withinWatermark }: Deduplication,
  input: Stream,
  compilation: Compilation,
): Stream {
  const time = eventTimeAmong(columns, input.eventTimes);
  const timeKey =
    eventTimeAmong([...new Set(keys)], input.eventTimes) < 0
      ? -1
      : keys.findIndex(({ id }) => input.eventTimes.has(id));
  if (withinWatermark && time < 0) throw unsupported('dropDuplicatesWithinWatermark needs withWatermark before it.');
  if (withinWatermark || timeKey >= 0) checkSettled(input, compilation);
  compilation.expiresState();
  const name = withinWatermark ? 'dedupeWithinWatermark' : 'dedupe';
  const positions = keys.map((key) => columns.findIndex(({ id }) => id === key.id));
  const stateOf = compilation.state(`${name} by [${keys.map(compilation.describe).join(', ')}]`, [
    ...keys.map(({ type }) => type),
    withinWatermark ? TIMESTAMP : BOOLEAN,
  ]);
  const expiry = (): string => {
    const instant = columns[time].type.kind === 'struct' ? sqlField(fieldName(time), 1) : fieldName(time);
    return `${instant} + to_milliseconds(${input.eventTimes.get(columns[time].id)})`;
  };

  return {
    ...input,
    async run(step) {
      const arrived = await step.store({ plan: await input.run(step), output: columns });
      const state = stateOf(step);
      const progress = report(step, name);
      const { late, eviction } = watermarksOf(input, step);
      const isLate = columnReachedBy(late, columns, time);
      const keyNames = positions.map(fieldName);
      const firsts = `SELECT min(rowid) FROM ${arrived.table} WHERE NOT ${isLate} GROUP BY ${keyNames.join(', ') || '()'}`;
      const matches = sameKeys(positions.map((position, i) => [i, position]));
      const unseen = await step.store(
        `SELECT n.* FROM ${arrived.table} n ANTI JOIN ${state.name} s ON ${matches} WHERE n.rowid IN (${firsts}) ORDER BY n.rowid`,
      );
      progress.numRowsUpdated = await state.add(
        `SELECT ${[...keyNames, withinWatermark ? expiry() : 'true'].join(', ')} FROM ${unseen.table}`,
      );
      if (time >= 0)
        progress.numRowsDroppedByWatermark = await step.count(`SELECT count(*) FROM ${arrived.table} WHERE ${isLate}`);
      if (withinWatermark)
        progress.numRowsRemoved = await state.remove(reachedBy(eviction, fieldName(keys.length), TIMESTAMP));
      else if (timeKey >= 0) progress.numRowsRemoved = await state.remove(columnReachedBy(eviction, keys, timeKey));
      progress.numRowsTotal = state.size;
      return scanOf(unseen.table, columns);
    },
  };
}

/** The state has how many rows have passed. */
export function limit(node: Slice, input: Stream, compilation: Compilation): Stream {
  if (compilation.mode === 'update') throw unsupported('A stream cannot have a limit in update mode.');
  const columns = compilation.columnsOf(node);
  const stateOf = compilation.state('limit', [BIGINT]);
  return {
    ...input,
    async run(step) {
      const rows = await input.run(step);
      const state = stateOf(step);
      const passed = await step.count(`SELECT coalesce(max(f0), 0) FROM ${state.name}`);
      const { table, count } = await step.store({
        plan: { ...node, input: rows, count: Math.max(node.count - passed, 0) },
        output: columns,
      });
      await state.remove('true');
      await state.add(`SELECT CAST(${passed + count} AS BIGINT)`);
      Object.assign(report(step, 'globalLimit'), { numRowsTotal: 1, numRowsUpdated: 1 });
      return scanOf(table, columns);
    },
  };
}

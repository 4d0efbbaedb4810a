import { isWatchedInDetail, publish } from '../core/events.ts';
import { LongType, StructType } from '../core/types.ts';
import type { Attribute } from '../functions/typed.ts';
import type { StoredTable } from './duckdb/database.ts';
import type { Query } from './duckdb/query.ts';

let nextFrameId = 0;

/** Publishes that a cached frame's rows are stored, and later that they are dropped. */
export async function reportedTable(
  table: StoredTable,
  columns: readonly Attribute[],
  query: Query,
): Promise<StoredTable> {
  if (!isWatchedInDetail()) return table;
  const [[rows]] = await query
    .rows(`SELECT count(*) FROM ${table.name}`, new StructType().add('rows', new LongType()))
    .catch(async (error) => {
      await table.drop();
      throw error;
    });
  const frameId = nextFrameId++;
  publish('frameStored', {
    frameId,
    name: `DataFrame [${columns.map(({ label }) => label).join(', ')}]`,
    rows: Number(rows),
  });
  return { ...table, drop: () => table.drop().finally(() => publish('frameReleased', { frameId })) };
}

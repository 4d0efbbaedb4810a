/** Loads a source of any size into a query with bounded memory. */
import type { Batch } from '../core/batch/batch.ts';
import { batchSize } from '../core/batch/serialize.ts';
import type { StructType } from '../core/types.ts';
import { sqlString } from '../functions/sql/dialect.ts';
import type { Query } from './duckdb/query.ts';
import { sqlPaths } from './files/sql.ts';

/** DuckDB would keep a table in memory up to its limit, which by default is most of the machine's. */
const HELD_PARTS = 6;
/** Loading a part briefly takes several times its size. */
const PART_BYTES = 32 << 20;

/** A SELECT of the rows, in order. The first stay in tables, and the rest go to scratch files. */
export async function spooledSelect(query: Query, schema: StructType, batches: AsyncIterable<Batch>): Promise<string> {
  const iterator = batches[Symbol.asyncIterator]();
  let hasMore = true;
  async function* nextPart(): AsyncIterable<Batch> {
    for (let bytes = 0; bytes < PART_BYTES; ) {
      const next = await iterator.next();
      hasMore = !next.done;
      if (next.done) return;
      bytes += batchSize(next.value);
      yield next.value;
    }
  }
  async function moveToFile(table: string, path: string): Promise<void> {
    await query.run(
      `COPY ${table} TO ${sqlString(path)} (FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0)`,
    );
    await query.run(`DROP TABLE ${table}`);
  }

  try {
    const selects: string[] = [];
    while (hasMore && selects.length < HELD_PARTS)
      selects.push(`SELECT * FROM ${await query.load(schema, nextPart())}`);
    const files: { path: string }[] = [];
    let moving: Promise<void> | undefined;
    while (hasMore) {
      const [table] = await Promise.all([query.load(schema, nextPart()), moving]);
      const path = query.scratchPath();
      files.push({ path });
      moving = moveToFile(table, path);
    }
    await moving;
    if (files.length > 0) selects.push(`SELECT * FROM read_parquet(${sqlPaths(files)}, hive_partitioning = false)`);
    return selects.length === 1 ? selects[0] : `SELECT * FROM (${selects.join(' UNION ALL ')})`;
  } finally {
    await iterator.return?.();
  }
}

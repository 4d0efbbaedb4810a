import { join } from 'node:path';
import { cachedFolder } from '../harness/cache.ts';
import { quoted, startDuckDb } from '../harness/duckdb.ts';
import { startFaisca } from '../harness/faisca.ts';
import { type Step, workload } from '../harness/workload.ts';

const QUERIES = { numbers: 'SELECT id, price FROM items', 'with strings': 'SELECT id, price, code, remark FROM items' };

/** Reads every value, so that nothing can be left undecoded. Text counts by its length. */
function checksum(rows: readonly object[]): number {
  let sum = 0;
  for (const row of rows)
    for (const value of Object.values(row)) sum += typeof value === 'string' ? value.length : Number(value);
  return sum;
}

function steps(collect: (sql: string) => Promise<object[]>): Step<object[]>[] {
  return Object.entries(QUERIES).map(([name, sql]) => ({
    name,
    run: () => collect(sql),
    answer: (rows) => ({ rows: [[rows.length, checksum(rows)]] }),
  }));
}

export default workload({
  summary: "a million rows as JavaScript objects, against DuckDB's getRowObjects",
  async prepare({ scale }) {
    const folder = await cachedFolder(`collect-${scale}`, async (draft) => {
      const connection = await startDuckDb();
      await connection.run(`COPY (
        SELECT i::INT AS id, (hash(i) % 100000)::DOUBLE / 4 AS price, 'c' || i % 9973 AS code, left(md5(i::VARCHAR), 13 + i % 20) AS remark
        FROM range(${Math.round(1e6 * scale)}) t(i)) TO ${quoted(join(draft, 'items.parquet'))}`);
      connection.closeSync();
    });
    return { items: join(folder, 'items.parquet') };
  },
  contestants: {
    async faisca(tables) {
      const spark = await startFaisca(tables);
      return steps((sql) => spark.sql(sql).collect());
    },
    async duckdb(tables) {
      const connection = await startDuckDb(tables);
      return steps(async (sql) => (await connection.runAndReadAll(sql)).getRowObjects());
    },
  },
});

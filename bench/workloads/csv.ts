import { join } from 'node:path';
import { tpchTables } from '../data/tpch.ts';
import { cachedFolder } from '../harness/cache.ts';
import { queryStep, quoted, startDuckDb } from '../harness/duckdb.ts';
import { frameAnswer, startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

/** What is asked of the Parquet that was written. Its types show what was inferred. */
const CHECKS = [
  'count(*) AS orders',
  'max(o_orderkey) AS last_key',
  'sum(o_totalprice) AS price',
  'min(o_orderdate) AS first_day',
  'sum(length(o_comment)) AS characters',
];

export default workload({
  summary: 'the orders as CSV: read the header, infer the schema, write Parquet',
  async prepare({ scale }) {
    const { orders } = await tpchTables(scale);
    const folder = await cachedFolder(`csv-${scale}`, async (draft) => {
      const connection = await startDuckDb({ orders });
      await connection.run(`COPY (FROM orders) TO ${quoted(join(draft, 'orders.csv'))} (HEADER)`);
      connection.closeSync();
    });
    return { path: join(folder, 'orders.csv'), checks: CHECKS };
  },
  contestants: {
    async faisca({ path, checks }) {
      const spark = await startFaisca();
      const run = (): Promise<void> =>
        spark.read.csv(path, { header: true, inferSchema: true }).write.mode('overwrite').parquet('orders');
      return [{ name: 'convert', run, answer: () => frameAnswer(spark.read.parquet('orders').selectExpr(...checks)) }];
    },
    async duckdb({ path, checks }) {
      const connection = await startDuckDb();
      const check = queryStep(connection, 'check', `SELECT ${checks.join(', ')} FROM 'orders.parquet'`);
      const copy = `COPY (FROM read_csv(${quoted(path)}, header = true, sample_size = -1)) TO 'orders.parquet'`;
      return [
        { name: 'convert', run: () => connection.run(copy), answer: async () => check.answer!(await check.run()) },
      ];
    },
  },
  pyspark: 'csv_to_parquet.py',
});

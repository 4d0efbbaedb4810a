/** Rows of timestamps and documents, for timing the functions over them. */
import { join } from 'node:path';
import { cachedFolder } from '../harness/cache.ts';
import { quoted, startDuckDb } from '../harness/duckdb.ts';
import type { QuerySet } from './tpch.ts';

const ROWS = 5_000_000;

const COLUMNS = `
  i AS id,
  make_timestamptz(1500000000000000 + i * 37123457) AS ts,
  make_date(CAST(17000 + i % 3000 AS INTEGER)) AS d,
  strftime(make_timestamp(1500000000000000 + i * 37123457), '%Y-%m-%d %H:%M:%S') AS iso,
  strftime(d, '%d/%m/%Y') AS dmy,
  'user' || i % 9973 AS name,
  CAST(to_json({id: i, name: name, score: i % 400 / 4, tags: ['a', name], place: {city: 'Braga', zip: i % 9000}}) AS VARCHAR) AS doc,
  concat_ws(',', i, name, i % 400 / 4, d) AS line`;

/** A query for each of these aggregates, over the table `events`. */
export async function eventQueries(scale: number, aggregates: Readonly<Record<string, string>>): Promise<QuerySet> {
  const folder = await cachedFolder(`events-${scale}`, async (draft) => {
    const connection = await startDuckDb();
    const rows = `SELECT ${COLUMNS} FROM range(${Math.ceil(ROWS * scale)}) AS numbers(i)`;
    await connection.run(`COPY (${rows}) TO ${quoted(join(draft, 'events.parquet'))}`);
    connection.closeSync();
  });
  const queries = Object.entries(aggregates).map(([name, sql]) => [
    name,
    `SELECT string(${sql}) AS answer FROM events`,
  ]);
  return { tables: { events: join(folder, 'events.parquet') }, queries: Object.fromEntries(queries) };
}

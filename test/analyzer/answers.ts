import assert from 'node:assert/strict';
import { spark } from '../session.ts';

/** The rows of a query as arrays, sorted unless the query sorts them. */
export async function rowsOf(sql: string) {
  const frame = await spark.sql(sql);
  const names = (await frame.columns()).map((_, i) => `c${i}`);
  const rows = (await frame.toDF(...names).collect()).map((row) => Object.values(row));
  return /order by/i.test(sql.replace(/\((?:[^()]|\([^()]*\))*\)/g, ''))
    ? rows
    : rows.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
}

export async function answers(sql: string, expected: unknown[][]) {
  assert.deepEqual(await rowsOf(sql), expected);
}

export async function fails(sql: string, condition: string) {
  await assert.rejects(rowsOf(sql), (error: { condition: string }) => {
    assert.equal(error.condition.split('.')[0], condition);
    return true;
  });
}

await spark.sql(`CREATE TEMP VIEW staff AS SELECT * FROM VALUES
  (1, 'Ana', 'ops', 10, NULL), (2, 'Bia', 'ops', 30, 1), (3, 'Caio', 'dev', 20, 1), (4, 'Duda', NULL, 20, 3)
  AS t(id, name, team, pay, boss)`);
await spark.sql(`CREATE TEMP VIEW teams AS SELECT * FROM VALUES ('ops', 1), ('dev', 2), ('law', 3) AS t(team, floor)`);

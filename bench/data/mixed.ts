/** One table with a column of each common kind, computed from the row's number. */
import { join } from 'node:path';
import { cachedFolder } from '../harness/cache.ts';
import { quoted, startDuckDb } from '../harness/duckdb.ts';

const COLUMNS = `
  range AS id,
  id * 2654435761 % 1000003 AS scattered,
  CAST(scattered % 1000 AS INTEGER) AS k,
  CASE WHEN id % 5 > 0 THEN k % 10 END AS maybe,
  scattered / 1000 AS x,
  CAST(x AS DECIMAL(12, 2)) AS price,
  CAST(scattered AS VARCHAR) AS digits,
  ['alpha', 'bravo', 'charlie', 'delta', 'echo', 'foxtrot', 'golf'][id % 7 + 1] AS word,
  'Customer#' || digits AS name,
  concat_ws(' ', word, digits, 'of the', word, 'line', id) AS line,
  DATE '2015-01-01' + CAST(scattered % 3650 AS INTEGER) AS day,
  strftime(day + to_seconds(scattered % 86400), '%Y-%m-%d %H:%M:%S') AS stamp,
  CAST(stamp || '+00' AS TIMESTAMPTZ) AS "at",
  '{"id":' || id || ',"word":"' || word || '"}' AS json,
  concat_ws(',', id + 1000, word, k) AS csv,
  'https://' || word || '.example.com/items/' || digits || '?q=a%20' || k AS url,
  [k % 10, k % 7, k, k % 13, 3] AS list,
  MAP {'a': k, 'b': k % 10} AS tags`;

export async function mixedTable(rows: number): Promise<string> {
  const file = 'mixed.parquet';
  const folder = await cachedFolder(`mixed-${rows}`, async (draft) => {
    const connection = await startDuckDb();
    await connection.run(`COPY (SELECT ${COLUMNS} FROM range(${rows})) TO ${quoted(join(draft, file))}`);
    connection.closeSync();
  });
  return join(folder, file);
}

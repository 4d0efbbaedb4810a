/** Points and ratings to learn from, as Parquet. Every value comes from a hash of its row's number. */
import { join } from 'node:path';
import { cachedFolder, filesIn } from '../harness/cache.ts';
import { quoted, startDuckDb } from '../harness/duckdb.ts';

export const FEATURES = Array.from({ length: 20 }, (_, j) => `f${j}`);

function uniform(key: string, stream: number): string {
  return `(hash(${key} * 64 + ${stream}) % 1000003 / 1000003.0 - 0.5)`;
}

/** Ten clouds of points, with a label that is linear in the features but for noise. */
function points(rows: number): string {
  const features = FEATURES.map((name, j) => `2 * ${uniform('i', j)} + 3 * ${uniform('(-1 - i % 10)', j)} AS ${name}`);
  const signal = FEATURES.map((name, j) => `${((j % 5) - 2) / 2} * ${name}`).join(' + ');
  return `SELECT ${FEATURES}, (${signal} + 6 * ${uniform('i', 30)} > 0)::DOUBLE AS label
    FROM (SELECT i, ${features} FROM range(${rows}) t(i))`;
}

/** 50 ratings for each user, which three hidden tastes explain. */
function ratings(rows: number): string {
  const tastes = [0, 1, 2].map((k) => `8 * ${uniform('"user"', 40 + k)} * ${uniform('item', 50 + k)}`).join(' + ');
  return `SELECT "user", item, 3 + ${tastes} + ${uniform('i', 31)} AS rating
    FROM (SELECT i, (i // 50)::INT AS "user", (hash(i) % ${Math.ceil(rows / 200)})::INT AS item FROM range(${rows}) t(i))`;
}

/** The paths of `points` and `ratings`: one and two million rows at scale 1. */
export async function learningTables(scale: number): Promise<Record<string, string>> {
  const rows = Math.ceil(scale * 1e6);
  const folder = await cachedFolder(`learning-${scale}`, async (draft) => {
    const connection = await startDuckDb();
    for (const [name, query] of Object.entries({ points: points(rows), ratings: ratings(2 * rows) })) {
      await connection.run(`COPY (${query}) TO ${quoted(join(draft, `${name}.parquet`))}`);
    }
    connection.closeSync();
  });
  return filesIn(folder, '.parquet');
}

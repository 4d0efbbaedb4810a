/** TPC-H-shaped tables, made from a fixed seed, and the queries of a folder. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BENCH, cachedFolder, filesIn } from '../harness/cache.ts';
import { quoted, startDuckDb } from '../harness/duckdb.ts';
import type { Options } from '../harness/workload.ts';

export interface QuerySet {
  /** Parquet files by the names of their tables. */
  readonly tables: Readonly<Record<string, string>>;
  /** SQL by the names of the queries. */
  readonly queries: Readonly<Record<string, string>>;
}

export async function tpchTables(scale: number): Promise<QuerySet['tables']> {
  const folder = await cachedFolder(`tpch-${scale}`, async (draft) => {
    const script = readFileSync(join(BENCH, 'data', 'tpch.sql'), 'utf8');
    const connection = await startDuckDb();
    await connection.run(`SET VARIABLE sf = ${scale}`);
    await connection.run(script.replace(/'(\w+\.parquet)'/g, (_, file) => quoted(join(draft, file))));
    connection.closeSync();
  });
  return filesIn(folder, '.parquet');
}

/** The queries of a folder, or only those of these names. */
export function queriesIn(folder: string, names?: readonly string[]): QuerySet['queries'] {
  const files = Object.entries(filesIn(folder, '.sql')).filter(([name]) => names?.includes(name) ?? true);
  if (files.length < (names?.length ?? 1)) throw new Error(`${folder} lacks queries named like q01.sql.`);
  return Object.fromEntries(files.map(([name, path]) => [name, readFileSync(path, 'utf8')]));
}

export async function tpch({ scale, queries }: Options, names?: readonly string[]): Promise<QuerySet | string> {
  if (!queries) return 'it needs the TPC-H queries, from --queries DIR';
  return { queries: queriesIn(queries, names), tables: await tpchTables(scale) };
}

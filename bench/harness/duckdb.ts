/** DuckDB used directly, which is the floor for what the embedded engine can take. */
import type { DuckDBConnection, DuckDBValue } from '@duckdb/node-api';
import { cell } from './cells.ts';
import type { Step } from './workload.ts';

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** A database on two cores, with a view over each of these Parquet files. */
export async function startDuckDb(tables: Readonly<Record<string, string>> = {}): Promise<DuckDBConnection> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const instance = await DuckDBInstance.create(':memory:', { threads: '2', autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  for (const [name, path] of Object.entries(tables)) {
    await connection.run(`CREATE VIEW ${name} AS FROM read_parquet(${quoted(path)})`);
  }
  return connection;
}

export function queryStep(
  connection: DuckDBConnection,
  name: string,
  sql: string,
): Step<Record<string, DuckDBValue>[]> {
  return {
    name,
    run: async () => (await connection.runAndReadAll(sql)).getRowObjects(),
    answer: (rows) => ({ rows: rows.map((row) => Object.values(row).map(cell)) }),
  };
}

/** The contestants of a workload that is a set of SQL queries over Parquet tables. Spark's is workloads/queries.py. */
import type { QuerySet } from '../data/tpch.ts';
import { queryStep, startDuckDb } from './duckdb.ts';
import { frameStep, startFaisca } from './faisca.ts';
import type { Step } from './workload.ts';

export async function faiscaQueries({ tables, queries }: QuerySet): Promise<Step[]> {
  const spark = await startFaisca(tables);
  return Object.entries(queries).map(([name, sql]) => frameStep(name, () => spark.sql(sql)));
}

export async function duckDbQueries({ tables, queries }: QuerySet): Promise<Step[]> {
  const connection = await startDuckDb(tables);
  return Object.entries(queries).map(([name, sql]) => queryStep(connection, name, sql));
}

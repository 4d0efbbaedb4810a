/** Writes Parquet files for a table format, and reads from their footers what its log wants to know. */

import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '../../core/settings.ts';
import { BIGINT, INT, STRING, StructType } from '../../core/types.ts';
import { type FileStatus, isInStore } from '../../engine/file-system.ts';
import { localFiles } from '../../engine/local-files.ts';
import { ignoreMissing } from '../../engine/local-paths.ts';
import { type ChunkStatistics, STAGING_PREFIX, type StagedFile } from '../../engine/table-format.ts';
import type { Write } from '../../plan/command.ts';
import type { Query } from '../duckdb/query.ts';
import { parseFolder } from '../files/partitions.ts';
import { sqlPaths } from '../files/sql.ts';
import { writeFiles } from '../files/write/write.ts';

export interface RowsToStage extends Pick<Write, 'input' | 'partitionBy' | 'options'> {
  readonly sql: string;
  readonly schema: StructType;
}

type ChunkRow = [
  file: string,
  index: number,
  column: string,
  rows: bigint,
  nulls: bigint | null,
  min: string,
  max: string,
];

const CHUNKS = new StructType()
  .add('file_name', STRING)
  .add('CAST(column_id AS INTEGER)', INT)
  .add('path_in_schema', STRING)
  .add('row_group_num_rows', BIGINT)
  .add('stats_null_count', BIGINT)
  .add('stats_min_value', STRING)
  .add('stats_max_value', STRING);

/** A folder that lasts as long as the query. It lies inside a local table, so that its files move in by a rename. */
export function stagingFolder(query: Query, table: string): string {
  if (isInStore(table)) return query.scratchPath();
  const folder = join(table, STAGING_PREFIX + randomUUID());
  query.defer(() => rm(folder, { recursive: true, force: true }).catch(ignoreMissing));
  return folder;
}

/** DuckDB counts the years before the first backwards, and such text would pass for another date. */
function bound(text: string | null): string | null {
  return text?.includes(' (BC)') ? null : text;
}

async function describe(query: Query, files: readonly FileStatus[], folder: string): Promise<StagedFile[]> {
  if (files.length === 0) return [];
  const staged = new Map(
    files.map(({ location, size, modifiedMs }) => {
      const relativePath = location.slice(folder.length + 1);
      const partition = relativePath
        .split('/')
        .slice(0, -1)
        .map((name) => parseFolder(name)[1]);
      const statistics = new Map<string, ChunkStatistics[]>();
      return [location, { location, relativePath, size, modifiedMs, partition, statistics, rows: 0 }];
    }),
  );
  const paths = sqlPaths(files.map(({ location }) => ({ path: location })));
  const chunks = await query.rows(`SELECT ${CHUNKS.fieldNames().join(', ')} FROM parquet_metadata(${paths})`, CHUNKS);
  for (const [location, index, column, rows, nulls, min, max] of chunks as ChunkRow[]) {
    const file = staged.get(location)!;
    if (index === 0) file.rows += Number(rows);
    if (!file.statistics.has(column)) file.statistics.set(column, []);
    file.statistics
      .get(column)!
      .push({ rows: Number(rows), nulls: nulls === null ? null : Number(nulls), min: bound(min), max: bound(max) });
  }
  return [...staged.values()].filter(({ rows }) => rows > 0);
}

export async function stageFiles(
  query: Query,
  { sql, schema, input, partitionBy, options }: RowsToStage,
  folder: string,
  settings: Settings,
): Promise<StagedFile[]> {
  const path = join(folder, 'files');
  const write: Write = {
    kind: 'write',
    format: 'parquet',
    mode: 'error',
    input,
    partitionBy,
    options: { ...options, timezone: 'UTC' },
    target: { kind: 'path', path },
  };
  await writeFiles(query, sql, schema, write, settings);
  const written = await localFiles.list(path, { recursive: true });
  return describe(
    query,
    written.filter(({ location }) => location.endsWith('.parquet')),
    path,
  );
}

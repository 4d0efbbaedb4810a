/** Writes the rows to a commit's staging folder, under Spark's names. */
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { sqlString } from '../../../functions/sql/dialect.ts';
import type { Query } from '../../duckdb/query.ts';
import type { FileEncoding } from '../format.ts';
import { escapeFolderText } from '../partitions.ts';
import { type Commit, filesIn } from './commit.ts';

/** How the rows are spread over files. */
export interface Layout {
  readonly partitionNames: readonly string[];
  /** SQL for the text of each partition value. */
  readonly partitionTexts: readonly string[];
  /** Zero or less for any number. */
  readonly maxRecords: number;
  /** The number of files that the rows are dealt to, in each folder. */
  readonly parts: number;
  /** Whether the rows may come in an order that the files should keep. */
  readonly isSorted: boolean;
}

type Staging = Pick<Commit, 'id' | 'staging'>;

function fileName(id: string, extension: string, part = 0): string {
  return `part-${String(part).padStart(5, '0')}-${id}-c000.${extension}`;
}

function copySql(columns: readonly string[], from: string, path: string, options: readonly string[]): string {
  return `COPY (SELECT ${columns.join(', ')} FROM ${from}) TO ${sqlString(path)} (${options.join(', ')})`;
}

/** DuckDB spreads the rows over folders of its own naming, from which the files move to Spark's. */
async function writeSpread(
  query: Query,
  from: string,
  encoding: FileEncoding,
  layout: Layout,
  commit: Staging,
): Promise<void> {
  const { partitionNames, partitionTexts, maxRecords, parts, isSorted } = layout;
  const window = partitionTexts.length > 0 ? `PARTITION BY ${partitionTexts.join(', ')}` : '';
  const row = `(row_number() OVER (${window}) - 1)`;
  const keys = [...partitionTexts];
  if (parts > 1) keys.push(`${row} % ${parts}`);
  if (maxRecords > 0) keys.push(`${row} // ${parts} // ${maxRecords}`);
  // Threads would each write their share of a folder's rows. Numbering the rows leaves it all to one.
  const rows = isSorted ? `${from} QUALIFY row_number() OVER () > 0` : from;
  const keyNames = keys.map((_, i) => `"~${i}"`);
  const columns = [...encoding.columns, ...keys.map((sql, i) => `${sql} AS ${keyNames[i]}`)];
  const spread = join(commit.staging, '.spread');
  await query.run(copySql(columns, rows, spread, [...encoding.copyOptions, `PARTITION_BY (${keyNames.join(', ')})`]));
  await mkdir(spread, { recursive: true });
  const counts = new Map<string, number>();
  for (const file of (await filesIn(spread)).sort(new Intl.Collator('en', { numeric: true }).compare)) {
    const texts = dirname(file)
      .split(sep)
      .map((folder) => decodeURIComponent(folder.slice(folder.indexOf('=') + 1)));
    const folder = join(
      commit.staging,
      ...partitionNames.map((name, i) => `${escapeFolderText(name)}=${escapeFolderText(texts[i])}`),
    );
    const count = counts.get(folder) ?? 0;
    counts.set(folder, count + 1);
    await mkdir(folder, { recursive: true });
    await rename(join(spread, file), join(folder, fileName(commit.id, encoding.extension, count)));
  }
  await rm(spread, { recursive: true });
}

export async function stageFiles(
  query: Query,
  from: string,
  encoding: FileEncoding,
  layout: Layout,
  commit: Staging,
): Promise<void> {
  const writeWhole = (rows: string): Promise<void> => {
    const path = join(commit.staging, fileName(commit.id, encoding.extension));
    return query.run(copySql(encoding.columns, rows, path, encoding.copyOptions));
  };
  const isPartitioned = layout.partitionNames.length > 0;
  if (!isPartitioned && layout.maxRecords <= 0 && layout.parts <= 1) return writeWhole(from);
  await writeSpread(query, from, encoding, layout, commit);
  // With no rows, one empty file still holds the schema.
  if (!isPartitioned && (await filesIn(commit.staging)).length === 0) await writeWhole(`${from} LIMIT 0`);
}

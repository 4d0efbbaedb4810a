/** Writes the rows of a query as a folder of files, laid out as Spark does. */
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { notImplemented, SparkError } from '../../../core/errors.ts';
import { integerSetting, type Settings, settingKind } from '../../../core/settings.ts';
import { containsType, isAtomic } from '../../../core/type-traits.ts';
import { quoteName, STRING, StructType } from '../../../core/types.ts';
import { type Environment, sameName } from '../../../functions/environment.ts';
import { fieldName, sqlString } from '../../../functions/sql/dialect.ts';
import { Emitter } from '../../../functions/sql/emitter.ts';
import type { Write } from '../../../plan/command.ts';
import type { Query } from '../../duckdb/query.ts';
import { fileEnvironment } from '../environment.ts';
import type { FileEncoding } from '../format.ts';
import { checkDistinctNames, checkTypes, loadFormat } from '../formats.ts';
import { FileOptions } from '../options.ts';
import { escapeFolderText, NULL_PARTITION } from '../partitions.ts';
import { localPath, withFileErrors } from '../paths.ts';
import { Commit, type CommitMode, filesIn } from './commit.ts';

const OVERWRITE_MODES = ['static', 'dynamic'] as const;
export const OVERWRITE_MODE = settingKind('static or dynamic', (text) =>
  OVERWRITE_MODES.find((mode) => mode === text.toLowerCase()),
)('spark.sql.sources.partitionOverwriteMode', 'static');
const MAX_RECORDS = integerSetting('spark.sql.files.maxRecordsPerFile', '0');

/** How the rows are spread over files. */
interface Layout {
  readonly partitionNames: readonly string[];
  /** SQL for the text of each partition value. */
  readonly partitionTexts: readonly string[];
  /** Zero or less for any number. */
  readonly maxRecords: number;
}

function partitionColumns(schema: StructType, names: readonly string[], env: Environment): number[] {
  const columns = names.map((name) => {
    const column = schema.fields.findIndex((field) => sameName(field.name, name, env));
    if (column < 0) {
      const message = `There is no column ${quoteName(name)} to partition by in ${schema}.`;
      throw new SparkError('PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA', message);
    }
    const type = schema.fields[column].dataType;
    if (isAtomic(type) && type.kind !== 'variant') return column;
    throw new SparkError(
      'INVALID_PARTITION_COLUMN_DATA_TYPE',
      `A column of type ${type} cannot name partition folders.`,
    );
  });
  checkDistinctNames(
    columns.map((column) => schema.fields[column]),
    env,
  );
  if (columns.length === 0 || columns.length < schema.fields.length) return columns;
  throw new SparkError(
    'ALL_PARTITION_COLUMNS_NOT_ALLOWED',
    'Partitioning by every column leaves nothing for the files.',
  );
}

function checkNotEmpty(schema: StructType, format: string): void {
  if (!containsType(schema, (type) => type.kind === 'struct' && type.fields.length === 0)) return;
  throw new SparkError(
    'EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE',
    `A ${format} file cannot hold a struct or row with no fields.`,
  );
}

function commitMode({ mode, partitionBy }: Write, options: FileOptions, settings: Settings): CommitMode {
  if (mode === 'upsert') throw notImplemented('The mode upsert, for files,');
  const overwriteMode = options.choice('partitionOverwriteMode', OVERWRITE_MODES) ?? settings.read(OVERWRITE_MODE);
  return mode === 'overwrite' && overwriteMode === 'dynamic' && partitionBy.length > 0 ? 'overwritePartitions' : mode;
}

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
  commit: Commit,
): Promise<void> {
  const { partitionNames, partitionTexts, maxRecords } = layout;
  const window = partitionTexts.length > 0 ? `PARTITION BY ${partitionTexts.join(', ')}` : '';
  const slices = maxRecords > 0 ? [`(row_number() OVER (${window}) - 1) // ${maxRecords}`] : [];
  const keys = [...partitionTexts, ...slices];
  const keyNames = keys.map((_, i) => `"~${i}"`);
  const columns = [...encoding.columns, ...keys.map((sql, i) => `${sql} AS ${keyNames[i]}`)];
  const spread = join(commit.staging, '.spread');
  await query.run(copySql(columns, from, spread, [...encoding.copyOptions, `PARTITION_BY (${keyNames.join(', ')})`]));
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

/** Writes the rows of `selectSql`, whose columns have the `sqlType`s of `schema`, to the path of `write`. */
export async function writeFiles(
  query: Query,
  selectSql: string,
  schema: StructType,
  write: Write,
  settings: Settings,
): Promise<void> {
  const options = new FileOptions(write.options);
  const path = (write.target.kind === 'path' ? write.target.path : undefined) ?? options.text('path');
  if (path === undefined) throw new SparkError('INVALID_PATH', 'A write of files needs a path.');
  const formatName = write.format ?? 'parquet';
  const format = await loadFormat(formatName);
  const env = fileEnvironment(settings, options);
  checkDistinctNames(schema.fields, env);
  checkNotEmpty(schema, formatName);
  const partitions = partitionColumns(schema, write.partitionBy, env);
  const isStored = (_: unknown, column: number): boolean => !partitions.includes(column);
  const stored = new StructType(schema.fields.filter(isStored));
  checkTypes(stored.fields, format, formatName);

  const emit = Emitter.create(env, query);
  const values = schema.fields.map((field, i) => emit.operand(`input.${fieldName(i)}`, field.dataType));
  const from = `(${selectSql}) AS input(${schema.fields.map((_, i) => fieldName(i)).join(', ')})`;
  const encoding = await format.encode(stored, values.filter(isStored), emit, { query, env, options });
  const layout: Layout = {
    partitionNames: partitions.map((column) => schema.fields[column].name),
    partitionTexts: partitions.map(
      (column) => `coalesce(nullif(${emit.cast(values[column], STRING)}, ''), '${NULL_PARTITION}')`,
    ),
    maxRecords: options.integer('maxRecordsPerFile') ?? settings.read(MAX_RECORDS),
  };

  await withFileErrors(async () => {
    const commit = await Commit.begin(localPath(path), commitMode(write, options, settings));
    if (!commit) return;
    const whole = join(commit.staging, fileName(commit.id, encoding.extension));
    try {
      if (partitions.length > 0 || layout.maxRecords > 0) await writeSpread(query, from, encoding, layout, commit);
      else await query.run(copySql(encoding.columns, from, whole, encoding.copyOptions));
      // With no rows, one empty file still holds the schema.
      if (partitions.length === 0 && (await filesIn(commit.staging)).length === 0) {
        await query.run(copySql(encoding.columns, `${from} LIMIT 0`, whole, encoding.copyOptions));
      }
      await commit.finish();
    } finally {
      await commit.cleanUp();
    }
  });
}

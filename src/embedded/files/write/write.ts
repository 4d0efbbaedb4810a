/** Writes the rows of a query as a folder of files, laid out as Spark does. */

import { notImplemented, SparkError } from '../../../core/errors.ts';
import { integerSetting, type Settings } from '../../../core/settings.ts';
import { containsType, isAtomic } from '../../../core/type-traits.ts';
import { quoteName, STRING, StructType } from '../../../core/types.ts';
import { isInStore } from '../../../engine/file-system.ts';
import { overwritesPartitions } from '../../../engine/overwrite-mode.ts';
import { type Environment, sameName } from '../../../functions/environment.ts';
import { fieldName } from '../../../functions/sql/dialect.ts';
import { Emitter } from '../../../functions/sql/emitter.ts';
import type { Write } from '../../../plan/command.ts';
import type { Query } from '../../duckdb/query.ts';
import { fileEnvironment } from '../environment.ts';
import { checkDistinctNames, checkTypes, loadFormat } from '../formats.ts';
import { FileOptions } from '../options.ts';
import { NULL_PARTITION } from '../partitions.ts';
import { localPath, withFileErrors } from '../paths.ts';
import { Commit, type CommitMode } from './commit.ts';
import { type Layout, stageFiles } from './stage.ts';

const MAX_RECORDS = integerSetting('spark.sql.files.maxRecordsPerFile', '0');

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
  const isDynamic = overwritesPartitions(options, settings);
  return mode === 'overwrite' && isDynamic && partitionBy.length > 0 ? 'overwritePartitions' : mode;
}

/** As in Spark, a frame that was just dealt into `n` partitions is written as `n` files. */
function partCount({ input }: Write): number {
  return input.kind === 'repartition' && input.shuffle && input.by.length === 0 ? (input.partitions ?? 1) : 1;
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
    parts: partCount(write),
    isSorted: selectSql.includes('ORDER BY'),
  };

  await withFileErrors(async () => {
    const mode = commitMode(write, options, settings);
    const commit = isInStore(path)
      ? await (await import('../stores/commit.ts')).StoreCommit.begin(path, mode, query, settings)
      : await Commit.begin(localPath(path), mode);
    if (!commit) return;
    try {
      await stageFiles(query, from, encoding, layout, commit);
      await commit.finish();
    } finally {
      await commit.cleanUp();
    }
  });
}

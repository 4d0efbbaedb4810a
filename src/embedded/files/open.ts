import { SparkError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { asNullable } from '../../core/type-traits.ts';
import { type StructField, StructType } from '../../core/types.ts';
import { sameName } from '../../functions/environment.ts';
import type { Read } from '../../plan/plan.ts';
import type { Query } from '../duckdb/query.ts';
import type { Relation } from '../relation.ts';
import { fileEnvironment } from './environment.ts';
import { FileRelation, type Reopen } from './file-relation.ts';
import type { FormatContext } from './format.ts';
import { checkDistinctNames, checkTypes, loadFormat } from './formats.ts';
import { listFiles } from './listing.ts';
import { FileOptions } from './options.ts';
import { discoverPartitions, type FileSet } from './partitions.ts';
import { withFileErrors } from './paths.ts';
import { fetchFiles } from './stores/cache.ts';

export interface OpenContext {
  /** Runs what opening needs, such as inference. The relation does not hold on to it. */
  readonly query: Query;
  readonly settings: Settings;
}

function formatContext(read: Read, { query, settings }: OpenContext): FormatContext {
  const options = new FileOptions(read.options);
  options.refuse({ ignoreCorruptFiles: 'false' });
  return { query, options, env: fileEnvironment(settings, options) };
}

async function relationOf(read: Read, set: FileSet, context: FormatContext): Promise<Relation> {
  const format = await loadFormat(read.format);
  const inFolders = (field: StructField): boolean =>
    set.partitionSchema.fields.some(({ name }) => sameName(name, field.name, context.env));
  const given = read.schema && asNullable(new StructType(read.schema.fields.filter((field) => !inFolders(field))));
  if (given) checkTypes(given.fields, format, read.format);
  if (!format.fetchesItself) await fetchFiles(context.query, set.files);
  const table = await format.open(set.files, given, context);
  checkDistinctNames(table.schema.fields, context.env);
  const reopen: Reopen = (files, query) => format.open(files, table.schema, { ...context, query });
  return new FileRelation(read, table, set, reopen, context.env);
}

/** The relation of files that the caller has listed itself, as a table's log does. */
export function openFileSet(read: Read, set: FileSet, context: OpenContext): Promise<Relation> {
  return withFileErrors(() => relationOf(read, set, formatContext(read, context)));
}

/** Lists the files of `read` as they are now, and finds their schema. */
export function openFiles(read: Read, openContext: OpenContext): Promise<Relation> {
  return withFileErrors(async () => {
    await loadFormat(read.format);
    const context = formatContext(read, openContext);
    const listed = await listFiles(read.paths, context);
    if (listed.length === 0 && !read.schema && read.format.toLowerCase() !== 'text') {
      const problem = `There is no ${read.format} file to take a schema from in ${read.paths.join(', ') || 'no paths'}.`;
      const advice = 'Give a schema, or set recursiveFileLookup if the files lie in subfolders.';
      throw new SparkError('UNABLE_TO_INFER_SCHEMA', `${problem} ${advice}`);
    }
    return relationOf(read, discoverPartitions(listed, read.schema, context.env), context);
  });
}

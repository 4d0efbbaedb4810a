/** Files as a relation: the columns inside them, then those of their partition folders. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import { asNullable } from '../../core/type-traits.ts';
import { ArrayType, type StructField, StructType } from '../../core/types.ts';
import type { ScanRequest, SourceFilter } from '../../engine/source-filter.ts';
import { sameName } from '../../functions/environment.ts';
import { fieldName, sqlLiteral } from '../../functions/sql/dialect.ts';
import type { Read } from '../../plan/plan.ts';
import type { Query } from '../duckdb/query.ts';
import type { Relation } from '../relation.ts';
import { fileEnvironment } from './environment.ts';
import type { FileScan, FileTable, FormatContext } from './format.ts';
import { checkDistinctNames, checkTypes, loadFormat } from './formats.ts';
import { listFiles } from './listing.ts';
import { FileOptions } from './options.ts';
import { discoverPartitions, type FileSet, type PartitionedFile } from './partitions.ts';
import { withFileErrors } from './paths.ts';
import { mayPass } from './pruning.ts';

export interface OpenContext {
  /** Runs what opening needs, such as inference. The relation does not hold on to it. */
  readonly query: Query;
  readonly settings: Settings;
}

function selectList(columns: readonly string[]): string {
  return columns.map((sql, i) => `${sql} AS ${fieldName(i)}`).join(', ') || 'true AS f0';
}

function readsOnly(filter: SourceFilter, test: (column: number) => boolean): boolean {
  return 'filters' in filter ? filter.filters.every((part) => readsOnly(part, test)) : test(filter.column);
}

class FileRelation implements Relation {
  readonly schema: StructType;
  readonly description: string;
  readonly #table: FileTable;
  readonly #files: readonly PartitionedFile[];
  /** For each column, its position among the partition columns, or -1. */
  readonly #partitionIndex: readonly number[];

  constructor(read: Read, table: FileTable, { files, partitionSchema }: FileSet, { env }: FormatContext) {
    const partitions = partitionSchema.fields;
    const named = (name: string) => (field: StructField) => sameName(field.name, name, env);
    // As in Spark, a partition column takes the place of a stored column of its name.
    const stored = table.schema.fields.map((field) => partitions.find(named(field.name)) ?? field);
    this.schema = new StructType([...stored, ...partitions.filter((field) => !stored.includes(field))]);
    this.description = `${read.format.toLowerCase()} ${read.paths.join(', ')}`;
    this.#table = table;
    this.#files = files;
    this.#partitionIndex = this.schema.fields.map((field) => partitions.indexOf(field));
  }

  async scan(query: Query, request: ScanRequest): Promise<string> {
    const isStored = (column: number): boolean => this.#partitionIndex[column] < 0;
    const files = this.#files.filter((file) => {
      const known = (column: number): Datum | undefined => file.partition[this.#partitionIndex[column]];
      return request.filters.every((filter) => mayPass(filter, known));
    });
    const columns = request.columns.filter(isStored);
    const filters = request.filters.filter((filter) => readsOnly(filter, isStored));
    const scanFiles = (): Promise<FileScan[]> => this.#table.scan(query, files, { ...request, columns, filters });
    const scans = files.length === 0 ? [] : await withFileErrors(scanFiles);
    const select = (scan: FileScan): string => {
      const sql = (column: number): string =>
        isStored(column) ? scan.columns[columns.indexOf(column)] : this.#partitionSql(column, scan);
      return `SELECT ${selectList(request.columns.map(sql))} FROM ${scan.from}`;
    };
    if (scans.length > 0)
      return scans.length === 1 ? select(scans[0]) : `FROM (${scans.map(select).join(' UNION ALL ')})`;
    const nulls = request.columns.map((column) => sqlLiteral(null, this.schema.fields[column].dataType));
    return `SELECT ${selectList(nulls)} WHERE false`;
  }

  #partitionSql(column: number, { files }: FileScan): string {
    const type = this.schema.fields[column].dataType;
    const values = (files as PartitionedFile[]).map((file) => file.partition[this.#partitionIndex[column]]);
    if (values.every((value) => value === values[0])) return sqlLiteral(values[0], type);
    return `${sqlLiteral(values, new ArrayType(type))}[CAST(file_index AS BIGINT) + 1]`;
  }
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
  const table = await format.open(set.files, given, context);
  checkDistinctNames(table.schema.fields, context.env);
  return new FileRelation(read, table, set, context);
}

/** The relation of files that the caller has listed itself, as a table's log does. */
export function openFileSet(read: Read, set: FileSet, context: OpenContext): Promise<Relation> {
  return withFileErrors(() => relationOf(read, set, formatContext(read, context)));
}

/** What was learnt of a frame's files holds for as long as they and the settings stay the same. */
const opened = new WeakMap<Read, { readonly state: string; readonly relation: Relation }>();

/** Lists the files of `read` as they are now, and finds their schema. */
export function openFiles(read: Read, openContext: OpenContext): Promise<Relation> {
  return withFileErrors(async () => {
    const context = formatContext(read, openContext);
    const listed = await listFiles(read.paths, context);
    const state = JSON.stringify([listed.map((file) => file.version), openContext.settings.entries()]);
    const known = opened.get(read);
    if (known?.state === state) return known.relation;
    if (listed.length === 0 && !read.schema && read.format.toLowerCase() !== 'text') {
      const problem = `There is no ${read.format} file to take a schema from in ${read.paths.join(', ') || 'no paths'}.`;
      const advice = 'Give a schema, or set recursiveFileLookup if the files lie in subfolders.';
      throw new SparkError('UNABLE_TO_INFER_SCHEMA', `${problem} ${advice}`);
    }
    const relation = await relationOf(read, discoverPartitions(listed, read.schema, context.env), context);
    opened.set(read, { state, relation });
    return relation;
  });
}

/** Files as a relation: the columns inside them, then those of their partition folders. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { ArrayType, type DataType, STRING, type StructField, StructType } from '../../core/types.ts';
import { uriOf } from '../../engine/file-system.ts';
import { type Bounds, exactly, mayPass } from '../../engine/pruning.ts';
import { readsOnly, type ScanRequest } from '../../engine/source-filter.ts';
import { type Environment, sameName } from '../../functions/environment.ts';
import { fieldName, sqlLiteral } from '../../functions/sql/dialect.ts';
import type { Read } from '../../plan/plan.ts';
import type { Query } from '../duckdb/query.ts';
import type { Relation } from '../relation.ts';
import { type DataFile, type FileScan, type FileTable, shownPath } from './format.ts';
import { currentState } from './listing.ts';
import type { FileSet, PartitionedFile } from './partitions.ts';
import { withFileErrors } from './paths.ts';
import { fetchFiles } from './stores/cache.ts';

/** Opens files again, with the schema that they had. */
export type Reopen = (files: readonly DataFile[], query: Query) => Promise<FileTable>;

function selectList(columns: readonly string[]): string {
  return columns.map((sql, i) => `${sql} AS ${fieldName(i)}`).join(', ') || 'true AS f0';
}

/** As in Spark, a frame keeps the schema and the list of files that it first found. */
export class FileRelation implements Relation {
  readonly schema: StructType;
  readonly description: string;
  readonly filtersItself: boolean;
  readonly hasFiles = true;
  readonly #table: FileTable;
  readonly #reopen: Reopen;
  readonly #skipsMissing: boolean;
  readonly #files: readonly PartitionedFile[];
  /** For each column, its position among the partition columns, or -1. */
  readonly #partitionIndex: readonly number[];

  constructor(read: Read, table: FileTable, { files, partitionSchema }: FileSet, reopen: Reopen, env: Environment) {
    const partitions = partitionSchema.fields;
    const named = (name: string) => (field: StructField) => sameName(field.name, name, env);
    // As in Spark, a partition column takes the place of a stored column of its name.
    const stored = table.schema.fields.map((field) => partitions.find(named(field.name)) ?? field);
    this.schema = new StructType([...stored, ...partitions.filter((field) => !stored.includes(field))]);
    this.description = `${read.format.toLowerCase()} ${read.paths.join(', ')}`;
    this.filtersItself = table.filtersItself === true && partitions.length === 0;
    this.#table = table;
    this.#reopen = reopen;
    this.#skipsMissing = /^true$/i.test(
      read.options.ignoremissingfiles ?? env.settings.get('spark.sql.files.ignoreMissingFiles') ?? '',
    );
    this.#files = files;
    this.#partitionIndex = this.schema.fields.map((field) => partitions.indexOf(field));
  }

  async inputFiles(): Promise<string[]> {
    return this.#files.map((file) => uriOf(shownPath(file)));
  }

  async scan(query: Query, request: ScanRequest): Promise<string> {
    const isStored = (column: number): boolean => this.#partitionIndex[column] < 0;
    const files = this.#files.filter((file) => {
      const known = (column: number): Bounds => (isStored(column) ? {} : exactly(this.#valueIn(file, column)));
      return request.filters.every((filter) => mayPass(filter, known));
    });
    const columns = request.columns.filter(isStored);
    const filters = request.filters.filter((filter) => readsOnly(filter, isStored));
    const scans = await withFileErrors(() => this.#scanFiles(query, files, { ...request, columns, filters }));
    const select = (scan: FileScan): string => {
      const sql = (column: number): string =>
        isStored(column) ? scan.columns[columns.indexOf(column)] : this.#partitionSql(column, scan);
      return `SELECT ${selectList(request.columns.map(sql))} FROM ${scan.from}`;
    };
    if (scans.length > 0)
      return scans.length === 1 ? select(scans[0]) : `FROM (${scans.map(select).join(' UNION ALL ')})`;
    const nulls = request.columns.map((column) => sqlLiteral(null, this.#typeOf(column)));
    return `SELECT ${selectList(nulls)} WHERE false`;
  }

  /** What was learnt of a file no longer holds once it has been changed. */
  async #scanFiles(query: Query, listed: readonly PartitionedFile[], request: ScanRequest): Promise<FileScan[]> {
    const files = listed.flatMap((file) => {
      const current = currentState(file);
      if (current || this.#skipsMissing) return current ?? [];
      const problem = `The file ${file.path} was removed after this DataFrame or view listed it.`;
      throw new SparkError(
        'FAILED_READ_FILE.FILE_NOT_EXIST',
        `${problem} Read the path again to see what it holds now.`,
      );
    });
    if (files.length === 0) return [];
    await fetchFiles(query, files);
    const unchanged = new Set(listed);
    const table = files.every((file) => unchanged.has(file)) ? this.#table : await this.#reopen(files, query);
    return table.scan(query, files, request);
  }

  #typeOf(column: number): DataType {
    return this.schema.fields[column]?.dataType ?? STRING;
  }

  /** The value of a column that is the same throughout a file: a partition column, or the file's own name. */
  #valueIn(file: PartitionedFile, column: number): Datum {
    return column < this.schema.fields.length ? file.partition[this.#partitionIndex[column]] : uriOf(shownPath(file));
  }

  #partitionSql(column: number, { files }: FileScan): string {
    const type = this.#typeOf(column);
    const values = (files as PartitionedFile[]).map((file) => this.#valueIn(file, column));
    if (values.every((value) => value === values[0])) return sqlLiteral(values[0], type);
    return `${sqlLiteral(values, new ArrayType(type))}[CAST(file_index AS BIGINT) + 1]`;
  }
}

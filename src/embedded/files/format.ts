/** What a file format gives to the code that lists, prunes and commits files. */
import type { DataType, StructType } from '../../core/types.ts';
import type { ScanRequest } from '../../engine/source-filter.ts';
import type { Environment } from '../../functions/environment.ts';
import type { Emitter, Operand } from '../../functions/sql/emitter.ts';
import type { Query } from '../duckdb/query.ts';
import type { FileOptions } from './options.ts';

export interface DataFile {
  /** Absolute, on this machine. */
  readonly path: string;
  readonly size: number;
  readonly modifiedMs: number;
  /** Changes whenever the contents may have. */
  readonly version: string;
  /** Where it is an object in a store. It is at `path` only for a query that has fetched it. */
  readonly source?: { readonly location: string; fetch(query: Query): Promise<void> };
  /** The positions of the rows of a Parquet file that no longer count. */
  readonly deletedRows?: () => Promise<BigInt64Array>;
}

/** The file as its user knows it. */
export function shownPath({ source, path }: DataFile): string {
  return source?.location ?? path;
}

/** A SELECT over some of the files, in pieces. */
export interface FileScan {
  readonly files: readonly DataFile[];
  /** The SQL of the requested columns, each of its `sqlType`. */
  readonly columns: readonly string[];
  /** The FROM clause and what follows it. Its column `file_index` is a row's position in `files`. */
  readonly from: string;
}

/** The columns inside a set of files. */
export interface FileTable {
  readonly schema: StructType;
  /** It has no use for the filters or the limit of a request. */
  readonly filtersItself?: boolean;
  /** `files` are some of the table's, and at least one. */
  scan(query: Query, files: readonly DataFile[], request: ScanRequest): Promise<FileScan[]>;
}

export interface FormatContext {
  readonly query: Query;
  readonly env: Environment;
  readonly options: FileOptions;
}

/** How rows become files. */
export interface FileEncoding {
  /** The select list. */
  readonly columns: readonly string[];
  /** The options of DuckDB's COPY. */
  readonly copyOptions: readonly string[];
  readonly extension: string;
}

export interface FileFormat {
  /** It calls `fetchFiles` for the files that it needs. Otherwise all are fetched before `open`. */
  readonly fetchesItself?: boolean;
  /** Without a schema there is at least one file. */
  open(files: readonly DataFile[], schema: StructType | undefined, context: FormatContext): Promise<FileTable>;
  encode(schema: StructType, values: readonly Operand[], emit: Emitter, context: FormatContext): Promise<FileEncoding>;
  /** Whether the format can hold the type, leaving aside the types inside it. */
  supports(type: DataType): boolean;
}

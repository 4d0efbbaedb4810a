/**
 * A format that keeps a table as Parquet files and a log of them. It says which files hold the rows, and the embedded
 * engine reads and writes those. A cluster uses Spark's own implementation of the format.
 */

import type { Datum } from '../core/datum.ts';
import type { StructType } from '../core/types.ts';
import type { Write } from '../plan/command.ts';
import type { Options, Plan, Read } from '../plan/plan.ts';
import type { ConnectorContext } from './connector.ts';
import type { SourceFilter } from './source-filter.ts';
import type { StreamFormat } from './stream-source.ts';

/** A Parquet file that never changes. */
export interface TableFile {
  readonly location: string;
  readonly size: number;
  readonly modifiedMs: number;
  /** Its values of the partition columns. */
  readonly partition: readonly Datum[];
  /** The positions of the rows that no longer count. */
  readonly deletedRows?: () => Promise<BigInt64Array>;
}

export interface ParquetTable {
  readonly schema: StructType;
  /** One line for `explain`, free of secrets. */
  readonly description: string;
  /** The same columns under the names that the files use. A field with `FIELD_ID` in its metadata goes by that. */
  readonly storedSchema: StructType;
  /** The positions of the columns that the files lack. */
  readonly partitionColumns: readonly number[];
  /** The files that may hold rows which pass the filters. */
  files(filters: readonly SourceFilter[], host: TableHost): Promise<readonly TableFile[]>;
}

export const FIELD_ID = 'faisca.parquet.field.id';

/** One column in one row group. The bounds are text, and null where the footer has none. */
export interface ChunkStatistics {
  readonly rows: number;
  readonly nulls: number | null;
  readonly min: string | null;
  readonly max: string | null;
}

/** A file that the engine wrote on this machine. It is removed when the host's work ends, unless it has been moved. */
export interface StagedFile {
  readonly location: string;
  /** Its partition folders and its name, which is unique. */
  readonly relativePath: string;
  readonly size: number;
  readonly modifiedMs: number;
  readonly rows: number;
  /** Its partition values, cast to text in UTC. */
  readonly partition: readonly (string | null)[];
  /** By the name of a column that is not nested. */
  readonly statistics: ReadonlyMap<string, readonly ChunkStatistics[]>;
}

export interface StagedRows {
  readonly files: readonly StagedFile[];
  /** The keys that the query asked `once` for. */
  readonly consulted: readonly string[];
}

/** What the engine does for a format, during one query or command. */
export interface TableHost extends ConnectorContext {
  /** Computes a value once for each query, so that all its scans of a table see one version. */
  once<T>(key: string, compute: () => Promise<T>): Promise<T>;
  planOf(table: ParquetTable): Plan;
  schemaOf(plan: Plan): Promise<StructType>;
  rowsOf(plan: Plan): Promise<Datum[][]>;
  /** Writes the rows to files that can be moved into the table at `location`. A file has at least one row. */
  stage(rows: Plan, location: string, partitionBy: readonly string[], options: Options): Promise<StagedRows>;
}

/** The start of the name of a folder, inside a table on this machine, in which `stage` works. */
export const STAGING_PREFIX = '_staging-';

/** A stream has a host for each step that it takes. */
export type WithHost = <T>(signal: AbortSignal | undefined, work: (host: TableHost) => Promise<T>) => Promise<T>;

export interface TableFormat {
  open(read: Read, host: TableHost): Promise<ParquetTable>;
  write(write: Write, host: TableHost): Promise<void>;
  stream(withHost: WithHost): StreamFormat;
  /** The rows of DESCRIBE HISTORY. */
  history(path: string, limit: number | undefined, host: TableHost): Promise<Plan>;
  /** Does a VACUUM, and gives its rows. */
  vacuum(path: string, how: { retainHours?: number; dryRun: boolean }, host: TableHost): Promise<Plan>;
}

/** By lower-case name. The entry point fills it, and each format loads on first use. */
export const tableFormats = new Map<string, () => Promise<TableFormat>>();

export function isTableFormat(format: string | undefined): boolean {
  return format !== undefined && tableFormats.has(format.toLowerCase());
}

import type { StructType } from '../core/types.ts';
import type { ScanRequest } from '../engine/source-filter.ts';
import type { Query } from './duckdb/query.ts';

/** Rows that a query can start from: files, a connector's table, a cached frame. */
export interface Relation {
  readonly schema: StructType;
  /** One line for `explain`, free of secrets. */
  readonly description: string;
  /** DuckDB pushes filters into its SELECT by itself, so the request need not carry any. */
  readonly filtersItself?: boolean;
  /** The position after the schema's last may be requested too, and gives the URI of each row's file. */
  readonly hasFiles?: boolean;
  /** The URIs of its files. */
  inputFiles?(query: Query): Promise<string[]>;
  /**
   * A SELECT that gives the requested columns in order, each of its `sqlType`, or any one column where none is
   * requested. What it has to set up lives as long as `query`.
   */
  scan(query: Query, request: ScanRequest): Promise<string>;
}

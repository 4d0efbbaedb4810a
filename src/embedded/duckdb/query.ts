import type { Batch } from '../../core/batch/batch.ts';
import type { StructType } from '../../core/types.ts';
import type { SqlHost } from '../../functions/sql/context.ts';

/**
 * One action's use of DuckDB: its statements, and the tables, callbacks and errors that their SQL refers to. Every
 * failure leaves as a `SparkError`, and the query's signal interrupts whatever runs.
 */
export interface Query extends SqlHost {
  readonly signal?: AbortSignal;
  /** Runs a statement to its end. */
  run(sql: string): Promise<void>;
  /** Runs a SELECT whose columns have the `sqlType`s of `schema`, and yields its rows as they are asked for. */
  stream(sql: string, schema: StructType): AsyncIterable<Batch>;
  /** Stores the batches, in order, in a table that lives as long as the query. Its columns are `f0`, `f1`, … */
  load(schema: StructType, batches: Iterable<Batch> | AsyncIterable<Batch>): Promise<string>;
  /** Registers work for `close`. */
  defer(cleanUp: () => void | Promise<void>): void;
  close(): Promise<void>;
}

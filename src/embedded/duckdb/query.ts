import type { Batch } from '../../core/batch/batch.ts';
import type { Datum } from '../../core/datum.ts';
import type { SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { SqlHost } from '../../functions/sql/context.ts';
import type { Profile } from './profile.ts';
import type { Scratch } from './scratch.ts';

/** Reads DuckDB's message about a failure, and gives the error in the user's terms if it knows that failure. */
export type ErrorExplainer = (message: string) => SparkError | undefined | Promise<SparkError | undefined>;

/** Hears how the statements of a query go. */
export interface Watcher {
  onProgress(fraction: number): void;
  /** With this, each statement is profiled. */
  readonly onProfile?: (profile: Profile) => void;
}

/**
 * One action's use of DuckDB: its statements, and the tables, callbacks and errors that their SQL refers to. Every
 * failure leaves as a `SparkError`, and the query's signal interrupts whatever runs.
 */
export interface Query extends SqlHost {
  readonly signal?: AbortSignal;
  /** The database's private folder, for what outlives a query. */
  readonly scratch: Scratch;
  /** Runs a statement to its end. */
  run(sql: string): Promise<void>;
  /** Runs a SELECT whose columns have the `sqlType`s of `schema`, and yields its rows as they are asked for. */
  stream(sql: string, schema: StructType): AsyncIterable<Batch>;
  /** Like `stream`, for a small result: all its rows at once, as datums. */
  rows(sql: string, schema: StructType): Promise<Datum[][]>;
  /** Stores the batches, in order, in a table that lives as long as the query. Its columns are `f0`, `f1`, … */
  load(schema: StructType, batches: Iterable<Batch> | AsyncIterable<Batch>): Promise<string>;
  /** An unused path in a private folder. What is put there is removed with the query. */
  scratchPath(): string;
  /** Lets a source put its own failures into words. It is asked before the general translation. */
  explainErrors(explainer: ErrorExplainer): void;
  /** Reports on the statements that start from now on. */
  watch(watcher: Watcher): void;
  /** Registers work for `close`, which does the latest first. */
  defer(cleanUp: () => void | Promise<void>): void;
  /** Stops what still runs and frees everything. */
  close(): Promise<void>;
}

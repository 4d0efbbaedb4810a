import type { Datum } from '../../core/datum.ts';
import type { SparkError } from '../../core/errors.ts';
import type { DataType } from '../../core/types.ts';

/** A piece of DuckDB SQL that can stand as an operand without parentheses, with its Spark type. */
export interface TypedSql {
  readonly sql: string;
  readonly type: DataType;
}

// biome-ignore lint/suspicious/noExplicitAny: each callback declares the datums of its own argument types
export type RowCallback = (...args: any[]) => Datum;

export interface CallbackOptions {
  /** Call the function for null arguments too. By default any null gives null. */
  readonly nulls?: boolean;
  /** The function may give another answer each time. */
  readonly volatile?: boolean;
}

/** What lowered SQL may ask of the query that it becomes part of. */
export interface SqlHost {
  /**
   * SQL, of any type, that fails the query where it is evaluated. The values of `details` (SQL of type VARCHAR) reach
   * `error`, so that the message can show what was wrong.
   */
  raise(error: (...details: (string | null)[]) => SparkError, ...details: string[]): string;

  /** SQL that runs a JavaScript function on each row, over `Datum`s. A `SparkError` that it throws fails the query. */
  callback(args: readonly TypedSql[], returns: DataType, run: RowCallback, options?: CallbackOptions): string;
}

import type { Datum } from '../core/datum.ts';
import type { Settings } from '../core/settings.ts';
import type { DataType } from '../core/types.ts';
import type { Typed } from './typed.ts';

/** What a function may know of the session and the query. It holds still from analysis to the last row. */
export interface Environment {
  readonly settings: Settings;
  readonly ansi: boolean;
  readonly caseSensitive: boolean;
  readonly timeZone: string;
  /** When the query began, in microseconds since the epoch. */
  readonly now: bigint;
  /** The id of the micro-batch, in a streaming query. */
  readonly batchId?: number;
  readonly database: string;
  /** Parses a type or a DDL or JSON schema that a function was given as a string. */
  parseType(text: string): DataType;
  /** The value of a foldable expression. It may unwind the analysis to wait for the engine: never catch around it. */
  evaluate(expression: Typed): Datum;
}

export function sameName(a: string, b: string, { caseSensitive }: Pick<Environment, 'caseSensitive'>): boolean {
  return a === b || (!caseSensitive && a.toLowerCase() === b.toLowerCase());
}

/** Mixes native SQL for the usual rows with JavaScript for the others. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import type { DataType } from '../../core/types.ts';
import type { RowCallback } from './context.ts';
import type { Emitter, Operand } from './emitter.ts';

/** Gives null where `run` fails in one of Spark's ways, as the `try_` functions do. */
export function orNull(run: RowCallback): RowCallback {
  return (...values) => {
    try {
      return run(...values);
    } catch (error) {
      if (error instanceof SparkError && error.condition !== 'NOT_IMPLEMENTED') return null;
      throw error;
    }
  };
}

/**
 * `run` is the function's meaning. Over literals it is computed at once, so that a filter sees a constant. `shortcut`
 * wraps the call of `run` in SQL that answers for the rows that it can.
 */
export function rowSql(
  emit: Emitter,
  operands: readonly Operand[],
  type: DataType,
  run: RowCallback,
  shortcut: (slow: string) => string = (slow) => slow,
): string {
  const values = operands.map(({ traits }) => traits.value);
  if (values.includes(null)) return emit.literal(null, type).sql;
  if (values.includes(undefined)) return shortcut(emit.js(operands, type, run));
  // A failure is left to the row that meets it, which may never be evaluated.
  const folded = orNull(() => [run(...values)])() as [Datum] | null;
  return folded ? emit.literal(folded[0], type).sql : emit.js(operands, type, run);
}

/** A shortcut that holds where the condition does. `native` must give null for a null operand. */
export function where(condition: string, native: string): (slow: string) => string {
  return (slow) => `CASE WHEN NOT (${condition}) THEN ${slow} ELSE ${native} END`;
}

/** The text of a literal, or `undefined` for a null or for what varies by row. */
export function literalText({ traits }: Operand): string | undefined {
  return typeof traits.value === 'string' ? traits.value : undefined;
}

/** Remembers what was compiled from the texts of a column, such as its patterns, which are few as a rule. */
export function compiledOnce<T>(compile: (text: string) => T): (text: string) => T {
  const mostKept = 256;
  const kept = new Map<string, T>();
  return (text) => {
    if (!kept.has(text)) {
      if (kept.size >= mostKept) kept.clear();
      kept.set(text, compile(text));
    }
    return kept.get(text)!;
  };
}

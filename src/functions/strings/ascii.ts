import { type DataType, STRING } from '../../core/types.ts';
import type { RowCallback } from '../sql/context.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';

export function isAsciiSql(text: string | Operand): string {
  return `strlen(${text}) = length(${text})`;
}

interface Paths {
  /** The rows for which DuckDB gives Spark's answer. By default, those in ASCII. */
  readonly when?: (text: string) => string;
  readonly native: (text: string) => string;
  readonly js: RowCallback;
  readonly returns?: DataType;
}

/** A function of one text that stays in DuckDB for the usual rows, and calls JavaScript for the others. */
export function mostlyNative(text: Operand, emit: Emitter, { when = isAsciiSql, native, js, returns = STRING }: Paths) {
  return once(emit, text, (value) => {
    const exact = emit.js([emit.operand(value, STRING)], returns, js);
    return `(CASE WHEN NOT (${when(value)}) THEN ${exact} ELSE ${native(value)} END)`;
  });
}

import type { DataType } from '../../core/types.ts';
import type { RowCallback } from './context.ts';
import type { Emitter, Operand } from './emitter.ts';
import { unlessNull } from './nulls.ts';
import { rowSql } from './row-sql.ts';

/** `native` for the usual rows. Where that gives null though no operand is, `exact` answers in JavaScript. */
export function nativeOrJs(
  native: string | undefined,
  operands: readonly Operand[],
  returns: DataType,
  exact: RowCallback,
  emit: Emitter,
): string {
  return rowSql(emit, operands, returns, exact, (slow) =>
    native ? `coalesce(${native}, ${unlessNull(operands, slow)})` : slow,
  );
}

import type { DecimalType } from '../../core/types.ts';
import { wholeDigits } from '../cast/rules.ts';
import type { Operand } from '../sql/emitter.ts';

/** The most digits that DuckDB holds in 64 bits. */
export const NARROW_PRECISION = 18;

export type DecimalOperand = Operand & { readonly type: DecimalType };

/** The value with at most `precision` digits, or null where it has more. */
export function within(value: DecimalOperand, precision: number, scale = value.type.scale): string {
  const holdsAll = precision - scale >= wholeDigits(value.type);
  if (holdsAll && scale === value.type.scale) return value.sql;
  return `${holdsAll ? 'CAST' : 'TRY_CAST'}(${value} AS DECIMAL(${precision},${scale}))`;
}

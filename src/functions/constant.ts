import type { Datum } from '../core/datum.ts';
import type { DataType } from '../core/types.ts';
import type { Constant } from './typed.ts';

/** A literal. `text` is how it prints in a column name. */
export function constant(value: Datum, type: DataType, text = value === null ? 'NULL' : String(value)): Constant {
  return { kind: 'constant', value, type, nullable: value === null, text, args: [] };
}

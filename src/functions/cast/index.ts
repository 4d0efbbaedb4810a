import { notImplemented } from '../../core/errors.ts';
import { isIntegral, isNumeric, sameType } from '../../core/type-traits.ts';
import type { DataType } from '../../core/types.ts';
import { sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';

export type CastMode = 'ansi' | 'legacy' | 'try';

/** Whether Spark accepts the cast at analysis. */
export function canCast(from: DataType, to: DataType, _mode: CastMode): boolean {
  return from.kind === 'void' || sameType(from, to) || (isNumeric(from) && isNumeric(to));
}

/** Spark's `Cast.forceNullable`: whether the result counts as nullable though the input is not. */
export function castMayGiveNull(from: DataType, to: DataType): boolean {
  return from.kind === 'string' && to.kind !== 'string';
}

export function castSql(value: Operand, to: DataType, _mode: CastMode, _emit: Emitter): string {
  if (value.type.kind === 'void' || isIntegral(value.type)) return `CAST(${value} AS ${sqlType(to)})`;
  throw notImplemented(`A cast from ${value.type.sql()} to ${to.sql()}`);
}

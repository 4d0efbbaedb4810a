/** The ranges of the integral types, and Java's wrap-around. */
import type { DataType } from '../../core/types.ts';
import { sqlType } from './dialect.ts';

const BITS: Partial<Record<DataType['kind'], number>> = {
  tinyint: 8,
  smallint: 16,
  int: 32,
  bigint: 64,
  yearMonth: 32,
  dayTime: 64,
};

export function bitsOf(type: DataType): number {
  return BITS[type.kind]!;
}

export function leastOf(type: DataType): bigint {
  return -(1n << BigInt(bitsOf(type) - 1));
}

export function fits(value: bigint, type: DataType): boolean {
  return BigInt.asIntN(bitsOf(type), value) === value;
}

/** The low bits of a whole number, as a datum of the type. */
export function integralDatum(value: bigint, type: DataType): number | bigint {
  const wrapped = BigInt.asIntN(bitsOf(type), value);
  return bitsOf(type) === 64 ? wrapped : Number(wrapped);
}

/** The value in a DuckDB type that holds any sum or product of two values of `type`. */
export function widenedSql(value: string | { readonly sql: string }, type: DataType): string {
  return `CAST(${typeof value === 'string' ? value : value.sql} AS ${bitsOf(type) === 64 ? 'HUGEINT' : 'BIGINT'})`;
}

/** The low bits of a wider integer, as a value of the type. */
export function wrappedSql(wide: string, type: DataType): string {
  const sign = -leastOf(type);
  return `CAST(xor(${widenedSql(wide, type)} & ${sign * 2n - 1n}, ${sign}) - ${sign} AS ${sqlType(type)})`;
}

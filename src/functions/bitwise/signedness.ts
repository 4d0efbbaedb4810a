/** The bits of an integer read with and without a sign. DuckDB's own casts check the range instead. */
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';

export type Width = 32 | 64;

/** The UBIGINT that has the low bits of this INTEGER or BIGINT. */
export function unsignedSql(value: string | Operand, width: Width, emit: Emitter): string {
  if (width === 32) return `CAST(CAST(${value} AS BIGINT) & ${2 ** 32 - 1} AS UBIGINT)`;
  const top = `${2n ** 63n}::UBIGINT`;
  return once(emit, value, (v) => `(CAST(${v} & ${2n ** 63n - 1n} AS UBIGINT) | (CAST(${v} < 0 AS UBIGINT) * ${top}))`);
}

/** The INTEGER or BIGINT that has the bits of this UBIGINT, which are no more than `width`. */
export function signedSql(bits: string, width: Width, emit: Emitter): string {
  if (width === 32) return `CAST(xor(CAST(${bits} AS BIGINT), ${2 ** 31}) - ${2 ** 31} AS INTEGER)`;
  const low = (b: string): string => `CAST(${b} & ${2n ** 63n - 1n}::UBIGINT AS BIGINT)`;
  return once(
    emit,
    bits,
    (b) => `(${low(b)} | (CAST(${b} >> 63::UBIGINT AS BIGINT) * CAST(${-(2n ** 63n)} AS BIGINT)))`,
  );
}

/** One of Spark's seeded hashes. Each value's hash is the seed of the next. */
import type { DataType } from '../../core/types.ts';
import type { Emitter } from '../sql/emitter.ts';

/** A step in SQL, where the seed, the bits and the result are UBIGINTs. It may use the seed and the bits once. */
type SqlStep = (bits: string, seed: string, emit: Emitter) => string;

export interface HashAlgorithm<Hash extends number | bigint> {
  readonly type: DataType;
  readonly width: 32 | 64;
  readonly int: (value: number, seed: Hash) => Hash;
  readonly long: (value: bigint, seed: Hash) => Hash;
  readonly bytes: (bytes: DataView, length: number, seed: Hash) => Hash;
  readonly intSql: SqlStep;
  readonly longSql: SqlStep;
}

export function unsignedLiteral(value: number | bigint): string {
  return `${value}::UBIGINT`;
}

export const LOW_HALF = unsignedLiteral(0xffffffff);

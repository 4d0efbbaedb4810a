/** Hashes of keys by value, the same in every process. */
import type { Decimal } from '../../core/values/decimal.ts';
import { partsOf, RANK, rankOf } from './shape.ts';

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/** Folds a 32-bit value into a hash. */
export function mix(hash: number, value: number): number {
  let bits = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + value + 0x61c88647;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

/** FNV-1a over the code units. */
function hashText(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash;
}

function hashNumber(value: number): number {
  if ((value | 0) === value || Number.isNaN(value)) return value | 0;
  double[0] = value;
  return mix(halves[0], halves[1]);
}

export function hashKey(key: unknown): number {
  if (typeof key === 'string') return hashText(key);
  const rank = rankOf(key);
  if (rank <= RANK.null) return 0;
  if (rank <= RANK.number) return hashNumber(Number(key));
  if (rank === RANK.decimal) return hashNumber((key as Decimal).toNumber());
  const parts = partsOf(key, rank);
  let hash = rank;
  for (let i = 0; i < parts.length; i++) {
    hash = rank >= RANK.map ? (hash + mix(0, hashKey(parts[i]))) | 0 : mix(hash, hashKey(parts[i]));
  }
  return hash;
}

function javaHashCode(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

/** Integers, strings and null go where Scala Spark's `HashPartitioner` puts them. */
export function hashPartition(key: unknown, partitions: number): number {
  const hash = typeof key === 'string' ? javaHashCode(key) : typeof key === 'number' ? hashNumber(key) : hashKey(key);
  const remainder = (hash % partitions) | 0;
  return remainder < 0 ? remainder + partitions : remainder;
}

/** MurmurHash3 (x86, 32 bits) as Spark has it: each trailing byte is mixed like a whole block, with its sign. */
import { INT } from '../../core/types.ts';
import type { Emitter } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { type HashAlgorithm, LOW_HALF, unsignedLiteral as u } from './algorithm.ts';

const [C1, C2, STEP, FINAL1, FINAL2] = [0xcc9e2d51, 0x1b873593, 0xe6546b64, 0x85ebca6b, 0xc2b2ae35];

function rotate(value: number, by: number): number {
  return (value << by) | (value >>> (32 - by));
}

function scramble(block: number): number {
  return Math.imul(rotate(Math.imul(block, C1), 15), C2);
}

function mix(hash: number, block: number): number {
  return (Math.imul(rotate(hash ^ scramble(block), 13), 5) + STEP) | 0;
}

function finish(hash: number, length: number): number {
  let h = hash ^ length;
  h = Math.imul(h ^ (h >>> 16), FINAL1);
  h = Math.imul(h ^ (h >>> 13), FINAL2);
  return h ^ (h >>> 16);
}

function timesSql(value: string, factor: number): string {
  return `((${value} * ${u(factor)}) & ${LOW_HALF})`;
}

/** The product holds the value twice over, side by side, so that one shift rotates it. */
function rotateSql(value: string, by: number): string {
  return `(((${value} * ${u(2 ** 32 + 1)}) >> ${u(32 - by)}) & ${LOW_HALF})`;
}

function mixSql(hash: string, block: string): string {
  const scrambled = timesSql(rotateSql(timesSql(block, C1), 15), C2);
  return `((${rotateSql(`xor(${hash}, ${scrambled})`, 13)} * ${u(5)} + ${u(STEP)}) & ${LOW_HALF})`;
}

function finishSql(hash: string, length: number, emit: Emitter): string {
  const fold = (value: string, by: number): string => once(emit, value, (h) => `xor(${h}, ${h} >> ${u(by)})`);
  return fold(timesSql(fold(timesSql(fold(`xor(${hash}, ${u(length)})`, 16), FINAL1), 13), FINAL2), 16);
}

export const murmur3: HashAlgorithm<number> = {
  type: INT,
  width: 32,
  int: (value, seed) => finish(mix(seed, value), 4),
  long: (value, seed) => finish(mix(mix(seed, Number(BigInt.asIntN(32, value))), Number(value >> 32n)), 8),
  bytes(bytes, length, seed) {
    let hash = seed;
    let at = 0;
    for (; at + 4 <= length; at += 4) hash = mix(hash, bytes.getInt32(at, true));
    for (; at < length; at++) hash = mix(hash, bytes.getInt8(at));
    return finish(hash, length);
  },
  intSql: (bits, seed, emit) => finishSql(mixSql(seed, bits), 4, emit),
  longSql(bits, seed, emit) {
    const mixed = once(emit, bits, (b) => mixSql(mixSql(seed, `(${b} & ${LOW_HALF})`), `(${b} >> ${u(32)})`));
    return finishSql(mixed, 8, emit);
  },
};

/** MurmurHash3 as published, which HashingTF uses: the trailing bytes make one last, short block. */
export function publishedMurmur3(bytes: Buffer, seed: number): number {
  const tail = bytes.length % 4;
  let hash = seed;
  for (let at = 0; at < bytes.length - tail; at += 4) hash = mix(hash, bytes.readInt32LE(at));
  if (tail > 0) hash ^= scramble(bytes.readUIntLE(bytes.length - tail, tail));
  return finish(hash, bytes.length);
}

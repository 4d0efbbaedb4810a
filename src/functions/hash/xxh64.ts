/** XXH64. */
import { BIGINT } from '../../core/types.ts';
import type { Emitter } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { type HashAlgorithm, unsignedLiteral as u } from './algorithm.ts';

const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;

// V8 keeps a bigint in a register only while every step is cut to 64 bits.
function times(a: bigint, b: bigint, plus = 0n): bigint {
  return BigInt.asUintN(64, a * b + plus);
}

function rotate(value: bigint, by: bigint): bigint {
  return BigInt.asUintN(64, value << by) | (value >> (64n - by));
}

function round(lane: bigint, word: bigint): bigint {
  return times(rotate(times(word, P2, lane), 31n), P1);
}

function mixLong(hash: bigint, word: bigint): bigint {
  return times(rotate(hash ^ round(0n, word), 27n), P1, P4);
}

function mixInt(hash: bigint, word: number): bigint {
  return times(rotate(hash ^ times(BigInt(word >>> 0), P1), 23n), P2, P3);
}

function finish(hash: bigint): bigint {
  let h = times(hash ^ (hash >> 33n), P2);
  h = times(h ^ (h >> 29n), P3);
  return BigInt.asIntN(64, h ^ (h >> 32n));
}

function stripes(bytes: Buffer, end: number, seed: bigint): bigint {
  const lanes = [seed + P1 + P2, seed + P2, seed, seed - P1];
  for (let at = 0; at < end; at += 8) lanes[(at >> 3) & 3] = round(lanes[(at >> 3) & 3], bytes.readBigUInt64LE(at));
  const sum = rotate(lanes[0], 1n) + rotate(lanes[1], 7n) + rotate(lanes[2], 12n) + rotate(lanes[3], 18n);
  return lanes.reduce((hash, lane) => times(hash ^ round(0n, lane), P1, P4), sum);
}

function lowBitsSql(wide: string): string {
  return `CAST((${wide}) & ${2n ** 64n - 1n}::UHUGEINT AS UBIGINT)`;
}

function timesSql(value: string, factor: bigint, plus?: bigint): string {
  return lowBitsSql(`CAST(${value} AS UHUGEINT) * ${factor}::UHUGEINT${plus ? ` + ${plus}::UHUGEINT` : ''}`);
}

function rotateSql(value: string, by: bigint, emit: Emitter): string {
  return once(
    emit,
    value,
    (v) => `(((${v} & ${u(2n ** (64n - by) - 1n)}) * ${u(2n ** by)}) | (${v} >> ${u(64n - by)}))`,
  );
}

function startSql(seed: string, length: bigint): string {
  return lowBitsSql(`CAST(${seed} AS UHUGEINT) + ${P5 + length}::UHUGEINT`);
}

function finishSql(hash: string, emit: Emitter): string {
  const fold = (value: string, by: number): string => once(emit, value, (h) => `xor(${h}, ${h} >> ${u(by)})`);
  return fold(timesSql(fold(timesSql(fold(hash, 33), P2), 29), P3), 32);
}

export const xxh64: HashAlgorithm<bigint> = {
  type: BIGINT,
  width: 64,
  int: (value, seed) => finish(mixInt(BigInt.asUintN(64, seed + P5 + 4n), value)),
  long: (value, seed) => finish(mixLong(BigInt.asUintN(64, seed + P5 + 8n), value)),
  bytes(bytes, length, seed) {
    let at = length - (length % 32);
    let hash = BigInt.asUintN(64, (at > 0 ? stripes(bytes, at, seed) : seed + P5) + BigInt(length));
    for (; at + 8 <= length; at += 8) hash = mixLong(hash, bytes.readBigUInt64LE(at));
    for (; at + 4 <= length; at += 4) hash = mixInt(hash, bytes.readUInt32LE(at));
    for (; at < length; at++) hash = times(rotate(hash ^ times(BigInt(bytes[at]), P5), 11n), P1);
    return finish(hash);
  },
  intSql(bits, seed, emit) {
    const mixed = `xor(${startSql(seed, 4n)}, ${timesSql(bits, P1)})`;
    return finishSql(timesSql(rotateSql(mixed, 23n, emit), P2, P3), emit);
  },
  longSql(bits, seed, emit) {
    const mixed = `xor(${startSql(seed, 8n)}, ${timesSql(rotateSql(timesSql(bits, P2), 31n, emit), P1)})`;
    return finishSql(timesSql(rotateSql(mixed, 27n, emit), P1, P4), emit);
  },
};

/** XXH64. */
import { BIGINT } from '../../core/types.ts';
import type { Emitter } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { type HashAlgorithm, unsignedLiteral as u } from './algorithm.ts';
import { Register } from './register.ts';

const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;

const [R1, R2, R3, R4, R5] = [P1, P2, P3, P4, P5].map(Register.of);
const hash = new Register();
const word = new Register();
const lanes = [P1 + P2, P2, 0n, -P1].map((offset) => ({ offset: Register.of(offset), lane: new Register() }));
const LANE_ROTATIONS = [1, 7, 12, 18];

function wordAt(bytes: DataView, at: number): Register {
  return word.set(bytes.getInt32(at + 4, true), bytes.getInt32(at, true));
}

function scrambled(value: Register): Register {
  return value.multiply(R2).rotate(31).multiply(R1);
}

function mixLong(value: Register): void {
  hash.xor(scrambled(value)).rotate(27).multiply(R1).add(R4);
}

function mixInt(value: number): void {
  hash.xor(word.set(0, value).multiply(R1)).rotate(23).multiply(R2).add(R3);
}

function start(seed: bigint, length: number): void {
  hash.load(seed).add(R5).add(word.set(0, length));
}

/** The start for 32 bytes and more, which reads all the whole stripes of that size. */
function startWithStripes(bytes: DataView, seed: bigint, length: number): void {
  hash.set(0, 0);
  for (const [i, { offset, lane }] of lanes.entries()) {
    lane.load(seed).add(offset);
    for (let at = 0; at + 32 <= length; at += 32)
      lane
        .add(wordAt(bytes, at + 8 * i).multiply(R2))
        .rotate(31)
        .multiply(R1);
    hash.add(word.set(lane.high, lane.low).rotate(LANE_ROTATIONS[i]));
  }
  for (const { lane } of lanes) hash.xor(scrambled(lane)).multiply(R1).add(R4);
  hash.add(word.set(0, length));
}

function finish(): bigint {
  return hash.fold(33).multiply(R2).fold(29).multiply(R3).fold(32).toBigInt();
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

function finishSql(mixed: string, emit: Emitter): string {
  const fold = (value: string, by: number): string => once(emit, value, (h) => `xor(${h}, ${h} >> ${u(by)})`);
  return fold(timesSql(fold(timesSql(fold(mixed, 33), P2), 29), P3), 32);
}

export const xxh64: HashAlgorithm<bigint> = {
  type: BIGINT,
  width: 64,
  int(value, seed) {
    start(seed, 4);
    mixInt(value);
    return finish();
  },
  long(value, seed) {
    start(seed, 8);
    mixLong(word.load(value));
    return finish();
  },
  bytes(bytes, length, seed) {
    if (length < 32) start(seed, length);
    else startWithStripes(bytes, seed, length);
    let at = length & ~31;
    for (; at + 8 <= length; at += 8) mixLong(wordAt(bytes, at));
    for (; at + 4 <= length; at += 4) mixInt(bytes.getInt32(at, true));
    for (; at < length; at++)
      hash
        .xor(word.set(0, bytes.getUint8(at)).multiply(R5))
        .rotate(11)
        .multiply(R1);
    return finish();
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

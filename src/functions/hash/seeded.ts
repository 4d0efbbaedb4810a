/** `hash` and `xxhash64`. */
import { containsType } from '../../core/type-traits.ts';
import { signedSql, unsignedSql, type Width } from '../bitwise/signedness.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Definition, rest, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { type HashAlgorithm, unsignedLiteral } from './algorithm.ts';
import { datumHasher } from './datum-hasher.ts';
import { murmur3 } from './murmur3.ts';
import { xxh64 } from './xxh64.ts';

const SEED = 42;

/** The integer that stands for a value of fixed width. */
function asInteger(value: Operand, emit: Emitter): [sql: string, width: Width] | undefined {
  const floatBits = (nan: bigint, integer: string): string =>
    once(emit, value, (v) => `(CASE WHEN isnan(${v}) THEN ${nan} ELSE CAST(CAST(${v} + 0 AS BIT) AS ${integer}) END)`);
  switch (value.type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'yearMonth':
      return [value.sql, 32];
    case 'date':
      return [`(${value} - DATE '1970-01-01')`, 32];
    case 'float':
      return [floatBits(0x7fc00000n, 'INTEGER'), 32];
    case 'bigint':
    case 'dayTime':
      return [value.sql, 64];
    case 'timestamp':
    case 'timestamp_ntz':
      return [`epoch_us(${value})`, 64];
    case 'double':
      return [floatBits(0x7ff8n << 48n, 'BIGINT'), 64];
    default:
      return undefined;
  }
}

function hashSql<Hash extends number | bigint>(
  values: readonly Operand[],
  algorithm: HashAlgorithm<Hash>,
  emit: Emitter,
): string {
  const { type, width } = algorithm;
  const step = (value: Operand, seed: string): string => {
    const integer = asInteger(value, emit);
    if (integer)
      return (integer[1] === 32 ? algorithm.intSql : algorithm.longSql)(unsignedSql(...integer, emit), seed, emit);
    const signedSeed = emit.operand(signedSql(seed, width, emit), type);
    return unsignedSql(emit.js([value, signedSeed], type, datumHasher(value.type, algorithm)), width, emit);
  };
  const next = (hash: string, value: Operand): string =>
    value.nullable ? once(emit, hash, (seed) => `coalesce(${step(value, seed)}, ${seed})`) : step(value, hash);
  return signedSql(values.reduce(next, unsignedLiteral(SEED)), width, emit);
}

/** Past this many columns, the nested SQL would take longer to plan than it saves. */
const MOST_NESTED = 8;

function seededHash<Hash extends number | bigint>(
  name: string,
  doc: string,
  algorithm: HashAlgorithm<Hash>,
  seed: Hash,
) {
  return scalar({
    name,
    doc,
    args: { col: ANY, cols: rest(ANY) },
    resolve(args, call) {
      for (const kind of ['map', 'variant']) {
        if (!args.some(({ type }) => containsType(type, (part) => part.kind === kind))) continue;
        throw call.mismatch(
          `HASH_${kind.toUpperCase()}_TYPE`,
          `a ${kind} has no hash, as equal ones may be stored differently`,
        );
      }
      const result = { returns: algorithm.type, nullable: false };
      if (args.length <= MOST_NESTED) return { ...result, sql: (values, emit) => hashSql(values, algorithm, emit) };
      const row = call.fn('struct', ...args);
      const hashRow = datumHasher(row.type, algorithm);
      return { ...result, operands: [row], js: (values) => hashRow(values, seed) };
    },
  });
}

export const seededHashes: readonly Definition[] = [
  seededHash('hash', 'The 32-bit Murmur3 hash of these values, by which Spark also partitions.', murmur3, SEED),
  seededHash('xxhash64', 'The 64-bit xxHash of these values.', xxh64, BigInt(SEED)),
];

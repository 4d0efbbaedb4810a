/** How Spark feeds a value of each type to a hash. */
import type { Datum } from '../../core/datum.ts';
import type { DataType } from '../../core/types.ts';
import { asBuffer } from '../strings/charsets.ts';
import type { HashAlgorithm } from './algorithm.ts';

// biome-ignore lint/suspicious/noExplicitAny: the type of the datum goes with the DataType that chose the function
type Hasher<Hash> = (value: any, seed: Hash) => Hash;

const number = new DataView(new ArrayBuffer(8));
const shortText = Buffer.alloc(1 << 12);

function floatBits(value: number): number {
  number.setFloat32(0, value + 0);
  return Number.isNaN(value) ? 0x7fc00000 : number.getInt32(0);
}

function doubleBits(value: number): bigint {
  number.setFloat64(0, value + 0);
  return Number.isNaN(value) ? 0x7ff8n << 48n : number.getBigInt64(0);
}

/** The fewest big-endian bytes that hold the value in two's complement. */
function twosComplement(value: bigint): Buffer {
  let size = 1;
  while (BigInt.asIntN(size * 8, value) !== value) size++;
  return Buffer.from(
    BigInt.asUintN(size * 8, value)
      .toString(16)
      .padStart(size * 2, '0'),
    'hex',
  );
}

function presentHasher<Hash extends number | bigint>(type: DataType, algorithm: HashAlgorithm<Hash>): Hasher<Hash> {
  const { int, long, bytes } = algorithm;
  const whole = (buffer: Buffer, seed: Hash): Hash => bytes(buffer, buffer.length, seed);
  switch (type.kind) {
    case 'bigint':
    case 'timestamp':
    case 'timestamp_ntz':
    case 'dayTime':
      return long;
    case 'float':
      return (value, seed) => int(floatBits(value), seed);
    case 'double':
      return (value, seed) => long(doubleBits(value), seed);
    case 'decimal':
      return type.precision <= 18 ? long : (value, seed) => whole(twosComplement(value), seed);
    case 'string':
      return (text: string, seed) =>
        text.length * 3 > shortText.length
          ? whole(Buffer.from(text), seed)
          : bytes(shortText, shortText.write(text), seed);
    case 'binary':
      return (value: Uint8Array, seed) => whole(asBuffer(value), seed);
    case 'interval':
      return ([months, days, micros], seed) => int(months, int(days, long(micros, seed)));
    case 'array': {
      const element = datumHasher(type.elementType, algorithm);
      return (elements: Datum[], seed) => elements.reduce<Hash>((hash, value) => element(value, hash), seed);
    }
    case 'struct': {
      const fields = type.fields.map((field) => datumHasher(field.dataType, algorithm));
      return (values: Datum[], seed) => fields.reduce((hash, field, i) => field(values[i], hash), seed);
    }
    default:
      return (value, seed) => int(Number(value), seed);
  }
}

/** A null leaves the hash as it is. */
export function datumHasher<Hash extends number | bigint>(
  type: DataType,
  algorithm: HashAlgorithm<Hash>,
): Hasher<Hash> {
  const present = presentHasher(type, algorithm);
  return (value, seed) => (value === null ? seed : present(value, seed));
}

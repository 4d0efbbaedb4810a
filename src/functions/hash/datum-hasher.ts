/** How Spark feeds a value of each type to a hash. */
import type { Datum } from '../../core/datum.ts';
import type { DataType } from '../../core/types.ts';

import type { HashAlgorithm } from './algorithm.ts';

// biome-ignore lint/suspicious/noExplicitAny: the type of the datum goes with the DataType that chose the function
type Hasher<Hash> = (value: any, seed: Hash) => Hash;

const number = new DataView(new ArrayBuffer(8));
const shortText = new DataView(new ArrayBuffer(256));

/** Whether the text is short and in ASCII. Copying such text by hand is quicker than a call to the encoder. */
function copiedAsAscii(text: string): boolean {
  if (text.length > shortText.byteLength) return false;
  let seen = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    seen |= code;
    shortText.setUint8(i, code);
  }
  return seen < 0x80;
}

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
  const whole = ({ buffer, byteOffset, length }: Uint8Array, seed: Hash): Hash =>
    bytes(new DataView(buffer, byteOffset, length), length, seed);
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
        copiedAsAscii(text) ? bytes(shortText, text.length, seed) : whole(Buffer.from(text), seed);
    case 'binary':
      return whole;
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

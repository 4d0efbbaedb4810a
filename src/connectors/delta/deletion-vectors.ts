/** Deletion vectors: the positions of a file's deleted rows, as a Roaring bitmap. */
import { crc32 } from 'node:zlib';
import type { ConnectorContext } from '../../engine/connector.ts';
import { fileSystemOf } from '../../engine/file-system.ts';
import { type DeletionVector, damaged, encodePath, resolvePath } from './actions.ts';

const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';
const UUID_LENGTH = 20;
const MAGIC = 1681511377;
const [COOKIE_PLAIN, COOKIE_WITH_RUNS] = [12346, 12347];
const MAX_ARRAY_CONTAINER = 4096;

function decodeZ85(text: string): Buffer {
  const bytes = Buffer.alloc(Math.floor(text.length / 5) * 4);
  for (let word = 0; word * 4 < bytes.length; word++) {
    const digits = [...text.slice(word * 5, word * 5 + 5)];
    bytes.writeUInt32BE(digits.reduce((sum, digit) => sum * 85 + Z85.indexOf(digit), 0) >>> 0, word * 4);
  }
  return bytes;
}

/** The URI of the vector's file. An inline vector has none. */
export function vectorPath({ storageType, pathOrInlineDv: text }: DeletionVector): string | undefined {
  if (storageType !== 'u') return storageType === 'p' ? text : undefined;
  const hex = decodeZ85(text.slice(-UUID_LENGTH)).toString('hex');
  const name = `deletion_vector_${hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}.bin`;
  return text.length > UUID_LENGTH ? `${encodePath(text.slice(0, -UUID_LENGTH))}/${name}` : name;
}

/** Reads one 32-bit bitmap, and gives the place after it. */
function readBitmap(bytes: Buffer, start: number, emit: (value: number) => void): number {
  const hasRuns = bytes.readUInt16LE(start) === COOKIE_WITH_RUNS;
  if (!hasRuns && bytes.readUInt32LE(start) !== COOKIE_PLAIN) throw new RangeError('No bitmap starts here.');
  const containers = hasRuns ? bytes.readUInt16LE(start + 2) + 1 : bytes.readUInt32LE(start + 4);
  const headers = start + (hasRuns ? 4 + Math.ceil(containers / 8) : 8);
  const hasOffsets = !hasRuns || containers >= 4;
  let at = headers + containers * (hasOffsets ? 8 : 4);
  const next = (): number => {
    at += 2;
    return bytes.readUInt16LE(at - 2);
  };
  for (let container = 0; container < containers; container++) {
    const base = bytes.readUInt16LE(headers + container * 4) * 0x10000;
    const count = bytes.readUInt16LE(headers + container * 4 + 2) + 1;
    if (hasRuns && bytes[start + 4 + (container >> 3)] & (1 << (container & 7))) {
      for (let runs = next(); runs > 0; runs--) {
        const first = base + next();
        for (let value = first, last = first + next(); value <= last; value++) emit(value);
      }
    } else if (count <= MAX_ARRAY_CONTAINER) {
      for (let i = 0; i < count; i++) emit(base + next());
    } else {
      for (let low = 0; low < 0x10000; low += 16)
        for (let word = next(), bit = 0; word > 0; word >>= 1, bit++) if (word & 1) emit(base + low + bit);
    }
  }
  return at;
}

function readPositions(bytes: Buffer, cardinality: number): BigInt64Array {
  if (bytes.readUInt32LE(0) !== MAGIC) throw new RangeError('The format is unknown.');
  const positions = new BigInt64Array(cardinality);
  let count = 0;
  for (let buckets = bytes.readBigUInt64LE(4), at = 12; buckets > 0n; buckets--) {
    const high = bytes.readUInt32LE(at) * 2 ** 32;
    at = readBitmap(bytes, at + 4, (low) => {
      if (count === cardinality) throw new RangeError('There are too many rows.');
      positions[count++] = BigInt(high + low);
    });
  }
  if (count < cardinality) throw new RangeError('There are too few rows.');
  return positions;
}

/** In a file, a vector lies between its size and its checksum. */
function storedVector(file: Buffer, { offset, sizeInBytes }: DeletionVector): Buffer {
  const start = (offset ?? 1) + 4;
  const bytes = file.subarray(start, start + sizeInBytes);
  if (file.readUInt32BE(start + sizeInBytes) !== crc32(bytes)) throw new RangeError('The checksum is wrong.');
  return bytes;
}

export async function deletedRows(
  root: string,
  vector: DeletionVector,
  context: ConnectorContext,
): Promise<BigInt64Array> {
  const path = vectorPath(vector);
  const location = path === undefined ? root : resolvePath(root, path);
  const file = path === undefined ? undefined : await (await fileSystemOf(location, context)).read(location);
  if (path !== undefined && !file) throw damaged(location, 'is missing');
  try {
    return readPositions(file ? storedVector(file, vector) : decodeZ85(vector.pathOrInlineDv), vector.cardinality);
  } catch (error) {
    throw error instanceof RangeError
      ? damaged(location, 'has a deletion vector that is damaged or of an unknown format')
      : error;
  }
}

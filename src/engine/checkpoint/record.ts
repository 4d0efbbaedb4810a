/**
 * The file format of a checkpoint: `FSCK`, the version (u32), the MD5 of the rest, and then parts, each its length
 * (u64) and its bytes, padded to eight. The first part is JSON. Numbers are little-endian.
 */
import { createHash } from 'node:crypto';
import { SparkError } from '../../core/errors.ts';

/** What one file holds: a JSON value and any runs of bytes. */
export interface CheckpointRecord<Value> {
  readonly value: Value;
  readonly blobs: readonly Uint8Array[];
}

const MAGIC = 'FSCK';
const VERSION = 1;
const WORD = 8;
const HEADER = 24;

function padding(size: number): number {
  return -size & (WORD - 1);
}

function digest(parts: readonly Uint8Array[]): Buffer {
  return parts.reduce((hash, part) => hash.update(part), createHash('md5')).digest();
}

/** The pieces of the file, in order. */
export function encodeRecord({ value, blobs }: CheckpointRecord<unknown>): Uint8Array[] {
  const body = [Buffer.from(JSON.stringify(value)), ...blobs].flatMap((part) => {
    const length = Buffer.alloc(WORD);
    length.writeBigUInt64LE(BigInt(part.length));
    return [length, part, Buffer.alloc(padding(part.length))];
  });
  const header = Buffer.alloc(HEADER, MAGIC);
  header.writeUInt32LE(VERSION, MAGIC.length);
  header.set(digest(body), WORD);
  return [header, ...body];
}

/** Gives `undefined` for a file that is torn or damaged. */
export function decodeRecord<Value>(bytes: Buffer, path: string): CheckpointRecord<Value> | undefined {
  if (bytes.length < HEADER || bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) return undefined;
  const version = bytes.readUInt32LE(MAGIC.length);
  if (version > VERSION) {
    const message = `${path} has version ${version} of the checkpoint format, and this release reads up to ${VERSION}.`;
    throw new SparkError('INVALID_LOG_VERSION', message);
  }
  if (!digest([bytes.subarray(HEADER)]).equals(bytes.subarray(WORD, HEADER))) return undefined;
  const parts: Buffer[] = [];
  for (let at = HEADER; at < bytes.length; ) {
    const size = Number(bytes.readBigUInt64LE(at));
    parts.push(bytes.subarray(at + WORD, at + WORD + size));
    at += WORD + size + padding(size);
  }
  return { value: JSON.parse(parts[0].toString()), blobs: parts.slice(1) };
}

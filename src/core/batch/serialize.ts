/**
 * A batch as one run of bytes, for executors and spill files. The schema travels apart. After a header of version and
 * row count come the buffers of each column, depth first: each is its length and its bytes, padded to eight.
 */
import { internalError } from '../errors.ts';
import type { DataType, StructType } from '../types.ts';
import type { Batch, Vector } from './batch.ts';
import { bytesOf, type FixedArrayClass, layoutOf } from './layout.ts';
import { sliceBatch } from './reshape.ts';

const VERSION = 1;
const WORD = 8;
const NO_NULLS = new Uint8Array(0);

function padded(size: number): number {
  return Math.ceil(size / WORD) * WORD;
}

function buffersOf(vector: Vector): ArrayBufferView[] {
  const validity = vector.validity ?? NO_NULLS;
  switch (vector.layout) {
    case 'fixed':
      return [validity, vector.values];
    case 'bytes':
      return [validity, vector.offsets, vector.bytes];
    case 'list':
      return [validity, vector.offsets, ...buffersOf(vector.elements)];
    case 'struct':
      return [validity, ...vector.fields.flatMap(buffersOf)];
  }
}

/** The bytes that the batch's buffers take. */
export function batchSize(batch: Batch): number {
  return batch.columns.flatMap(buffersOf).reduce((size, buffer) => size + buffer.byteLength, 0);
}

export function encodeBatch(batch: Batch): Uint8Array {
  const buffers = sliceBatch(batch, 0).columns.flatMap(buffersOf);
  const bytes = Buffer.alloc(buffers.reduce((size, buffer) => size + WORD + padded(buffer.byteLength), WORD));
  bytes.writeUInt32LE(VERSION, 0);
  bytes.writeUInt32LE(batch.length, 4);
  let at = WORD;
  for (const buffer of buffers) {
    bytes.writeUInt32LE(buffer.byteLength, at);
    bytes.set(bytesOf(buffer), at + WORD);
    at += WORD + padded(buffer.byteLength);
  }
  return bytes;
}

/** The vectors share `encoded`, unless it has to be copied to be aligned. */
export function decodeBatch(schema: StructType, encoded: Uint8Array): Batch {
  const bytes = bytesOf(encoded.byteOffset % WORD === 0 ? encoded : new Uint8Array(encoded));
  if (bytes.readUInt32LE(0) !== VERSION) throw internalError('A batch was stored in an unknown format.');
  let at = WORD;
  const next = <T extends FixedArrayClass>(array: T): InstanceType<T> => {
    const start = at + WORD;
    const size = bytes.readUInt32LE(at);
    at = start + padded(size);
    if (at > bytes.length) throw internalError('A stored batch is cut short.');
    return new array(bytes.buffer, bytes.byteOffset + start, size / array.BYTES_PER_ELEMENT) as InstanceType<T>;
  };
  const vector = (type: DataType): Vector => {
    const bits = next(Uint8Array);
    const validity = bits.length > 0 ? bits : null;
    const layout = layoutOf(type);
    switch (layout.layout) {
      case 'fixed':
        return { layout: 'fixed', validity, values: next(layout.array) };
      case 'bytes':
        return { layout: 'bytes', validity, offsets: next(Int32Array), bytes: next(Uint8Array) };
      case 'list':
        return { layout: 'list', validity, offsets: next(Int32Array), elements: vector(layout.element) };
      case 'struct':
        return { layout: 'struct', validity, fields: layout.fields.map(vector) };
    }
  };
  return { schema, length: bytes.readUInt32LE(4), columns: schema.fields.map((field) => vector(field.dataType)) };
}

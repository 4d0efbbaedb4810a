/** From vectors to datums. */
import { isAscii } from 'node:buffer';
import type { Datum } from '../datum.ts';
import type { DataType } from '../types.ts';
import type { Batch, BytesVector, FixedVector, ListVector, StructVector, Validity, Vector } from './batch.ts';
import { bytesOf, isValid, layoutOf } from './layout.ts';

export type Reader<T> = (row: number) => T;

/** Longer text is decoded row by row: each slice would keep the whole of it alive. */
const MAX_SHARED_TEXT = 16 << 20;

function stringReader({ offsets, bytes }: BytesVector): Reader<string> {
  const start = offsets[0];
  const used = bytesOf(bytes).subarray(start, offsets[offsets.length - 1]);
  if (used.length > MAX_SHARED_TEXT || !isAscii(used)) {
    return (row) => used.toString('utf8', offsets[row] - start, offsets[row + 1] - start);
  }
  const text = used.toString('latin1');
  return (row) => text.slice(offsets[row] - start, offsets[row + 1] - start);
}

function binaryReader({ offsets, bytes }: BytesVector): Reader<Uint8Array> {
  const plain = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  return (row) => plain.slice(offsets[row], offsets[row + 1]);
}

function fixedReader(type: DataType, { values }: FixedVector): Reader<Datum> {
  if (type.kind === 'void') return () => null;
  if (type.kind === 'boolean') return (row) => values[row] !== 0;
  if (type.kind !== 'decimal') return (row) => values[row];
  const halves = values as BigInt64Array;
  return (row) => {
    const low = halves[2 * row];
    const high = halves[2 * row + 1];
    return high === low >> 63n ? low : (high << 64n) | BigInt.asUintN(64, low);
  };
}

function listReader(elementType: DataType, { offsets, elements }: ListVector): Reader<Datum> {
  const element = datumReader(elementType, elements);
  return (row) => {
    const list: Datum[] = [];
    for (let at = offsets[row]; at < offsets[row + 1]; at++) list.push(element(at));
    return list;
  };
}

function tupleReader(types: readonly DataType[], vectors: readonly Vector[]): Reader<Datum[]> {
  const fields = types.map((type, i) => datumReader(type, vectors[i]));
  return (row) => fields.map((field) => field(row));
}

function nonNullReader(type: DataType, vector: Vector): Reader<Datum> {
  const layout = layoutOf(type);
  switch (layout.layout) {
    case 'fixed':
      return fixedReader(type, vector as FixedVector);
    case 'bytes':
      return (type.kind === 'string' ? stringReader : binaryReader)(vector as BytesVector);
    case 'list':
      return listReader(layout.element, vector as ListVector);
    case 'struct':
      return tupleReader(layout.fields, (vector as StructVector).fields);
  }
}

export function withNulls<T>(validity: Validity, read: Reader<T>): Reader<T | null> {
  return validity === null ? read : (row) => (isValid(validity, row) ? read(row) : null);
}

/** Picks the decoder once, for all the rows of a vector. */
export function datumReader(type: DataType, vector: Vector): Reader<Datum> {
  return withNulls(vector.validity, nonNullReader(type, vector));
}

export function readAll<T>(length: number, read: Reader<T>): T[] {
  const all = new Array<T>(length);
  for (let row = 0; row < length; row++) all[row] = read(row);
  return all;
}

/** The rows of a batch, each as its datums by position. */
export function datumsOf({ schema, length, columns }: Batch): Datum[][] {
  const types = schema.fields.map((field) => field.dataType);
  return readAll(length, tupleReader(types, columns));
}

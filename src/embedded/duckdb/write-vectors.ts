/** Copies our vectors into DuckDB's, a buffer at a time. */
import { isUtf8 } from 'node:buffer';
import duckdb from '@duckdb/node-bindings';
import type { BytesVector, FixedValues, ListVector, Vector } from '../../core/batch/batch.ts';
import { bytesOf, layoutOf, validityBytes, wordsOf } from '../../core/batch/layout.ts';
import { SparkError } from '../../core/errors.ts';
import type { DataType, DecimalType } from '../../core/types.ts';
import { decimalBytes, ENTRY_BYTES, INLINE_BYTES, storedFields } from './logical-types.ts';

function writeData(target: duckdb.Vector, data: ArrayBufferView): void {
  duckdb.copy_data_to_vector(target, 0, data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
}

function writeValidity(target: duckdb.Vector, bits: Uint8Array, length: number): void {
  duckdb.vector_ensure_validity_writable(target);
  duckdb.copy_data_to_vector_validity(target, 0, bits.buffer as ArrayBuffer, bits.byteOffset, validityBytes(length));
}

function narrowDecimals(values: FixedValues, type: DecimalType, length: number): ArrayBufferView {
  const width = decimalBytes(type);
  if (width === 16) return values;
  const words = wordsOf(values);
  const kept = width === 8 ? 2 : 1;
  const narrow = width === 2 ? new Int16Array(length) : new Int32Array(length * kept);
  for (let row = 0; row < length; row++) {
    for (let word = 0; word < kept; word++) narrow[row * kept + word] = words[4 * row + word];
  }
  return narrow;
}

/** Has DuckDB copy all the bytes as one string, and gives the address of its copy. */
function storeBytes(target: duckdb.Vector, bytes: Uint8Array, type: DataType): number {
  if (type.kind === 'string' && !isUtf8(bytes)) {
    throw new SparkError('INVALID_UTF8_STRING', 'A string column holds bytes that are not UTF-8 text.');
  }
  if (bytes.length <= INLINE_BYTES) return 0;
  duckdb.vector_assign_string_element_len(target, 0, bytes);
  return Number(bytesOf(duckdb.vector_get_data(target, ENTRY_BYTES)).readBigUInt64LE(8));
}

function writeStrings(target: duckdb.Vector, type: DataType, { offsets, bytes }: BytesVector, length: number): void {
  const base = storeBytes(target, bytes, type);
  const entries = new Uint8Array(length * ENTRY_BYTES);
  const words = new Uint32Array(entries.buffer);
  for (let row = 0; row < length; row++) {
    const start = offsets[row];
    const size = offsets[row + 1] - start;
    const inline = size <= INLINE_BYTES ? size : 4;
    words[4 * row] = size;
    for (let byte = 0; byte < inline; byte++) entries[row * ENTRY_BYTES + 4 + byte] = bytes[start + byte];
    if (size <= INLINE_BYTES) continue;
    words[4 * row + 2] = base + start;
    words[4 * row + 3] = (base + start) / 2 ** 32;
  }
  writeData(target, entries);
}

function writeLists(target: duckdb.Vector, element: DataType, { offsets, elements }: ListVector, length: number): void {
  const entries = new Uint32Array(4 * length);
  for (let row = 0; row < length; row++) {
    entries[4 * row] = offsets[row];
    entries[4 * row + 2] = offsets[row + 1] - offsets[row];
  }
  writeData(target, entries);
  duckdb.list_vector_reserve(target, offsets[length]);
  duckdb.list_vector_set_size(target, offsets[length]);
  writeVector(duckdb.list_vector_get_child(target), element, elements, offsets[length]);
}

/** Marks rows null in the fields too: DuckDB reads a field without looking at its struct. */
function inheritNulls(field: Vector, parent: Uint8Array | null): Vector {
  const own = field.validity;
  return parent ? { ...field, validity: own ? parent.map((bits, i) => bits & own[i]) : parent } : field;
}

/** The fields of a struct or table, with the filler that stands for none. */
export function withFiller(fields: readonly Vector[], length: number): readonly Vector[] {
  return fields.length > 0 ? fields : [{ layout: 'fixed', validity: null, values: new Uint8Array(length) }];
}

/** `source` holds no more than its `length` rows, as `vectorOf` and `sliceVector` leave it. */
export function writeVector(target: duckdb.Vector, type: DataType, source: Vector, length: number): void {
  if (length === 0) return;
  const validity = type.kind === 'void' ? new Uint8Array(validityBytes(length)) : source.validity;
  const layout = layoutOf(type);
  if (source.layout === 'fixed') {
    writeData(target, type.kind === 'decimal' ? narrowDecimals(source.values, type, length) : source.values);
  } else if (source.layout === 'bytes') {
    writeStrings(target, type, source, length);
  } else if (source.layout === 'struct') {
    const types = storedFields(type);
    for (const [i, field] of withFiller(source.fields, length).entries()) {
      writeVector(duckdb.struct_vector_get_child(target, i), types[i], inheritNulls(field, validity), length);
    }
  } else if (layout.layout === 'list') {
    writeLists(target, layout.element, source, length);
  }
  if (validity) writeValidity(target, validity, length);
}

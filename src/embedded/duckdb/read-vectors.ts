/** Copies DuckDB's vectors into ours, a buffer at a time. */
import duckdb from '@duckdb/node-bindings';
import type { Batch, BytesVector, FixedValues, Validity, Vector } from '../../core/batch/batch.ts';
import { offsetsOf } from '../../core/batch/build.ts';
import { isValid, layoutOf, validityBytes, validityWhere, wordsOf } from '../../core/batch/layout.ts';
import type { DataType, DecimalType, StructType } from '../../core/types.ts';
import { decimalBytes, ENTRY_BYTES, INLINE_BYTES } from './logical-types.ts';

/** The rows to read of a vector that has `size` of them: those of `picked`, or else the first `length`. */
interface Rows {
  readonly length: number;
  readonly size: number;
  readonly picked?: Int32Array;
}

function readValidity(vector: duckdb.Vector, { length, size, picked }: Rows): Validity {
  const mask: Validity = duckdb.vector_get_validity(vector, Math.ceil(size / 64) * 8);
  if (!mask) return null;
  if (picked) return validityWhere(length, (row) => isValid(mask, picked[row]));
  const bits = new Uint8Array(mask.subarray(0, validityBytes(length)));
  return bits.every((byte) => byte === 0xff) ? null : bits;
}

function readData(vector: duckdb.Vector, width: number, { length, size, picked }: Rows): ArrayBuffer {
  const copy = new Uint8Array(length * width);
  if (length === 0) return copy.buffer;
  const data = duckdb.vector_get_data(vector, (picked ? size : length) * width);
  if (!picked) copy.set(data);
  picked?.forEach((from, row) => {
    for (let byte = 0; byte < width; byte++) copy[row * width + byte] = data[from * width + byte];
  });
  return copy.buffer;
}

function readDecimals(vector: duckdb.Vector, type: DecimalType, rows: Rows): FixedValues {
  const width = decimalBytes(type);
  const data = readData(vector, width, rows);
  if (width === 16) return new BigInt64Array(data);
  const narrow = width === 2 ? new Int16Array(data) : new Int32Array(data);
  const values = new BigInt64Array(2 * rows.length);
  const words = wordsOf(values);
  for (let row = 0; row < rows.length; row++) {
    const low = width === 8 ? narrow[2 * row] : narrow[row];
    const high = width === 8 ? narrow[2 * row + 1] : low >> 31;
    words[4 * row] = low;
    words[4 * row + 1] = high;
    words[4 * row + 2] = words[4 * row + 3] = high >> 31;
  }
  return values;
}

/** Bytes between two strings that are this close lie on the pages of those strings, so they can be read. */
const MAX_GAP = 1024;
const MAX_RUN = 1 << 30;
/** From this length on, one native copy beats a loop. */
const BULK_COPY = 96;

/** The strings that do not fit their entries. Neighbours mostly adjoin in memory, so one call fetches a run of them. */
class Heap {
  readonly #entries: Uint32Array;
  readonly #offsets: Int32Array;
  #start = 0;
  #run: Uint8Array = new Uint8Array(0);
  #view: DataView = new DataView(this.#run.buffer);

  constructor(entries: Uint32Array, offsets: Int32Array) {
    this.#entries = entries;
    this.#offsets = offsets;
  }

  #address(row: number): number {
    return this.#entries[4 * row + 3] * 2 ** 32 + this.#entries[4 * row + 2];
  }

  #fetchRun(first: number): void {
    const offsets = this.#offsets;
    const start = this.#address(first);
    let end = start;
    for (let row = first; row < offsets.length - 1 && end - start < MAX_RUN; row++) {
      const size = offsets[row + 1] - offsets[row];
      if (size <= INLINE_BYTES) continue;
      const address = this.#address(row);
      if (address < start || address > end + MAX_GAP) break;
      end = Math.max(end, address + size);
    }
    this.#start = start;
    this.#run = duckdb.get_data_from_pointer(this.#entries.buffer as ArrayBuffer, first * ENTRY_BYTES + 8, end - start);
    this.#view = new DataView(this.#run.buffer, this.#run.byteOffset, this.#run.length);
  }

  copy(row: number, bytes: Uint8Array, target: DataView): void {
    const at = this.#offsets[row];
    const size = this.#offsets[row + 1] - at;
    const address = this.#address(row);
    if (address < this.#start || address + size > this.#start + this.#run.length) this.#fetchRun(row);
    const from = (address - this.#start) | 0;
    if (size >= BULK_COPY) {
      bytes.set(this.#run.subarray(from, from + size), at);
      return;
    }
    const view = this.#view;
    for (let done = 0; done < size - 4; done += 4) target.setInt32(at + done, view.getInt32(from + done, true), true);
    target.setInt32(at + size - 4, view.getInt32(from + size - 4, true), true);
  }
}

function readStrings(vector: duckdb.Vector, validity: Validity, rows: Rows): BytesVector {
  const entries = new Uint32Array(readData(vector, ENTRY_BYTES, rows));
  const offsets = offsetsOf(rows.length, (row) => (isValid(validity, row) ? entries[4 * row] : 0));
  // An inline string is copied as three whole words, and the next row overwrites what was too much.
  const bytes = new Uint8Array(offsets[rows.length] + INLINE_BYTES);
  const target = new DataView(bytes.buffer);
  const heap = new Heap(entries, offsets);
  for (let row = 0; row < rows.length; row++) {
    const at = offsets[row];
    if (offsets[row + 1] - at > INLINE_BYTES) heap.copy(row, bytes, target);
    else for (let word = 0; word < 3; word++) target.setUint32(at + 4 * word, entries[4 * row + 1 + word], true);
  }
  return { layout: 'bytes', validity, offsets, bytes: bytes.subarray(0, offsets[rows.length]) };
}

/** An entry is a 64-bit start and length. The lists may lie in any order, and may share their elements. */
function readLists(vector: duckdb.Vector, elementType: DataType, validity: Validity, rows: Rows): Vector {
  const entries = new Uint32Array(readData(vector, ENTRY_BYTES, rows));
  const offsets = offsetsOf(rows.length, (row) => (isValid(validity, row) ? entries[4 * row + 2] : 0));
  const length = offsets[rows.length];
  const inPlace = offsets.every((at, row) => row === rows.length || offsets[row + 1] === at || entries[4 * row] === at);
  const picked = inPlace ? undefined : new Int32Array(length);
  for (let row = 0; picked && row < rows.length; row++) {
    for (let at = offsets[row]; at < offsets[row + 1]; at++) picked[at] = entries[4 * row] + at - offsets[row];
  }
  const children = { length, size: duckdb.list_vector_get_size(vector), picked };
  const elements = readVector(duckdb.list_vector_get_child(vector), elementType, children);
  return { layout: 'list', validity, offsets, elements };
}

function readVector(vector: duckdb.Vector, type: DataType, rows: Rows): Vector {
  if (type.kind === 'void') {
    const validity = new Uint8Array(validityBytes(rows.length));
    return { layout: 'fixed', validity, values: new Uint8Array(rows.length) };
  }
  const validity = rows.length === 0 ? null : readValidity(vector, rows);
  if (type.kind === 'decimal') return { layout: 'fixed', validity, values: readDecimals(vector, type, rows) };
  const layout = layoutOf(type);
  switch (layout.layout) {
    case 'fixed': {
      const values = new layout.array(readData(vector, layout.array.BYTES_PER_ELEMENT, rows));
      return { layout: 'fixed', validity, values };
    }
    case 'bytes':
      return readStrings(vector, validity, rows);
    case 'list':
      return readLists(vector, layout.element, validity, rows);
    case 'struct': {
      const fields = layout.fields.map((field, i) =>
        readVector(duckdb.struct_vector_get_child(vector, i), field, rows),
      );
      return { layout: 'struct', validity, fields };
    }
  }
}

/** The column of the chunk, which must have the `sqlType` of `type`. */
export function readColumn(chunk: duckdb.DataChunk, column: number, type: DataType, length: number): Vector {
  return readVector(duckdb.data_chunk_get_vector(chunk, column), type, { length, size: length });
}

export function readChunk(chunk: duckdb.DataChunk, schema: StructType): Batch {
  const length = duckdb.data_chunk_get_size(chunk);
  return { schema, length, columns: schema.fields.map((field, i) => readColumn(chunk, i, field.dataType, length)) };
}

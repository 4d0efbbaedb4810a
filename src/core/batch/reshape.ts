/** Cutting and joining batches. */
import type { DataType, StructType } from '../types.ts';
import type { Batch, BytesVector, FixedVector, ListVector, StructVector, Validity, Vector } from './batch.ts';
import { checkOffsets } from './build.ts';
import { bytesOf, isValid, layoutOf, validityBytes, validityWhere } from './layout.ts';

function sliceValidity(validity: Validity, start: number, end: number): Validity {
  if (validity === null) return null;
  if (start % 8 === 0) return validity.subarray(start / 8, validityBytes(end));
  return validityWhere(end - start, (row) => isValid(validity, start + row));
}

function sliceOffsets(offsets: Int32Array, start: number, end: number): Int32Array {
  const base = offsets[start];
  const kept = offsets.subarray(start, end + 1);
  return base === 0 ? kept : kept.map((offset) => offset - base);
}

/** Rows `start` to `end`. The values are shared; offsets start at 0, and no buffer holds more than those rows. */
export function sliceVector(type: DataType, vector: Vector, start: number, end: number): Vector {
  const validity = sliceValidity(vector.validity, start, end);
  const layout = layoutOf(type);
  switch (layout.layout) {
    case 'fixed': {
      const values = (vector as FixedVector).values.subarray(start * layout.stride, end * layout.stride);
      return { layout: 'fixed', validity, values };
    }
    case 'bytes': {
      const { offsets, bytes } = vector as BytesVector;
      const kept = bytes.subarray(offsets[start], offsets[end]);
      return { layout: 'bytes', validity, offsets: sliceOffsets(offsets, start, end), bytes: kept };
    }
    case 'list': {
      const { offsets, elements } = vector as ListVector;
      const kept = sliceVector(layout.element, elements, offsets[start], offsets[end]);
      return { layout: 'list', validity, offsets: sliceOffsets(offsets, start, end), elements: kept };
    }
    case 'struct': {
      const fields = (vector as StructVector).fields.map((field, i) =>
        sliceVector(layout.fields[i], field, start, end),
      );
      return { layout: 'struct', validity, fields };
    }
  }
}

export function sliceBatch({ schema, length, columns }: Batch, start: number, end = length): Batch {
  const to = Math.min(end, length);
  const from = Math.min(start, to);
  const kept = columns.map((column, i) => sliceVector(schema.fields[i].dataType, column, from, to));
  return { schema, length: to - from, columns: kept };
}

/** The batch in runs of at most `size` rows. */
export function* splitBatch(batch: Batch, size: number): Generator<Batch> {
  for (let start = 0; start < batch.length; start += size) yield sliceBatch(batch, start, start + size);
}

/** Visits the rows of several vectors as if they were one. It must be called for each row in order. */
function acrossParts<T>(lengths: readonly number[], visit: (part: number, row: number) => T): () => T {
  let part = 0;
  let row = 0;
  return () => {
    for (; row === lengths[part]; part++) row = 0;
    return visit(part, row++);
  };
}

function concatOffsets(parts: readonly ListVector[], lengths: readonly number[], length: number): Int32Array {
  const joined = new Int32Array(length + 1);
  let at = 0;
  let base = 0;
  for (const [part, { offsets }] of parts.entries()) {
    const rows = lengths[part];
    for (let row = 1; row <= rows; row++) joined[at + row] = base + offsets[row];
    at += rows;
    base += offsets[rows];
  }
  return checkOffsets(joined, base);
}

/** The parts hold no more than their rows, as `sliceVector` leaves them. */
function concatVectors(type: DataType, parts: readonly Vector[], lengths: readonly number[]): Vector {
  const length = lengths.reduce((sum, each) => sum + each, 0);
  const valid = acrossParts(lengths, (part, row) => isValid(parts[part].validity, row));
  const validity = parts.some((part) => part.validity) ? validityWhere(length, valid) : null;
  const lists = parts as ListVector[];
  const layout = layoutOf(type);
  switch (layout.layout) {
    case 'fixed': {
      const values = new layout.array(length * layout.stride);
      const target = bytesOf(values);
      let at = 0;
      for (const part of parts as FixedVector[]) at += bytesOf(part.values).copy(target, at);
      return { layout: 'fixed', validity, values };
    }
    case 'bytes': {
      const offsets = concatOffsets(lists, lengths, length);
      const bytes = Buffer.concat((parts as BytesVector[]).map((part) => part.bytes));
      return { layout: 'bytes', validity, offsets, bytes };
    }
    case 'list': {
      const children = lists.map((list) => list.elements);
      const counts = lists.map((list, i) => list.offsets[lengths[i]]);
      const elements = concatVectors(layout.element, children, counts);
      return { layout: 'list', validity, offsets: concatOffsets(lists, lengths, length), elements };
    }
    case 'struct': {
      const side = (i: number): Vector[] => (parts as StructVector[]).map((part) => part.fields[i]);
      const fields = layout.fields.map((field, i) => concatVectors(field, side(i), lengths));
      return { layout: 'struct', validity, fields };
    }
  }
}

export function concatBatches(schema: StructType, batches: readonly Batch[]): Batch {
  if (batches.length === 1) return { ...batches[0], schema };
  const parts = batches.map((batch) => sliceBatch(batch, 0));
  const lengths = parts.map((part) => part.length);
  const column = (i: number): Vector[] => parts.map((part) => part.columns[i]);
  const columns = schema.fields.map((field, i) => concatVectors(field.dataType, column(i), lengths));
  return { schema, length: lengths.reduce((sum, each) => sum + each, 0), columns };
}

/** From datums to vectors. */
import type { Datum } from '../datum.ts';
import { SparkError } from '../errors.ts';
import type { DataType, StructType } from '../types.ts';
import type { Batch, Vector } from './batch.ts';
import { type FixedArrayClass, layoutOf, validityWhere } from './layout.ts';

type Tuple = readonly Datum[] | null;

const MAX_OFFSET = 2 ** 31 - 1;

/** The offsets of `length` rows that have these sizes. */
export function offsetsOf(length: number, size: (row: number) => number): Int32Array {
  const offsets = new Int32Array(length + 1);
  let end = 0;
  for (let row = 0; row < length; row++) {
    end += size(row);
    offsets[row + 1] = end;
  }
  return checkOffsets(offsets, end);
}

/** `end` is the last offset, before it was cut to 32 bits. */
export function checkOffsets(offsets: Int32Array, end: number): Int32Array {
  if (end <= MAX_OFFSET) return offsets;
  const length = offsets.length - 1;
  throw new SparkError('EXCEED_LIMIT_LENGTH', `The values of one column take over 2 GB in a run of ${length} rows.`);
}

function fixedValues(array: FixedArrayClass, datums: readonly Datum[]): InstanceType<FixedArrayClass> {
  const values = new array(datums.length);
  for (let row = 0; row < datums.length; row++) {
    if (datums[row] !== null) values[row] = datums[row] as number | bigint;
  }
  return values;
}

function decimalValues(datums: readonly (bigint | null)[]): BigInt64Array {
  const halves = new BigInt64Array(2 * datums.length);
  datums.forEach((unscaled, row) => {
    if (unscaled === null) return;
    halves[2 * row] = unscaled;
    halves[2 * row + 1] = unscaled >> 64n;
  });
  return halves;
}

const MAX_JOINED_TEXT = 64 << 20;

function stringBuffers(texts: readonly (string | null)[]): { offsets: Int32Array; bytes: Uint8Array } {
  const units = offsetsOf(texts.length, (row) => texts[row]?.length ?? 0);
  if (units[texts.length] <= MAX_JOINED_TEXT) {
    // ASCII has one byte a character, so that one call encodes all the rows.
    const joined = texts.join('');
    if (Buffer.byteLength(joined) === joined.length) return { offsets: units, bytes: Buffer.from(joined, 'latin1') };
  }
  const offsets = offsetsOf(texts.length, (row) => Buffer.byteLength(texts[row] ?? ''));
  const bytes = Buffer.allocUnsafe(offsets[texts.length]);
  texts.forEach((text, row) => {
    if (text) bytes.write(text, offsets[row]);
  });
  return { offsets, bytes };
}

function binaryBuffers(values: readonly (Uint8Array | null)[]): { offsets: Int32Array; bytes: Uint8Array } {
  const offsets = offsetsOf(values.length, (row) => values[row]?.length ?? 0);
  return { offsets, bytes: Buffer.concat(values.filter((value) => value !== null)) };
}

function fieldVectors(types: readonly DataType[], tuples: readonly Tuple[]): Vector[] {
  return types.map((type, i) =>
    vectorOf(
      type,
      tuples.map((tuple) => (tuple === null ? null : tuple[i])),
    ),
  );
}

/** The vector of these datums. */
export function vectorOf(type: DataType, datums: readonly Datum[]): Vector {
  const validity = validityWhere(datums.length, (row) => datums[row] !== null);
  const layout = layoutOf(type);
  switch (layout.layout) {
    case 'fixed': {
      const values = type.kind === 'decimal' ? decimalValues(datums as bigint[]) : fixedValues(layout.array, datums);
      return { layout: 'fixed', validity, values };
    }
    case 'bytes': {
      const buffers =
        type.kind === 'string' ? stringBuffers(datums as string[]) : binaryBuffers(datums as Uint8Array[]);
      return { layout: 'bytes', validity, ...buffers };
    }
    case 'list': {
      const lists = datums as readonly Tuple[];
      const elements: Datum[] = [];
      for (const list of lists) for (const element of list ?? []) elements.push(element);
      const offsets = offsetsOf(lists.length, (row) => lists[row]?.length ?? 0);
      return { layout: 'list', validity, offsets, elements: vectorOf(layout.element, elements) };
    }
    case 'struct':
      return { layout: 'struct', validity, fields: fieldVectors(layout.fields, datums as Tuple[]) };
  }
}

/** The batch of these rows, each given as its datums by position. */
export function batchOfDatums(schema: StructType, rows: readonly (readonly Datum[])[]): Batch {
  const types = schema.fields.map((field) => field.dataType);
  return { schema, length: rows.length, columns: fieldVectors(types, rows) };
}

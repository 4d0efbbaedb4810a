/** From a batch of a query to a block, on the executors. This is where training data is checked. */
import type { Batch, Vector as Cells, FixedVector, ListVector, StructVector } from '../../core/batch/batch.ts';
import { isValid } from '../../core/batch/layout.ts';
import { DENSE_TAG } from '../../core/values/vectors.ts';
import { FIX_MISSING, FIX_SIZE, invalidValue } from '../errors.ts';
import type { Block } from './block.ts';

/** The columns of the batch, in this order, by the names that errors give them. All but a vector are doubles. */
export interface Packing {
  readonly label?: string;
  readonly weight?: string;
  /** One column of vectors, or with `assemble` one column for each feature. */
  readonly features: readonly string[];
  readonly assemble: boolean;
  /** Lets NaN and infinities among the features pass. */
  readonly lenient?: boolean;
}

type Features = Pick<Block, 'size' | 'values' | 'sparse'>;

function checkNotNull(name: string, { validity }: Cells, start: number, end: number): void {
  for (let at = start; validity && at < end; at++) {
    if (!isValid(validity, at)) throw invalidValue(name, 'holds a null', FIX_MISSING);
  }
}

function checkFinite(name: string, values: Float64Array): void {
  for (let i = 0; i < values.length; i++) {
    if (!Number.isFinite(values[i])) throw invalidValue(name, `holds ${values[i]}`, FIX_MISSING);
  }
}

export function finiteDoubles(name: string, cells: Cells, rows: number): Float64Array {
  checkNotNull(name, cells, 0, rows);
  const values = ((cells as FixedVector).values as Float64Array).subarray(0, rows);
  checkFinite(name, values);
  return values;
}

function interleave(names: readonly string[], columns: readonly Cells[], rows: number): Features {
  const size = names.length;
  const values = new Float64Array(rows * size);
  for (let j = 0; j < size; j++) {
    const column = finiteDoubles(names[j], columns[j], rows);
    for (let row = 0; row < rows; row++) values[row * size + j] = column[row];
  }
  return { size, values, sparse: null };
}

function unpackVectors(name: string, cells: StructVector, rows: number): Features {
  checkNotNull(name, cells, 0, rows);
  const [tags, sizes] = cells.fields.slice(0, 2).map((field) => (field as FixedVector).values as Int32Array);
  const [indexLists, { offsets: starts, elements }] = cells.fields.slice(2) as ListVector[];
  const sizeAt = (row: number): number => (tags[row] === DENSE_TAG ? starts[row + 1] - starts[row] : sizes[row]);
  const size = sizeAt(0);
  for (let row = 1; row < rows; row++) {
    if (sizeAt(row) !== size) throw invalidValue(name, `holds vectors of sizes ${size} and ${sizeAt(row)}`, FIX_SIZE);
  }
  checkNotNull(name, elements, starts[0], starts[rows]);
  const values = ((elements as FixedVector).values as Float64Array).subarray(starts[0], starts[rows]);
  if (values.length === rows * size) return { size, values, sparse: null };

  const offsets = starts.slice(0, rows + 1).map((start) => start - starts[0]);
  const given = (indexLists.elements as FixedVector).values as Int32Array;
  const indices = new Int32Array(values.length);
  for (let row = 0; row < rows; row++) {
    const from = tags[row] === DENSE_TAG ? -1 : indexLists.offsets[row];
    const start = offsets[row];
    for (let i = 0; i < offsets[row + 1] - start; i++) indices[start + i] = from < 0 ? i : given[from + i];
  }
  return densified({ size, values, sparse: { offsets, indices } }, rows);
}

/** Where most elements are stored, dense rows take no more room, and are quicker. */
function densified(features: Features, rows: number): Features {
  const { size, values, sparse } = features;
  if (!sparse || values.length * 1.5 < rows * size) return features;
  const dense = new Float64Array(rows * size);
  for (let row = 0; row < rows; row++) {
    for (let at = sparse.offsets[row]; at < sparse.offsets[row + 1]; at++) {
      dense[row * size + sparse.indices[at]] = values[at];
    }
  }
  return { size, values: dense, sparse: null };
}

export function packBatch({ length: rows, columns }: Batch, packing: Packing): Block {
  const { label, weight, features: names } = packing;
  const rest = [...columns];
  const labels = label === undefined ? new Float64Array(0) : finiteDoubles(label, rest.shift()!, rows);
  const weights = weight === undefined ? null : finiteDoubles(weight, rest.shift()!, rows);
  const negative = weights?.find((value) => value < 0);
  if (negative) throw invalidValue(weight!, `holds the weight ${negative}`, 'Weights must be 0 or more');
  if (packing.assemble) return { rows, labels, weights, ...interleave(names, rest, rows) };
  const features = unpackVectors(names[0], rest[0] as StructVector, rows);
  if (!packing.lenient) checkFinite(names[0], features.values);
  return { rows, labels, weights, ...features };
}

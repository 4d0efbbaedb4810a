import { wrongArgument } from '../../api/dataframe/arguments.ts';
import { DenseVector, SparseVector, type Vector } from '../../core/values/vectors.ts';

type Entries = Iterable<readonly [index: number, value: number]> | Readonly<Record<number, number>>;

function numbersOf(values: ArrayLike<number>): number[] {
  const numbers = Array.from(values);
  if (numbers.every((value) => typeof value === 'number')) return numbers;
  throw wrongArgument('NOT_LIST_OF_FLOAT_OR_INT', 'values', 'numbers', values);
}

function dense(...values: number[] | [ArrayLike<number>]): DenseVector {
  return new DenseVector(numbersOf(typeof values[0] === 'object' ? values[0] : (values as number[])));
}

function sparse(size: number, entries: Entries): SparseVector;
function sparse(size: number, indices: ArrayLike<number>, values: ArrayLike<number>): SparseVector;
function sparse(size: number, first: Entries | ArrayLike<number>, values?: ArrayLike<number>): SparseVector {
  if (values) return new SparseVector(size, Array.from(first as ArrayLike<number>), numbersOf(values));
  const entries = Symbol.iterator in first ? [...(first as Iterable<[number, number]>)] : Object.entries(first);
  const sorted = entries.map(([index, value]) => [Number(index), value]).sort((a, b) => a[0] - b[0]);
  return new SparseVector(
    size,
    sorted.map(([index]) => index),
    numbersOf(sorted.map(([, value]) => value)),
  );
}

/**
 * Makes vectors.
 *
 * @example
 * Vectors.dense(1, 0, 3);
 * Vectors.sparse(3, [0, 2], [1, 3]);
 * Vectors.sparse(3, { 0: 1, 2: 3 });
 */
export const Vectors = {
  dense,
  sparse,
  zeros: (size: number): DenseVector => new DenseVector(new Array<number>(size).fill(0)),
};

/** Spark's rule for which form of a vector takes less room. */
export function sparseIsSmaller(nonzeros: number, size: number): boolean {
  return 1.5 * (nonzeros + 1) < size;
}

export function compressed(vector: SparseVector): Vector {
  return sparseIsSmaller(vector.values.length, vector.size) ? vector : new DenseVector(vector.toArray());
}

/** Multiplies each element by its factor, and keeps the vector's form. */
export function scaled(vector: Vector, factors: ArrayLike<number>): Vector {
  if (vector instanceof DenseVector) return new DenseVector(vector.values.map((value, i) => value * factors[i]));
  const { size, indices, values } = vector;
  return new SparseVector(
    size,
    indices,
    values.map((value, at) => value * factors[indices[at]]),
  );
}

/** The product of a matrix, stored by row, and a vector, plus an offset for each row. */
export function affine(matrix: Float64Array, vector: Vector, offsets: ArrayLike<number>): number[] {
  const { size, values } = vector;
  const indices = vector instanceof SparseVector ? vector.indices : undefined;
  const result: number[] = [];
  for (let row = 0; row < offsets.length; row++) {
    let sum = 0;
    for (let at = 0; at < values.length; at++) sum += values[at] * matrix[row * size + (indices ? indices[at] : at)];
    result.push(sum + offsets[row]);
  }
  return result;
}

export function elementOf(vector: Vector, index: number): number {
  if (vector instanceof DenseVector) return vector.values[index];
  const at = lowerBound(vector.indices, index);
  return vector.indices[at] === index ? vector.values[at] : 0;
}

/** The number of sorted values that are smaller than `value`. */
export function lowerBound(sorted: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

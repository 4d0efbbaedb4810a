/** The feature vectors of machine learning. In a column they are structs, laid out as Spark's VectorUDT. */
import type { Datum } from '../datum.ts';
import { SparkError } from '../errors.ts';
import { formatDouble } from '../text/floating.ts';

export const SPARSE_TAG = 0;
export const DENSE_TAG = 1;

abstract class BaseVector {
  abstract readonly values: readonly number[];
  abstract get size(): number;
  /** Every element, zeros included, in a new array. */
  abstract toArray(): number[];
  /** Calls `visit` with each stored element. */
  abstract forEachActive(visit: (index: number, value: number) => void): void;
  /** The sum of products with another vector, or an array, of the same size. */
  dot(other: Vector | ArrayLike<number>): number {
    const elements = other instanceof BaseVector ? other.toArray() : other;
    if (elements.length !== this.size) {
      throw new SparkError('INVALID_VECTOR', `A vector of size ${this.size} meets one of size ${elements.length}.`);
    }
    let sum = 0;
    this.forEachActive((index, value) => {
      sum += value * elements[index];
    });
    return sum;
  }

  numNonzeros(): number {
    return this.values.reduce((count, value) => count + Number(value !== 0), 0);
  }

  /** The p-norm, for p from 1 up to `Infinity`. */
  norm(p = 2): number {
    if (p === Infinity) return this.values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    return this.values.reduce((sum, value) => sum + Math.abs(value) ** p, 0) ** (1 / p);
  }
}

/** A vector that stores every element: `Vectors.dense(1, 0, 3)`. */
export class DenseVector extends BaseVector {
  readonly values: readonly number[];

  constructor(values: readonly number[]) {
    super();
    this.values = values;
  }

  get size(): number {
    return this.values.length;
  }

  toArray(): number[] {
    return [...this.values];
  }

  forEachActive(visit: (index: number, value: number) => void): void {
    for (let index = 0; index < this.values.length; index++) visit(index, this.values[index]);
  }

  override toString(): string {
    return `[${this.values.map((value) => formatDouble(value))}]`;
  }
}

/** A vector that stores some elements, by rising index. The others are 0: `Vectors.sparse(3, [0, 2], [1, 3])`. */
export class SparseVector extends BaseVector {
  readonly size: number;
  readonly indices: readonly number[];
  readonly values: readonly number[];

  constructor(size: number, indices: readonly number[], values: readonly number[]) {
    super();
    const fits = (index: number, at: number): boolean =>
      Number.isInteger(index) && index < size && index > (at === 0 ? -1 : indices[at - 1]);
    if (!Number.isInteger(size) || size < 0 || indices.length !== values.length || !indices.every(fits)) {
      const rule = 'needs one value for each index, and whole indices that rise from 0 and stay below the size';
      throw new SparkError('INVALID_VECTOR', `A sparse vector of size ${size} ${rule}.`);
    }
    this.size = size;
    this.indices = indices;
    this.values = values;
  }

  toArray(): number[] {
    const elements = new Array<number>(this.size).fill(0);
    for (let at = 0; at < this.indices.length; at++) elements[this.indices[at]] = this.values[at];
    return elements;
  }

  forEachActive(visit: (index: number, value: number) => void): void {
    for (let at = 0; at < this.indices.length; at++) visit(this.indices[at], this.values[at]);
  }

  override toString(): string {
    return `(${this.size},[${this.indices}],[${this.values.map((value) => formatDouble(value))}])`;
  }
}

export type Vector = DenseVector | SparseVector;

export function isVector(value: unknown): value is Vector {
  return value instanceof BaseVector;
}

export function vectorOfDatum(datum: Datum): Vector {
  const [tag, size, indices, values] = datum as [number, number, number[] | null, number[] | null];
  return tag === DENSE_TAG ? new DenseVector(values ?? []) : new SparseVector(size, indices ?? [], values ?? []);
}

/** The fields of the struct that stores the vector. */
export function fieldsOfVector(vector: Vector): Datum[] {
  return vector instanceof SparseVector
    ? [SPARSE_TAG, vector.size, vector.indices, vector.values]
    : [DENSE_TAG, null, null, vector.values];
}

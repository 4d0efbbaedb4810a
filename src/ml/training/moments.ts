/** Weighted means, variances and covariances of the features, with the label as one more. */
import { invalidValue } from '../errors.ts';
import { mirror } from '../linalg/arrays.ts';
import { addRow, type Block, weightAt } from './block.ts';
import type { Examples } from './examples.ts';

/** Each array has the features, and then the label. */
export interface Moments {
  readonly mean: Float64Array;
  /** The standard deviation of a sample. */
  readonly deviation: Float64Array;
}

interface Partial {
  readonly weight: number;
  readonly squaredWeight: number;
  readonly mean: Float64Array;
  /** The weighted sum of squared distances from the mean. */
  readonly spread: Float64Array;
}

function mergePartials(a: Partial, b: Partial): Partial {
  if (a.weight === 0 || b.weight === 0) return a.weight === 0 ? b : a;
  const weight = a.weight + b.weight;
  for (let j = 0; j < a.mean.length; j++) {
    const gap = b.mean[j] - a.mean[j];
    a.mean[j] += (gap * b.weight) / weight;
    a.spread[j] += b.spread[j] + (gap * gap * a.weight * b.weight) / weight;
  }
  return { ...a, weight, squaredWeight: a.squaredWeight + b.squaredWeight };
}

/** Sums are taken around the first row that counts, so that large values lose no digits and a constant has no spread. */
function blockPartial(block: Block): Partial {
  const { rows, size, values, sparse, labels } = block;
  const [origin, sums, squares, covered] = Array.from({ length: 4 }, () => new Float64Array(size + 1));
  let weight = 0;
  let squaredWeight = 0;
  const add = (j: number, value: number, w: number): void => {
    const gap = value - origin[j];
    sums[j] += w * gap;
    squares[j] += w * gap * gap;
  };
  for (let row = 0; row < rows; row++) {
    const w = weightAt(block, row);
    if (w === 0) continue;
    const label = labels.length > 0 ? labels[row] : 0;
    if (weight === 0) {
      addRow(block, row, 1, origin, 0);
      origin[size] = label;
    }
    weight += w;
    squaredWeight += w * w;
    add(size, label, w);
    if (!sparse) for (let j = 0; j < size; j++) add(j, values[row * size + j], w);
    else {
      for (let at = sparse.offsets[row]; at < sparse.offsets[row + 1]; at++) {
        add(sparse.indices[at], values[at], w);
        covered[sparse.indices[at]] += w;
      }
    }
  }
  for (let j = 0; sparse && j < size; j++) add(j, 0, weight - covered[j]);
  for (let j = 0; j <= size; j++) {
    origin[j] += sums[j] / weight;
    squares[j] = Math.max(0, squares[j] - (sums[j] * sums[j]) / weight);
  }
  return { weight, squaredWeight, mean: origin, spread: squares };
}

function partitionPartial(blocks: Iterable<Block>): Partial {
  let total: Partial = { weight: 0, squaredWeight: 0, mean: new Float64Array(0), spread: new Float64Array(0) };
  for (const block of blocks) total = mergePartials(total, blockPartial(block));
  return total;
}

export async function momentsOf({ blocks }: Examples): Promise<Moments> {
  const { weight, squaredWeight, mean, spread } = await blocks.reduce(partitionPartial, undefined, mergePartials);
  const freedom = weight - squaredWeight / weight;
  return { mean, deviation: spread.map((value) => (freedom > 0 ? Math.sqrt(value / freedom) : 0)) };
}

/** 1 over each value, and 0 for 0: the factors that standardise features and leave constant ones out. */
export function reciprocals(values: Float64Array): Float64Array {
  return values.map((value) => (value === 0 ? 0 : 1 / value));
}

function addDenseProducts(block: Block, center: Float64Array, products: Float64Array): void {
  const { rows, size, values, labels } = block;
  const n = size + 1;
  const gaps = new Float64Array(n);
  for (let row = 0; row < rows; row++) {
    for (let j = 0; j < size; j++) gaps[j] = values[row * size + j] - center[j];
    gaps[size] = labels.length > 0 ? labels[row] - center[size] : 0;
    const w = weightAt(block, row);
    for (let i = 0; i < n; i++) {
      const factor = w * gaps[i];
      for (let j = 0; j <= i; j++) products[i * n + j] += factor * gaps[j];
    }
  }
}

/** Centring would fill sparse rows, so their products are taken around 0 and moved afterwards. */
function addSparseProducts(block: Block, center: Float64Array, products: Float64Array): void {
  const { rows, size, values, labels } = block;
  const { offsets, indices } = block.sparse!;
  const n = size + 1;
  const sums = new Float64Array(n);
  let weight = 0;
  for (let row = 0; row < rows; row++) {
    const w = weightAt(block, row);
    const label = labels.length > 0 ? labels[row] : 0;
    for (let a = offsets[row]; a < offsets[row + 1]; a++) {
      for (let b = offsets[row]; b <= a; b++) products[indices[a] * n + indices[b]] += w * values[a] * values[b];
    }
    addRow(block, row, w * label, products, size * n);
    products[n * n - 1] += w * label * label;
    addRow(block, row, w, sums, 0);
    sums[size] += w * label;
    weight += w;
  }
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++)
      products[i * n + j] += center[i] * (weight * center[j] - sums[j]) - sums[i] * center[j];
  }
}

function sumProducts(blocks: Iterable<Block>, center: Float64Array): Float64Array {
  const products = new Float64Array(center.length ** 2);
  for (const block of blocks) (block.sparse ? addSparseProducts : addDenseProducts)(block, center, products);
  return products;
}

/** The most features for which a square matrix of them is made. */
export const MAX_SQUARE = 4096;

/** The weighted mean of the product of each two columns, around `center`: a square matrix of side `size + 1`. */
export async function meanProducts(examples: Examples, center: Float64Array, fix: string): Promise<Float64Array> {
  const { blocks, weight, size, featuresField } = examples;
  if (size > MAX_SQUARE) throw invalidValue(featuresField.name, `has more than ${MAX_SQUARE} features`, fix);
  const products = await blocks.sum(sumProducts, center);
  return mirror(products, size + 1).map((value) => value / weight);
}

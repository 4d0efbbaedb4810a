/** Rows of features in typed arrays, and the loops over them that all the algorithms share. */

export interface Block {
  readonly rows: number;
  /** The number of features. */
  readonly size: number;
  /** Every element by row, or with `sparse` the stored ones. */
  readonly values: Float64Array;
  /** Row `r` spans `offsets[r]` to `offsets[r + 1]` of `indices` and `values`. */
  readonly sparse: { readonly offsets: Int32Array; readonly indices: Int32Array } | null;
  /** Empty where there is no label column. */
  readonly labels: Float64Array;
  /** Null where every row counts once. */
  readonly weights: Float64Array | null;
}

export function weightAt({ weights }: Pick<Block, 'weights'>, row: number): number {
  return weights === null ? 1 : weights[row];
}

/** The product of a row and the `size` coefficients that begin at `start`. */
export function dotRow(block: Block, row: number, coefficients: Float64Array, start: number): number {
  const { size, values, sparse } = block;
  let even = 0;
  if (sparse !== null) {
    const { offsets, indices } = sparse;
    for (let at = offsets[row]; at < offsets[row + 1]; at++) even += values[at] * coefficients[start + indices[at]];
    return even;
  }
  // Two sums, so that an addition need not wait for the one before.
  const base = row * size;
  let odd = 0;
  let j = 0;
  for (; j + 1 < size; j += 2) {
    even += values[base + j] * coefficients[start + j];
    odd += values[base + j + 1] * coefficients[start + j + 1];
  }
  return j < size ? even + odd + values[base + j] * coefficients[start + j] : even + odd;
}

/** Adds a multiple of a row to the `size` totals that begin at `start`. */
export function addRow(block: Block, row: number, factor: number, totals: Float64Array, start: number): void {
  const { size, values, sparse } = block;
  if (sparse !== null) {
    const { offsets, indices } = sparse;
    for (let at = offsets[row]; at < offsets[row + 1]; at++) totals[start + indices[at]] += factor * values[at];
    return;
  }
  const base = row * size;
  for (let j = 0; j < size; j++) totals[start + j] += factor * values[base + j];
}

/** The rows of a dense block go four at a time, so that each coefficient or total is fetched once for the four. */
function rowsInFours({ rows, sparse }: Block): number {
  return sparse === null ? rows - (rows % 4) : 0;
}

/** `dotRow` of every row, with the coefficients from 0. */
export function dotRows(block: Block, coefficients: Float64Array): Float64Array {
  const { rows, size, values } = block;
  const products = new Float64Array(rows);
  const grouped = rowsInFours(block);
  for (let row = 0; row < grouped; row += 4) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let j = 0, at = row * size; j < size; j++, at++) {
      const coefficient = coefficients[j];
      a += coefficient * values[at];
      b += coefficient * values[at + size];
      c += coefficient * values[at + 2 * size];
      d += coefficient * values[at + 3 * size];
    }
    products[row] = a;
    products[row + 1] = b;
    products[row + 2] = c;
    products[row + 3] = d;
  }
  for (let row = grouped; row < rows; row++) products[row] = dotRow(block, row, coefficients, 0);
  return products;
}

/** `addRow` of every row, each with its own factor, to the totals from 0. */
export function addRows(block: Block, factors: Float64Array, totals: Float64Array): void {
  const { rows, size, values } = block;
  const grouped = rowsInFours(block);
  for (let row = 0; row < grouped; row += 4) {
    const a = factors[row];
    const b = factors[row + 1];
    const c = factors[row + 2];
    const d = factors[row + 3];
    for (let j = 0, at = row * size; j < size; j++, at++) {
      totals[j] += a * values[at] + b * values[at + size] + (c * values[at + 2 * size] + d * values[at + 3 * size]);
    }
  }
  for (let row = grouped; row < rows; row++) addRow(block, row, factors[row], totals, 0);
}

/** Every element of a row, in a new array. */
export function denseRow(block: Block, row: number): Float64Array {
  const elements = new Float64Array(block.size);
  addRow(block, row, 1, elements, 0);
  return elements;
}

/** Calls `visit` with each element that a row stores. */
export function forEachStored(block: Block, row: number, visit: (index: number, value: number) => void): void {
  const { size, values, sparse } = block;
  if (!sparse) for (let j = 0; j < size; j++) visit(j, values[row * size + j]);
  else for (let at = sparse.offsets[row]; at < sparse.offsets[row + 1]; at++) visit(sparse.indices[at], values[at]);
}

export function squaredNorm({ size, values, sparse }: Block, row: number): number {
  const end = sparse ? sparse.offsets[row + 1] : (row + 1) * size;
  let total = 0;
  for (let at = sparse ? sparse.offsets[row] : row * size; at < end; at++) total += values[at] * values[at];
  return total;
}

/** A dense block of these rows. */
export function blockOf(rows: readonly Float64Array[], weights: Float64Array | null = null): Block {
  const size = rows[0].length;
  const values = new Float64Array(rows.length * size);
  for (const [i, row] of rows.entries()) values.set(row, i * size);
  return { rows: rows.length, size, values, sparse: null, labels: new Float64Array(0), weights };
}

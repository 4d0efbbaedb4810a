/** Arithmetic on arrays of numbers. */

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

export function norm(a: Float64Array): number {
  return Math.sqrt(dot(a, a));
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** Adds a multiple of `source` to `target`, and gives `target`. */
export function addInto(target: Float64Array, source: Float64Array, factor = 1): Float64Array {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
  return target;
}

/** The position of the first of the largest values. */
export function argmax(values: ArrayLike<number>): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** The values as shares of their sum. Zeros stay zeros. */
export function shares(values: ArrayLike<number>): number[] {
  const total = sum(values) || 1;
  return Array.from(values, (value) => value / total);
}

export function softmax(values: readonly number[]): number[] {
  const most = values[argmax(values)];
  return shares(values.map((value) => (value === most ? 1 : Math.exp(value - most))));
}

export function sigmoid(value: number): number {
  return 1 / (1 + Math.exp(-value));
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

/** A pivot this small, beside its diagonal element, is rounding error. */
const SINGULAR = 1e-12;

/**
 * Solves `matrix · x = right` in place, for a symmetric matrix stored by row of which the lower half is read. It gives
 * false unless the matrix is positive definite. It allocates nothing, since ALS calls it for every user and item.
 */
export function choleskySolve(matrix: Float64Array, right: Float64Array): boolean {
  const n = right.length;
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = matrix[i * n + j];
      for (let k = 0; k < j; k++) rest -= matrix[i * n + k] * matrix[j * n + k];
      if (j === i && !(rest > SINGULAR * matrix[i * n + i])) return false;
      matrix[i * n + j] = j === i ? Math.sqrt(rest) : rest / matrix[j * n + j];
    }
    for (let k = 0; k < i; k++) right[i] -= matrix[i * n + k] * right[k];
    right[i] /= matrix[i * n + i];
  }
  for (let i = n - 1; i >= 0; i--) {
    for (let k = i + 1; k < n; k++) right[i] -= matrix[k * n + i] * right[k];
    right[i] /= matrix[i * n + i];
  }
  return true;
}

/** Copies the lower half of a square matrix over the upper. */
export function mirror(matrix: Float64Array, n: number): Float64Array {
  for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) matrix[j * n + i] = matrix[i * n + j];
  return matrix;
}

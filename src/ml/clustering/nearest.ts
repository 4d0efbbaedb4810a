/** The nearest centre of each row, and one step of Lloyd's algorithm. */
import { dot } from '../linalg/arrays.ts';
import { addRow, type Block, dotRow, squaredNorm, weightAt } from '../training/block.ts';

/** Beyond this many centres, the table of the distances between them costs more than it saves. */
const MAX_COMPARED = 1000;

/** What the last step learnt of the rows of a cached block. It only spares work, and never changes an answer. */
interface LastStep {
  readonly centers: readonly Float64Array[];
  readonly nearest: Int32Array;
  /** No other centre was nearer to the row than this (Hamerly, 2010). */
  readonly margins: Float64Array;
}

const lastSteps = new WeakMap<Block, LastStep>();

/** Keeps rounding from turning a bound into a wrong answer. */
const SLACK = 1 - 1e-6;

function squaredGap(a: Float64Array, aStart: number, b: Float64Array, bStart: number, size: number): number {
  let even = 0;
  let odd = 0;
  let j = 0;
  for (; j + 1 < size; j += 2) {
    const first = a[aStart + j] - b[bStart + j];
    const second = a[aStart + j + 1] - b[bStart + j + 1];
    even += first * first;
    odd += second * second;
  }
  const last = j < size ? a[aStart + j] - b[bStart + j] : 0;
  return even + odd + last * last;
}

export function squaredDistance(a: Float64Array, b: Float64Array): number {
  return squaredGap(a, 0, b, 0, a.length);
}

export class Centers {
  readonly count: number;
  /** The squared distance that the last call of `nearest` found. */
  distance = 0;
  /** No other centre is nearer to that row than this, unsquared. */
  margin = 0;
  readonly #values: Float64Array;
  readonly #norms: Float64Array;
  /** A row that is this near to one centre, squared, cannot be nearer to the other: the triangle inequality. */
  readonly #safe: Float64Array | undefined;

  constructor(centers: readonly Float64Array[]) {
    const count = centers.length;
    this.count = count;
    this.#values = new Float64Array(count * centers[0].length);
    for (const [k, center] of centers.entries()) this.#values.set(center, k * center.length);
    this.#norms = Float64Array.from(centers, (center) => dot(center, center));
    if (count > MAX_COMPARED) return;
    this.#safe = new Float64Array(count * count).map(
      (_, at) => squaredDistance(centers[Math.floor(at / count)], centers[at % count]) / 4,
    );
  }

  /** `margin` is a distance within which only the guess can lie. */
  nearest(block: Block, row: number, guess = 0, margin = 0): number {
    const { count } = this;
    const safe = this.#safe;
    const ownNorm = block.sparse ? squaredNorm(block, row) : 0;
    let best = guess;
    let least = this.#distanceTo(guess, block, row, ownNorm);
    this.distance = least;
    this.margin = margin;
    if (margin > 0 && least < margin * margin * SLACK) return guess;
    let second = Infinity;
    for (let k = 0; k < count; k++) {
      if (k === guess) continue;
      const bound = safe === undefined ? 0 : safe[best * count + k];
      const distance = least < bound ? bound : this.#distanceTo(k, block, row, ownNorm);
      second = Math.min(second, Math.max(distance, least));
      // A tie goes to the first, so that the guess changes nothing.
      if (distance > least || (distance === least && k > best)) continue;
      best = k;
      least = distance;
    }
    this.distance = least;
    this.margin = Math.sqrt(second);
    return best;
  }

  #distanceTo(k: number, block: Block, row: number, ownNorm: number): number {
    const { size } = block;
    if (block.sparse === null) return squaredGap(block.values, row * size, this.#values, k * size, size);
    return Math.max(0, ownNorm + this.#norms[k] - 2 * dotRow(block, row, this.#values, k * size));
  }
}

function greatestMove(from: readonly Float64Array[], to: readonly Float64Array[]): number {
  return Math.sqrt(to.reduce((most, center, k) => Math.max(most, squaredDistance(center, from[k])), 0));
}

/** For each cluster the sum of its rows, then each one's weight, then each one's count, and last the cost. */
export function sumClusters(blocks: Iterable<Block>, given: readonly Float64Array[]): Float64Array {
  const centers = new Centers(given);
  const { count } = centers;
  const size = given[0].length;
  const totals = new Float64Array(count * (size + 2) + 1);
  for (const block of blocks) {
    const last = lastSteps.get(block);
    const { nearest = new Int32Array(block.rows), margins = new Float64Array(block.rows) } = last ?? {};
    const drift = last?.centers.length === count ? greatestMove(last.centers, given) : Infinity;
    lastSteps.set(block, { centers: given, nearest, margins });
    for (let row = 0; row < block.rows; row++) {
      const k = centers.nearest(block, row, nearest[row] < count ? nearest[row] : 0, margins[row] - drift);
      const weight = weightAt(block, row);
      nearest[row] = k;
      margins[row] = centers.margin;
      addRow(block, row, weight, totals, k * size);
      totals[count * size + k] += weight;
      totals[count * (size + 1) + k]++;
      totals[totals.length - 1] += weight * centers.distance;
    }
  }
  return totals;
}

export interface Clusters {
  /** The mean of each cluster. One with no rows keeps its centre. */
  readonly means: Float64Array[];
  readonly weights: Float64Array;
  readonly sizes: number[];
  readonly cost: number;
}

export function clustersOf(centers: readonly Float64Array[], totals: Float64Array): Clusters {
  const [count, size] = [centers.length, centers[0].length];
  const weights = totals.slice(count * size, count * (size + 1));
  const means = centers.map((center, k) =>
    weights[k] > 0 ? totals.subarray(k * size, (k + 1) * size).map((total) => total / weights[k]) : center,
  );
  return { means, weights, sizes: [...totals.subarray(count * (size + 1), -1)], cost: totals.at(-1)! };
}

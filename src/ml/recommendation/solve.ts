/** Half an iteration of ALS: the factors of each user given those of the items, or the other way round. */
import type { Broadcast } from '../../executor/broadcast.ts';
import { choleskySolve, mirror } from '../linalg/arrays.ts';
import type { Grouped } from './ratings.ts';

export interface HalfStep {
  readonly fixed: Broadcast<Float32Array>;
  readonly rank: number;
  readonly regParam: number;
  readonly nonnegative: boolean;
  /** For implicit feedback (Hu, Koren and Volinsky, 2008): `alpha`, and the products of all the fixed factors. */
  readonly implicit?: { readonly alpha: number; readonly gram: Float64Array };
}

/** The lower half of the sum of each factor's outer product. */
export function gramOf(factors: Float32Array, rank: number): Float64Array {
  const gram = new Float64Array(rank * rank);
  for (let at = 0; at < factors.length; at += rank) {
    for (let i = 0; i < rank; i++) for (let j = 0; j <= i; j++) gram[i * rank + j] += factors[at + i] * factors[at + j];
  }
  return gram;
}

const SWEEPS = 200;

/** Coordinate descent, from 0, with each coordinate kept at `floor` or above. The solution replaces `right`. */
function descend(matrix: Float64Array, right: Float64Array, floor: number): void {
  const n = right.length;
  const x = new Float64Array(n);
  mirror(matrix, n);
  for (let sweep = 0, change = 1; sweep < SWEEPS && change > 1e-7; sweep++) {
    change = 0;
    for (let i = 0; i < n; i++) {
      const step = matrix[i * n + i] > 0 ? Math.max(floor - x[i], right[i] / matrix[i * n + i]) : 0;
      x[i] += step;
      for (let j = 0; j < n; j++) right[j] -= step * matrix[i * n + j];
      change = Math.max(change, Math.abs(step));
    }
  }
  right.set(x);
}

/** How many ratings are added to the equations at once, which spares most reads and writes of the matrix. */
const GROUP = 4;

/** The normal equations of one user or item. */
class Equations {
  readonly #step: HalfStep;
  readonly #fixed: Float32Array;
  readonly #matrix: Float64Array;
  readonly #right: Float64Array;
  /** The factors of a group of ratings, interleaved, each times the root of its confidence. */
  readonly #group: Float64Array;

  constructor(step: HalfStep) {
    this.#step = step;
    this.#fixed = step.fixed.value;
    this.#matrix = new Float64Array(step.rank ** 2);
    this.#right = new Float64Array(step.rank);
    this.#group = new Float64Array(step.rank * GROUP);
  }

  solve(block: Grouped, owner: number): Float64Array {
    this.#build(block, owner);
    if (this.#step.nonnegative) descend(this.#matrix, this.#right, 0);
    else if (!choleskySolve(this.#matrix, this.#right)) {
      // With no penalty, too few ratings leave many solutions.
      this.#build(block, owner);
      descend(this.#matrix, this.#right, -Infinity);
    }
    return this.#right;
  }

  #build({ offsets, others, values }: Grouped, owner: number): void {
    const { rank, regParam, implicit } = this.#step;
    const fixed = this.#fixed;
    const group = this.#group;
    const right = this.#right.fill(0);
    if (implicit) this.#matrix.set(implicit.gram);
    else this.#matrix.fill(0);
    let counted = 0;
    let lane = 0;
    for (let at = offsets[owner]; at < offsets[owner + 1]; at++) {
      const rating = values[at];
      const confidence = implicit ? implicit.alpha * Math.abs(rating) : 1;
      const counts = !implicit || rating > 0;
      const pull = implicit ? Number(counts) * (1 + confidence) : rating;
      const root = implicit ? Math.sqrt(confidence) : 1;
      const base = others[at] * rank;
      for (let i = 0; i < rank; i++) {
        right[i] += pull * fixed[base + i];
        group[i * GROUP + lane] = root * fixed[base + i];
      }
      counted += Number(counts);
      lane = (lane + 1) % GROUP;
      if (lane === 0) this.#addGroup();
    }
    if (lane > 0) {
      for (let i = 0; i < rank; i++) for (let rest = lane; rest < GROUP; rest++) group[i * GROUP + rest] = 0;
      this.#addGroup();
    }
    // As in Spark, the penalty grows with the number of ratings.
    for (let i = 0; i < rank; i++) this.#matrix[i * rank + i] += regParam * counted;
  }

  #addGroup(): void {
    const { rank } = this.#step;
    const matrix = this.#matrix;
    const group = this.#group;
    for (let i = 0; i < rank; i++) {
      const a = group[4 * i];
      const b = group[4 * i + 1];
      const c = group[4 * i + 2];
      const d = group[4 * i + 3];
      for (let j = 0; j <= i; j++) {
        matrix[i * rank + j] += a * group[4 * j] + b * group[4 * j + 1] + (c * group[4 * j + 2] + d * group[4 * j + 3]);
      }
    }
  }
}

export function solveFactors(blocks: Iterable<Grouped>, step: HalfStep): Float32Array {
  const [block] = [...blocks];
  const owners = block.offsets.length - 1;
  const equations = new Equations(step);
  const factors = new Float32Array(owners * step.rank);
  for (let owner = 0; owner < owners; owner++) factors.set(equations.solve(block, owner), owner * step.rank);
  return factors;
}

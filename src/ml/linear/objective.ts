/** The losses of linear models over the examples, and their elastic-net penalty. */

import { sum } from '../linalg/arrays.ts';
import { flag, real, type ValuesOf, whole } from '../pipeline/params.ts';
import { addRow, addRows, type Block, dotRow, dotRows, weightAt } from '../training/block.ts';
import type { Examples } from '../training/examples.ts';
import type { Objective, Problem } from './minimize.ts';

export const LINEAR = {
  maxIter: whole(100),
  regParam: real(0),
  elasticNetParam: real(0, 0, 1),
  tol: real(1e-6),
  fitIntercept: flag(true),
  standardization: flag(true),
  /** Spark's tuning of its own execution. They are accepted, and change nothing. */
  aggregationDepth: whole(2, 2),
  maxBlockSizeInMB: real(0),
};

/** `sets` rows of coefficients, and then an intercept for each. A gradient has the same form, with the loss last. */
interface Coefficients {
  readonly values: Float64Array;
  readonly sets: number;
}

/** Adds one block's part of the gradient to `totals`, and gives its part of the loss. */
export type Loss = (block: Block, coefficients: Coefficients, totals: Float64Array) => number;

export function squaredLoss(block: Block, { values }: Coefficients, totals: Float64Array): number {
  const { rows, size, labels } = block;
  const slopes = dotRows(block, values);
  let loss = 0;
  for (let row = 0; row < rows; row++) {
    const error = slopes[row] + values[size] - labels[row];
    slopes[row] = weightAt(block, row) * error;
    loss += (slopes[row] * error) / 2;
  }
  addRows(block, slopes, totals);
  totals[size] += sum(slopes);
  return loss;
}

export function binomialLoss(block: Block, { values }: Coefficients, totals: Float64Array): number {
  const { rows, size, labels } = block;
  const slopes = dotRows(block, values);
  let loss = 0;
  // A sum of logarithms is the logarithm of a product. A tail too small to survive adding 1 takes its own.
  let product = 1;
  for (let row = 0; row < rows; row++) {
    const margin = slopes[row] + values[size];
    const weight = weightAt(block, row);
    const distance = Math.abs(margin);
    const tail = Math.exp(-distance);
    if (weight === 1 && tail > 1e-4 && product < 1e300) product *= 1 + tail;
    else loss += weight * Math.log1p(tail);
    loss += weight * ((margin + distance) / 2 - labels[row] * margin);
    slopes[row] = weight * (0.5 + (Number(margin > 0) * 2 - 1) * (1 / (1 + tail) - 0.5) - labels[row]);
  }
  addRows(block, slopes, totals);
  totals[size] += sum(slopes);
  return loss + Math.log(product);
}

export function multinomialLoss(block: Block, { values, sets }: Coefficients, totals: Float64Array): number {
  const { rows, size, labels } = block;
  const scores = new Float64Array(sets);
  let loss = 0;
  for (let row = 0; row < rows; row++) {
    let most = -Infinity;
    for (let k = 0; k < sets; k++) {
      scores[k] = dotRow(block, row, values, k * size) + values[sets * size + k];
      if (scores[k] > most) most = scores[k];
    }
    const own = scores[labels[row]] - most;
    let total = 0;
    for (let k = 0; k < sets; k++) {
      scores[k] = Math.exp(scores[k] - most);
      total += scores[k];
    }
    const weight = weightAt(block, row);
    loss += weight * (Math.log(total) - own);
    for (let k = 0; k < sets; k++) {
      const slope = weight * (scores[k] / total - (labels[row] === k ? 1 : 0));
      addRow(block, row, slope, totals, k * size);
      totals[sets * size + k] += slope;
    }
  }
  return loss;
}

function sumLoss(blocks: Iterable<Block>, [loss, coefficients]: readonly [Loss, Coefficients]): Float64Array {
  const totals = new Float64Array(coefficients.values.length + 1);
  for (const block of blocks) totals[totals.length - 1] += loss(block, coefficients, totals);
  return totals;
}

/** The optimiser sees feature `j` as `(x - center[j]) * scale[j]`. The coefficients are moved, and never the data. */
export interface Standardization {
  readonly sets: number;
  readonly center: Float64Array;
  readonly scale: Float64Array;
  /** Whether the intercepts are free to move. */
  readonly intercepts: boolean;
}

/** The coefficients and intercepts for the features as they are. */
export function unstandardized(x: Float64Array, { sets, center, scale }: Standardization): Float64Array {
  const size = scale.length;
  const values = x.slice();
  for (let k = 0; k < sets; k++) {
    for (let j = 0; j < size; j++) {
      values[k * size + j] *= scale[j];
      values[sets * size + k] -= values[k * size + j] * center[j];
    }
  }
  return values;
}

export function linearObjective({ blocks, weight, size }: Examples, loss: Loss, how: Standardization): Objective {
  const { sets, center, scale } = how;
  return async (x) => {
    const totals = await blocks.sum(sumLoss, [loss, { values: unstandardized(x, how), sets }] as const);
    const gradient = new Float64Array(x.length);
    for (let k = 0; k < sets; k++) {
      const slope = totals[sets * size + k];
      if (how.intercepts) gradient[sets * size + k] = slope / weight;
      for (let j = 0; j < size; j++) {
        gradient[k * size + j] = ((totals[k * size + j] - slope * center[j]) * scale[j]) / weight;
      }
    }
    return { loss: totals[x.length] / weight, gradient };
  };
}

/** The penalties on standardised coefficients. Intercepts go free. */
export function elasticNet(
  { regParam, elasticNetParam, standardization, maxIter, tol }: ValuesOf<typeof LINEAR>,
  { sets, scale }: Standardization,
): Omit<Problem, 'objective' | 'start'> {
  const size = scale.length;
  const penalty = (strength: number, power: number): Float64Array =>
    new Float64Array(sets * (size + 1)).map((_, i) =>
      i < sets * size ? strength * (standardization ? 1 : scale[i % size] ** power) : 0,
    );
  const l1 = regParam * elasticNetParam;
  return { l1: l1 > 0 ? penalty(l1, 1) : undefined, l2: penalty(regParam * (1 - elasticNetParam), 2), maxIter, tol };
}

/** How a fit went. */
export interface TrainingSummary {
  /** The penalised loss at the start, and after each iteration. */
  readonly objectiveHistory: readonly number[];
  readonly totalIterations: number;
}

export function summaryOf(history: readonly number[]): TrainingSummary {
  return { objectiveHistory: history, totalIterations: history.length - 1 };
}

/** L-BFGS, and with an L1 penalty its orthant-wise form, OWL-QN (Andrew and Gao, 2007). */
import { addInto, dot, norm } from '../linalg/arrays.ts';
import type { Fit } from '../pipeline/estimator.ts';
import { backtrack, type Trial, wolfeSearch } from './line-search.ts';

export interface Evaluation {
  readonly loss: number;
  readonly gradient: Float64Array;
}

export type Objective = (x: Float64Array) => Evaluation | Promise<Evaluation>;

export interface Problem {
  readonly objective: Objective;
  readonly start: Float64Array;
  /** The strength of each penalty on each coordinate. */
  readonly l1?: Float64Array;
  readonly l2: Float64Array;
  readonly maxIter: number;
  readonly tol: number;
}

export interface Solution {
  readonly x: Float64Array;
  /** The loss at the start, and after each iteration. */
  readonly history: number[];
}

/** `loss` and `gradient` include the L1 penalty, and `smooth` leaves it out. */
interface Point extends Evaluation {
  readonly x: Float64Array;
  readonly smooth: Evaluation;
}

/** One step, and what it did to the gradient. */
type Correction = readonly [step: Float64Array, change: Float64Array];

const CORRECTIONS = 10;
/** The loss has converged once it has hardly moved for this many iterations. */
const STALL_WINDOW = 20;

async function pointAt({ objective, l1, l2 }: Problem, x: Float64Array): Promise<Point> {
  const bare = await objective(x);
  const pull = x.map((value, i) => l2[i] * value);
  const smooth = { loss: bare.loss + dot(pull, x) / 2, gradient: addInto(pull, bare.gradient) };
  if (!l1) return { x, smooth, ...smooth };
  const gradient = smooth.gradient.map((slope, i) =>
    x[i] === 0 ? Math.sign(slope) * Math.max(0, Math.abs(slope) - l1[i]) : slope + Math.sign(x[i]) * l1[i],
  );
  return { x, smooth, loss: smooth.loss + dot(l1, x.map(Math.abs)), gradient };
}

/** The two-loop recursion, over corrections with the newest first. */
function descentDirection(gradient: Float64Array, corrections: readonly Correction[]): Float64Array {
  let direction = gradient.map((slope) => -slope);
  if (corrections.length === 0) return direction;
  const parts = corrections.map(([step, change]) => {
    const part = dot(step, direction) / dot(step, change);
    addInto(direction, change, -part);
    return part;
  });
  const [newestStep, newestChange] = corrections[0];
  const scale = dot(newestStep, newestChange) / dot(newestChange, newestChange);
  direction = direction.map((value) => value * scale);
  for (let i = corrections.length - 1; i >= 0; i--) {
    const [step, change] = corrections[i];
    addInto(direction, step, parts[i] - dot(change, direction) / dot(step, change));
  }
  return direction;
}

async function advance(
  problem: Problem,
  from: Point,
  corrections: readonly Correction[],
  isFirst: boolean,
): Promise<Point | undefined> {
  const { l1 } = problem;
  const { x, gradient, smooth } = from;
  const free = descentDirection(gradient, corrections);
  const direction = l1 ? free.map((value, i) => (value * gradient[i] < 0 ? value : 0)) : free;
  const start = { ...from, step: 0, slope: dot(gradient, direction) };
  if (!(start.slope < 0)) return undefined;
  const probe = async (step: number): Promise<Point & Trial> => {
    const moved = addInto(x.slice(), direction, step);
    // Under L1, a coordinate stops at 0 rather than change its sign.
    const kept = l1 ? moved.map((value, i) => (value * (x[i] || -gradient[i]) > 0 ? value : 0)) : moved;
    const point = await pointAt(problem, kept);
    return { ...point, step, slope: dot(point.gradient, direction) };
  };
  if (l1) {
    const pace = isFirst ? { first: 0.5 / norm(smooth.gradient), shrink: 0.1 } : { first: 1, shrink: 0.5 };
    return backtrack(probe, start, { ...pace, firstLoss: smooth.loss });
  }
  const found = await wolfeSearch(probe, start, isFirst ? 1 / norm(direction) : 1);
  return found && found.step * norm(gradient) >= 1e-10 ? found : undefined;
}

export async function minimize(problem: Problem, fit: Fit): Promise<Solution> {
  const { maxIter, tol } = problem;
  let point = await pointAt(problem, problem.start);
  let corrections: Correction[] = [];
  let recent = [Infinity];
  const history = [point.loss];
  const hasConverged = ({ loss, gradient }: Point): boolean =>
    norm(gradient) <= Math.max(tol * Math.abs(loss), 1e-8) ||
    Math.abs(loss - Math.max(...recent)) <= tol * Math.abs(history[0]);

  while (history.length <= maxIter && !hasConverged(point)) {
    const next = await advance(problem, point, corrections, history.length === 1);
    if (!next) {
      // Misleading corrections are forgotten once. Where the bare gradient finds no step either, this is the end.
      if (corrections.length === 0) break;
      corrections = [];
      continue;
    }
    const change = addInto(next.smooth.gradient.slice(), point.smooth.gradient, -1);
    corrections = [[addInto(next.x.slice(), point.x, -1), change] as const, ...corrections].slice(0, CORRECTIONS);
    recent = [...recent, next.smooth.loss].slice(-STALL_WINDOW);
    point = next;
    fit.report(history.push(point.loss) - 1, maxIter, point.loss);
  }
  return { x: point.x, history };
}

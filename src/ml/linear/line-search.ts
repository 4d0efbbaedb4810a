/**
 * How far to go along a direction. The constants are those of Spark's optimiser, so that a fit which `maxIter` cuts
 * short ends at Spark's coefficients. Each search gives undefined where it finds no step.
 */

export interface Trial {
  readonly step: number;
  readonly loss: number;
  readonly slope: number;
}

const DECREASE = 1e-4;
const CURVATURE = 0.9;
const WOLFE_TRIALS = 10;
const BACKTRACKING_TRIALS = 20;

function fallsEnough(start: Trial, { step, loss }: Trial): boolean {
  return loss <= start.loss + DECREASE * step * start.slope;
}

function isFlatEnough(start: Trial, { slope }: Trial): boolean {
  return Math.abs(slope) <= CURVATURE * Math.abs(start.slope);
}

/** The minimum of the cubic through two trials, kept a tenth of the way from each. */
function interpolate(a: Trial, b: Trial): number {
  const [left, right] = a.step < b.step ? [a, b] : [b, a];
  const width = right.step - left.step;
  const bend = left.slope + right.slope - (3 * (right.loss - left.loss)) / width;
  const root = Math.sqrt(bend * bend - left.slope * right.slope);
  const step = right.step - (width * (right.slope + root - bend)) / (right.slope - left.slope + 2 * root);
  if (Number.isNaN(step)) return left.step + width / 2;
  return Math.min(Math.max(step, left.step + 0.1 * width), left.step + 0.9 * width);
}

type Probe<T> = (step: number) => Promise<T>;

async function zoom<T extends Trial>(probe: Probe<T>, start: T, [low, high]: [T, T]): Promise<T | undefined> {
  for (let i = 0; i < WOLFE_TRIALS; i++) {
    const trial = await probe(interpolate(low, high));
    if (!fallsEnough(start, trial) || trial.loss >= low.loss) high = trial;
    else if (isFlatEnough(start, trial)) return trial;
    else [low, high] = [trial, trial.slope * (high.step - low.step) >= 0 ? low : high];
  }
  return undefined;
}

/** Finds a step that meets the strong Wolfe conditions, by bracketing (Nocedal and Wright, algorithm 3.5). */
export async function wolfeSearch<T extends Trial>(probe: Probe<T>, start: T, first: number): Promise<T | undefined> {
  let low = start;
  for (let i = 0, step = first; i < WOLFE_TRIALS; i++) {
    const trial = await probe(step);
    if (!Number.isFinite(trial.loss)) {
      step /= 2;
      continue;
    }
    if (!fallsEnough(start, trial) || (i > 0 && trial.loss >= low.loss)) return zoom(probe, start, [low, trial]);
    if (isFlatEnough(start, trial)) return trial;
    if (trial.slope >= 0) return zoom(probe, start, [trial, low]);
    low = trial;
    step *= 1.5;
  }
  return undefined;
}

export interface Backtracking {
  readonly first: number;
  readonly shrink: number;
  /** Spark judges the first trial by this, the loss at the start without its L1 part, in place of the trial's own. */
  readonly firstLoss: number;
}

/** Shrinks or grows the step until it meets the same conditions. It suits a loss with corners. */
export async function backtrack<T extends Trial>(probe: Probe<T>, start: T, how: Backtracking): Promise<T | undefined> {
  let trial = await probe(how.first);
  for (let i = 0; i < BACKTRACKING_TRIALS - 1; i++) {
    const falls = fallsEnough(start, i === 0 ? { ...trial, loss: how.firstLoss } : trial);
    if (falls && isFlatEnough(start, trial)) break;
    const step = trial.step * (falls && trial.slope < 0 ? 2.1 : how.shrink);
    if (step < 1e-10 || step > 1e10) return undefined;
    trial = await probe(step);
  }
  return trial;
}

/** What the next tree of a boosted ensemble is fitted to. */
import type { BinnedBlock } from './bins.ts';
import { followRoute } from './routes.ts';

/** The trees so far. A leaf's number is its place in `values`, which include the weight of its tree. */
export interface Ensemble {
  readonly loss: 'squared' | 'absolute' | 'logistic';
  readonly code: Int32Array;
  readonly roots: Int32Array;
  readonly values: Float64Array;
}

interface Reached {
  trees: number;
  readonly margins: Float64Array;
  targets?: Float64Array;
}

/** How far each cached block has been scored, so that a pass adds only the newest tree. Losing it only costs time. */
const reached = new WeakMap<BinnedBlock, Reached>();

/** The first tree learns the label, a class as -1 or 1. The others learn the negative gradient of the loss. */
function target(loss: Ensemble['loss'], label: number, margin: number, isFirst: boolean): number {
  if (loss === 'logistic') {
    const sign = 2 * label - 1;
    return isFirst ? sign : (4 * sign) / (1 + Math.exp(2 * sign * margin));
  }
  if (isFirst) return label;
  if (loss === 'squared') return 2 * (label - margin);
  return label < margin ? -1 : 1;
}

export function residualsOf(block: BinnedBlock, { loss, code, roots, values }: Ensemble): Float64Array {
  const { rows, size, bins, labels } = block;
  const state = reached.get(block) ?? { trees: 0, margins: new Float64Array(rows) };
  reached.set(block, state);
  const { margins } = state;
  for (; state.trees < roots.length; state.trees++) {
    const root = roots[state.trees];
    for (let row = 0; row < rows; row++) margins[row] += values[followRoute(code, root, bins, row * size)];
    state.targets = undefined;
  }
  if (!state.targets) {
    state.targets = new Float64Array(rows);
    for (let row = 0; row < rows; row++) state.targets[row] = target(loss, labels[row], margins[row], !roots.length);
  }
  return state.targets;
}

/** What the next tree of a boosted ensemble is fitted to. */
import type { Broadcast } from '../../executor/broadcast.ts';
import type { BinnedBlock } from './bins.ts';
import type { TreeNode } from './node.ts';
import { appendRoute, followRoute } from './routes.ts';

/** Trees whose leaves' numbers are places in `values`, which include the weight of the tree. */
interface Scorers {
  readonly code: Int32Array;
  readonly roots: Int32Array;
  readonly values: Float64Array;
}

/** The `count` trees so far. Only the last few travel with each pass, so that late passes cost no more than early ones. */
export interface Ensemble {
  readonly loss: 'squared' | 'absolute' | 'logistic';
  readonly count: number;
  readonly older: Broadcast<Scorers>;
  readonly recent: Scorers;
}

/** The scorers of the trees from `start` on. */
export function scorersOf(
  trees: readonly TreeNode[],
  weights: readonly number[],
  start: number,
  bins: number,
): Scorers {
  const code: number[] = [];
  const values: number[] = [];
  const roots = Int32Array.from(trees.slice(start), (tree, i) =>
    appendRoute(code, tree, bins, (leaf) => values.push(weights[start + i] * leaf.prediction) - 1),
  );
  return { code: new Int32Array(code), roots, values: new Float64Array(values) };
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

export function residualsOf(block: BinnedBlock, { loss, count, older, recent }: Ensemble): Float64Array {
  const { rows, size, bins, labels } = block;
  const state = reached.get(block) ?? { trees: 0, margins: new Float64Array(rows) };
  reached.set(block, state);
  const { margins } = state;
  for (; state.trees < count; state.trees++) {
    const sealed = count - recent.roots.length;
    const { code, roots, values } = state.trees < sealed ? older.value : recent;
    const root = roots[state.trees < sealed ? state.trees : state.trees - sealed];
    for (let row = 0; row < rows; row++) margins[row] += values[followRoute(code, root, bins, row * size)];
    state.targets = undefined;
  }
  if (!state.targets) {
    state.targets = new Float64Array(rows);
    for (let row = 0; row < rows; row++) state.targets[row] = target(loss, labels[row], margins[row], count === 0);
  }
  return state.targets;
}

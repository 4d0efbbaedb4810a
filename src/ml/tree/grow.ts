/** Grows trees level by level. One pass over the data serves the open nodes of all the trees. */
import { mix } from '../../executor/keys/hash.ts';
import { seededRandom } from '../../executor/random.ts';
import { range } from '../linalg/arrays.ts';
import type { Blocks } from '../training/blocks.ts';
import type { BinnedBlock, Binning } from './bins.ts';
import { type Bagging, statisticsWidth, sumHistograms } from './histograms.ts';
import { pruned, type TreeNode } from './node.ts';
import type { Ensemble } from './residuals.ts';
import { appendRoute } from './routes.ts';
import { impurityOf, leafOf, type SplitRules, SplitSearch } from './splits.ts';

export interface Growth extends SplitRules, Bagging {
  readonly blocks: Blocks<BinnedBlock>;
  readonly binning: Binning;
  readonly maxDepth: number;
  /** How many features each node chooses from. */
  readonly candidates: number;
  readonly maxMemoryInMB: number;
  readonly seed: number;
}

interface OpenNode {
  readonly tree: number;
  readonly node: TreeNode;
  readonly depth: number;
}

/** Beyond this, sending the histograms costs more than another pass. */
const MAX_HISTOGRAM_MB = 32;

/** `count` of the features, in order. It shuffles `pool` as far as it needs. */
function drawFeatures(pool: number[], count: number, random: () => number): number[] {
  for (let i = 0; i < count && count < pool.length; i++) {
    const other = i + Math.floor(random() * (pool.length - i));
    [pool[i], pool[other]] = [pool[other], pool[i]];
  }
  return pool.slice(0, count).sort((a, b) => a - b);
}

/** Splits the node if that gains anything, and gives the children that may split in turn. */
function split({ tree, node, depth }: OpenNode, search: SplitSearch, growth: Growth): OpenNode[] {
  Object.assign(node, leafOf(search.total, growth));
  if (!search.best || depth === growth.maxDepth) return [];
  const sides = [search.best.left, search.best.right];
  const [left, right] = sides.map((stats) => leafOf(stats, growth));
  node.fork = { ...search.best.split, left, right };
  if (depth + 1 === growth.maxDepth) return [];
  const isMixed = (_: TreeNode, side: number): boolean => Math.abs(impurityOf(sides[side], growth)) >= Number.EPSILON;
  return [left, right].filter(isMixed).map((child) => ({ tree, node: child, depth: depth + 1 }));
}

export interface GrowOptions {
  readonly ensemble?: Ensemble;
  readonly onLevel?: (depth: number) => void;
}

export async function growTrees(growth: Growth, count: number, options: GrowOptions = {}): Promise<TreeNode[]> {
  const { blocks, binning, candidates, classes, weighted, rate, withReplacement } = growth;
  const { ensemble, onLevel } = options;
  const first = ensemble?.count ?? 0;
  const random = seededRandom(growth.seed, -1 - first);
  const treeSeed = Math.floor(seededRandom(growth.seed, 0)() * 2 ** 31);
  const pool = range(binning.categories.length);
  const stride = binning.bins * statisticsWidth(growth);
  const room = (Math.min(growth.maxMemoryInMB, MAX_HISTOGRAM_MB) * 2 ** 20) / Float64Array.BYTES_PER_ELEMENT;
  const nodesPerPass = Math.max(1, Math.floor(room / (stride * candidates)));
  const trees = range(count).map((): TreeNode => ({ prediction: 0, weight: 0, distribution: [] }));

  async function splitAll(group: readonly OpenNode[]): Promise<OpenNode[]> {
    const places = new Map(group.map(({ node }, place) => [node, place]));
    const growing = [...new Set(group.map(({ tree }) => tree))];
    const code: number[] = [];
    const roots = growing.map((tree) => appendRoute(code, trees[tree], binning.bins, (leaf) => places.get(leaf) ?? -1));
    const features = Int32Array.from(group.flatMap(() => drawFeatures(pool, candidates, random)));
    const totals = await blocks.sum(sumHistograms, {
      ...{ classes, weighted, rate, withReplacement, features, candidates, ensemble, bins: binning.bins },
      code: Int32Array.from(code),
      roots: Int32Array.from(roots),
      seeds: Int32Array.from(growing, (tree) => mix(treeSeed, first + tree)),
    });
    const histogram = (slot: number): Float64Array => totals.subarray(slot * stride, (slot + 1) * stride);
    return group.flatMap((open, place) => {
      const start = place * candidates;
      const search = new SplitSearch(growth, binning, histogram(start));
      for (let slot = start; slot < start + candidates; slot++) search.consider(features[slot], histogram(slot));
      return split(open, search, growth);
    });
  }

  for (let level = trees.map((node, tree): OpenNode => ({ tree, node, depth: 0 })); level.length > 0; ) {
    const next: OpenNode[][] = [];
    for (let at = 0; at < level.length; at += nodesPerPass)
      next.push(await splitAll(level.slice(at, at + nodesPerPass)));
    onLevel?.(level[0].depth + 1);
    level = next.flat();
  }
  return trees.map(pruned);
}

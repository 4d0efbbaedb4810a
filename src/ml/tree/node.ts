/** Fitted trees. */
import type { Vector } from '../../core/values/vectors.ts';
import { addInto, shares } from '../linalg/arrays.ts';
import { elementOf } from '../linalg/vectors.ts';

export interface Split {
  readonly feature: number;
  /** Values up to this go left, which are the bins up to `bin`. */
  readonly threshold: number;
  readonly bin: number;
  /** For a categorical feature, the categories that go left. */
  readonly categories?: readonly number[];
  readonly gain: number;
}

export interface TreeNode {
  prediction: number;
  /** The weight of the examples that came here. */
  weight: number;
  /** The share of each class among them. */
  distribution: readonly number[];
  fork?: Split & { readonly left: TreeNode; readonly right: TreeNode };
}

export function leafFor(root: TreeNode, features: Vector): TreeNode {
  let node = root;
  while (node.fork) {
    const { feature, threshold, categories, left, right } = node.fork;
    const value = elementOf(features, feature);
    node = (categories ? categories.includes(value) : value <= threshold) ? left : right;
  }
  return node;
}

export function nodesOf(node: TreeNode): TreeNode[] {
  return node.fork ? [node, ...nodesOf(node.fork.left), ...nodesOf(node.fork.right)] : [node];
}

export function depthOf({ fork }: TreeNode): number {
  return fork ? 1 + Math.max(depthOf(fork.left), depthOf(fork.right)) : 0;
}

/** As Spark does, makes a leaf of each fork whose two leaves predict the same. */
export function pruned(node: TreeNode): TreeNode {
  const { fork, ...leaf } = node;
  if (!fork) return node;
  const [left, right] = [pruned(fork.left), pruned(fork.right)];
  const isIdle = !left.fork && !right.fork && left.prediction === right.prediction;
  return isIdle ? { ...leaf, prediction: left.prediction } : { ...leaf, fork: { ...fork, left, right } };
}

/** Each feature's share of the gain. In a forest every tree counts the same, and in boosting by its gain. */
export function importances(trees: readonly TreeNode[], size: number, equalTrees: boolean): number[] {
  const totals = new Float64Array(size);
  for (const tree of trees) {
    const gains = new Float64Array(size);
    for (const { fork, weight } of nodesOf(tree)) if (fork) gains[fork.feature] += fork.gain * weight;
    addInto(totals, equalTrees ? Float64Array.from(shares(gains)) : gains);
  }
  return shares(totals);
}

export function describeTree({ fork, prediction }: TreeNode, indent: string): string {
  if (!fork) return `${indent}Predict: ${prediction}\n`;
  const { feature, threshold, categories, left, right } = fork;
  const [yes, no] = categories
    ? [`in {${categories}}`, `not in {${categories}}`]
    : [`<= ${threshold}`, `> ${threshold}`];
  const branch = (word: string, test: string, child: TreeNode): string =>
    `${indent}${word} (feature ${feature} ${test})\n${describeTree(child, `${indent} `)}`;
  return branch('If', yes, left) + branch('Else', no, right);
}

/** What every model made of trees tells about itself. */
import { DenseVector } from '../../core/values/vectors.ts';
import { depthOf, describeTree, importances, nodesOf } from './node.ts';
import type { Trees } from './training.ts';

export interface TreeInspection {
  /** Each feature's share of what the splits gained. */
  readonly featureImportances: DenseVector;
  readonly treeWeights: readonly number[];
  /** The depth of the deepest tree. A single leaf has depth 0. */
  readonly depth: number;
  /** The number of nodes in all trees. `totalNumNodes` is the same. */
  readonly numNodes: number;
  readonly totalNumNodes: number;
  /** The trees as nested conditions. */
  readonly toDebugString: string;
}

type ModelClass = abstract new (...args: never[]) => object;

function countNodes({ trees }: Trees): number {
  return trees.reduce((count, tree) => count + nodesOf(tree).length, 0);
}

/** Adds the inspection to the base class of a model. */
export function inspectable<Base extends ModelClass>(base: Base, how: 'averaged' | 'boosted'): Inspectable<Base> {
  const getters: { [Name in keyof TreeInspection]: (learned: Trees) => TreeInspection[Name] } = {
    featureImportances: ({ trees, numFeatures }) =>
      new DenseVector(importances(trees, numFeatures, how === 'averaged')),
    treeWeights: ({ weights }) => weights,
    depth: ({ trees }) => trees.reduce((most, tree) => Math.max(most, depthOf(tree)), 0),
    numNodes: countNodes,
    totalNumNodes: countNodes,
    toDebugString: ({ trees, weights }) =>
      trees.map((tree, i) => `Tree ${i} (weight ${weights[i]}):\n${describeTree(tree, '  ')}`).join(''),
  };
  for (const [name, read] of Object.entries(getters)) {
    Object.defineProperty(base.prototype, name, {
      get(this: { learned: Trees }) {
        return read(this.learned);
      },
    });
  }
  return base as never;
}

export type Inspectable<Base extends ModelClass> = Pick<Base, keyof Base> &
  (abstract new (
    ...args: ConstructorParameters<Base>
  ) => InstanceType<Base> & TreeInspection);

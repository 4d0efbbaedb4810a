/** From the parameters of a tree estimator to its trees. */
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { Fit } from '../pipeline/estimator.ts';
import { flag, fraction, PREDICTOR, real, SEED, type Spec, spec, type ValuesOf, whole } from '../pipeline/params.ts';
import type { TrainedClassifier } from '../pipeline/predictor.ts';
import { countClasses, withExamples } from '../training/examples.ts';
import { binned, findBins } from './bins.ts';
import { type Growth, growTrees } from './grow.ts';
import type { TreeNode } from './node.ts';
import { type Ensemble, scorersOf } from './residuals.ts';

export const TREE = {
  ...PREDICTOR,
  ...SEED,
  maxDepth: whole(5, 0, 30),
  maxBins: whole(32, 2, 2 ** 16),
  minInstancesPerNode: whole(1, 1),
  minWeightFractionPerNode: real(0, 0, 0.5),
  minInfoGain: real(0),
  maxMemoryInMB: whole(256),
  /** Spark's tuning of its own execution. They are accepted, and change nothing. */
  cacheNodeIds: flag(false),
  checkpointInterval: whole(10, -1),
};

const SUBSETS: Readonly<Record<string, (size: number) => number>> = {
  all: (size) => size,
  sqrt: Math.sqrt,
  log2: Math.log2,
  onethird: (size) => size / 3,
};

function subsetStrategy(fallback: string): Spec<string> {
  const isAmount = (text: string): boolean => /^[1-9]\d*$/.test(text) || (Number(text) > 0 && Number(text) <= 1);
  return spec(
    fallback,
    "'auto', 'all', 'sqrt', 'log2', 'onethird', or as a string a count or a share",
    (value) => typeof value === 'string' && (value === 'auto' || Object.hasOwn(SUBSETS, value) || isAmount(value)),
  );
}

export const FOREST = {
  ...TREE,
  numTrees: whole(20, 1),
  bootstrap: flag(true),
  subsamplingRate: fraction(1),
  featureSubsetStrategy: subsetStrategy('auto'),
};

export const BOOSTING = {
  ...TREE,
  maxIter: whole(20, 1),
  stepSize: fraction(0.1),
  subsamplingRate: fraction(1),
  featureSubsetStrategy: subsetStrategy('all'),
};

/** `numClasses` is 0 for regression. */
export interface Trees extends TrainedClassifier {
  readonly trees: readonly TreeNode[];
  readonly weights: readonly number[];
}

type TreeParams = ValuesOf<typeof TREE> & Partial<ValuesOf<typeof FOREST>> & Pick<Growth, 'impurity'>;

function countCandidates({ featureSubsetStrategy = 'all', numTrees = 1, impurity }: TreeParams, size: number): number {
  const automatic = numTrees === 1 ? 'all' : impurity === 'variance' ? 'onethird' : 'sqrt';
  const strategy = featureSubsetStrategy === 'auto' ? automatic : featureSubsetStrategy;
  const count = SUBSETS[strategy]?.(size) ?? Number(strategy) * (/^\d+$/.test(strategy) ? 1 : size);
  return Math.min(size, Math.max(1, Math.ceil(count)));
}

function train(
  dataset: DataFrame,
  params: TreeParams & { readonly isBinary?: boolean },
  fit: Fit,
  grow: (growth: Growth) => Promise<Pick<Trees, 'trees' | 'weights'>>,
): Promise<Trees> {
  return withExamples(dataset, params, fit, async (examples) => {
    if (params.isBinary) countClasses(examples, 2);
    const classes = params.impurity === 'variance' ? 0 : Math.max(2, countClasses(examples));
    const binning = await findBins(examples, params.maxBins, params.seed);
    const grown = await binned(examples, binning).cached((blocks) =>
      grow({
        ...params,
        blocks,
        binning,
        classes,
        weighted: Boolean(params.weightCol),
        minWeight: params.minWeightFractionPerNode * examples.weight,
        candidates: countCandidates(params, examples.size),
        rate: params.subsamplingRate ?? 1,
        withReplacement: params.bootstrap ?? false,
      }),
    );
    return { ...grown, numFeatures: examples.size, numClasses: params.isBinary ? 2 : classes };
  });
}

/** A decision tree is a forest of one, grown on all rows and features. */
export function trainForest(dataset: DataFrame, params: TreeParams, fit: Fit): Promise<Trees> {
  return train(dataset, params, fit, async (growth) => {
    const onLevel = (depth: number): void => fit.report(depth, Math.max(1, params.maxDepth));
    const trees = await growTrees(growth, params.numTrees ?? 1, { onLevel });
    return { trees, weights: trees.map(() => 1) };
  });
}

const TREES_PER_BROADCAST = 32;

export function trainBoosted(
  dataset: DataFrame,
  params: ValuesOf<typeof BOOSTING> & { readonly lossType: Ensemble['loss'] },
  fit: Fit,
): Promise<Trees> {
  const { lossType: loss, maxIter, stepSize } = params;
  return train(dataset, { ...params, impurity: 'variance', isBinary: loss === 'logistic' }, fit, async (growth) => {
    const trees: TreeNode[] = [];
    const weights: number[] = [];
    const scorersFrom = (start: number) => scorersOf(trees, weights, start, growth.binning.bins);
    let older: Ensemble['older'] | undefined;
    while (trees.length < maxIter) {
      const count = trees.length;
      const sealed = count - (count % TREES_PER_BROADCAST);
      if (!older || sealed === count) older = growth.blocks.rdd.context.broadcast(scorersFrom(0));
      const [tree] = await growTrees(growth, 1, { ensemble: { loss, count, older, recent: scorersFrom(sealed) } });
      weights.push(count === 0 ? 1 : stepSize);
      fit.report(trees.push(tree), maxIter);
    }
    return { trees, weights };
  });
}

import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { notImplemented } from '../../core/errors.ts';
import { INT } from '../../core/types.ts';
import type { Vector } from '../../core/values/vectors.ts';
import { argmax, dot } from '../linalg/arrays.ts';
import { affine } from '../linalg/vectors.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { choice, FEATURES, real, SEED, whole } from '../pipeline/params.ts';
import { predictionModel, type Trained } from '../pipeline/predictor.ts';
import type { Derivation } from '../pipeline/transformer.ts';
import { blockOf } from '../training/block.ts';
import { withExamples } from '../training/examples.ts';
import { clustersOf, squaredDistance, sumClusters } from './nearest.ts';
import { parallelCenters, randomCenters } from './seeding.ts';

const PARAMS = {
  ...FEATURES,
  ...SEED,
  k: whole(2, 2),
  maxIter: whole(20),
  tol: real(1e-4),
  initMode: choice('k-means||', 'random'),
  initSteps: whole(2, 1, 1000),
  distanceMeasure: choice('euclidean', 'cosine'),
};

export interface KMeansSummary {
  readonly k: number;
  readonly numIter: number;
  readonly clusterSizes: readonly number[];
  /** The sum of the squared distances from the rows to their centres. */
  readonly trainingCost: number;
}

interface Learned extends Trained {
  readonly centers: readonly Float64Array[];
  readonly summary: KMeansSummary;
}

/** A fitted `KMeans`. Its prediction is the index of the nearest centre. */
export class KMeansModel extends predictionModel(PARAMS)<Learned>() {
  #predictor: ((features: Vector) => number) | undefined;

  clusterCenters(): number[][] {
    return this.learned.centers.map((center) => [...center]);
  }

  get summary(): KMeansSummary {
    return this.learned.summary;
  }

  /** @internal */
  predictor(): (features: Vector) => number {
    this.#predictor ??= nearestOf(this.learned.centers);
    return this.#predictor;
  }

  /** @internal */
  override derive(): Derivation[] {
    return super.derive().map((derivation) => ({ ...derivation, type: INT }));
  }
}

/** The nearest centre has the largest `x · c - |c|² / 2`. Measuring from the first keeps far-off data exact. */
function nearestOf(centers: readonly Float64Array[]): (features: Vector) => number {
  const [origin] = centers;
  const moved = centers.map((center) => center.map((value, j) => value - origin[j]));
  const { values } = blockOf(moved);
  const offsets = moved.map((center) => -dot(center, origin) - dot(center, center) / 2);
  return (features) => argmax(affine(values, features, offsets));
}

/**
 * Groups rows around `k` centres.
 *
 * @example
 * const model = await new KMeans({ k: 3, seed: 1 }).fit(points);
 */
export class KMeans extends estimator(PARAMS)<KMeansModel>() {
  train(dataset: DataFrame, fit: Fit): Promise<KMeansModel> {
    const { k, maxIter, tol, seed, initMode, initSteps, distanceMeasure } = this.params;
    if (distanceMeasure === 'cosine') throw notImplemented('KMeans with the cosine distance');
    return withExamples(dataset, this.params, fit, async ({ blocks, size }) => {
      let centers = await (initMode === 'random' ? randomCenters : parallelCenters)(blocks, k, seed, initSteps);
      let clusters = clustersOf(centers, await blocks.sum(sumClusters, centers));
      let numIter = 0;
      for (let moves = true; moves && numIter < maxIter; ) {
        const gaps = clusters.means.map((mean, i) => squaredDistance(mean, centers[i]));
        moves = gaps.some((gap) => gap > tol * tol);
        centers = clusters.means;
        if (gaps.some((gap) => gap > 0)) clusters = clustersOf(centers, await blocks.sum(sumClusters, centers));
        fit.report(++numIter, maxIter, clusters.cost);
      }
      const summary = { k: centers.length, numIter, clusterSizes: clusters.sizes, trainingCost: clusters.cost };
      return new KMeansModel(this.given, { numFeatures: size, centers, summary });
    });
  }
}

import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { DenseVector, type Vector } from '../../core/values/vectors.ts';
import { invalidValue } from '../errors.ts';
import { argmax, range, softmax, sum } from '../linalg/arrays.ts';
import { DenseMatrix } from '../linalg/matrix.ts';
import { affine } from '../linalg/vectors.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { CLASSIFIER, choice, real } from '../pipeline/params.ts';
import { classificationModel, type Scoring, type TrainedClassifier } from '../pipeline/predictor.ts';
import { addRow, type Block, weightAt } from '../training/block.ts';
import { countClasses, type Examples, withExamples } from '../training/examples.ts';
import { momentsOf } from '../training/moments.ts';

const PARAMS = {
  ...CLASSIFIER,
  smoothing: real(1),
  modelType: choice('multinomial', 'complement', 'bernoulli', 'gaussian'),
};

type ModelType = typeof PARAMS.modelType.fallback;

/** The matrices have a row for each class. */
interface Learned extends TrainedClassifier {
  readonly pi: Float64Array;
  readonly theta: Float64Array;
  readonly sigma: Float64Array;
}

function checkFeatures(column: string, modelType: ModelType, values: Iterable<number>): void {
  if (modelType === 'gaussian') return;
  const isBinary = modelType === 'bernoulli';
  for (const value of values) {
    if (isBinary ? value === 0 || value === 1 : value >= 0) continue;
    const needs = isBinary ? 'features of 0 or 1' : 'features of 0 or more';
    throw invalidValue(column, `holds ${value}`, `The ${modelType} model needs ${needs}: rescale, or use 'gaussian'`);
  }
}

function rowOf(matrix: Float64Array, row: number, size: number): Float64Array {
  return matrix.subarray(row * size, (row + 1) * size);
}

function logLikelihoods(modelType: ModelType, learned: Learned): (features: Vector) => number[] {
  const { pi, theta, sigma, numFeatures: size } = learned;
  if (modelType === 'multinomial') return (features) => affine(theta, features, pi);
  if (modelType === 'complement') {
    const zeros = new Float64Array(pi.length);
    return (features) => {
      const scores = affine(theta, features, zeros);
      const most = scores[argmax(scores)];
      const logTotal = most + Math.log(sum(scores.map((score) => Math.exp(score - most))));
      return scores.map((score) => score - logTotal);
    };
  }
  if (modelType === 'bernoulli') {
    const absent = theta.map((present) => Math.log1p(-Math.exp(present)));
    const odds = theta.map((present, at) => present - absent[at]);
    const base = pi.map((prior, k) => prior + sum(rowOf(absent, k, size)));
    return (features) => affine(odds, features, base);
  }
  const base = pi.map((prior, k) => prior - sum(rowOf(sigma, k, size).map(Math.log)) / 2);
  return (features) => {
    const x = features.toArray();
    const distance = (k: number): number => sum(x.map((v, j) => (v - theta[k * size + j]) ** 2 / sigma[k * size + j]));
    return Array.from(base, (score, k) => score - distance(k) / 2);
  };
}

/** A fitted `NaiveBayes`. */
export class NaiveBayesModel extends classificationModel(PARAMS)<Learned>() {
  #scoring: Scoring | undefined;

  /** The log of each class's prior. */
  get pi(): DenseVector {
    return new DenseVector([...this.learned.pi]);
  }

  /** By class and feature: the log of the likelihood, or the mean where the model is Gaussian. */
  get theta(): DenseMatrix {
    return new DenseMatrix(this.numClasses, this.numFeatures, this.learned.theta, true);
  }

  /** The variances of a Gaussian model. */
  get sigma(): DenseMatrix {
    const { sigma } = this.learned;
    return new DenseMatrix(sigma.length && this.numClasses, sigma.length && this.numFeatures, sigma, true);
  }

  /** @internal */
  scoring(): Scoring {
    if (this.#scoring) return this.#scoring;
    const { featuresCol, modelType } = this.params;
    const score = logLikelihoods(modelType, this.learned);
    const raw = (features: Vector): number[] => {
      checkFeatures(featuresCol, modelType, features.values);
      return score(features);
    };
    this.#scoring = { raw, probabilities: softmax };
    return this.#scoring;
  }
}

interface Tally {
  readonly column: string;
  readonly modelType: ModelType;
  readonly classes: number;
  readonly size: number;
  readonly squared: boolean;
}

/** For each class the sum of each feature, or of its square, and then the weight of each class. */
function sumByClass(blocks: Iterable<Block>, { column, modelType, classes, size, squared }: Tally): Float64Array {
  const totals = new Float64Array(classes * (size + 1));
  for (const given of blocks) {
    checkFeatures(column, modelType, given.values);
    const block = squared ? { ...given, values: given.values.map((value) => value * value) } : given;
    for (let row = 0; row < block.rows; row++) {
      addRow(block, row, weightAt(block, row), totals, block.labels[row] * size);
      totals[classes * size + block.labels[row]] += weightAt(block, row);
    }
  }
  return totals;
}

/** Spark adds this share of the largest variance to all, so that none is 0. */
const VARIANCE_FLOOR = 1e-9;

/**
 * Naive Bayes: multinomial, complement, Bernoulli or Gaussian.
 *
 * @example
 * const model = await new NaiveBayes({ smoothing: 0.5 }).fit(wordCounts);
 */
export class NaiveBayes extends estimator(PARAMS)<NaiveBayesModel>() {
  train(dataset: DataFrame, fit: Fit): Promise<NaiveBayesModel> {
    return withExamples(dataset, this.params, fit, async (examples) => {
      const { featuresCol: column, modelType } = this.params;
      const [classes, size] = [countClasses(examples), examples.size];
      const tally = { column, modelType, classes, size, squared: false };
      const totals = await examples.blocks.sum(sumByClass, tally);
      const [sums, weights] = [totals.subarray(0, -classes), totals.subarray(-classes)];
      const fitted =
        modelType === 'gaussian' ? await gaussian(examples, tally, sums, weights) : this.#discrete(sums, weights);
      return new NaiveBayesModel(this.given, { numFeatures: size, numClasses: classes, ...fitted });
    });
  }

  #discrete(sums: Float64Array, weights: Float64Array): Pick<Learned, 'pi' | 'theta' | 'sigma'> {
    const { smoothing, modelType } = this.params;
    const classes = weights.length;
    const size = sums.length / classes;
    const isComplement = modelType === 'complement';
    const ofOthers = (at: number): number => sum(range(classes).map((k) => sums[k * size + (at % size)])) - sums[at];
    const counts = isComplement ? sums.map((_, at) => ofOthers(at)) : sums;
    const totals = weights.map((weight, k) =>
      modelType === 'bernoulli' ? weight + 2 * smoothing : sum(rowOf(counts, k, size)) + size * smoothing,
    );
    const sign = isComplement ? -1 : 1;
    const all = sum(weights) + classes * smoothing;
    return {
      // A class that no row has is never predicted.
      pi: weights.map((weight) => (weight > 0 ? Math.log((weight + smoothing) / all) : -Infinity)),
      theta: counts.map((count, at) => sign * Math.log((count + smoothing) / totals[Math.floor(at / size)])),
      sigma: new Float64Array(0),
    };
  }
}

async function gaussian(
  examples: Examples,
  tally: Tally,
  sums: Float64Array,
  weights: Float64Array,
): Promise<Pick<Learned, 'pi' | 'theta' | 'sigma'>> {
  const { size, rows, weight } = examples;
  const squares = await examples.blocks.sum(sumByClass, { ...tally, squared: true });
  const deviation = (await momentsOf(examples)).deviation.subarray(0, size);
  const floor = (VARIANCE_FLOOR * deviation[argmax(deviation)] ** 2 * (rows - 1)) / rows || VARIANCE_FLOOR;
  const perWeight = (total: number, at: number): number => total / (weights[Math.floor(at / size)] || 1);
  const theta = sums.map(perWeight);
  return {
    pi: weights.map((each) => Math.log(each / weight)),
    theta,
    sigma: theta.map((mean, at) => floor + Math.max(0, perWeight(squares[at], at) - mean * mean)),
  };
}

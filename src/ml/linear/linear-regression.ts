import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { notImplemented } from '../../core/errors.ts';
import { DenseVector, type Vector } from '../../core/values/vectors.ts';
import { addInto, choleskySolve, dot } from '../linalg/arrays.ts';
import { affine } from '../linalg/vectors.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { choice, PREDICTOR } from '../pipeline/params.ts';
import { predictionModel, type Trained } from '../pipeline/predictor.ts';
import { type Examples, withExamples } from '../training/examples.ts';
import { MAX_SQUARE, type Moments, meanProducts, momentsOf, reciprocals } from '../training/moments.ts';
import { type Evaluation, minimize, type Objective, type Solution } from './minimize.ts';
import {
  elasticNet,
  LINEAR,
  linearObjective,
  type Standardization,
  squaredLoss,
  summaryOf,
  type TrainingSummary,
  unstandardized,
} from './objective.ts';

const PARAMS = {
  ...PREDICTOR,
  ...LINEAR,
  solver: choice('auto', 'normal', 'l-bfgs'),
  loss: choice('squaredError', 'huber'),
};

/** How a regression fits the rows that it learned from. */
export interface RegressionSummary extends TrainingSummary {
  readonly numInstances: number;
  readonly meanSquaredError: number;
  readonly rootMeanSquaredError: number;
  readonly r2: number;
}

interface Learned extends Trained {
  readonly coefficients: Float64Array;
  readonly intercept: number;
  readonly summary: RegressionSummary;
}

/** A fitted `LinearRegression`. */
export class LinearRegressionModel extends predictionModel(PARAMS)<Learned>() {
  get coefficients(): DenseVector {
    return new DenseVector([...this.learned.coefficients]);
  }

  get intercept(): number {
    return this.learned.intercept;
  }

  get summary(): RegressionSummary {
    return this.learned.summary;
  }

  /** @internal */
  predictor(): (features: Vector) => number {
    const { coefficients, intercept } = this.learned;
    return (features) => affine(coefficients, features, [intercept])[0];
  }
}

/** Least squares over standardised features and a standardised label. */
interface Scaled {
  readonly how: Standardization;
  readonly labelScale: number;
  readonly objective: Objective;
  /** The normal equations, where they were made. */
  readonly equations?: { readonly matrix: Float64Array; readonly right: Float64Array };
}

function meanSquaredLoss(examples: Examples): Objective {
  const { size } = examples;
  const asGiven = { sets: 1, center: new Float64Array(size), scale: new Float64Array(size).fill(1), intercepts: true };
  return linearObjective(examples, squaredLoss, asGiven);
}

/** Passes over the data at each step. Spark scales by the deviation of a sample here. */
function iterative(examples: Examples, { mean, deviation }: Moments, center: Float64Array): Scaled {
  const { size } = examples;
  const labelScale = deviation[size] || Math.abs(mean[size]);
  const how = { sets: 1, center, scale: reciprocals(deviation.subarray(0, size)), intercepts: false };
  const unscaled = linearObjective(examples, squaredLoss, how);
  const objective = async (x: Float64Array): Promise<Evaluation> => {
    const { loss, gradient } = await unscaled(x.map((value, j) => (j < size ? value * labelScale : center[size])));
    return { loss: loss / labelScale ** 2, gradient: gradient.map((slope) => slope / labelScale) };
  };
  return { how, labelScale, objective };
}

/** Passes over the data once. Spark scales by the deviation of the population here. */
async function normal(examples: Examples, { mean, deviation }: Moments, center: Float64Array): Promise<Scaled> {
  const { size } = examples;
  const n = size + 1;
  const covariance = await meanProducts(examples, mean, "Use solver: 'l-bfgs'");
  const spread = deviation.map((value, j) => (value === 0 ? 0 : Math.sqrt(covariance[j * n + j])));
  spread[size] ||= Math.abs(mean[size]);
  const scale = reciprocals(spread);
  const product = (i: number, j: number): number =>
    (covariance[i * n + j] + (mean[i] - center[i]) * (mean[j] - center[j])) * scale[i] * scale[j];
  const matrix = new Float64Array(size * size).map((_, at) => product(Math.floor(at / size), at % size));
  const right = new Float64Array(size).map((_, j) => product(size, j));
  const objective = (x: Float64Array): Evaluation => {
    const fitted = x.map((_, i) => (i < size ? dot(matrix.subarray(i * size, (i + 1) * size), x) : 0));
    const loss = (product(size, size) + dot(fitted, x)) / 2 - dot(right, x);
    addInto(fitted.subarray(0, size), right, -1);
    return { loss, gradient: fitted };
  };
  const how = { sets: 1, center, scale: scale.subarray(0, size), intercepts: false };
  return { how, labelScale: spread[size], objective, equations: { matrix, right } };
}

/** The exact solution under an L2 penalty. There is none where features repeat each other. */
function solveExactly({ matrix, right }: NonNullable<Scaled['equations']>, l2: Float64Array): Solution | undefined {
  const size = right.length;
  const x = new Float64Array(size + 1);
  x.set(right);
  const penalized = matrix.slice();
  // A constant feature has a row of zeros, and gets the coefficient 0.
  for (let j = 0; j < size; j++) penalized[j * size + j] = matrix[j * size + j] + l2[j] || 1;
  return choleskySolve(penalized, x.subarray(0, size)) ? { x, history: [0] } : undefined;
}

/**
 * Least squares, with an elastic-net penalty.
 *
 * @example
 * const model = await new LinearRegression({ regParam: 0.3, elasticNetParam: 0.8 }).fit(training);
 */
export class LinearRegression extends estimator(PARAMS)<LinearRegressionModel>() {
  train(dataset: DataFrame, fit: Fit): Promise<LinearRegressionModel> {
    if (this.params.loss === 'huber') throw notImplemented('The Huber loss');
    return withExamples(dataset, this.params, fit, async (examples) => {
      const { size, rows } = examples;
      const moments = await momentsOf(examples);
      const center = this.params.fitIntercept ? moments.mean : new Float64Array(size + 1);
      const baseline = new Float64Array(size + 1).fill(center[size], size);
      const isConstant = moments.deviation[size] === 0 && center[size] === moments.mean[size];
      const { x, history } = isConstant
        ? { x: baseline, history: [0] }
        : await this.#solve(examples, moments, center, fit);
      const [left, total] = await Promise.all([x, baseline].map(meanSquaredLoss(examples)));
      const summary = {
        ...summaryOf(history),
        numInstances: rows,
        meanSquaredError: 2 * left.loss,
        rootMeanSquaredError: Math.sqrt(2 * left.loss),
        r2: 1 - left.loss / total.loss,
      };
      const learned = { numFeatures: size, coefficients: x.slice(0, size), intercept: x[size], summary };
      return new LinearRegressionModel(this.given, learned);
    });
  }

  async #solve(examples: Examples, moments: Moments, center: Float64Array, fit: Fit): Promise<Solution> {
    const { solver, regParam } = this.params;
    const { size } = examples;
    const isNormal = solver === 'normal' || (solver === 'auto' && size <= MAX_SQUARE);
    const { how, labelScale, objective, equations } = await (isNormal ? normal : iterative)(examples, moments, center);
    const penalty = elasticNet({ ...this.params, regParam: regParam / labelScale }, how);
    const exact = equations && !penalty.l1 ? solveExactly(equations, penalty.l2) : undefined;
    const { x, history } = exact ?? (await minimize({ objective, start: new Float64Array(size + 1), ...penalty }, fit));
    const inLabelUnits = x.map((value, j) => (j < size ? value * labelScale : center[size]));
    return { x: unstandardized(inLabelUnits, how), history };
  }
}

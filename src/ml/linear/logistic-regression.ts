import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { DenseVector } from '../../core/values/vectors.ts';
import { invalidParameter } from '../errors.ts';
import { argmax, range, sigmoid, softmax, sum } from '../linalg/arrays.ts';
import { DenseMatrix } from '../linalg/matrix.ts';
import { affine } from '../linalg/vectors.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { CLASSIFIER, choice, real } from '../pipeline/params.ts';
import { classificationModel, type Scoring, type TrainedClassifier } from '../pipeline/predictor.ts';
import { type Block, weightAt } from '../training/block.ts';
import { countClasses, type Examples, withExamples } from '../training/examples.ts';
import { momentsOf, reciprocals } from '../training/moments.ts';
import { minimize, type Solution } from './minimize.ts';
import {
  binomialLoss,
  elasticNet,
  LINEAR,
  linearObjective,
  multinomialLoss,
  summaryOf,
  type TrainingSummary,
  unstandardized,
} from './objective.ts';

const PARAMS = {
  ...CLASSIFIER,
  ...LINEAR,
  threshold: real(0.5, 0, 1),
  family: choice('auto', 'binomial', 'multinomial'),
};

interface Learned extends TrainedClassifier {
  readonly multinomial: boolean;
  /** One row for each class, or a single row where the model is binomial. */
  readonly coefficients: Float64Array;
  readonly intercepts: Float64Array;
  readonly summary: TrainingSummary;
}

/** A fitted `LogisticRegression`. */
export class LogisticRegressionModel extends classificationModel(PARAMS)<Learned>() {
  get coefficients(): DenseVector {
    return new DenseVector([...this.#binomial('coefficientMatrix').coefficients]);
  }

  get intercept(): number {
    return this.#binomial('interceptVector').intercepts[0];
  }

  get coefficientMatrix(): DenseMatrix {
    return new DenseMatrix(this.learned.intercepts.length, this.numFeatures, this.learned.coefficients, true);
  }

  get interceptVector(): DenseVector {
    return new DenseVector([...this.learned.intercepts]);
  }

  get summary(): TrainingSummary {
    return this.learned.summary;
  }

  /** @internal */
  scoring(): Scoring {
    const { coefficients, intercepts, multinomial } = this.learned;
    if (multinomial) return { raw: (features) => affine(coefficients, features, intercepts), probabilities: softmax };
    return {
      raw: (features) => {
        const [margin] = affine(coefficients, features, intercepts);
        return [-margin, margin];
      },
      probabilities: (raw) => raw.map(sigmoid),
    };
  }

  /** @internal */
  override classThresholds(): readonly number[] | undefined {
    const { threshold, thresholds } = this.params;
    return thresholds ?? (this.learned.multinomial ? undefined : [1 - threshold, threshold]);
  }

  #binomial(instead: string): Learned {
    if (this.learned.multinomial) throw invalidParameter(`This model is multinomial. Read its ${instead} instead.`);
    return this.learned;
  }
}

function classWeights(blocks: Iterable<Block>, classes: number): Float64Array {
  const weights = new Float64Array(classes);
  for (const block of blocks) {
    for (let row = 0; row < block.rows; row++) weights[block.labels[row]] += weightAt(block, row);
  }
  return weights;
}

/** Takes away their mean from `count` values that lie `stride` apart. */
function recenter(values: Float64Array, start: number, stride: number, count: number): void {
  const positions = range(count).map((k) => start + k * stride);
  const mean = sum(positions.map((at) => values[at])) / count;
  for (const at of positions) values[at] -= mean;
}

/**
 * Binomial and multinomial logistic regression, with an elastic-net penalty.
 *
 * @example
 * const model = await new LogisticRegression({ maxIter: 20, regParam: 0.01 }).fit(training);
 */
export class LogisticRegression extends estimator(PARAMS)<LogisticRegressionModel>() {
  train(dataset: DataFrame, fit: Fit): Promise<LogisticRegressionModel> {
    const { family } = this.params;
    return withExamples(dataset, this.params, fit, async (examples) => {
      const numClasses = Math.max(2, countClasses(examples, family === 'binomial' ? 2 : undefined));
      const multinomial = family === 'multinomial' || numClasses > 2;
      const sets = multinomial ? numClasses : 1;
      const { x, history } = await this.#solve(examples, numClasses, sets, fit);
      return new LogisticRegressionModel(this.given, {
        numFeatures: examples.size,
        numClasses,
        multinomial,
        coefficients: x.slice(0, -sets),
        intercepts: x.slice(-sets),
        summary: summaryOf(history),
      });
    });
  }

  async #solve(examples: Examples, numClasses: number, sets: number, fit: Fit): Promise<Solution> {
    const { fitIntercept, regParam } = this.params;
    const { size, blocks } = examples;
    const counts = await blocks.sum(classWeights, numClasses);
    const start = new Float64Array(sets * (size + 1));
    const intercepts = start.subarray(-sets);
    if (fitIntercept && counts.filter((count) => count > 0).length === 1) {
      if (sets > 1) intercepts[argmax(counts)] = Infinity;
      else intercepts[0] = counts[1] > 0 ? Infinity : -Infinity;
      return { x: start, history: [0] };
    }
    if (fitIntercept) intercepts.set(sets > 1 ? counts.map(Math.log1p) : [Math.log(counts[1] / counts[0])]);
    if (sets > 1) recenter(intercepts, 0, 1, sets);

    const { mean, deviation } = await momentsOf(examples);
    const center = fitIntercept ? mean : new Float64Array(size);
    const how = { sets, center, scale: reciprocals(deviation.subarray(0, size)), intercepts: fitIntercept };
    const objective = linearObjective(examples, sets > 1 ? multinomialLoss : binomialLoss, how);
    const solution = await minimize({ objective, start, ...elasticNet(this.params, how) }, fit);
    const x = unstandardized(solution.x, how);
    // A softmax is blind to what all classes share. Where no penalty settles that, Spark picks the centred solution.
    if (sets > 1) recenter(x, sets * size, 1, sets);
    if (sets > 1 && regParam === 0) for (let j = 0; j < size; j++) recenter(x, j, size, sets);
    return { ...solution, x };
  }
}

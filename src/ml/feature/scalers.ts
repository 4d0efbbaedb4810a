import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { DenseVector, SparseVector, type Vector } from '../../core/values/vectors.ts';
import { invalidParameter } from '../errors.ts';
import { range } from '../linalg/arrays.ts';
import { compressed, scaled } from '../linalg/vectors.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { flag, ONE_COLUMN, real } from '../pipeline/params.ts';
import { type Derivation, model } from '../pipeline/transformer.ts';
import { type Block, forEachStored } from '../training/block.ts';
import { withExamples } from '../training/examples.ts';
import { type Moments, momentsOf, reciprocals } from '../training/moments.ts';
import { mapVectors, withVectors } from './vector-stage.ts';

const STANDARD = { ...ONE_COLUMN, withMean: flag(false), withStd: flag(true) };

/** A fitted `StandardScaler`. */
export class StandardScalerModel extends model(STANDARD)<Moments>() {
  get mean(): DenseVector {
    return new DenseVector([...this.learned.mean]);
  }

  get std(): DenseVector {
    return new DenseVector([...this.learned.deviation]);
  }

  /** @internal */
  derive(): Derivation[] {
    const { mean, deviation } = this.learned;
    const factors = this.params.withStd ? reciprocals(deviation) : deviation.map(() => 1);
    const centered = (vector: Vector): Vector =>
      new DenseVector(vector.toArray().map((value, j) => (value - mean[j]) * factors[j]));
    return mapVectors(this, mean.length, this.params.withMean ? centered : (vector) => scaled(vector, factors));
  }
}

/**
 * Scales each feature to a standard deviation of 1, and `withMean` moves its mean to 0.
 *
 * @example
 * new StandardScaler({ inputCol: 'features', outputCol: 'scaled', withMean: true });
 */
export class StandardScaler extends estimator(STANDARD)<StandardScalerModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<StandardScalerModel> {
    const { mean, deviation } = await withVectors(this, dataset, fit, momentsOf);
    return new StandardScalerModel(this.given, { mean: mean.slice(0, -1), deviation: deviation.slice(0, -1) });
  }
}

const MIN_MAX = { ...ONE_COLUMN, min: real(0, -Infinity), max: real(1, -Infinity) };

interface Extremes {
  readonly least: Float64Array;
  readonly most: Float64Array;
}

/** A fitted `MinMaxScaler`. */
export class MinMaxScalerModel extends model(MIN_MAX)<Extremes>() {
  get originalMin(): DenseVector {
    return new DenseVector([...this.learned.least]);
  }

  get originalMax(): DenseVector {
    return new DenseVector([...this.learned.most]);
  }

  /** @internal */
  derive(): Derivation[] {
    const { min, max } = this.params;
    const { least, most } = this.learned;
    if (min >= max)
      throw invalidParameter(`\`min\` of MinMaxScaler must be below \`max\`, but they are ${min} and ${max}.`);
    const rescale = (value: number, j: number): number => {
      if (most[j] !== least[j]) return (value - least[j]) * ((max - min) / (most[j] - least[j])) + min;
      return Number.isNaN(value) ? value : (min + max) / 2;
    };
    return mapVectors(this, least.length, (vector) => {
      const all = vector.toArray().map(rescale);
      const indices = range(all.length).filter((j) => all[j] !== 0);
      return compressed(
        new SparseVector(
          all.length,
          indices,
          all.filter((value) => value !== 0),
        ),
      );
    });
  }
}

/** No comparison with NaN holds, which leaves it out. */
function findExtremes(blocks: Iterable<Block>, size: number): Extremes {
  const [least, most, stored] = [Infinity, -Infinity, 0].map((value) => new Float64Array(size).fill(value));
  const see = (j: number, value: number): void => {
    if (value < least[j]) least[j] = value;
    if (value > most[j]) most[j] = value;
    stored[j]++;
  };
  let rows = 0;
  for (const block of blocks) {
    for (let row = 0; row < block.rows; row++) forEachStored(block, row, see);
    rows += block.rows;
  }
  for (let j = 0; j < size; j++) if (stored[j] < rows) see(j, 0);
  return { least, most };
}

function mergeExtremes(a: Extremes, b: Extremes): Extremes {
  return {
    least: a.least.map((value, j) => Math.min(value, b.least[j])),
    most: a.most.map((value, j) => Math.max(value, b.most[j])),
  };
}

/**
 * Moves each feature into the range from `min` to `max`. NaN stays NaN.
 *
 * @example
 * new MinMaxScaler({ inputCol: 'features', outputCol: 'scaled' });
 */
export class MinMaxScaler extends estimator(MIN_MAX)<MinMaxScalerModel>() {
  train(dataset: DataFrame, fit: Fit): Promise<MinMaxScalerModel> {
    const columns = { featuresCol: this.required('inputCol'), lenient: true };
    return withExamples(dataset, columns, fit, async ({ blocks, size }) => {
      return new MinMaxScalerModel(this.given, await blocks.reduce(findExtremes, size, mergeExtremes));
    });
  }
}

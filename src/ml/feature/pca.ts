import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { DenseVector } from '../../core/values/vectors.ts';
import { invalidValue } from '../errors.ts';
import { range, shares } from '../linalg/arrays.ts';
import { DenseMatrix } from '../linalg/matrix.ts';
import { affine } from '../linalg/vectors.ts';
import { estimator, type Fit } from '../pipeline/estimator.ts';
import { ONE_COLUMN, optional, whole } from '../pipeline/params.ts';
import { type Derivation, model } from '../pipeline/transformer.ts';
import { meanProducts, momentsOf } from '../training/moments.ts';
import { mapVectors, withVectors } from './vector-stage.ts';

const PARAMS = { ...ONE_COLUMN, k: optional(whole(1, 1)) };

interface Learned {
  /** One component after the other. */
  readonly components: Float64Array;
  readonly explained: readonly number[];
}

/** A fitted `PCA`. */
export class PCAModel extends model(PARAMS)<Learned>() {
  /** The principal components, one a column. */
  get pc(): DenseMatrix {
    const { components, explained } = this.learned;
    return new DenseMatrix(components.length / explained.length, explained.length, components);
  }

  /** The share of the variance that each component has. */
  get explainedVariance(): DenseVector {
    return new DenseVector([...this.learned.explained]);
  }

  /** @internal */
  derive(): Derivation[] {
    const { components, explained } = this.learned;
    const k = explained.length;
    const zeros = new Float64Array(k);
    return mapVectors(this, components.length / k, (vector) => new DenseVector(affine(components, vector, zeros)), k);
  }
}

/** A component's sign is arbitrary. Its first element is made negative, as that of Spark's first component is. */
function oriented(component: number[]): number[] {
  return component.find((value) => value !== 0)! < 0 ? component : component.map((value) => 0 - value);
}

/**
 * Projects vectors onto their `k` principal components. As in Spark, it does not centre them.
 *
 * @example
 * new PCA({ k: 2, inputCol: 'features', outputCol: 'projected' });
 */
export class PCA extends estimator(PARAMS)<PCAModel>() {
  train(dataset: DataFrame, fit: Fit): Promise<PCAModel> {
    const k = this.required('k');
    return withVectors(this, dataset, fit, async (examples) => {
      const { size, featuresField } = examples;
      if (k > size) throw invalidValue(featuresField.name, `has ${size} features`, `Choose a smaller k than ${k}`);
      const covariance = await meanProducts(examples, (await momentsOf(examples)).mean, 'Select fewer first');
      const { SingularValueDecomposition } = await import('ml-matrix');
      const rows = range(size).map((i) => covariance.subarray(i * (size + 1), i * (size + 1) + size));
      const { leftSingularVectors, diagonal } = new SingularValueDecomposition(rows);
      const components = Float64Array.from(range(k).flatMap((i) => oriented(leftSingularVectors.getColumn(i))));
      return new PCAModel(this.given, { components, explained: shares(diagonal).slice(0, k) });
    });
  }
}

/** The models that give a prediction for a vector of features. */
import { DOUBLE, VECTOR } from '../../core/types.ts';
import { DenseVector, type Vector } from '../../core/values/vectors.ts';
import { invalidParameter } from '../errors.ts';
import { argmax } from '../linalg/arrays.ts';
import { nominalMetadata, vectorMetadata } from './attributes.ts';
import { featuresIn, VECTORS } from './columns.ts';
import type { CLASSIFIER, FEATURES, ValuesOf } from './params.ts';
import { type StageClass, withParams } from './stage.ts';
import { type Derivation, Model } from './transformer.ts';

type Features = Vector | readonly number[];

export interface Trained {
  readonly numFeatures: number;
}

/** A model that gives one number. */
export abstract class PredictionModel<P extends ValuesOf<typeof FEATURES>, L extends Trained> extends Model<P, L> {
  get numFeatures(): number {
    return this.learned.numFeatures;
  }

  /** The prediction for one vector, with no session. */
  predict(features: Features): number {
    return this.predictor()(this.checked(features));
  }

  /**
   * It runs on the executors too, so it must not refer to the model.
   * @internal
   */
  abstract predictor(): (features: Vector) => number;

  /** @internal */
  derive(): Derivation[] {
    return [{ ...this.ofFeatures(this.predictor()), output: this.params.predictionCol, type: DOUBLE }];
  }

  /** @internal */
  checked(features: Features): Vector {
    return featuresIn(this.params.featuresCol, features, this.numFeatures);
  }

  /** @internal */
  ofFeatures(score: (features: Vector) => unknown): Pick<Derivation, 'inputs' | 'kind' | 'compute'> {
    const name = this.params.featuresCol;
    const size = this.numFeatures;
    return { inputs: [name], kind: VECTORS, compute: (value) => score(featuresIn(name, value, size)) };
  }
}

/** A classifier's score for each class, and how scores become probabilities. */
export interface Scoring {
  readonly raw: (features: Vector) => number[];
  readonly probabilities: (raw: number[]) => number[];
}

export interface TrainedClassifier extends Trained {
  readonly numClasses: number;
}

/** A model that gives a class, with a score and a probability for each. */
export abstract class ClassificationModel<
  P extends ValuesOf<typeof CLASSIFIER>,
  L extends TrainedClassifier,
> extends PredictionModel<P, L> {
  get numClasses(): number {
    return this.learned.numClasses;
  }

  predictRaw(features: Features): DenseVector {
    return new DenseVector(this.scoring().raw(this.checked(features)));
  }

  predictProbability(features: Features): DenseVector {
    return new DenseVector(this.scoring().probabilities(this.predictRaw(features).toArray()));
  }

  /** @internal */
  abstract scoring(): Scoring;

  /** @internal */
  classThresholds(): readonly number[] | undefined {
    return this.params.thresholds;
  }

  /** @internal */
  predictor(): (features: Vector) => number {
    const { raw, probabilities } = this.scoring();
    const thresholds = this.classThresholds();
    if (!thresholds) return (features) => argmax(raw(features));
    if (thresholds.length !== this.numClasses) {
      throw invalidParameter(`\`thresholds\` has ${thresholds.length} values for ${this.numClasses} classes.`);
    }
    return (features) => argmax(probabilities(raw(features)).map((chance, i) => chance / thresholds[i] || 0));
  }

  /** @internal */
  override derive(): Derivation[] {
    const { raw, probabilities } = this.scoring();
    const { rawPredictionCol, probabilityCol } = this.params;
    const perClass = (output: string, score: (features: Vector) => number[]): Derivation => ({
      ...this.ofFeatures((features) => new DenseVector(score(features))),
      output,
      type: VECTOR,
      metadata: () => vectorMetadata(this.numClasses),
    });
    return [
      perClass(rawPredictionCol, raw),
      perClass(probabilityCol, (features) => probabilities(raw(features))),
      { ...super.derive()[0], metadata: () => nominalMetadata(this.numClasses) },
    ];
  }
}

export function predictionModel<S extends typeof FEATURES>(
  specs: S,
): <L extends Trained>() => StageClass<S, PredictionModel<ValuesOf<S>, L>, [L]> {
  return () => withParams(PredictionModel, specs);
}

export function classificationModel<S extends typeof CLASSIFIER>(
  specs: S,
): <L extends TrainedClassifier>() => StageClass<S, ClassificationModel<ValuesOf<S>, L>, [L]> {
  return () => withParams(ClassificationModel, specs);
}

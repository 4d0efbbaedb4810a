import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { callSite, SparkError } from '../../core/errors.ts';
import type { Specs, ValuesOf } from './params.ts';
import { type ParamMap, Stage, type StageClass, withParams } from './stage.ts';
import { frameArgument, type Transformer } from './transformer.ts';

/** One finished step of a long fit. */
export interface Progress {
  /** The class of the estimator, such as `KMeans`. */
  readonly stage: string;
  readonly iteration: number;
  /** The most steps that there can be. A fit that converges ends sooner. */
  readonly total: number;
  /** What is being minimised, where the algorithm computes it. */
  readonly loss?: number;
}

export interface FitOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Values that hold for this fit alone. */
  readonly params?: ParamMap;
}

/** One call of `fit`, as the algorithm sees it. */
export interface Fit extends Omit<FitOptions, 'params'> {
  report(iteration: number, total: number, loss?: number): void;
}

/** A stage that learns a model from a DataFrame. */
export abstract class Estimator<P extends object = object, M extends Transformer = Transformer> extends Stage<P> {
  /**
   * Learns a model.
   *
   * @example
   * const model = await new KMeans({ k: 3 }).fit(points, { onProgress: console.log });
   */
  async fit(dataset: DataFrame, { params, signal, onProgress }: FitOptions = {}): Promise<M> {
    const origin = callSite();
    const report: Fit['report'] = (iteration, total, loss) =>
      onProgress?.({ stage: this.kind, iteration, total, loss });
    try {
      const model = await this.copy(params).train(frameArgument(dataset), { signal, onProgress, report });
      return model.withUid(this.uid);
    } catch (error) {
      throw error instanceof SparkError ? error.at(origin) : error;
    }
  }

  /** What `fit` runs, on a copy of this stage. */
  abstract train(dataset: DataFrame, fit: Fit): Promise<M>;
}

/** The base class of an estimator: `class E extends estimator(PARAMS)<ItsModel>() {}`. */
export function estimator<S extends Specs>(
  specs: S,
): <M extends Transformer>() => StageClass<S, Estimator<ValuesOf<S>, M>> {
  return () => withParams(Estimator, specs);
}

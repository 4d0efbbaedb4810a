import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import type { Row } from '../../api/dataframe/typing/columns.ts';
import { Estimator, estimator, type Fit } from './estimator.ts';
import { instanceOf, listOf, type Spec, spec } from './params.ts';
import { type StageClass, withParams } from './stage.ts';
import { Transformer } from './transformer.ts';

const STAGE = spec(
  undefined,
  'an estimator or a transformer',
  (value) => value instanceof Estimator || value instanceof Transformer,
) as unknown as Spec<Estimator | Transformer>;

const FITTED = { transformers: listOf(instanceOf<Transformer>(Transformer, 'a transformer')) };
const FittedStages: StageClass<typeof FITTED, Transformer<{ transformers: readonly Transformer[] }>> = withParams(
  Transformer,
  FITTED,
);

/** The fitted stages of a pipeline, applied in order. */
export class PipelineModel extends FittedStages {
  get stages(): readonly Transformer[] {
    return this.params.transformers;
  }

  transform(dataset: DataFrame): DataFrame {
    return this.stages.reduce((frame, stage) => stage.transform(frame), dataset);
  }

  transformRow(row: object): Row | null {
    return this.stages.reduce<Row | null>((current, stage) => current && stage.transformRow(current), row as Row);
  }
}

/**
 * Fits its stages in order, each on what the ones before it give.
 *
 * @example
 * const model = await new Pipeline({ stages: [assembler, new LogisticRegression()] }).fit(training);
 */
export class Pipeline extends estimator({ stages: listOf(STAGE) })<PipelineModel>() {
  async train(dataset: DataFrame, fit: Fit): Promise<PipelineModel> {
    const transformers: Transformer[] = [];
    let frame = dataset;
    for (const stage of this.params.stages) {
      const fitted = stage instanceof Estimator ? await stage.fit(frame, fit) : stage;
      transformers.push(fitted);
      frame = fitted.transform(frame);
    }
    return new PipelineModel({ transformers });
  }
}

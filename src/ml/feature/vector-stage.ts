/** What the stages from one column of vectors to another share. */
import type { DataFrame } from '../../api/dataframe/dataframe.ts';
import { VECTOR } from '../../core/types.ts';
import type { Vector } from '../../core/values/vectors.ts';
import { vectorMetadata } from '../pipeline/attributes.ts';
import { outputOf, VECTORS, vectorIn } from '../pipeline/columns.ts';
import type { Fit } from '../pipeline/estimator.ts';
import type { ONE_COLUMN, ValuesOf } from '../pipeline/params.ts';
import type { Stage } from '../pipeline/stage.ts';
import type { Derivation } from '../pipeline/transformer.ts';
import { type Examples, withExamples } from '../training/examples.ts';

type VectorStage = Stage<ValuesOf<typeof ONE_COLUMN>>;

export function mapVectors(
  stage: VectorStage,
  size: number,
  change: (vector: Vector) => Vector,
  outputSize = size,
): Derivation[] {
  const input = stage.required('inputCol');
  const column = { output: outputOf(stage), type: VECTOR, inputs: [input], kind: VECTORS };
  const compute = (value: unknown): Vector => change(vectorIn(input, value, size));
  return [{ ...column, compute, metadata: () => vectorMetadata(outputSize) }];
}

export function withVectors<R>(
  stage: VectorStage,
  dataset: DataFrame,
  fit: Fit,
  work: (examples: Examples) => Promise<R>,
): Promise<R> {
  return withExamples(dataset, { featuresCol: stage.required('inputCol') }, fit, work);
}

/** `faisca/ml`: Spark's machine learning, with the names, parameters and defaults of `pyspark.ml`. */
import { registerStages } from './pipeline/persistence.ts';
import * as stages from './stages.ts';

registerStages(stages);

export { VectorUDT } from '../core/types.ts';
export { DenseVector, SparseVector, type Vector } from '../core/values/vectors.ts';
export type { KMeansSummary } from './clustering/k-means.ts';
export { Evaluator } from './evaluation/evaluator.ts';
export { DenseMatrix } from './linalg/matrix.ts';
export { Vectors } from './linalg/vectors.ts';
export type { RegressionSummary } from './linear/linear-regression.ts';
export type { TrainingSummary } from './linear/objective.ts';
export { Estimator, type Fit, type FitOptions, type Progress } from './pipeline/estimator.ts';
export type { Param, ParamMap } from './pipeline/stage.ts';
export { Transformer } from './pipeline/transformer.ts';
export * from './stages.ts';
export { ParamGridBuilder } from './tuning/param-grid.ts';

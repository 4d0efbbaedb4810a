import type { Foreign } from '../../analyzer/logical.ts';
import type { Batch, Vector } from '../../core/batch/batch.ts';
import type { Udf } from '../../plan/expression.ts';
import type { Execution } from '../execution.ts';

/** Gives a vector of results for each batch of arguments. Several calls may be under way at once. */
export type ScalarFunction = (args: readonly Batch[]) => Promise<Vector[]>;

/** What the embedded engine needs of a language in which users write functions. */
export interface ForeignRuntime {
  scalar(udf: Udf, execution: Execution): ScalarFunction;
  /** The rows that the node's code makes of its inputs, which `execution.stream` reads. */
  mapBatches(node: Foreign, execution: Execution): AsyncIterable<Batch>;
}

/** RDD lineage as plain data, and the jobs that an engine runs over it. */
import type { Origin } from '../core/errors.ts';
import type { Block, Operator, PartitionMapping, ShuffleOutput } from '../executor/stage.ts';
import type { Plan } from '../plan/plan.ts';

export interface Storage {
  readonly memory: boolean;
  readonly disk: boolean;
  /** No task changes the records, so executors may hand out the same objects again. */
  readonly readOnly?: boolean;
  /** The lineage is dropped once this is stored, so the engine must not count on computing it again. */
  readonly checkpoint?: boolean;
}

export interface Dependency {
  readonly dataset: Dataset;
  readonly mapping: PartitionMapping;
}

export type Definition =
  /** Blocks that the driver holds, by partition. */
  | { readonly kind: 'local'; readonly blocks: readonly (readonly Block[])[] }
  /** The rows of a query in their order, as blocks of `Batch` bytes spread over the dataset's partitions. */
  | { readonly kind: 'frame'; readonly plan: Plan }
  | { readonly kind: 'shuffle'; readonly parent: Dataset; readonly output: ShuffleOutput }
  | {
      readonly kind: 'compute';
      readonly operator: Operator;
      readonly parents: readonly Dependency[];
      /** At most this many tasks may run the operator at a time. */
      readonly maxTasks?: number;
    }
  /** What `localCheckpoint` leaves: only the copy that the engine stored. */
  | { readonly kind: 'truncated' };

/**
 * One node of a lineage. An engine keeps what it knows of a dataset in a `WeakMap`, and frees its shuffle or its
 * stored copy when the object is collected.
 */
export interface Dataset {
  readonly id: number;
  readonly partitions: number;
  /** The transformation that made it, such as `reduceByKey`. */
  readonly label: string;
  readonly origin?: Origin;
  /** Replaced by a checkpoint. */
  definition: Definition;
  /** Set by `persist`, and only where the definition is `compute` or `truncated`. */
  storage?: Storage;
}

export type Job =
  /** Brings the records of these partitions to the driver. An action is an operator that leaves few records. */
  | { readonly kind: 'collect'; readonly dataset: Dataset; readonly partitions: readonly number[] }
  /** Computes and keeps all of a shuffle or of a dataset with `storage`, and measures it. */
  | { readonly kind: 'materialize'; readonly dataset: Dataset }
  /** Frees the stored copy of a dataset whose `storage` was just taken away. */
  | { readonly kind: 'release'; readonly dataset: Dataset };

export interface JobOptions {
  readonly signal?: AbortSignal;
  /** For the monitoring page. */
  readonly description?: string;
  readonly group?: string;
  readonly origin?: Origin;
}

export interface JobResult {
  /** For `collect`: the blocks of each partition, in the order asked for. */
  readonly blocks: readonly (readonly Block[])[];
  /** For `materialize`: the size of all blocks. */
  readonly bytes: number;
}

/** The part of an engine that runs RDDs. It passes each task's accumulator updates to `mergeAccumulatorUpdates`. */
export interface JobEngine {
  runJob(job: Job, options?: JobOptions): Promise<JobResult>;
}

/** The `source` of an `external` plan node: a dataset for the stage output `batches`, of the node's schema. */
export interface RowSource {
  readonly dataset: Dataset;
}

/** A DataFrame as an RDD. */
import type { Batch } from '../../core/batch/batch.ts';
import { ALWAYS_BIGINT } from '../../core/settings.ts';
import { computed } from '../../engine/job-datasets.ts';
import { requestedPartitioning } from '../../engine/job-frames.ts';
import { operator } from '../../executor/operators/describe.ts';
import type { BatchInput } from '../../executor/operators/frames.ts';
import type { Operator } from '../../executor/stage.ts';
import { alias } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Frame } from '../dataframe/frame.ts';
import { settle } from '../session/settle.ts';
import { Lineage } from './lineage.ts';
import { HashPartitioner, RangePartitioner } from './partitioner.ts';
import type { RDD } from './rdd.ts';
import type { Pair } from './typing.ts';

/** The records that an operator makes of a plan's batches, in their order. */
function recordsOfPlan(plan: Plan, partitions: number, read: (input: BatchInput) => Operator): Lineage {
  const batches = new Lineage('DataFrame', partitions, { kind: 'frame', plan }, { bytes: Infinity });
  const rows = batches.through('rdd', operator('select'));
  return rows.needs(async ({ runtime, settings, options }) => {
    const settled = await settle(plan, options.signal);
    const schema = (await runtime.engine.analyze(settled)).jsonValue();
    const input = { schema, alwaysBigInt: settings.read(ALWAYS_BIGINT) };
    batches.definition = { kind: 'frame', plan: settled };
    rows.definition = computed(read(input), [batches]);
  });
}

/** With `keyColumns`, the plan's first columns become the key of each row. */
function rowsOfPlan(plan: Plan, partitions: number, keyColumns?: number): Lineage {
  return recordsOfPlan(plan, partitions, (input) => operator('rowsOfBatches', undefined, { ...input, keyColumns }));
}

/** One record for each batch of the frame, for libraries that work on whole columns. No row object is made. */
export function rddOfBatches<T>({ plan, sparkSession }: Frame, pack: (batch: Batch) => T): RDD<T> {
  const context = sparkSession.sparkContext;
  const { partitions = context.defaultParallelism } = requestedPartitioning(plan);
  return context.rdd(recordsOfPlan(plan, partitions, (input) => operator('recordsOfBatches', pack, input)));
}

function withoutOrder(key: Expression): Expression {
  return key.kind === 'sortOrder' ? key.child : key;
}

export function rddOfFrame<T>({ plan, sparkSession }: Frame): RDD<T> {
  const context = sparkSession.sparkContext;
  const { partitions = context.defaultParallelism, keys, keysAreVisible } = requestedPartitioning(plan);
  if (keys.length === 0) return context.rdd(rowsOfPlan(plan, partitions));
  // Where the keys can no longer be read, one partition is the only way to keep equal ones together.
  if (!keysAreVisible) return context.rdd(rowsOfPlan(plan, 1));
  const select = [...keys.map((key, i) => alias(withoutOrder(key), `key${i}`)), { kind: 'star' } as const];
  const keyed = context.rdd<Pair<unknown, T>>(
    rowsOfPlan({ kind: 'project', input: plan, select }, partitions, keys.length),
  );
  const [first] = keys;
  const byRange = first.kind === 'sortOrder' && new RangePartitioner(partitions, keyed, !first.descending);
  return keyed.partitionBy(byRange || new HashPartitioner(partitions)).values();
}

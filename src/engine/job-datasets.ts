/** Short ways to make datasets. */
import type { AsyncLimits } from '../executor/operators/map-async.ts';
import type { Operator, PartitionMapping } from '../executor/stage.ts';
import type { Dataset, Definition } from './job.ts';

let nextId = 0;

export function nextDatasetId(): number {
  return nextId++;
}

export const SAME_PARTITION: PartitionMapping = { offset: 0 };

export function datasetOf(label: string, partitions: number, definition: Definition): Dataset {
  return { id: nextDatasetId(), label, partitions, definition };
}

/** Computes each partition from the same partition of each parent. */
export function computed(operator: Operator, parents: readonly Dataset[], maxTasks?: number): Definition {
  return {
    kind: 'compute',
    operator,
    maxTasks,
    parents: parents.map((dataset) => ({ dataset, mapping: SAME_PARTITION })),
  };
}

/** The datasets that one is made of. */
export function parentsOf({ definition }: Dataset): Dataset[] {
  if (definition.kind === 'shuffle') return [definition.parent];
  return definition.kind === 'compute' ? definition.parents.map(({ dataset }) => dataset) : [];
}

export interface AsyncOptions {
  /** The most calls under way at a time, over all tasks. 16 by default. */
  readonly concurrency?: number;
  /** How often a failed call is made again. 0 by default. */
  readonly retries?: number;
  /** The milliseconds after which one call counts as failed. */
  readonly timeout?: number;
}

/** Shares the concurrency of `mapAsync` between as many tasks as can run at a time. */
export function asyncLanes(
  { concurrency = 16, retries = 0, timeout }: AsyncOptions,
  partitions: number,
  cores: number,
): { maxTasks: number; limits: AsyncLimits } {
  const maxTasks = Math.max(1, Math.min(concurrency, partitions, cores));
  return { maxTasks, limits: { concurrency: Math.floor(concurrency / maxTasks), retries, timeout } };
}

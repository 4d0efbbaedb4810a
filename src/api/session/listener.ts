import type { EngineEvent } from '../../core/events.ts';

const METHODS = {
  jobStart: 'onJobStart',
  jobEnd: 'onJobEnd',
  stageStart: 'onStageSubmitted',
  stageEnd: 'onStageCompleted',
  taskStart: 'onTaskStart',
  taskEnd: 'onTaskEnd',
  executorAdded: 'onExecutorAdded',
  executorRemoved: 'onExecutorRemoved',
  queryStart: 'onQueryStart',
  queryEnd: 'onQueryEnd',
} as const;

type Methods = typeof METHODS;

/**
 * Hears of jobs, stages, tasks, executors and queries. What it throws becomes a warning.
 *
 * @example
 * sc.addSparkListener({ onJobEnd: ({ jobId, outcome }) => console.log(jobId, outcome) });
 */
export type SparkListener = {
  [Kind in keyof Methods as Methods[Kind]]?: (event: Extract<EngineEvent, { kind: Kind }>) => unknown;
} & { onOtherEvent?: (event: EngineEvent) => unknown };

export function tellListener(listener: SparkListener, event: EngineEvent): unknown {
  return listener[METHODS[event.kind as keyof Methods] ?? 'onOtherEvent']?.(event as never);
}

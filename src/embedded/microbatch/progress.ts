import type { StreamingQueryProgress } from '../../engine/stream.ts';
import type { Offset } from '../../engine/stream-source.ts';
import type { BatchPlan } from './state/checkpoint.ts';
import type { EventTimeRange } from './step.ts';

/** What a batch tells of itself. */
export interface BatchReport extends Pick<StreamingQueryProgress, 'stateOperators' | 'sink' | 'observedMetrics'> {
  readonly plan: BatchPlan;
  readonly sources: readonly {
    readonly description: string;
    readonly startOffset: Offset | null;
    readonly endOffset: Offset | null;
    readonly numInputRows: number;
  }[];
  readonly hasWatermark: boolean;
  readonly eventTimes?: EventTimeRange;
}

/** How long the parts of one trigger took. */
export class Stopwatch {
  readonly beganAt = Date.now();
  readonly durationMs: Record<string, number> = {};
  readonly #began = performance.now();

  get elapsedMs(): number {
    return performance.now() - this.#began;
  }

  async time<T>(part: string, work: () => Promise<T>): Promise<T> {
    const began = performance.now();
    const result = await work();
    this.durationMs[part] = Math.round(performance.now() - began);
    return result;
  }
}

function instant(ms: number): string {
  // An event time may lie beyond what a Date can hold.
  return new Date(ms).toJSON() ?? String(ms);
}

export function progressOf(
  query: Pick<StreamingQueryProgress, 'id' | 'runId' | 'name'>,
  { plan, sources, hasWatermark, eventTimes, ...rest }: BatchReport,
  watch: Stopwatch,
  previousTriggerAt: number | undefined,
): StreamingQueryProgress {
  const { elapsedMs, beganAt } = watch;
  const sincePrevious = beganAt - (previousTriggerAt ?? beganAt);
  const rates = (rows: number) => ({
    inputRowsPerSecond: sincePrevious > 0 ? (rows * 1000) / sincePrevious : 0,
    processedRowsPerSecond: (rows * 1000) / elapsedMs,
  });
  const numInputRows = sources.reduce((rows, source) => rows + source.numInputRows, 0);
  const times = { ...eventTimes, ...(hasWatermark && { watermark: plan.watermark }) };
  return {
    ...query,
    timestamp: instant(beganAt),
    batchId: plan.id,
    batchDuration: Math.round(elapsedMs),
    numInputRows,
    ...rates(numInputRows),
    durationMs: { ...watch.durationMs, triggerExecution: Math.round(elapsedMs) },
    eventTime: Object.fromEntries(Object.entries(times).map(([name, ms]) => [name, instant(ms)])),
    sources: sources.map((source) => ({ ...source, ...rates(source.numInputRows) })),
    ...rest,
  };
}

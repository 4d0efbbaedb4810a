/** The one stream of events that the monitoring page and the progress bar read. */

export type Outcome = 'succeeded' | 'failed' | 'cancelled';

interface TaskIdentity {
  readonly jobId: number;
  readonly stageId: number;
  readonly partition: number;
  readonly attempt: number;
  readonly executorId: number;
}

/** Each kind of event, with what it tells. */
export interface EventDetails {
  jobStart: { readonly jobId: number; readonly description: string; readonly group?: string };
  jobEnd: { readonly jobId: number; readonly outcome: Outcome; readonly error?: string };
  stageStart: { readonly jobId: number; readonly stageId: number; readonly name: string; readonly tasks: number };
  /** The stage's output was still there from an earlier job. */
  stageSkipped: { readonly jobId: number; readonly name: string };
  stageEnd: { readonly jobId: number; readonly stageId: number; readonly outcome: Outcome };
  taskStart: TaskIdentity;
  taskEnd: TaskIdentity & {
    readonly outcome: Outcome;
    readonly error?: string;
    readonly metrics?: {
      readonly recordsWritten: number;
      readonly bytesRead: number;
      readonly bytesWritten: number;
      readonly bytesSpilled: number;
    };
  };
  executorAdded: { readonly executorId: number; readonly pid?: number };
  executorRemoved: { readonly executorId: number; readonly reason: string };
  partitionStored: { readonly datasetId: number; readonly name: string; readonly partition: number; bytes: number };
  datasetReleased: { readonly datasetId: number };
}

/** `time` is in milliseconds since 1970. */
export type EngineEvent = {
  [Kind in keyof EventDetails]: { readonly kind: Kind; readonly time: number } & EventDetails[Kind];
}[keyof EventDetails];

export type EventListener = (event: EngineEvent) => void;

const listeners = new Set<EventListener>();

/**
 * Calls `listener` with every event of this process's engines, until the returned function is called.
 *
 * @example
 * const stop = onEngineEvent((event) => event.kind === 'jobEnd' && console.log(event.outcome));
 */
export function onEngineEvent(listener: EventListener): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function publish<Kind extends keyof EventDetails>(kind: Kind, details: EventDetails[Kind]): void {
  if (listeners.size === 0) return;
  const event = { kind, time: Date.now(), ...details } as EngineEvent;
  // A listener that throws must not unwind the scheduler.
  for (const listener of listeners) queueMicrotask(() => listener(event));
}

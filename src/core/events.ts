/** The one stream of events that the monitoring page and the progress bar read. */

export type Outcome = 'succeeded' | 'failed' | 'cancelled';

interface TaskIdentity {
  readonly jobId: number;
  readonly stageId: number;
  readonly partition: number;
  readonly attempt: number;
  readonly executorId: number;
}

interface StageIdentity {
  readonly jobId: number;
  readonly stageId: number;
  readonly name: string;
  readonly tasks: number;
  readonly output?: 'shuffle' | 'cache' | 'result';
}

/** One operator of a query that has run. `time` is in milliseconds, summed over threads. */
export interface OperatorProfile {
  readonly name: string;
  readonly rows: number;
  readonly time: number;
  readonly children: readonly OperatorProfile[];
}

interface Ending {
  readonly outcome: Outcome;
  readonly error?: string;
}

/** Each kind of event, with what it tells. */
export interface EventDetails {
  /** `place` is a line of the user's program. */
  jobStart: { readonly jobId: number; readonly description: string; readonly group?: string; readonly place?: string };
  jobEnd: { readonly jobId: number } & Ending;
  /** `steps` are the transformations that it fuses, and `parents` the stages whose output it reads. */
  stageStart: StageIdentity & { readonly steps?: readonly string[]; readonly parents?: readonly number[] };
  /** The stage's output was still there from an earlier job. */
  stageSkipped: StageIdentity;
  stageEnd: { readonly jobId: number; readonly stageId: number; readonly outcome: Outcome };
  taskStart: TaskIdentity;
  taskEnd: TaskIdentity &
    Ending & {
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
  frameStored: { readonly frameId: number; readonly name: string; readonly rows: number };
  frameReleased: { readonly frameId: number };
  queryStart: {
    readonly queryId: number;
    readonly description: string;
    readonly place?: string;
    readonly sql?: string;
    readonly plan?: string;
  };
  /** `fraction` runs from 0 to 1 for each pass over the data. */
  queryProgress: { readonly queryId: number; readonly fraction: number };
  /** `operators` has a tree for each pass over the data. `rows` counts what reached the program. */
  queryEnd: Ending & {
    readonly queryId: number;
    readonly rows?: number;
    readonly operators: readonly OperatorProfile[];
    readonly bytesSpilled: number;
  };
  streamStart: { readonly streamId: string; readonly name: string };
  /** Structured Streaming tells its state and its watermark, and DStreams their scheduling delay. */
  streamBatch: {
    readonly streamId: string;
    readonly batchId: number;
    readonly inputRows: number;
    /** Rows a second since the batch before. */
    readonly inputRate?: number;
    readonly processingTime: number;
    readonly schedulingDelay?: number;
    readonly stateRows?: number;
    readonly watermark?: string;
  };
  streamEnd: { readonly streamId: string } & Ending;
}

/** `time` is in milliseconds since 1970. */
export type EngineEvent = {
  [Kind in keyof EventDetails]: { readonly kind: Kind; readonly time: number } & EventDetails[Kind];
}[keyof EventDetails];

export type EventListener = (event: EngineEvent) => void;

const listeners = new Set<EventListener>();
const detailed = new Set<EventListener>();

/**
 * Calls `listener` with every event of this process's engines, until the returned function is called. With
 * `details: false` it does without what takes work to find out, such as the plans of queries.
 *
 * @example
 * const stop = onEngineEvent((event) => event.kind === 'jobEnd' && console.log(event.outcome));
 */
export function onEngineEvent(listener: EventListener, { details = true } = {}): () => void {
  listeners.add(listener);
  if (details) detailed.add(listener);
  return () => {
    listeners.delete(listener);
    detailed.delete(listener);
  };
}

/** How work ended that threw this, or that threw nothing. */
export function endingOf(failure: unknown): Ending {
  if (failure === undefined) return { outcome: 'succeeded' };
  const { condition, message = String(failure) } = Object(failure);
  return condition === 'OPERATION_CANCELED' ? { outcome: 'cancelled' } : { outcome: 'failed', error: message };
}

export function isWatched(): boolean {
  return listeners.size > 0;
}

export function isWatchedInDetail(): boolean {
  return detailed.size > 0;
}

export function publish<Kind extends keyof EventDetails>(kind: Kind, details: EventDetails[Kind]): void {
  if (listeners.size === 0) return;
  const event = { kind, time: Date.now(), ...details } as EngineEvent;
  // A listener must not run in the middle of the scheduler's step, nor end the program by throwing.
  for (const listener of listeners) {
    Promise.resolve(event)
      .then(listener)
      .catch((error) => process.emitWarning(`A listener of ${kind} threw: ${String(error)}`));
  }
}

/** A streaming query, as the API asks an engine for it and then watches it. */
import type { SparkError } from '../core/errors.ts';
import type { Options, Plan } from '../plan/plan.ts';
import type { Offset, OutputMode } from './stream-source.ts';

export type Trigger =
  { readonly kind: 'processingTime'; readonly intervalMs: number } | { readonly kind: 'once' | 'availableNow' };

/** What an operator that keeps state did in one batch. */
export interface StateOperatorProgress {
  operatorName: string;
  numRowsTotal: number;
  numRowsUpdated: number;
  numRowsRemoved: number;
  numRowsDroppedByWatermark: number;
}

export interface SourceProgress {
  description: string;
  startOffset: Offset | null;
  endOffset: Offset | null;
  numInputRows: number;
  inputRowsPerSecond: number;
  processedRowsPerSecond: number;
}

/** The report of one micro-batch, in the shape of Spark's JSON. Times are ISO 8601 text in UTC. */
export interface StreamingQueryProgress {
  id: string;
  runId: string;
  name: string | null;
  timestamp: string;
  batchId: number;
  batchDuration: number;
  numInputRows: number;
  inputRowsPerSecond: number;
  processedRowsPerSecond: number;
  durationMs: Record<string, number>;
  eventTime: { min?: string; max?: string; avg?: string; watermark?: string };
  stateOperators: StateOperatorProgress[];
  sources: SourceProgress[];
  sink: { description: string; numOutputRows: number };
  /** The metrics of each `observe`, by its name. */
  observedMetrics: Record<string, Record<string, unknown>>;
}

export interface StreamingQueryStatus {
  message: string;
  isDataAvailable: boolean;
  isTriggerActive: boolean;
}

export interface StreamSpec {
  readonly input: Plan;
  readonly name?: string;
  readonly format: string;
  /** The argument of `start(path)` is the option `path`. */
  readonly options: Options;
  readonly partitionBy: readonly string[];
  readonly outputMode: OutputMode;
  readonly trigger: Trigger;
  readonly table?: readonly string[];
  /** Takes each batch in the driver, in place of the format's sink. The plan holds until the promise settles. */
  readonly onBatch?: (rows: Plan, batchId: number) => Promise<void>;
}

export interface RunningStream {
  /** Stays the same across restarts from one checkpoint. */
  readonly id: string;
  readonly runId: string;
  /** Resolves, with the failure if there was one, once the query has ended and freed what it held. */
  readonly ended: Promise<SparkError | undefined>;
  /** Sets who hears of each batch. */
  watch(onProgress: (progress: StreamingQueryProgress) => void): void;
  /** Resolves to true once a trigger finds nothing to do, or to false if the query ends first. */
  caughtUp(): Promise<boolean>;
  status(): Promise<StreamingQueryStatus>;
  recentProgress(): Promise<StreamingQueryProgress[]>;
  explain(extended: boolean): Promise<string>;
  stop(): Promise<void>;
}

/** The queries of one engine session, which end with it. */
export class ActiveStreams {
  readonly #streams = new Set<RunningStream>();

  add<Stream extends RunningStream>(stream: Stream): Stream {
    this.#streams.add(stream);
    stream.ended.then(() => this.#streams.delete(stream));
    return stream;
  }

  async stopAll(): Promise<void> {
    await Promise.allSettled([...this.#streams].map((stream) => stream.stop()));
  }
}

export interface StreamEngine {
  /** Whether the engine can call `onBatch`. */
  readonly relaysBatches: boolean;
  isStreaming(plan: Plan): Promise<boolean>;
  /** Closing the engine stops its queries. */
  startStream(spec: StreamSpec): Promise<RunningStream>;
}

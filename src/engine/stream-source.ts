/** What a format implements to be read or written as a stream, and how its name finds it. */
import type { Batch } from '../core/batch/batch.ts';
import type { Settings } from '../core/settings.ts';
import type { StructType } from '../core/types.ts';
import type { Options, Plan, Read } from '../plan/plan.ts';
import type { CheckpointFolder } from './checkpoint/folder.ts';
import type { Engine } from './engine.ts';

/** A position in a source, as JSON. Only its source reads it. */
export type Offset = boolean | number | string | readonly Offset[] | { readonly [key: string]: Offset };

/** The rows of one micro-batch, in the source's schema: at hand, or as a batch query that the engine runs. */
export type SourceRows =
  | { readonly batches: Iterable<Batch> | AsyncIterable<Batch> }
  | {
      readonly plan: Plan;
      /** Given only where the plan costs next to nothing: the engine may then run it twice rather than store its rows. */
      readonly count?: number;
    };

/** One query's reader. Its methods are called one at a time. A `start` of `undefined` is the beginning of the stream. */
export interface StreamSource {
  /** For progress reports, free of secrets. */
  readonly description: string;
  /** Where the batch after `start` ends, or `undefined` while there is nothing new. A batch is bounded by default. */
  nextOffset(start: Offset | undefined): Promise<Offset | undefined>;
  /** The rows after `start` up to `end`. After a restart, the same offsets must give the same rows. */
  read(start: Offset | undefined, end: Offset): Promise<SourceRows>;
  /** For the trigger `availableNow`: from here on, `nextOffset` goes no further than what exists at this call. */
  freeze(start: Offset | undefined): Promise<void>;
  /** Nothing up to `end` will be read again. */
  commit?(end: Offset): Promise<void>;
  close?(): Promise<void>;
}

export interface SourceContext {
  readonly settings: Settings;
  readonly schema: StructType;
  /** The source's own part of the checkpoint, for what it must remember, such as where "latest" was at first. */
  readonly checkpoint: CheckpointFolder;
  /** Aborts when the query stops. */
  readonly signal: AbortSignal;
  /** Tells an idle query that there is new data. Without it, the query finds out by polling. */
  wake(): void;
  /** The most records that back-pressure allows the next batch. */
  limit?(): number;
}

export type OutputMode = 'append' | 'update' | 'complete';

/** The result of one micro-batch. It is computed once, and holds until `addBatch` settles. */
export interface MicroBatch {
  /** Counts from 0. After a crash the last batch may come again, with the same id and rows. */
  readonly id: number;
  readonly count: number;
  /** A batch query that gives the rows. */
  readonly plan: Plan;
  batches(): AsyncIterable<Batch>;
}

export interface StreamSink {
  /** For progress reports, free of secrets. */
  readonly description: string;
  addBatch(batch: MicroBatch): Promise<void>;
  close?(): Promise<void>;
}

export interface SinkContext {
  readonly settings: Settings;
  readonly schema: StructType;
  /** The argument of `start(path)` is the option `path`. */
  readonly options: Options;
  readonly partitionBy: readonly string[];
  readonly outputMode: OutputMode;
  /** Stays the same across restarts from one checkpoint. With a batch's id, it lets a sink skip what it has written. */
  readonly queryId: string;
  readonly signal: AbortSignal;
  /** Runs a batch query, or a batch write, in the query's session. */
  readonly engine: Pick<Engine, 'execute' | 'command' | 'analyze'>;
}

export interface StreamFormat {
  readonly source?: {
    /** Called by analysis, before any query starts. */
    schema(read: Read, settings: Settings): Promise<StructType>;
    open(read: Read, context: SourceContext): Promise<StreamSource>;
  };
  /** Without one, a format is still a sink by its batch writer: in upsert mode where the option `keys` is given. */
  readonly sink?: (context: SinkContext) => Promise<StreamSink>;
}

/**
 * The formats beyond the engine's own, by lower-case name. The entry point fills it, and each loads on first use:
 * `streamFormats.set('kafka', async () => (await import('./connectors/kafka/stream.ts')).kafka)`.
 */
export const streamFormats = new Map<string, () => Promise<StreamFormat>>();

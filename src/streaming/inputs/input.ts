/** What a source of DStreams implements. */
import type { RDD } from '../../api/rdd/rdd.ts';
import type { SparkContext } from '../../api/rdd/spark-context.ts';
import type { CheckpointFolder } from '../../engine/checkpoint/folder.ts';
import type { Offset } from '../../engine/stream-source.ts';

export interface InputContext<Position = Offset> {
  readonly sc: SparkContext;
  /** The source's own part of the checkpoint, if the job has one. */
  readonly checkpoint: CheckpointFolder | undefined;
  /** Where the last committed batch ended. */
  readonly committed: Position | undefined;
  /** Where the last batch that was begun ends. */
  readonly planned: Position | undefined;
  /** Aborts when the source is to take in no more. */
  readonly signal: AbortSignal;
  /** The number of records that the next batch should have at most. */
  limit(): number;
  /** Reports a fault that the source will try to get over. */
  warn(error: Error): void;
  /** Stops the job. */
  fail(error: unknown): void;
}

export interface InputBatch {
  readonly rdd: RDD<unknown>;
  /** Left out where only a job could tell. */
  readonly records?: number;
}

/** A `start` of `undefined` is the beginning of the stream. */
export interface Reader<Position = Offset> {
  /** Where the batch after `start` ends, or `undefined` if there is nothing new. */
  next(start: Position | undefined): Promise<Position | undefined>;
  /** After a restart, the same positions must give the same records. */
  read(start: Position | undefined, end: Position): Promise<InputBatch>;
  /** Nothing up to `end` will be read again. */
  release?(end: Position): Promise<void>;
  /** Logs all that has been taken in. It is called after the signal has aborted, maybe twice. */
  finish?(): Promise<void>;
  /** Whether data after `start` has been taken in, which a graceful stop must still process. */
  holdsMore?(start: Position | undefined): boolean;
  close?(): Promise<void>;
}

export interface Input<Position = Offset> {
  /** The kind of source, which must stay the same for a checkpoint to be used. */
  readonly shape: string;
  open(context: InputContext<Position>): Promise<Reader<Position>>;
}

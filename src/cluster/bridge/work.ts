/** What the driver asks of Node on an executor, and the rows by which Spark moves blocks. */
import type { Batch } from '../../core/batch/batch.ts';
import { batchOfDatums } from '../../core/batch/build.ts';
import { BINARY, INT, StructType } from '../../core/types.ts';
import type { Block, StageProgram } from '../../executor/stage.ts';

export const WORK_VERSION = 1;

/** Runs tasks of a stage. Its input rows are `slot`, `input` and those of `BLOCK_ROWS`. */
export interface StageWork {
  readonly kind: 'stage';
  readonly program: StageProgram;
  /** The partition that the task in each slot computes. */
  readonly tasks: readonly number[];
  /** Small inputs that come along with the work, by input and partition. */
  readonly inline: ReadonlyMap<number, readonly (readonly Block[])[]>;
  /** The id of the dataset whose accumulator updates must count once only, or `EVERY_TIME`. */
  readonly updatesKey: number;
  /** With the output `batches`: their schema, as JSON. */
  readonly result?: unknown;
}

/** Turns a query's rows, whose last column is their Spark partition, into `BLOCK_ROWS`. */
export interface PackWork {
  readonly kind: 'pack';
}

interface FunctionWork {
  readonly payload: Uint8Array;
  /** The schema of the output, as JSON. */
  readonly result: unknown;
  readonly settings: readonly (readonly [string, string])[];
}

/** Its input rows are the arguments, or one placeholder. */
export interface ScalarWork extends FunctionWork {
  readonly kind: 'scalar';
  readonly hasPlaceholder: boolean;
}

/** The last column of its input rows is a position in `inputs`, which tells the columns that such a row fills. */
export interface MapWork extends FunctionWork {
  readonly kind: 'map';
  readonly inputs: readonly { readonly schema: unknown; readonly columns: readonly number[] }[];
  readonly keyColumns?: number;
}

export type ForeignWork = ScalarWork | MapWork;
export type Work = StageWork | PackWork | ForeignWork;

/** Blocks are ordered by the task that wrote them, `source`, and then by `sequence`. */
export const BLOCK_ROWS = new StructType()
  .add('partition', INT)
  .add('source', INT)
  .add('sequence', INT)
  .add('block', BINARY);

export type BlockRow = [partition: number, source: number, sequence: number, block: Block];

export function blockBatch(rows: readonly BlockRow[]): Batch {
  return batchOfDatums(BLOCK_ROWS, rows);
}

export function inWritingOrder(a: readonly unknown[], b: readonly unknown[]): number {
  return (a[1] as number) - (b[1] as number) || (a[2] as number) - (b[2] as number);
}

/** Rows of this partition hold accumulator updates. Each stage passes them on, until they reach the driver. */
export const UPDATES = -1;
export const EVERY_TIME = -1;
const UPDATES_HEADER_BYTES = 8;

export function labelUpdates(key: number, task: number, updates: Block): Block {
  return Buffer.concat([new Uint8Array(Int32Array.of(key, task).buffer), updates]);
}

export function readUpdates(labelled: Block): { key: number; task: number; updates: Block } {
  const view = new DataView(labelled.buffer, labelled.byteOffset);
  const updates = new Uint8Array(labelled.subarray(UPDATES_HEADER_BYTES));
  return { key: view.getInt32(0, true), task: view.getInt32(4, true), updates };
}

export const broadcastFile = (id: string): string => `faisca-broadcast-${id}`;

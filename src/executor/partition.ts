/** A partition as the user's functions see it. */
import { SparkError } from '../core/errors.ts';
import type { Values } from './codec/columns.ts';
import { decodeRecords } from './codec/decode.ts';
import { encodeRecords } from './codec/encode.ts';
import { chunked, chunkedAsync, chunksOf, consume, type Flow, isSynchronous, type Stream } from './flow.ts';
import { notIterable } from './fusion.ts';
import { columnSize } from './memory.ts';
import { BlockSpool } from './spill.ts';
import { TaskContext } from './task-context.ts';
import type { Workspace } from './workspace.ts';

/**
 * The records of one partition. They can be read once, with `for…of` or with `for await`.
 *
 * @example
 * rdd.mapPartitions(function* (numbers) { for (const n of numbers) yield n * 2; });
 */
export interface Partition<T> extends IterableIterator<T>, AsyncIterable<T> {}

/** What a function over a partition gives back. */
export type PartitionResult<T> = Iterable<T> | AsyncIterable<T> | Promise<Iterable<T> | AsyncIterable<T>>;

class PartitionReader<T> implements Partition<T> {
  readonly #chunks: Iterator<Values>;
  #chunk: Values = [];
  #position = 0;

  constructor(chunks: Iterator<Values>) {
    this.#chunks = chunks;
  }

  next(): IteratorResult<T> {
    // One literal for both outcomes lets V8 do without the result object.
    const done = this.#position === this.#chunk.length && !this.#refill();
    return { done, value: done ? undefined : this.#chunk[this.#position++] } as IteratorResult<T>;
  }

  [Symbol.iterator](): this {
    return this;
  }

  [Symbol.asyncIterator](): AsyncIterator<T> {
    return { next: async () => this.next() };
  }

  #refill(): boolean {
    for (let next = this.#chunks.next(); !next.done; next = this.#chunks.next()) {
      this.#chunk = next.value;
      this.#position = 0;
      if (next.value.length > 0) return true;
    }
    return false;
  }
}

// Where Node has iterator helpers such as `map` and `toArray`, a partition has them too.
Object.setPrototypeOf(PartitionReader.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));

/** The chunks of a flow without waiting: an asynchronous flow is first drained into a buffer that spills. */
async function synchronousChunks(flow: Flow, { memory, spill }: Workspace): Promise<Iterable<Values>> {
  const chunks = chunksOf(flow);
  if (isSynchronous(chunks)) return chunks;
  const kept: Values[] = [];
  const spool = new BlockSpool(spill);
  let bytes = 0;
  let full = false;
  await consume(chunks, (chunk) => {
    full ||= bytes > memory.allowance;
    if (full) return spool.push(encodeRecords(chunk));
    kept.push(chunk);
    bytes += columnSize(chunk);
  });
  function* replay(): Iterable<Values> {
    for (kept.reverse(); kept.length > 0; ) yield kept.pop()!;
    for (const block of spool) yield decodeRecords(block);
  }
  return memory.holding(bytes, replay());
}

export async function partitionOf<T>(flow: Flow, workspace: Workspace): Promise<Partition<T>> {
  const chunks = (await synchronousChunks(flow, workspace))[Symbol.iterator]();
  // A function that stops reading half-way must not leave a file open.
  TaskContext.get()?.addTaskCompletionListener(() => chunks.return?.());
  return new PartitionReader(chunks);
}

/** The chunks of what a function over a partition gave back. */
export function resultChunks(result: unknown, operator: string): Stream<Values> {
  if (typeof result === 'object' && result !== null) {
    if (Symbol.iterator in result) return chunked(result as Iterable<unknown>);
    if (Symbol.asyncIterator in result) return chunkedAsync(result as AsyncIterable<unknown>);
  }
  throw notIterable(result, operator);
}

/**
 * Groups records into arrays of at most `size`, for bulk calls.
 *
 * @example
 * await rdd.foreachPartition(async (rows) => {
 *   for (const batch of batches(rows, 500)) await insertAll(batch);
 * });
 */
export function batches<T>(records: Iterable<T>, size: number): Iterable<T[]> & AsyncIterable<T[]>;
export function batches<T>(records: AsyncIterable<T>, size: number): AsyncIterable<T[]>;
export function batches<T>(records: Stream<T>, size: number): Iterable<T[]> & AsyncIterable<T[]> {
  if (!Number.isInteger(size) || size < 1) {
    throw new SparkError('INVALID_PARAMETER_VALUE', `The size of a batch must be a positive integer, and is ${size}.`);
  }
  return {
    *[Symbol.iterator]() {
      let batch: T[] = [];
      for (const record of records as Iterable<T>) {
        if (batch.push(record) < size) continue;
        yield batch;
        batch = [];
      }
      if (batch.length > 0) yield batch;
    },
    async *[Symbol.asyncIterator]() {
      if (isSynchronous(records)) return yield* this[Symbol.iterator]() as IterableIterator<T[]>;
      let batch: T[] = [];
      for await (const record of records) {
        if (batch.push(record) < size) continue;
        yield batch;
        batch = [];
      }
      if (batch.length > 0) yield batch;
    },
  };
}

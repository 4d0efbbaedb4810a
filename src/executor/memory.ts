/** Estimates of the memory that records take, and each task's allowance of it. */
import { getHeapStatistics } from 'node:v8';
import { type Column, PackedText } from './codec/columns.ts';

const SAMPLES = 8;
const MAX_DEPTH = 6;
const POINTER = 8;

function sampledSize(values: ArrayLike<unknown>, samples: number, depth: number): number {
  const count = Math.min(values.length, samples);
  if (count === 0) return 0;
  let total = 0;
  // The golden ratio spreads the samples without falling into step with a pattern in the data.
  for (let i = 0; i < count; i++) {
    const position = count === values.length ? i : Math.floor(((i * 0.618034) % 1) * values.length);
    total += POINTER + sizeOf(values[position], depth);
  }
  return (total / count) * values.length;
}

function firstItems(collection: Iterable<unknown>): unknown[] {
  const items = [];
  for (const item of collection) if (items.push(item) === SAMPLES) break;
  return items;
}

/** Roughly the bytes that a value keeps alive. Large containers are sampled. */
export function sizeOf(value: unknown, depth = 0): number {
  if (typeof value === 'string') return 24 + value.length * 1.25;
  if (typeof value === 'number') return (value | 0) === value ? 0 : 16;
  if (typeof value === 'bigint') return 24;
  if (typeof value !== 'object' || value === null) return 0;
  if (ArrayBuffer.isView(value)) return 160 + value.byteLength;
  if (depth === MAX_DEPTH) return 64;
  const samples = Math.max(2, SAMPLES >> depth);
  if (Array.isArray(value)) return 64 + sampledSize(value, samples, depth + 1);
  if (value instanceof Map || value instanceof Set) {
    const items = firstItems(value);
    return 200 + (items.length && (24 + sampledSize(items, samples, depth + 1) / items.length) * value.size);
  }
  return 32 + sampledSize(Object.values(value), depth < 2 ? 32 : samples, depth + 1);
}

export function columnSize(column: Column, samples = SAMPLES): number {
  if (column instanceof PackedText) return column.text.length * (column.wide ? 2 : 1) + column.offsets.byteLength;
  return Array.isArray(column) ? sampledSize(column, samples, 0) : column.length * 8;
}

/** How many records of this size make about `bytes`, from 1 up to `most`. */
export function recordsPer(bytes: number, recordSize: number, most: number): number {
  return Math.max(1, Math.min(most, Math.floor(bytes / (recordSize + POINTER))));
}

/** The share of an executor's memory that operators may fill. The rest is for garbage and the user's own objects. */
const OPERATOR_SHARE = 0.4;

/** An operator may fill half of what the operators before it have left, so that any number of them fit. */
export class MemoryPool {
  readonly #total: number;
  #held = 0;

  constructor(executorMemory: number) {
    this.#total = executorMemory * OPERATOR_SHARE;
  }

  get allowance(): number {
    return Math.max((this.#total - this.#held) / 2, this.#total / 64);
  }

  /** Counts `bytes` as taken until `items` has been read. */
  holding<T>(bytes: number, items: Iterable<T>): Iterable<T> {
    const release = this.hold(bytes);
    return (function* () {
      yield* items;
      release();
    })();
  }

  hold(bytes: number): () => void {
    this.#held += bytes;
    return () => {
      this.#held -= bytes;
    };
  }
}

const CROWDED_SHARE = 0.6;
const GROWTH_SHARE = 0.1;
const CHUNKS_PER_LOOK = 8;

/**
 * Estimates miss that a slice of a string keeps its whole parent alive, as a few lines picked from a large file do.
 * The returned function, called for each chunk, calls `relieve` whenever an already crowded heap has grown further.
 */
export function heapWatch(executorMemory: number, relieve: () => void): () => void {
  let calls = 0;
  let lowest = 0;
  return () => {
    if (++calls % CHUNKS_PER_LOOK !== 0) return;
    const used = getHeapStatistics().used_heap_size / executorMemory;
    lowest = Math.min(lowest, used);
    if (used < CROWDED_SHARE || used < lowest + GROWTH_SHARE) return;
    lowest = used;
    relieve();
  };
}

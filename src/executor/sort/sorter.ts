import { concatColumns, gather, type PairColumns, packed, type Values, valuesOf } from '../codec/columns.ts';
import { decodePairs } from '../codec/decode.ts';
import { encodePairs } from '../codec/encode.ts';
import { compareKeys } from '../keys/compare.ts';
import { columnSize, recordsPer } from '../memory.ts';
import { BlockSpool } from '../spill.ts';
import type { Workspace } from '../workspace.ts';
import { sortedOrder } from './radix.ts';

/** The order and the words of the radix sort, each twice. */
const SORT_BYTES_PER_RECORD = 16;
/** Keeps packed text far below the longest string that V8 allows. */
const MAX_RUN_BYTES = 512 << 20;
const RUN_BLOCK_BYTES = 128 << 10;

/** Reads runs of pairs one pair at a time. */
export class PairCursor {
  done = false;
  key: unknown;
  value: unknown;
  readonly #runs: Iterator<PairColumns>;
  #keys: Values = [];
  #values: Values = [];
  #position = 0;

  constructor(runs: Iterable<PairColumns>) {
    this.#runs = runs[Symbol.iterator]();
    this.advance();
  }

  advance(): void {
    while (this.#position === this.#keys.length) {
      const next = this.#runs.next();
      if (next.done) {
        this.done = true;
        return;
      }
      this.#keys = valuesOf(next.value.keys);
      this.#values = valuesOf(next.value.values);
      this.#position = 0;
    }
    this.key = this.#keys[this.#position];
    this.value = this.#values[this.#position++];
  }
}

export function* spooledPairs(spool: BlockSpool): Iterable<PairColumns> {
  for (const block of spool) yield decodePairs(block);
}

/** Merges sorted cursors through a binary heap. Among equal keys, the earlier cursor goes first. */
function* merge(cursors: readonly PairCursor[], sign: number, length: number): Iterable<PairColumns<Values>> {
  const before = (a: number, b: number): boolean => (sign * compareKeys(cursors[a].key, cursors[b].key) || a - b) < 0;
  const heap = [...cursors.keys()].filter((run) => !cursors[run].done).sort((a, b) => (before(a, b) ? -1 : 1));
  while (heap.length > 0) {
    const keys: unknown[] = [];
    const values: unknown[] = [];
    while (heap.length > 0 && keys.length < length) {
      const cursor = cursors[heap[0]];
      keys.push(cursor.key);
      values.push(cursor.value);
      cursor.advance();
      const sinking = cursor.done ? heap.pop()! : heap[0];
      let parent = 0;
      for (let child = 1; child < heap.length; child = 2 * parent + 1) {
        if (child + 1 < heap.length && before(heap[child + 1], heap[child])) child++;
        if (!before(heap[child], sinking)) break;
        heap[parent] = heap[child];
        parent = child;
      }
      if (heap.length > 0) heap[parent] = sinking;
    }
    yield { keys, values };
  }
}

/** A stable sort of pairs by key, which writes sorted runs to disk when its memory is full. */
export class Sorter {
  readonly #workspace: Workspace;
  readonly #ascending: boolean;
  readonly #spilled: BlockSpool[] = [];
  #buffered: PairColumns[] = [];
  #bytes = 0;
  #chunkLength = 1024;

  constructor(workspace: Workspace, ascending = true) {
    this.#workspace = workspace;
    this.#ascending = ascending;
  }

  add(run: PairColumns): void {
    if (run.keys.length === 0) return;
    const keys = packed(run.keys);
    const values = packed(run.values);
    const bytes = columnSize(keys) + columnSize(values);
    this.#buffered.push({ keys, values });
    // Columns are copied once more when they are joined.
    this.#bytes += 2 * bytes + keys.length * SORT_BYTES_PER_RECORD;
    this.#chunkLength = recordsPer(RUN_BLOCK_BYTES, bytes / keys.length, this.#chunkLength);
    if (this.#bytes > Math.min(this.#workspace.memory.allowance, MAX_RUN_BYTES)) this.#spill();
  }

  sorted(): Iterable<PairColumns<Values>> {
    if (this.#spilled.length === 0) return this.#workspace.memory.holding(this.#bytes, this.#sortBuffered());
    this.#spill();
    const cursors = this.#spilled.map((spool) => new PairCursor(spooledPairs(spool)));
    return merge(cursors, this.#ascending ? 1 : -1, this.#chunkLength);
  }

  #spill(): void {
    const spool = new BlockSpool(this.#workspace.spill);
    for (const run of this.#sortBuffered()) spool.push(encodePairs(run));
    this.#spilled.push(spool);
  }

  *#sortBuffered(): Iterable<PairColumns<Values>> {
    const keys = concatColumns(this.#buffered.map((run) => run.keys));
    const values = concatColumns(this.#buffered.map((run) => run.values));
    this.#buffered = [];
    this.#bytes = 0;
    const order = sortedOrder(keys, this.#ascending);
    for (let start = 0; start < order.length; start += this.#chunkLength) {
      const positions = order.subarray(start, start + this.#chunkLength);
      yield { keys: gather(keys, positions), values: gather(values, positions) };
    }
  }
}

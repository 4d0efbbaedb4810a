/** Merges the values of equal keys, in memory while they fit. */

import { PairBuckets } from './buckets.ts';
import { GrowingColumn, isNumeric, type PairColumns, type Values, valuesOf } from './codec/columns.ts';
import { copier } from './codec/copy.ts';
import type { PairSink } from './fusion.ts';
import { hashKey, mix } from './keys/hash.ts';
import { KeyTable } from './keys/table.ts';
import { columnSize, recordsPer, sizeOf } from './memory.ts';
import { spooledPairs } from './sort/sorter.ts';
import { BlockSpool } from './spill.ts';
import type { Workspace } from './workspace.ts';

/** Without `create` or `zero`, the first value of a key starts its result. */
export interface Combiner<Value = unknown, Result = unknown> {
  create?(value: Value): Result;
  /** In an array, since a zero may be `undefined`. Each key starts from a copy of its own. */
  readonly zero?: readonly [Result];
  mergeValue(result: Result, value: Value): Result;
  mergeResults(first: Result, second: Result): Result;
}

/** The combiner that goes on from the results of another. */
export function resultsCombiner({ mergeResults }: Combiner): Combiner {
  return { mergeValue: mergeResults, mergeResults };
}

function creator({ create, zero, mergeValue }: Combiner): ((value: unknown) => unknown) | undefined {
  if (!zero) return create;
  const copy = copier(zero[0]);
  return (value) => mergeValue(copy(), value);
}

const QUEUE_LENGTH = 256;
const SIZE_SAMPLES = 48;
const MAX_CHECK_INTERVAL = 1 << 16;

/** A table of results by key, which hands over its contents and starts again whenever it is full. */
export class CombiningTable implements PairSink {
  readonly #create: ((value: unknown) => unknown) | undefined;
  readonly #merge: (result: unknown, value: unknown) => unknown;
  readonly #allowance: () => number;
  readonly #onFull: (contents: PairColumns<Values>) => void;
  #table = new KeyTable();
  #results = new GrowingColumn();
  /** Pairs of numbers wait here, so that their slots can be fetched from memory together. */
  readonly #queuedKeys = new Float64Array(QUEUE_LENGTH);
  readonly #queuedValues = new Float64Array(QUEUE_LENGTH);
  #queued = 0;
  /** Written so that the prefetch has an effect, and never read. */
  prefetched = 0;
  #untilCheck = 16;
  #interval = 16;

  constructor(combiner: Combiner, allowance: () => number, onFull: (contents: PairColumns<Values>) => void) {
    this.#create = creator(combiner);
    this.#merge = combiner.mergeValue;
    this.#allowance = allowance;
    this.#onFull = onFull;
  }

  add(key: unknown, value: unknown): void {
    if (typeof key === 'number' && typeof value === 'number') {
      this.#queuedKeys[this.#queued] = key;
      this.#queuedValues[this.#queued] = value;
      if (++this.#queued === QUEUE_LENGTH) this.flush();
      return;
    }
    if (this.#queued > 0) this.flush();
    this.#combine(key, value);
  }

  /** Combines the pairs that are still queued. */
  flush(): void {
    const count = this.#queued;
    this.#queued = 0;
    this.prefetched = this.#table.prefetch(this.#queuedKeys, count);
    for (let i = 0; i < count; i++) this.#combine(this.#queuedKeys[i], this.#queuedValues[i]);
  }

  #combine(key: unknown, value: unknown): void {
    const results = this.#results;
    const merge = this.#merge;
    const position = this.#table.positionOf(key, true);
    if (position < results.length) results.set(position, merge(results.at(position), value));
    else this.#start(value);
    if (--this.#untilCheck === 0) this.#checkSize(sizeOf(key) + sizeOf(value));
  }

  get bytes(): number {
    const { keys, slotBytes } = this.#table;
    return slotBytes + columnSize(keys.view(), SIZE_SAMPLES) + columnSize(this.#results.view(), SIZE_SAMPLES);
  }

  /** Empties the table. */
  take(): PairColumns<Values> {
    this.flush();
    const contents = { keys: this.#table.keys.view(), values: this.#results.view() };
    this.#table = new KeyTable();
    this.#results = new GrowingColumn();
    return contents;
  }

  #start(value: unknown): void {
    const create = this.#create;
    this.#results.push(create ? create(value) : value);
  }

  #checkSize(recordSize: number): void {
    const allowance = this.#allowance();
    const { bytes } = this;
    const keys = this.#results.length;
    // A result may be far larger than a value, and then it is new keys that fill the table.
    const growth = Math.max(recordSize, keys > this.#interval / 4 ? bytes / keys : 0);
    this.#interval = recordsPer(allowance / 8, growth, Math.min(this.#interval * 2, MAX_CHECK_INTERVAL));
    this.#untilCheck = this.#interval;
    // Handing over a single key would free nothing, as its parts must meet again.
    if (bytes > allowance && keys > 1) this.#onFull(this.take());
  }
}

export function addRun(sink: PairSink, run: PairColumns): void {
  const keys = valuesOf(run.keys);
  const values = valuesOf(run.values);
  for (let i = 0; i < keys.length; i++) sink.add(keys[i], values[i]);
}

const SPILL_BUCKETS = 32;
/** 32^4 buckets are more than any disk needs: what is still too large there is a few huge results. */
const MAX_SPILL_LEVEL = 4;

/** Combines any amount of pairs. What does not fit is split by hash on disk, and each part is combined by itself. */
export class Aggregator {
  readonly table: CombiningTable;
  readonly #combiner: Combiner;
  readonly #workspace: Workspace;
  readonly #level: number;
  #spools: BlockSpool[] | undefined;
  #decodedBytes = 0;

  constructor(combiner: Combiner, workspace: Workspace, level = 0) {
    const allowance = (): number => (level < MAX_SPILL_LEVEL ? workspace.memory.allowance : Infinity);
    this.table = new CombiningTable(combiner, allowance, (contents) => this.#spill(contents));
    this.#combiner = combiner;
    this.#workspace = workspace;
    this.#level = level;
  }

  /** Adds decoded pairs. One string kept from a block keeps all of its text, so all that was read counts as held. */
  addDecoded(run: PairColumns): void {
    addRun(this.table, run);
    if (!isNumeric(run.values)) this.#decodedBytes += columnSize(run.values);
    if (this.#level < MAX_SPILL_LEVEL && this.#decodedBytes > this.#workspace.memory.allowance)
      this.#spill(this.table.take());
  }

  results(): Iterable<PairColumns<Values>> {
    const { bytes } = this.table;
    const contents = this.table.take();
    if (!this.#spools) return this.#workspace.memory.holding(bytes, slices(contents));
    this.#spill(contents);
    return this.#combineSpilled(this.#spools);
  }

  #spill(contents: PairColumns<Values>): void {
    this.#spools ??= Array.from({ length: SPILL_BUCKETS }, () => new BlockSpool(this.#workspace.spill));
    const spools = this.#spools;
    this.#decodedBytes = 0;
    // The level salts the hash, or the keys of one bucket would all fall into one again.
    const route = (key: unknown): number => (mix(hashKey(key), this.#level) >>> 0) % SPILL_BUCKETS;
    const limit = this.#workspace.memory.allowance / 4;
    const buckets = new PairBuckets(SPILL_BUCKETS, route, limit, (bucket, block) => spools[bucket].push(block));
    addRun(buckets, contents);
    buckets.flush();
  }

  *#combineSpilled(spools: readonly BlockSpool[]): Iterable<PairColumns<Values>> {
    for (const spool of spools) {
      const part = new Aggregator(resultsCombiner(this.#combiner), this.#workspace, this.#level + 1);
      for (const run of spooledPairs(spool)) part.addDecoded(run);
      yield* part.results();
    }
  }
}

function* slices({ keys, values }: PairColumns<Values>): Iterable<PairColumns<Values>> {
  const length = recordsPer(1 << 20, columnSize(values) / (values.length || 1), 1024);
  for (let start = 0; start < keys.length; start += length) {
    yield { keys: keys.slice(start, start + length), values: values.slice(start, start + length) };
  }
}

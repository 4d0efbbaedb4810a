/** Sorts records into numbered buckets, and packs each bucket into blocks. */
import { GrowingColumn } from './codec/columns.ts';
import { encodePairs, encodeRecords } from './codec/encode.ts';
import type { PairSink, RecordSink } from './fusion.ts';
import { recordsPer, sizeOf } from './memory.ts';
import type { Block } from './stage.ts';

/** Small enough that buffered records die young, which is what keeps garbage collection cheap. */
const BLOCK_RECORDS = 4096;
const BLOCK_BYTES = 1 << 20;
/** Every so many records of a bucket, one is measured. */
const MEASURE_INTERVAL = 64;

export type EmitBlock = (bucket: number, block: Block) => void;

class Bucket {
  readonly keys = new GrowingColumn();
  readonly values = new GrowingColumn();
  bytes = 0;
  /** The length at which the next record is measured. */
  checkpoint = 1;
}

abstract class Buckets {
  protected readonly buckets: Bucket[];
  readonly #blockBytes: number;
  readonly #emit: EmitBlock;
  #packed = 0;

  /** All buckets together hold about `memoryLimit` bytes at most. */
  constructor(buckets: number, memoryLimit: number, emit: EmitBlock) {
    this.buckets = Array.from({ length: buckets }, () => new Bucket());
    this.#blockBytes = Math.min(BLOCK_BYTES, memoryLimit / buckets);
    this.#emit = emit;
  }

  /** Packs what is left, and gives the number of all records. */
  flush(): number {
    for (let index = 0; index < this.buckets.length; index++) this.#flush(index);
    return this.#packed;
  }

  protected abstract encode(bucket: Bucket): Block;

  /** Takes a record as typical of those up to the next checkpoint. */
  protected measure(index: number, recordSize: number): void {
    const bucket = this.buckets[index];
    const { length } = bucket.values;
    if (length >= BLOCK_RECORDS || bucket.bytes + recordSize >= this.#blockBytes) {
      this.#flush(index);
      return;
    }
    const step = recordsPer(this.#blockBytes - bucket.bytes, recordSize, Math.min(length, MEASURE_INTERVAL));
    bucket.bytes += step * (recordSize + 8);
    bucket.checkpoint = length + step;
  }

  #flush(index: number): void {
    const bucket = this.buckets[index];
    if (bucket.values.length === 0) return;
    this.#packed += bucket.values.length;
    this.#emit(index, this.encode(bucket));
    bucket.keys.clear();
    bucket.values.clear();
    bucket.bytes = 0;
    bucket.checkpoint = 1;
  }
}

export class PairBuckets extends Buckets implements PairSink {
  readonly #route: (key: unknown) => number;

  constructor(buckets: number, route: (key: unknown) => number, memoryLimit: number, emit: EmitBlock) {
    super(buckets, memoryLimit, emit);
    this.#route = route;
  }

  add(key: unknown, value: unknown): void {
    const index = this.#route(key);
    const bucket = this.buckets[index];
    bucket.keys.push(key);
    bucket.values.push(value);
    if (bucket.values.length === bucket.checkpoint) this.measure(index, sizeOf(key) + sizeOf(value));
  }

  protected encode({ keys, values }: Bucket): Block {
    return encodePairs({ keys: keys.view(), values: values.view() });
  }
}

/** Deals records to the buckets in turn, starting at `first`. */
export class RecordBuckets extends Buckets implements RecordSink {
  #next: number;

  constructor(buckets: number, first: number, memoryLimit: number, emit: EmitBlock) {
    super(buckets, memoryLimit, emit);
    this.#next = first % buckets;
  }

  push(record: unknown): void {
    const index = this.#next;
    const bucket = this.buckets[index];
    this.#next = index + 1 === this.buckets.length ? 0 : index + 1;
    bucket.values.push(record);
    if (bucket.values.length === bucket.checkpoint) this.measure(index, sizeOf(record));
  }

  protected encode({ values }: Bucket): Block {
    return encodeRecords(values.view());
  }
}

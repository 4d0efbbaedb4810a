import { TRAVEL, type Travel, travelAs } from '../../closure/index.ts';
import { SparkError } from '../../core/errors.ts';
import { captureCode } from '../../executor/code.ts';
import { encodeRecords } from '../../executor/codec/encode.ts';
import { compareKeys } from '../../executor/keys/compare.ts';
import { hashPartition } from '../../executor/keys/hash.ts';
import { operator } from '../../executor/operators/describe.ts';
import { rangeRoute } from '../../executor/routing.ts';
import type { Routing } from '../../executor/stage.ts';
import type { Action } from './action.ts';
import { functionArgument, partitionsArgument } from './arguments.ts';
import type { Lineage } from './lineage.ts';
import type { RDD } from './rdd.ts';
import type { Pair } from './typing.ts';

/**
 * Says which partition each key belongs to. RDDs with equal partitioners are joined with no shuffle.
 *
 * @example
 * class ByInitial extends Partitioner {
 *   numPartitions = 2;
 *   getPartition(key: string) { return key < 'n' ? 0 : 1; }
 * }
 */
export abstract class Partitioner {
  abstract readonly numPartitions: number;

  /** From 0 to `numPartitions - 1`. Equal keys must get equal partitions. */
  abstract getPartition(key: unknown): number;

  /** Whether the other puts every key in the same partition. By default, only this very object does. */
  equals(other: Partitioner): boolean {
    return this === other;
  }
}

/** Partitions by a hash of the key's value: `pairs.partitionBy(new HashPartitioner(8))`. */
export class HashPartitioner extends Partitioner {
  readonly numPartitions: number;

  constructor(numPartitions: number) {
    super();
    this.numPartitions = partitionsArgument(numPartitions);
  }

  getPartition(key: unknown): number {
    return hashPartition(key, this.numPartitions);
  }

  override equals(other: Partitioner): boolean {
    return isPlainHash(this) && isPlainHash(other) ? other.numPartitions === this.numPartitions : this === other;
  }
}

/** A subclass may partition in its own way. */
function isPlainHash(partitioner: Partitioner): boolean {
  return partitioner.getPartition === HashPartitioner.prototype.getPartition;
}

/** PySpark's `partitionFunc`. */
export class FunctionPartitioner extends Partitioner {
  readonly numPartitions: number;
  readonly partitionFunc: (key: never) => number;
  readonly captured: Uint8Array;

  constructor(numPartitions: number, partitionFunc: (key: never) => number) {
    super();
    this.numPartitions = partitionsArgument(numPartitions);
    this.partitionFunc = functionArgument('partitionFunc', partitionFunc);
    this.captured = captureCode(partitionFunc, 'partitionFunc').bytes;
  }

  getPartition(key: unknown): number {
    const remainder = Number(this.partitionFunc(key as never)) % this.numPartitions;
    return remainder < 0 ? remainder + this.numPartitions : remainder;
  }

  /** The same function may give other answers once its variables have changed. */
  override equals(other: Partitioner): boolean {
    if (!(other instanceof FunctionPartitioner) || other.numPartitions !== this.numPartitions) return false;
    return other.partitionFunc === this.partitionFunc && Buffer.compare(other.captured, this.captured) === 0;
  }
}

const SAMPLES_PER_PARTITION = 200;
const MAX_SAMPLES = 200_000;

/** Keys that cut the weighted samples into parts of equal weight. */
function boundsOf(samples: readonly (readonly [count: number, keys: unknown[]])[], partitions: number): unknown[] {
  const weighted = samples.flatMap(([count, keys]) => keys.map((key) => ({ key, weight: count / keys.length })));
  weighted.sort((a, b) => compareKeys(a.key, b.key));
  const step = samples.reduce((sum, [count]) => sum + count, 0) / partitions;
  const bounds: unknown[] = [];
  let sum = 0;
  for (const { key, weight } of weighted) {
    sum += weight;
    if (bounds.length === partitions - 1 || sum < step * (bounds.length + 1)) continue;
    if (bounds.length === 0 || compareKeys(key, bounds.at(-1)) > 0) bounds.push(key);
  }
  return bounds;
}

function routingPartitioner([numPartitions, bounds, ascending]: [number, unknown[], boolean]): object {
  return { numPartitions, getPartition: rangeRoute(bounds, ascending) };
}

/** Partitions by ranges of about equal size, which are chosen from a sample of `rdd` at the first action. */
export class RangePartitioner extends Partitioner {
  readonly numPartitions: number;
  readonly ascending: boolean;
  /**
   * The dataset to sample, until that is done.
   * @internal
   */
  source: Lineage | undefined;
  #bounds: unknown[] | undefined;

  constructor(numPartitions: number, rdd: RDD<Pair<unknown, unknown>>, ascending = true) {
    super();
    this.numPartitions = partitionsArgument(numPartitions);
    this.ascending = ascending;
    this.source = rdd.lineage;
  }

  getPartition(key: unknown): number {
    if (this.#bounds) return rangeRoute(this.#bounds, this.ascending)(key);
    throw new SparkError('RANGE_BOUNDS_NOT_KNOWN', 'A RangePartitioner knows its ranges only after the first action.');
  }

  /** @internal */
  async routing(action: Action): Promise<Routing> {
    const { source, numPartitions, ascending } = this;
    if (source) {
      const size = Math.ceil(Math.min(SAMPLES_PER_PARTITION * numPartitions, MAX_SAMPLES) / (source.partitions || 1));
      const sampler = operator('sampleKeys', undefined, Math.max(size, 20));
      const samples = numPartitions === 1 ? [] : await action.records<[number, unknown[]]>(source, sampler);
      // Another action may have got here first, and a partitioner never changes its mind.
      this.#bounds ??= boundsOf(samples, numPartitions);
      this.source = undefined;
    }
    return { kind: 'range', bounds: encodeRecords(this.#bounds!), ascending };
  }

  /** @internal */
  [TRAVEL](): Travel {
    if (this.#bounds) return travelAs([this.numPartitions, this.#bounds, this.ascending], routingPartitioner);
    return { refusal: 'a RangePartitioner that has not been used yet', advice: 'Run an action with it first.' };
  }
}

/** The routing of any partitioner but a `RangePartitioner`. */
export function routingOf(partitioner: Partitioner): Routing {
  return isPlainHash(partitioner)
    ? { kind: 'hash' }
    : { kind: 'custom', code: captureCode(partitioner, 'the partitioner') };
}

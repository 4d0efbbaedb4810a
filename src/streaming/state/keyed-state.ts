/** The driver's side of `mapWithState` and `updateStateByKey`. The user's function runs on the executors. */
import type { Partitioner } from '../../api/rdd/partitioner.ts';
import type { RDD } from '../../api/rdd/rdd.ts';
import type { SparkContext } from '../../api/rdd/spark-context.ts';
import type { Pair, Tupled } from '../../api/rdd/typing.ts';
import { StorageLevel } from '../../api/session/storage-level.ts';
import type { Keeper, Saved, StreamBatch } from '../node.ts';
import { entriesOf, type Segment } from './segment.ts';
import { StateStore } from './store.ts';
import {
  distinctHashes,
  initialSegments,
  type Mapping,
  mapRecords,
  type Outcome,
  timeOut,
  type UpdateFunction,
  updateGroups,
} from './tasks.ts';

type Pairs = RDD<Pair<unknown, unknown>>;

export class KeyedState implements Keeper {
  readonly shape: string;
  readonly #sc: SparkContext;
  readonly #partitioner: Partitioner;
  #initial: Pairs | undefined;
  #store = new StateStore();
  #changes: Segment[] = [];
  /** The batch whose saved entry starts from an empty state. */
  #base = 0;

  constructor(shape: string, sc: SparkContext, partitioner: Partitioner, initial: Pairs | undefined) {
    this.shape = shape;
    this.#sc = sc;
    this.#partitioner = partitioner;
    this.#initial = initial;
  }

  restore(entries: readonly Saved[]): void {
    this.#store = new StateStore(entries.flatMap(({ blobs }) => blobs as Segment[]));
    this.#base = entries[0]?.number ?? 0;
    if (entries.length > 0) this.#initial = undefined;
  }

  /** Every key with its state, as they are now. */
  snapshot(): RDD<[unknown, unknown]> {
    return this.#everything().mapPartitions(function* (segments) {
      for (const { key, state } of entriesOf(segments)) yield [key, state] as [unknown, unknown];
    });
  }

  /** Only the states of the batch's keys, and of those that time out, leave the driver. */
  map(batch: StreamBatch, pairs: Pairs, mapping: Mapping, timeout: number | undefined): Promise<RDD<unknown>> {
    return this.#advance(batch, async () => {
      const { time } = batch;
      const mapped = pairs.getNumPartitions() > 0 ? await this.#mapRecords(batch, pairs, mapping, timeout) : pairs;
      const expired = timeout === undefined ? [] : this.#store.takeExpired(time - timeout);
      if (expired.length === 0) return mapped;
      const outcomes = this.#sc.parallelize(expired).mapPartitions((segments) => timeOut(segments, mapping, time));
      return mapped.union(await this.#settle(outcomes));
    });
  }

  update(batch: StreamBatch, pairs: Pairs, update: UpdateFunction<unknown, unknown>): Promise<RDD<unknown>> {
    return this.#advance(batch, () => {
      const moment = { time: batch.time, isDurable: batch.isDurable };
      const stored = this.#everything().mapPartitions(function* (segments) {
        for (const { key, ...entry } of entriesOf(segments)) yield [key, entry] as [unknown, typeof entry];
      });
      const groups = pairs.cogroup(stored, this.#partitioner);
      return this.#settle(
        groups.mapPartitions((all) => updateGroups(all, update, moment), true),
        true,
      );
    });
  }

  async #mapRecords(batch: StreamBatch, pairs: Pairs, mapping: Mapping, timeout?: number): Promise<RDD<unknown>> {
    const placed = pairs.partitionBy(this.#partitioner);
    // Both jobs must see the same keys, whatever the steps before them do.
    if (pairs.partitioner) placed.persist(StorageLevel.MEMORY_AND_DISK);
    const hashes = await placed.mapPartitions((records) => [Int32Array.from(distinctHashes(records))]).collect();
    const found = hashes.map((ofPartition) => this.#store.lookUp(ofPartition));
    const stored = this.#sc.parallelize(found, found.length);
    const call = { mapping, touches: timeout !== undefined, time: batch.time, isDurable: batch.isDurable };
    return this.#settle(placed.zipPartitions(stored, (records, [segments]) => mapRecords(records, segments, call)));
  }

  #everything(): RDD<Segment> {
    return this.#sc.parallelize(this.#store.all());
  }

  /** Runs the tasks once, applies their changes, and gives their records. */
  async #settle(outcomes: RDD<Outcome>, keepsKeys = false): Promise<RDD<unknown>> {
    outcomes.persist(StorageLevel.MEMORY_AND_DISK);
    const changes = outcomes.filter(([isChange]) => isChange).values<unknown>();
    this.#apply((await changes.collect()) as Segment[]);
    return outcomes.filter(([isChange]) => !isChange).map(([, record]) => record as Tupled, keepsKeys);
  }

  #apply(segments: readonly Segment[]): void {
    for (const segment of segments) this.#store.apply(segment);
    this.#changes.push(...segments);
  }

  async #advance(batch: StreamBatch, work: () => Promise<RDD<unknown>>): Promise<RDD<unknown>> {
    const initial = this.#initial?.reduceByKey((_, later) => later, this.#partitioner);
    const moment = { time: batch.time, isDurable: batch.isDurable };
    if (initial) this.#apply(await initial.mapPartitions((pairs) => initialSegments(pairs, moment)).collect());
    this.#initial = undefined;
    const result = await work();
    let blobs = this.#changes.splice(0);
    if (blobs.length === 0 && !initial) return result;
    if (this.#store.isWasteful) {
      blobs = this.#store.all();
      this.#store = new StateStore(blobs);
      this.#base = batch.number;
    }
    await batch.save(this, () => ({ value: null, blobs }), this.#base);
    return result;
  }
}

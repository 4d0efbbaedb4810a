import type { JoinOptions } from '../../api/rdd/joins.ts';
import type { Partitioner } from '../../api/rdd/partitioner.ts';
import type { RDD } from '../../api/rdd/rdd.ts';
import { partitionerFor } from '../../api/rdd/shuffle.ts';
import type { Many, Pair, Partitioning, Tupled, TupleHint } from '../../api/rdd/typing.ts';
import type { AsyncOptions } from '../../engine/job-datasets.ts';
import type { Partition, PartitionResult } from '../../executor/partition.ts';
import { DStreamCore } from './core.ts';
import type { DStream } from './dstream.ts';

export type Merge<V> = (a: V, b: V) => V | TupleHint;

/** Another stream that slides alike, or an RDD that is the same for every batch. */
type Other<T> = DStream<T> | RDD<T>;
type JoinHow = number | Partitioner | JoinOptions;

/** The operators that look at one batch at a time. Each does what the RDD's method of its name does. */
export abstract class Operators<out T> extends DStreamCore<T> {
  map<U extends Tupled>(f: (record: T) => U, preservesPartitioning = false): DStream<U> {
    return this.each((rdd) => rdd.map(f, preservesPartitioning));
  }

  flatMap<U extends Tupled>(f: (record: T) => Many<U>, preservesPartitioning = false): DStream<U> {
    return this.each((rdd) => rdd.flatMap(f, preservesPartitioning));
  }

  filter<U extends T>(f: (record: T) => record is U): DStream<U>;
  filter(f: (record: T) => unknown): DStream<T>;
  filter(f: (record: T) => unknown): DStream<T> {
    return this.each((rdd) => rdd.filter(f));
  }

  mapAsync<U extends Tupled>(f: (record: T) => PromiseLike<U | TupleHint> | U, options?: AsyncOptions): DStream<U> {
    return this.each((rdd) => rdd.mapAsync(f, options));
  }

  mapPartitions<U extends Tupled>(
    f: (records: Partition<T>) => PartitionResult<U> | Many<U>,
    preservesPartitioning = false,
  ): DStream<U> {
    return this.each((rdd) => rdd.mapPartitions(f, preservesPartitioning));
  }

  mapPartitionsWithIndex<U extends Tupled>(
    f: (index: number, records: Partition<T>) => PartitionResult<U> | Many<U>,
    preservesPartitioning = false,
  ): DStream<U> {
    return this.each((rdd) => rdd.mapPartitionsWithIndex(f, preservesPartitioning));
  }

  glom(): DStream<T[]> {
    return this.each((rdd) => rdd.glom());
  }

  repartition(numPartitions: number): DStream<T> {
    return this.each((rdd) => rdd.repartition(numPartitions));
  }

  union<U = T>(other: DStream<U>): DStream<T | U> {
    return this.ssc.union<T | U>(this as never, other);
  }

  /** One record a batch: the number of its records. */
  count(): DStream<number> {
    return this.transform(async (rdd) => rdd.context.parallelize([await rdd.count()], 1));
  }

  /** One record for each batch that has any. */
  reduce(func: Merge<T>): DStream<T> {
    return this.each((rdd) =>
      rdd
        .map((record): [null, T] => [null, record])
        .reduceByKey(func, 1)
        .values(),
    );
  }

  /** `[record, count]` for each distinct record of a batch. */
  countByValue(how?: Partitioning): DStream<[T, number]> {
    return this.map((record): [T, number] => [record, 1]).reduceByKey((a, b) => a + b, how);
  }

  mapValues<K, V, U extends Tupled>(this: DStream<Pair<K, V>>, f: (value: V) => U): DStream<[K, U]> {
    return this.each((rdd) => rdd.mapValues(f));
  }

  flatMapValues<K, V, U extends Tupled>(this: DStream<Pair<K, V>>, f: (value: V) => Many<U>): DStream<[K, U]> {
    return this.each((rdd) => rdd.flatMapValues(f));
  }

  partitionBy<K, V>(this: DStream<Pair<K, V>>, how: Partitioning, partitionFunc?: (key: K) => number): DStream<[K, V]> {
    return this.each((rdd) => rdd.partitionBy(how, partitionFunc));
  }

  reduceByKey<K, V>(this: DStream<Pair<K, V>>, func: Merge<V>, how?: Partitioning): DStream<[K, V]> {
    const partitioner = this.partitionerFor(how);
    return this.each((rdd) => rdd.reduceByKey(func, partitioner));
  }

  combineByKey<K, V, C extends Tupled>(
    this: DStream<Pair<K, V>>,
    createCombiner: (value: V) => C,
    mergeValue: (result: C, value: V) => C | TupleHint,
    mergeCombiners: Merge<C>,
    how?: Partitioning,
  ): DStream<[K, C]> {
    const partitioner = this.partitionerFor(how);
    return this.each((rdd) => rdd.combineByKey(createCombiner, mergeValue, mergeCombiners, partitioner));
  }

  groupByKey<K, V>(this: DStream<Pair<K, V>>, how?: Partitioning): DStream<[K, V[]]> {
    const partitioner = this.partitionerFor(how);
    return this.each((rdd) => rdd.groupByKey(partitioner));
  }

  cogroup<K, V, W>(this: DStream<Pair<K, V>>, other: Other<Pair<K, W>>, how?: Partitioning): DStream<[K, [V[], W[]]]> {
    const partitioner = this.partitionerFor(how);
    return this.eachWith(other, (a, b) => a.cogroup(b, partitioner));
  }

  /** Joins each batch with the same batch of another stream, or with an RDD. */
  join<K, V, W>(this: DStream<Pair<K, V>>, other: Other<Pair<K, W>>, how?: JoinHow): DStream<[K, [V, W]]> {
    return this.eachWith(other, (a, b) => a.join(b, how));
  }

  leftOuterJoin<K, V, W>(
    this: DStream<Pair<K, V>>,
    other: Other<Pair<K, W>>,
    how?: JoinHow,
  ): DStream<[K, [V, W | null]]> {
    return this.eachWith(other, (a, b) => a.leftOuterJoin(b, how));
  }

  rightOuterJoin<K, V, W>(
    this: DStream<Pair<K, V>>,
    other: Other<Pair<K, W>>,
    how?: JoinHow,
  ): DStream<[K, [V | null, W]]> {
    return this.eachWith(other, (a, b) => a.rightOuterJoin(b, how));
  }

  fullOuterJoin<K, V, W>(
    this: DStream<Pair<K, V>>,
    other: Other<Pair<K, W>>,
    how?: JoinHow,
  ): DStream<[K, [V | null, W | null]]> {
    return this.eachWith(other, (a, b) => a.fullOuterJoin(b, how));
  }

  /**
   * One partitioner for all batches, whatever their sizes, so that they can be combined with no further shuffle.
   * @internal
   */
  partitionerFor(how: Partitioning | undefined): Partitioner {
    const { sparkContext } = this.ssc;
    return partitionerFor(how ?? sparkContext.defaultParallelism, sparkContext.engine.settings, []);
  }
}

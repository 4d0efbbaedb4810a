import { SparkError } from '../../core/errors.ts';
import type { RunOptions } from '../../engine/engine.ts';
import type { Dataset } from '../../engine/job.ts';
import { copier } from '../../executor/codec/copy.ts';
import { errorText } from '../../executor/failure.ts';
import { compareKeys } from '../../executor/keys/compare.ts';
import { KeyTable } from '../../executor/keys/table.ts';
import { operator } from '../../executor/operators/describe.ts';
import { checkedPair } from '../../executor/pairs.ts';
import type { Partition } from '../../executor/partition.ts';
import { seededRandom } from '../../executor/random.ts';
import { integerArgument } from '../dataframe/arguments.ts';
import type { Action } from './action.ts';
import { functionArgument, type Keywords, keywords, seedOf } from './arguments.ts';
import { KeyedTransformations } from './keyed-transformations.ts';
import type { RDD } from './rdd.ts';
import type { Pair, Tupled, TupleHint } from './typing.ts';

type Merge<T> = (a: T, b: T) => T | TupleHint;

type KeyOptions<T> = RunOptions & { readonly key?: (record: T) => unknown };
type KeyArguments<T> = Keywords<[key: (record: T) => unknown], KeyOptions<T>>;

type TreeOptions = RunOptions & { readonly depth?: number };
type TreeArguments = Keywords<[depth: number], TreeOptions>;

/** How many times as many partitions `take` tries next, as in Spark. */
const TAKE_SCALE_UP = 4;

export function emptyError(action: string): SparkError {
  return new SparkError('EMPTY_COLLECTION', `${action} needs at least one record, and the RDD is empty.`);
}

/** The driver's share of a reduction, which fails as the executors' share does. */
function mergeAll<T>(parts: readonly T[], merge: Merge<T>): T {
  try {
    return parts.reduce((a, b) => merge(a, b) as T);
  } catch (cause) {
    throw new SparkError('TASK_FAILED', `Merging the results of the tasks failed: ${errorText(cause)}`, { cause });
  }
}

async function takeRecords<T>(action: Action, dataset: Dataset, limit: number): Promise<T[]> {
  let taken: T[] = [];
  for (let scanned = 0; taken.length < limit && scanned < dataset.partitions; ) {
    const length = Math.min(Math.max(1, scanned * TAKE_SCALE_UP), dataset.partitions - scanned);
    const which = Array.from({ length }, (_, i) => scanned + i);
    taken = taken.concat(await action.records<T>(dataset, operator('take', undefined, limit - taken.length), which));
    scanned += length;
  }
  return taken.slice(0, limit);
}

/** A map with one entry for each key by value, where the last value wins. */
function mapOf<K, V>(pairs: readonly unknown[]): Map<K, V> {
  const table = new KeyTable();
  const map = new Map<K, V>();
  for (const [key, value] of pairs.map(checkedPair))
    map.set(table.keys.at(table.positionOf(key, true)) as K, value as V);
  return map;
}

/** The actions. Each takes `{ signal }` last. */
export abstract class Actions<out T> extends KeyedTransformations<T> {
  /** All records, in order. */
  collect(options?: RunOptions): Promise<T[]> {
    return this.act('collect', options, (action, lineage) => action.records(lineage));
  }

  /** The records, fetched one partition at a time as they are asked for. */
  async *toLocalIterator(options?: RunOptions): AsyncIterableIterator<T> {
    for (let partition = 0; partition < this.lineage.partitions; partition++) {
      yield* await this.act('toLocalIterator', options, (action, lineage) =>
        action.records<T>(lineage, undefined, [partition]),
      );
    }
  }

  count(options?: RunOptions): Promise<number> {
    return this.act('count', options, async (action, lineage) => {
      const counts = await action.records<number>(lineage, operator('count'));
      return counts.reduce((sum, count) => sum + count, 0);
    });
  }

  /** The first records. It computes only as many partitions as it needs. */
  async take(num: number, options?: RunOptions): Promise<T[]> {
    const limit = integerArgument('num', num, 0);
    return this.act('take', options, (action, lineage) => takeRecords(action, lineage, limit));
  }

  first(options?: RunOptions): Promise<T> {
    return this.act('first', options, async (action, lineage) => {
      const records = await takeRecords<T>(action, lineage, 1);
      if (records.length === 0) throw emptyError('first');
      return records[0];
    });
  }

  async isEmpty(options?: RunOptions): Promise<boolean> {
    return (await this.map(() => null).take(1, options)).length === 0;
  }

  /** The smallest records, by their own order or by a key: `takeOrdered(3, (user) => user.age)`. */
  takeOrdered(num: number, ...args: KeyArguments<T>): Promise<T[]> {
    return this.#best('takeOrdered', num, true, args);
  }

  /** The greatest records, the greatest first. */
  top(num: number, ...args: KeyArguments<T>): Promise<T[]> {
    return this.#best('top', num, false, args);
  }

  async min(...args: KeyArguments<T>): Promise<T> {
    return (await this.#best('min', 1, true, args, true))[0];
  }

  async max(...args: KeyArguments<T>): Promise<T> {
    return (await this.#best('max', 1, false, args, true))[0];
  }

  /** Exactly `num` random records in random order, or all of them if there are fewer and none may repeat. */
  async takeSample(
    withReplacement: boolean,
    num: number,
    ...args: Keywords<[seed: number], RunOptions & { seed?: number }>
  ): Promise<T[]> {
    const { seed: given, signal } = keywords<RunOptions & { seed: number }>(args, 'seed', 'signal');
    const seed = seedOf(given);
    const total = integerArgument('num', num, 0) === 0 ? 0 : await this.count({ signal });
    const wanted = withReplacement && total > 0 ? num : Math.min(num, total);
    let drawn: T[] = [];
    // Five standard deviations above the mean: a second round is very rare.
    const fraction = Math.min((wanted + 5 * Math.sqrt(wanted) + 10) / total, withReplacement ? Infinity : 1);
    for (let round = 0; drawn.length < wanted; round++) {
      if (round === 10)
        throw new SparkError('UNSTABLE_RDD', 'takeSample needs an RDD that is the same each time. Cache it.');
      drawn = await this.sample(withReplacement, fraction, (seed % 2 ** 52) + round).collect({ signal });
    }
    const random = seededRandom(seed, -1);
    const shuffled = drawn.map((record) => ({ record, place: random() })).sort((a, b) => a.place - b.place);
    return shuffled.slice(0, wanted).map(({ record }) => record);
  }

  /** Merges all records with an associative function: `numbers.reduce((a, b) => a + b)`. */
  reduce(f: Merge<T>, options?: RunOptions): Promise<T> {
    return this.treeReduce(f, { ...options, depth: 1 });
  }

  /** `reduce`, with the results of the partitions merged on executors first, in `depth` levels. */
  async treeReduce(f: Merge<T>, ...args: TreeArguments): Promise<T> {
    const partials = this.derive<T>('reduce', operator('fold', { merge: functionArgument('f', f) }));
    return partials.mergeTree('reduce', f, args, () => {
      throw emptyError('reduce');
    });
  }

  /** `reduce` from a zero, which is used once for each partition and once more. */
  fold(zeroValue: T, op: Merge<T>, options?: RunOptions): Promise<T> {
    return this.aggregate<T>(zeroValue, op, op, options);
  }

  /**
   * Folds each partition into a result of another type, and merges those. The functions may change their first argument.
   *
   * @example
   * const [sum, n] = await numbers.aggregate([0, 0], ([s, n], x) => [s + x, n + 1], (a, b) => [a[0] + b[0], a[1] + b[1]]);
   */
  async aggregate<U>(
    zeroValue: U | TupleHint,
    seqOp: (result: U, record: T) => U | TupleHint,
    combOp: Merge<U>,
    options?: RunOptions,
  ): Promise<U> {
    functionArgument('combOp', combOp);
    const zero = copier(zeroValue)() as U;
    return this.#folded(zeroValue as U, seqOp).act('aggregate', options, async (action, lineage) =>
      mergeAll([zero, ...(await action.records<U>(lineage))], combOp),
    );
  }

  /** `aggregate`, with the results of the partitions merged on executors first, in `depth` levels. */
  async treeAggregate<U>(
    zeroValue: U | TupleHint,
    seqOp: (result: U, record: T) => U | TupleHint,
    combOp: Merge<U>,
    ...args: TreeArguments
  ): Promise<U> {
    return this.#folded(zeroValue as U, seqOp).mergeTree(
      'treeAggregate',
      functionArgument('combOp', combOp),
      args,
      () => zeroValue as U,
    );
  }

  /** Calls a function for each record, on the executors. If it is asynchronous, each call is awaited. */
  async foreach(f: (record: T) => unknown, options?: RunOptions): Promise<void> {
    const last = operator('foreach', functionArgument('f', f));
    await this.act('foreach', options, (action, lineage) => action.records(lineage, last));
  }

  /** Calls a function for each partition, on the executors. It may be asynchronous. */
  async foreachPartition(f: (records: Partition<T>) => unknown, options?: RunOptions): Promise<void> {
    const last = operator('foreachPartition', functionArgument('f', f));
    await this.act('foreachPartition', options, (action, lineage) => action.records(lineage, last));
  }

  /** How often each record occurs. */
  async countByValue(options?: RunOptions): Promise<Map<T, number>> {
    return this.map((record) => [record as T & Tupled, 1]).reduceByKeyLocally((a, b) => a + b, options);
  }

  /** How many pairs each key has. */
  async countByKey<K>(this: RDD<Pair<K, unknown>>, options?: RunOptions): Promise<Map<K, number>> {
    return this.mapValues(() => 1).reduceByKeyLocally((a, b) => a + b, options);
  }

  /** The pairs as a map. Of several values for one key, the last wins. */
  collectAsMap<K, V>(this: RDD<Pair<K, V>>, options?: RunOptions): Promise<Map<K, V>> {
    return this.act('collectAsMap', options, async (action, lineage) => mapOf(await action.records(lineage)));
  }

  async reduceByKeyLocally<K, V>(this: RDD<Pair<K, V>>, f: Merge<V>, options?: RunOptions): Promise<Map<K, V>> {
    return this.reduceByKey(f).collectAsMap(options);
  }

  /** The values of one key. With a partitioner, only that key's partition is read. */
  async lookup<K, V>(this: RDD<Pair<K, V>>, key: NoInfer<K>, options?: RunOptions): Promise<V[]> {
    const { partitioner } = this;
    const values = this.filter((pair) => compareKeys(pair[0], key) === 0).values();
    return values.act('lookup', options, (action, lineage) =>
      action.records(lineage, undefined, partitioner && [partitioner.getPartition(key)]),
    );
  }

  /**
   * Merges an RDD with at most one record in each partition, keeping their order.
   * @internal
   */
  protected mergeTree(name: string, merge: Merge<T>, args: TreeArguments, ifEmpty: () => T): Promise<T> {
    const { depth = 2, signal } = keywords<TreeOptions>(args, 'depth', 'signal');
    let level = this as unknown as RDD<T>;
    const scale = Math.max(2, Math.ceil(level.getNumPartitions() ** (1 / integerArgument('depth', depth, 1))));
    // A level is added only while it saves the driver more merges than it costs tasks.
    for (
      let count = level.getNumPartitions();
      count > scale + Math.ceil(count / scale);
      count = Math.ceil(count / scale)
    ) {
      const keyed = level.mapPartitionsWithIndex((index, part) =>
        Array.from(part, (partial): [number, T] => [Math.floor(index / scale), partial]),
      );
      level = keyed.reduceByKey(merge, Math.ceil(count / scale)).values();
    }
    return level.act(name, { signal }, async (action, lineage) => {
      const partials = await action.records<T>(lineage);
      return partials.length === 0 ? ifEmpty() : mergeAll(partials, merge);
    });
  }

  #folded<U>(zeroValue: U, seqOp: (result: U, record: T) => U | TupleHint): RDD<U> {
    return this.derive('aggregate', operator('fold', { zero: [zeroValue], merge: functionArgument('seqOp', seqOp) }));
  }

  async #best(name: string, num: number, ascending: boolean, args: KeyArguments<T>, needsOne = false): Promise<T[]> {
    const { key, signal } = keywords<KeyOptions<T>>(args, 'key', 'signal');
    const limit = integerArgument('num', num, 0);
    const last = operator('best', key === undefined ? undefined : functionArgument('key', key), { limit, ascending });
    return this.act(name, { signal }, async (action, lineage) => {
      const candidates = await action.records<[unknown, T]>(lineage, last);
      if (needsOne && candidates.length === 0) throw emptyError(name);
      candidates.sort((a, b) => (ascending ? 1 : -1) * compareKeys(a[0], b[0]));
      return candidates.slice(0, limit).map(([, record]) => record);
    });
  }
}

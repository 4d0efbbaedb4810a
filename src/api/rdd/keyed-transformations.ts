import { computed } from '../../engine/job-datasets.ts';
import { captureCode } from '../../executor/code.ts';
import type { Combiner } from '../../executor/combine.ts';
import { operator, withCode } from '../../executor/operators/describe.ts';
import { isPlainObject, shareArgument, wrongArgument } from '../dataframe/arguments.ts';
import { functionArgument, type Keywords, keywords, seedOf } from './arguments.ts';
import { RddCore } from './core.ts';
import { type JoinKind, type JoinOptions, joined } from './joins.ts';
import { Lineage } from './lineage.ts';
import { type Partitioner, RangePartitioner } from './partitioner.ts';
import type { RDD } from './rdd.ts';
import { defaultPartitions, isPartitionedBy, partitioned, partitionerFor, shuffled } from './shuffle.ts';
import { lineageOf, Transformations } from './transformations.ts';
import type { Many, Pair, Partitioning, ShuffleOptions, Tupled, TupleHint } from './typing.ts';

interface SortOptions<K = never> {
  readonly ascending?: boolean;
  readonly numPartitions?: number;
  /** Sorts by what this makes of each key. */
  readonly keyfunc?: (key: K) => unknown;
}

type SortArguments<K> = Keywords<
  [ascending: boolean, numPartitions: number | undefined, keyfunc: (key: K) => unknown],
  SortOptions<K>
>;

type SortWithinOptions<K> = ShuffleOptions & SortOptions<K>;

type JoinHow = number | Partitioner | JoinOptions;

type ValuesOf<K, Others> = { -readonly [I in keyof Others]: Others[I] extends RDD<Pair<K, infer W>> ? W[] : never };

/** Only the key of a pair matters. */
const KEY_ONLY = (record: unknown): [unknown, null] => [record, null];
const FIRST = <V>(first: V): V => first;

/** The transformations of `[key, value]` records, and those that are built on them. Keys compare by value. */
export abstract class KeyedTransformations<out T> extends Transformations<T> {
  keys<K>(this: RDD<Pair<K, unknown>>): RDD<K> {
    return this.derive('keys', operator('step', undefined, 'keys'));
  }

  values<V>(this: RDD<Pair<unknown, V>>): RDD<V> {
    return this.derive('values', operator('step', undefined, 'values'));
  }

  /** Changes the values and keeps the partitioner: `pairs.mapValues((value) => [value, 1])`. */
  mapValues<K, V, U extends Tupled>(this: RDD<Pair<K, V>>, f: (value: V) => U): RDD<[K, U]> {
    return this.step('mapValues', f, true);
  }

  flatMapValues<K, V, U extends Tupled>(this: RDD<Pair<K, V>>, f: (value: V) => Many<U>): RDD<[K, U]> {
    return this.step('flatMapValues', f, true);
  }

  /** Puts each key in the partition that the partitioner names: `partitionBy(8)`, `partitionBy(2, (id) => id % 2)`. */
  partitionBy<K, V>(this: RDD<Pair<K, V>>, how: Partitioning, partitionFunc?: (key: K) => number): RDD<[K, V]> {
    const partitioner = this.partitionerFor(partitionFunc ? { numPartitions: how as number, partitionFunc } : how);
    return this.context.rdd(partitioned(this.lineage, partitioner).through('partitionBy', operator('select'), true));
  }

  /** Merges the values of each key, first within each partition: `pairs.reduceByKey((a, b) => a + b)`. */
  reduceByKey<K, E>(this: RDD<Pair<K, [E]>>, f: (a: E[], b: E[]) => E[], how?: Partitioning): RDD<[K, E[]]>;
  reduceByKey<K, V>(this: RDD<Pair<K, V>>, f: (a: V, b: V) => V | TupleHint, how?: Partitioning): RDD<[K, V]>;
  reduceByKey<V>(f: (a: V, b: V) => V, how?: Partitioning): RDD<unknown> {
    return this.combine('reduceByKey', { mergeValue: functionArgument('f', f), mergeResults: f }, how);
  }

  /** `reduceByKey` from a copy of `zeroValue` for each key in each partition. */
  foldByKey<K, V>(
    this: RDD<Pair<K, V>>,
    zeroValue: V,
    f: (a: V, b: V) => V | TupleHint,
    how?: Partitioning,
  ): RDD<[K, V]> {
    return this.combine('foldByKey', { zero: [zeroValue], mergeValue: functionArgument('f', f), mergeResults: f }, how);
  }

  /**
   * Folds the values of each key into a result of another type. The functions may change their first argument.
   *
   * @example
   * scores.aggregateByKey([0, 0], ([sum, n], x) => [sum + x, n + 1], (a, b) => [a[0] + b[0], a[1] + b[1]]);
   */
  aggregateByKey<K, V, U>(
    this: RDD<Pair<K, V>>,
    zeroValue: U | TupleHint,
    seqFunc: (result: U, value: V) => U | TupleHint,
    combFunc: (a: U, b: U) => U | TupleHint,
    how?: Partitioning,
  ): RDD<[K, U]> {
    const merges = {
      mergeValue: functionArgument('seqFunc', seqFunc),
      mergeResults: functionArgument('combFunc', combFunc),
    };
    return this.combine('aggregateByKey', { zero: [zeroValue], ...merges }, how);
  }

  /** As `aggregateByKey`, with each result started from the first value. */
  combineByKey<K, V, E>(
    this: RDD<Pair<K, V>>,
    createCombiner: (value: V) => [E],
    mergeValue: (result: E[], value: V) => E[],
    mergeCombiners: (a: E[], b: E[]) => E[],
    how?: Partitioning,
  ): RDD<[K, E[]]>;
  combineByKey<K, V, C extends Tupled>(
    this: RDD<Pair<K, V>>,
    createCombiner: (value: V) => C,
    mergeValue: (result: C, value: V) => C | TupleHint,
    mergeCombiners: (a: C, b: C) => C | TupleHint,
    how?: Partitioning,
  ): RDD<[K, C]>;
  combineByKey<V, C>(
    createCombiner: (value: V) => C,
    mergeValue: (result: C, value: V) => C | TupleHint,
    mergeCombiners: (a: C, b: C) => C | TupleHint,
    how?: Partitioning,
  ): RDD<unknown> {
    const combiner = {
      create: functionArgument('createCombiner', createCombiner),
      mergeValue: functionArgument('mergeValue', mergeValue),
      mergeResults: functionArgument('mergeCombiners', mergeCombiners),
    };
    return this.combine('combineByKey', combiner, how);
  }

  /** All values of each key, as an array. Those of one key must fit in an executor's memory. */
  groupByKey<K, V>(this: RDD<Pair<K, V>>, how?: Partitioning): RDD<[K, V[]]> {
    return this.context.rdd(
      partitioned(this.lineage, this.partitionerFor(how)).through('groupByKey', operator('group'), true),
    );
  }

  /** The records that give each key: `words.groupBy((word) => word[0])`. */
  groupBy<K extends Tupled>(f: (record: T) => K, how?: Partitioning): RDD<[K, T[]]> {
    return this.keyBy(f).groupByKey(how);
  }

  /** For each key of either RDD, its values in each. */
  cogroup<K, V, W>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, W>>, how?: Partitioning): RDD<[K, [V[], W[]]]>;
  cogroup<K, V, const Others extends readonly RDD<Pair<K, unknown>>[]>(
    this: RDD<Pair<K, V>>,
    ...others: Others
  ): RDD<[K, [V[], ...ValuesOf<K, Others>]]>;
  cogroup(...args: unknown[]): RDD<unknown> {
    const how = args.length > 1 && !(args.at(-1) instanceof RddCore) ? (args.pop() as Partitioning) : undefined;
    const inputs = [this.lineage, ...args.map(lineageOf)];
    const partitioner = partitionerFor(how, this.context.engine.settings, inputs);
    const definition = computed(
      operator('cogroup'),
      inputs.map((input) => partitioned(input, partitioner)),
    );
    return this.context.rdd(new Lineage('cogroup', partitioner.numPartitions, definition, { partitioner }));
  }

  /** `cogroup` of any number of RDDs. */
  groupWith<K, V, const Others extends readonly RDD<Pair<K, unknown>>[]>(
    this: RDD<Pair<K, V>>,
    ...others: Others
  ): RDD<[K, [V[], ...ValuesOf<K, Others>]]> {
    return this.cogroup<K, V, Others>(...others);
  }

  /**
   * A record for each two of the same key. The measured sizes choose the strategy, unless one is given.
   *
   * @example
   * orders.join(customers, { strategy: 'broadcast' });
   */
  join<K, V, W>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, W>>, how?: JoinHow): RDD<[K, [V, W]]> {
    return this.joinAs('join', other, how);
  }

  /** As `join`, and the records of this RDD that have no match, with `null`. */
  leftOuterJoin<K, V, W>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, W>>, how?: JoinHow): RDD<[K, [V, W | null]]> {
    return this.joinAs('leftOuterJoin', other, how);
  }

  /** As `join`, and the records of the other RDD that have no match, with `null`. */
  rightOuterJoin<K, V, W>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, W>>, how?: JoinHow): RDD<[K, [V | null, W]]> {
    return this.joinAs('rightOuterJoin', other, how);
  }

  /** As `join`, and the records of both that have no match. Neither side can be broadcast. */
  fullOuterJoin<K, V, W>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, W>>, how?: JoinHow): RDD<[K, [V | null, W | null]]> {
    return this.joinAs('fullOuterJoin', other, how);
  }

  /** The pairs whose key the other RDD does not have. */
  subtractByKey<K, V>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, unknown>>, how?: Partitioning): RDD<[K, V]> {
    const partitioner = this.partitionerFor(how);
    const present = this.context.rdd<Pair<K, unknown>>(lineageOf(other)).mapValues(() => true);
    return this.leftOuterJoin(present.reduceByKey(FIRST, partitioner), { partitioner, strategy: 'shuffle_hash' })
      .filter(([, [, found]]) => found === null)
      .mapValues(([value]) => value as V & Tupled);
  }

  /** The records that the other RDD does not have. */
  subtract(other: RDD<T>, how?: Partitioning): RDD<T> {
    return this.map(KEY_ONLY)
      .subtractByKey(this.context.rdd(lineageOf(other)).map(KEY_ONLY), how)
      .keys() as RDD<T>;
  }

  /** The records that both have, once each. */
  intersection(other: RDD<T>, how?: Partitioning): RDD<T> {
    const inputs = [this.lineage, lineageOf(other)];
    const partitioner = partitionerFor(how, this.context.engine.settings, inputs);
    const [mine, theirs] = inputs.map((input) => this.context.rdd(input).map(KEY_ONLY).reduceByKey(FIRST, partitioner));
    return mine.join(theirs).keys() as RDD<T>;
  }

  /** Each record once. Records compare by value. */
  distinct(how?: Partitioning): RDD<T> {
    return this.map(KEY_ONLY).reduceByKey(FIRST, how).keys() as RDD<T>;
  }

  /** Sorts by key, across all partitions. Equal keys keep their order. */
  sortByKey<K, V>(this: RDD<Pair<K, V>>, ...args: SortArguments<K>): RDD<[K, V]> {
    const {
      ascending = true,
      numPartitions,
      keyfunc,
    } = keywords<SortOptions<K>>(args, 'ascending', 'numPartitions', 'keyfunc');
    if (typeof ascending !== 'boolean') throw wrongArgument('NOT_BOOL', 'ascending', 'true or false', ascending);
    if (keyfunc) return this.sortBy((pair) => keyfunc(pair[0]), { ascending, numPartitions }) as RDD<[K, V]>;
    const count = numPartitions ?? defaultPartitions(this.context.engine.settings, [this.lineage]);
    const ranges = shuffled(this.lineage, new RangePartitioner(count, this, ascending));
    return this.context.rdd(ranges.through('sortByKey', operator('sort', undefined, { ascending }), true));
  }

  /** Sorts by a key of each record. An array sorts by several: `sortBy((user) => [-user.age, user.name])`. */
  sortBy(
    keyfunc: (record: T) => unknown,
    ...args: Keywords<[ascending: boolean, numPartitions: number], Omit<SortOptions, 'keyfunc'>>
  ): RDD<T> {
    return this.keyBy(keyfunc)
      .sortByKey(keywords<SortOptions<unknown>>(args, 'ascending', 'numPartitions'))
      .values();
  }

  /** Partitions by key, and sorts each partition. */
  repartitionAndSortWithinPartitions<K, V>(
    this: RDD<Pair<K, V>>,
    ...args: Keywords<
      [how: number | Partitioner, partitionFunc: (key: K) => number, ascending: boolean, keyfunc: (key: K) => unknown],
      SortWithinOptions<K>
    >
  ): RDD<[K, V]> {
    const names = ['numPartitions', 'partitionFunc', 'ascending', 'keyfunc', 'partitioner'] as const;
    const { ascending = true, keyfunc, ...how } = keywords<SortWithinOptions<K>>(args, ...names);
    const placed = this.partitionBy(how);
    const sort = operator('sort', undefined, { ascending });
    if (!keyfunc) return placed.derive('sortWithinPartitions', sort, true);
    const keyed = placed.map((pair) => [keyfunc(pair[0]), pair], true);
    return keyed.derive<Pair<unknown, [K, V]>>('sortWithinPartitions', sort, true).map(([, pair]) => pair, true);
  }

  /** Samples each key at its own rate: `sampleByKey(false, { a: 0.1, b: 0.5 })`. */
  sampleByKey<K, V>(
    this: RDD<Pair<K, V>>,
    withReplacement: boolean,
    fractions: Iterable<Pair<K, number>> | Readonly<Record<K & string, number>>,
    ...args: Keywords<[seed: number], { seed?: number }>
  ): RDD<[K, V]> {
    const entries = isPlainObject(fractions) ? Object.entries(fractions) : [...fractions];
    const most = withReplacement ? Infinity : 1;
    const checked = entries.map(([key, fraction]) => [key, shareArgument('fractions', fraction, most)] as const);
    const seed = seedOf(keywords<{ seed: number }>(args, 'seed').seed);
    return this.derive('sampleByKey', operator('sampleByKey', checked, { withReplacement, seed }), true);
  }

  /** @internal */
  protected partitionerFor(how: Partitioning | undefined): Partitioner {
    return partitionerFor(how, this.context.engine.settings, [this.lineage]);
  }

  /** @internal */
  protected combine<R>(label: string, combiner: Combiner, how: Partitioning | undefined): RDD<R> {
    const partitioner = this.partitionerFor(how);
    const code = captureCode(combiner, 'the function');
    const partial = !isPartitionedBy(this.lineage, partitioner);
    const input = partial ? shuffled(this.lineage, partitioner, code) : this.lineage;
    return this.context.rdd(input.through(label, withCode('combine', code, { partial }), true));
  }

  /** @internal */
  protected joinAs<R>(kind: JoinKind, other: unknown, how: JoinHow | undefined): RDD<R> {
    const inputs = { left: this.lineage, right: lineageOf(other) };
    return this.context.rdd(joined(kind, inputs, how, this.context.engine.settings));
  }
}

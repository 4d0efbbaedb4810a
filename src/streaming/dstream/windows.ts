import { functionArgument, type Keywords, keywords } from '../../api/rdd/arguments.ts';
import type { Pair, Partitioning } from '../../api/rdd/typing.ts';
import { SparkError } from '../../core/errors.ts';
import { captureCode } from '../../executor/code.ts';
import { type DurationLike, millisecondsArgument } from '../duration.ts';
import { type Inversion, Window } from '../state/window.ts';
import type { DStream } from './dstream.ts';
import { type Merge, Operators } from './operators.ts';

interface WindowOptions<K, V> {
  readonly slideDuration?: DurationLike;
  readonly numPartitions?: Partitioning;
  /** The pairs to keep. With an inverse function, a key that has left the window stays until this drops it. */
  readonly filterFunc?: (pair: [K, V]) => unknown;
}

type WindowArguments<K, V> = [
  windowDuration: DurationLike,
  ...Keywords<
    [
      slideDuration: DurationLike | undefined,
      numPartitions: Partitioning | undefined,
      filterFunc: (pair: [K, V]) => unknown,
    ],
    WindowOptions<K, V>
  >,
];

/** PySpark always has a place for the inverse function, and Scala leaves it out where there is none. */
function splitInverse<V>(args: readonly unknown[]): [Merge<V> | undefined, unknown[]] {
  const [first, ...rest] = args;
  if (typeof first === 'function') return [first as Merge<V>, rest];
  return [undefined, first === null || first === undefined ? rest : [...args]];
}

/** The operators over several batches. Both durations must be multiples of the stream's own slide. */
export abstract class Windows<out T> extends Operators<T> {
  /** The records of the last `windowDuration`, every `slideDuration`: `lines.window(Seconds(30), Seconds(10))`. */
  window(windowDuration: DurationLike, slideDuration?: DurationLike): DStream<T> {
    return this.windowed('window', windowDuration, slideDuration);
  }

  /** The number of records in each window, from the first record on. */
  countByWindow(windowDuration: DurationLike, slideDuration?: DurationLike): DStream<number> {
    return this.map(() => 1).reduceByWindow(
      (a, b) => a + b,
      (a, b) => a - b,
      windowDuration,
      slideDuration,
    );
  }

  /** `[record, count]` for each distinct record of a window. */
  countByValueAndWindow(
    windowDuration: DurationLike,
    slideDuration?: DurationLike,
    how?: Partitioning,
  ): DStream<[T, number]> {
    return this.map((record): [T, number] => [record, 1]).reduceByKeyAndWindow(
      (a, b) => a + b,
      (a, b) => a - b,
      windowDuration,
      { slideDuration, numPartitions: how, filterFunc: ([, count]) => count > 0 },
    );
  }

  /** One record for each window. An inverse function takes out what has left the window. */
  reduceByWindow(
    reduceFunc: Merge<T>,
    invReduceFunc: Merge<T> | null,
    windowDuration: DurationLike,
    slideDuration?: DurationLike,
  ): DStream<T>;
  reduceByWindow(reduceFunc: Merge<T>, windowDuration: DurationLike, slideDuration?: DurationLike): DStream<T>;
  reduceByWindow(reduceFunc: Merge<T>, ...args: unknown[]): DStream<T> {
    const [inverse = null, [length, slide]] = splitInverse<T>(args);
    return this.map((record): [null, T] => [null, record])
      .reduceByKeyAndWindow(reduceFunc, inverse, length as DurationLike, slide as DurationLike, 1)
      .each((rdd) => rdd.values());
  }

  /**
   * `reduceByKey` over each window. Each batch is reduced once. With an inverse function, a slide costs by what enters
   * and leaves the window and not by its length.
   *
   * @example
   * pairs.reduceByKeyAndWindow((a, b) => a + b, (a, b) => a - b, Seconds(30), Seconds(10));
   */
  reduceByKeyAndWindow<K, V>(
    this: DStream<Pair<K, V>>,
    func: Merge<V>,
    invFunc: Merge<V> | null,
    ...args: WindowArguments<K, V>
  ): DStream<[K, V]>;
  reduceByKeyAndWindow<K, V>(
    this: DStream<Pair<K, V>>,
    func: Merge<V>,
    ...args: WindowArguments<K, V>
  ): DStream<[K, V]>;
  reduceByKeyAndWindow<K, V>(this: DStream<Pair<K, V>>, func: Merge<V>, ...args: unknown[]): DStream<[K, V]> {
    const [invert, [length, ...rest]] = splitInverse<V>(args) as [Merge<V> | undefined, [DurationLike, ...unknown[]]];
    const options = keywords<WindowOptions<K, V>>(rest, 'slideDuration', 'numPartitions', 'filterFunc');
    const keep = options.filterFunc ? functionArgument('filterFunc', options.filterFunc) : undefined;
    const partitioner = this.partitionerFor(options.numPartitions);
    const reduced = this.reduceByKey(func, partitioner);
    if (invert) {
      captureCode([invert, keep], 'the function');
      const inversion = { reduce: func, invert, keep, partitioner } as Inversion;
      return reduced.windowed('reduceByKeyAndWindow with an inverse', length, options.slideDuration, inversion);
    }
    const result = reduced
      .windowed('reduceByKeyAndWindow', length, options.slideDuration)
      .reduceByKey(func, partitioner);
    return keep ? result.filter(keep) : result;
  }

  /** All values of each key in a window. */
  groupByKeyAndWindow<K, V>(
    this: DStream<Pair<K, V>>,
    windowDuration: DurationLike,
    slideDuration?: DurationLike,
    how?: Partitioning,
  ): DStream<[K, V[]]> {
    const partitioner = this.partitionerFor(how);
    return this.partitionBy(partitioner)
      .windowed('groupByKeyAndWindow', windowDuration, slideDuration)
      .groupByKey(partitioner);
  }

  /** @internal */
  windowed(
    kind: string,
    windowDuration: DurationLike,
    slideDuration?: DurationLike,
    inversion?: Inversion,
  ): DStream<T> {
    const length = this.#batchesIn('windowDuration', windowDuration);
    const slide = this.#batchesIn('slideDuration', slideDuration ?? this.slideDuration);
    const shape = `${kind} of ${length} batches every ${slide}`;
    const keeper = new Window(shape, this.ssc.sparkContext, { length, slide }, inversion);
    return this.ssc.stream({
      slide,
      parents: [this.node],
      keeper,
      step: (batch, [rdd]) => rdd && keeper.step(batch, rdd),
    });
  }

  #batchesIn(name: string, duration: DurationLike): number {
    const milliseconds = millisecondsArgument(name, duration);
    if (milliseconds % this.slideDuration.milliseconds === 0) return milliseconds / this.ssc.batchDuration.milliseconds;
    const message = `The ${name} of ${milliseconds} ms is no multiple of the stream's interval of ${this.slideDuration}.`;
    throw new SparkError('INVALID_WINDOW_DURATION', message);
  }
}

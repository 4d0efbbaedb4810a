import { textArgument, wrongArgument } from '../../api/dataframe/arguments.ts';
import { functionArgument } from '../../api/rdd/arguments.ts';
import { DRIVER_ADVICE } from '../../api/rdd/core.ts';
import { RDD } from '../../api/rdd/rdd.ts';
import { StorageLevel, storageLevelArgument } from '../../api/session/storage-level.ts';
import { TRAVEL, type Travel } from '../../closure/index.ts';
import { SparkError } from '../../core/errors.ts';
import type { StreamingContext } from '../context.ts';
import { Duration, type DurationLike, millisecondsArgument } from '../duration.ts';
import type { StreamNode } from '../node.ts';
import type { DStream } from './dstream.ts';

export type Transform<Inputs extends unknown[], U> = (...args: [...Inputs, time: Date]) => RDD<U> | Promise<RDD<U>>;

/**
 * The base of DStream: a node of a context's graph. The class is built up in layers, one a file: DStreamCore,
 * Operators, Windows, DStream.
 */
export abstract class DStreamCore<out T> {
  /** @internal */
  readonly ssc: StreamingContext;
  /** @internal */
  readonly node: StreamNode;

  /** @internal */
  constructor(ssc: StreamingContext, node: StreamNode) {
    this.ssc = ssc;
    this.node = node;
  }

  context(): StreamingContext {
    return this.ssc;
  }

  /** The time from one of its RDDs to the next. */
  get slideDuration(): Duration {
    return new Duration(this.node.definition.slide * this.ssc.batchDuration.milliseconds);
  }

  /**
   * Names the nearest source, window or state at or before this stream. A checkpoint then finds it by that name
   * instead of by its order.
   *
   * @example
   * pairs.updateStateByKey(addUp).setName('totals');
   */
  setName(name: string): this {
    if (!/^[a-z][\w-]{0,99}$/i.test(textArgument('name', name))) {
      throw wrongArgument('VALUE_NOT_ALLOWED', 'name', 'a letter followed by letters, digits, - and _', name);
    }
    let { node } = this;
    while (!node.definition.input && !node.definition.keeper) [node] = node.definition.parents;
    this.ssc.nameNode(node, name);
    return this;
  }

  /** Computes each RDD once, however many outputs use it. */
  cache(): this {
    return this.persist();
  }

  persist(storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY): this {
    this.node.level = storageLevelArgument(storageLevel);
    return this;
  }

  /** Has no effect: windows and state are saved with every batch, and lineage never outlasts one. */
  checkpoint(interval: DurationLike): this {
    millisecondsArgument('interval', interval);
    return this;
  }

  /** The RDDs of the batches from `begin` to `end`, as far as `ssc.remember` has kept them. */
  slice(begin: Date | number, end: Date | number): RDD<T>[] {
    const within = [...this.node.generated].filter(([time]) => time >= Number(begin) && time <= Number(end));
    return within.map(([, rdd]) => rdd as RDD<T>);
  }

  /**
   * Makes each RDD from this stream's, by a function that runs on the driver and may be asynchronous.
   *
   * @example
   * clicks.transform((rdd) => rdd.leftOuterJoin(blacklist));
   */
  transform<U>(func: Transform<[rdd: RDD<T>], U>): DStream<U> {
    functionArgument('func', func);
    return this.ssc.transform([this as never], ([rdd], time) => func(rdd as RDD<T>, time));
  }

  /** As `transform`, with the RDD of another stream that slides alike. */
  transformWith<B, U>(func: Transform<[rdd: RDD<T>, other: RDD<B>], U>, other: DStream<B>): DStream<U> {
    functionArgument('func', func);
    return this.ssc.transform([this as never, other], ([a, b], time) => func(a as RDD<T>, b as RDD<B>, time));
  }

  /** @internal */
  [TRAVEL](): Travel {
    return { refusal: 'a DStream, which works on the driver only', advice: DRIVER_ADVICE };
  }

  /**
   * A lazy RDD operator for every batch. It is tried at once on no data, so that a bad argument fails at its own line.
   * @internal
   */
  each<U>(operate: (rdd: RDD<T>) => RDD<U>): DStream<U> {
    operate(this.ssc.sparkContext.emptyRDD());
    const stream: DStream<U> = this.transform((rdd) => {
      const result = operate(rdd);
      result.lineage.origin = stream.node.origin;
      return result;
    });
    return stream;
  }

  /**
   * As `each`, with a second stream, or with one RDD for all batches.
   * @internal
   */
  eachWith<B, U>(other: DStream<B> | RDD<B>, operate: (rdd: RDD<T>, other: RDD<B>) => RDD<U>): DStream<U> {
    if (other instanceof RDD) return this.each((rdd) => operate(rdd, other));
    const { sparkContext } = this.ssc;
    operate(sparkContext.emptyRDD(), sparkContext.emptyRDD());
    return this.transformWith((a, b) => operate(a, b), other);
  }
}

/** The nodes of streams that can be combined batch by batch. */
export function alignedNodes(ssc: StreamingContext, streams: readonly unknown[]): StreamNode[] {
  if (streams.length === 0) throw wrongArgument('CANNOT_BE_EMPTY', 'dstreams', 'at least one DStream', streams);
  return streams.map((stream) => {
    if (!(stream instanceof DStreamCore)) throw wrongArgument('NOT_DSTREAM', 'other', 'a DStream', stream);
    if (stream.ssc !== ssc) {
      throw new SparkError('INVALID_STREAMING_GRAPH', 'Streams of two StreamingContexts cannot be combined.');
    }
    const [mine, first] = [stream.slideDuration, (streams[0] as DStreamCore<unknown>).slideDuration];
    if (mine.milliseconds === first.milliseconds) return stream.node;
    throw new SparkError(
      'INVALID_STREAMING_GRAPH',
      `Streams that slide by ${first} and by ${mine} cannot be combined.`,
    );
  });
}

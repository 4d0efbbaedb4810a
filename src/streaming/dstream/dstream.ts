import { existsSync } from 'node:fs';
import { inspect } from 'node:util';
import { integerArgument, textArgument, wrongArgument } from '../../api/dataframe/arguments.ts';
import { functionArgument, type Keywords, keywords } from '../../api/rdd/arguments.ts';
import { isLocalPath, localPath } from '../../api/rdd/files.ts';
import type { RDD } from '../../api/rdd/rdd.ts';
import { lineageOf } from '../../api/rdd/transformations.ts';
import type { Pair, Partitioning, TupleHint } from '../../api/rdd/typing.ts';
import { SparkError } from '../../core/errors.ts';
import { captureCode } from '../../executor/code.ts';
import type { StreamBatch } from '../node.ts';
import { KeyedState } from '../state/keyed-state.ts';
import { StateSpec } from '../state/state-spec.ts';
import type { Mapping, UpdateFunction } from '../state/tasks.ts';
import { Windows } from './windows.ts';

interface UpdateOptions<K, S> {
  readonly numPartitions?: Partitioning;
  readonly initialRDD?: RDD<Pair<K, S>>;
}

export interface MapWithStateDStream<K, S, U> extends DStream<U> {
  /** Every key with its state, after each batch. Unlike the stream itself, it costs by the size of the state. */
  stateSnapshots(): DStream<[K, S]>;
}

type Pairs = RDD<Pair<unknown, unknown>>;

const RULE = '-'.repeat(43);

/**
 * A sequence of RDDs, one for each batch of a StreamingContext.
 *
 * @example
 * ssc.socketTextStream('localhost', 9999).flatMap((line) => line.split(' ')).countByValue().print();
 */
export class DStream<out T> extends Windows<T> {
  /**
   * Every key with its state. In each batch the function is called for every key, with its new values. It gets
   * `undefined` for a key that has no state, and removes a key by returning `undefined` or `null`.
   *
   * @example
   * pairs.updateStateByKey<string, number, number>((values, total = 0) => values.reduce((a, b) => a + b, total));
   */
  updateStateByKey<K, V, S = V>(
    this: DStream<Pair<K, V>>,
    updateFunc: (values: V[], state: S | undefined) => S | TupleHint | null | undefined,
    ...args: Keywords<[numPartitions: Partitioning | undefined, initialRDD: RDD<Pair<K, S>>], UpdateOptions<K, S>>
  ): DStream<[K, S]> {
    captureCode(functionArgument('updateFunc', updateFunc), 'the function');
    const { numPartitions, initialRDD } = keywords<UpdateOptions<K, S>>(args, 'numPartitions', 'initialRDD');
    if (initialRDD) lineageOf(initialRDD);
    const state = new KeyedState(
      'updateStateByKey',
      this.ssc.sparkContext,
      this.partitionerFor(numPartitions),
      initialRDD,
    );
    return this.#stateful(state, (batch, pairs) =>
      state.update(batch, pairs, updateFunc as UpdateFunction<unknown, unknown>),
    );
  }

  /** Maps each record with the state of its key at hand. A batch costs by its own size, however large the state. */
  mapWithState<K, V, S, U>(this: DStream<Pair<K, V>>, spec: StateSpec<K, V, S, U>): MapWithStateDStream<K, S, U> {
    if (!(spec instanceof StateSpec)) throw wrongArgument('NOT_STATE_SPEC', 'spec', 'a StateSpec.function(…)', spec);
    const { mapping, initial, partitioning, timeout } = spec.options;
    captureCode(mapping, 'the function');
    const state = new KeyedState('mapWithState', this.ssc.sparkContext, this.partitionerFor(partitioning), initial);
    const mapped = this.#stateful<U>(state, (batch, pairs) => state.map(batch, pairs, mapping as Mapping, timeout));
    return Object.assign(mapped, { stateSnapshots: () => mapped.transform(() => state.snapshot() as RDD<[K, S]>) });
  }

  /**
   * Calls a function on the driver with each RDD. The batch is committed once the function, and every action that it
   * started, has ended. After a crash the last batch may come again, with the same time and records.
   *
   * @example
   * counts.foreachRDD((rdd) => rdd.foreachPartition(save));
   */
  foreachRDD(func: (rdd: RDD<T>, time: Date) => unknown): void {
    functionArgument('func', func);
    this.ssc.stream({
      slide: this.node.definition.slide,
      parents: [this.node],
      isOutput: true,
      async step({ time }, [rdd]) {
        if (rdd) await func(rdd as RDD<T>, new Date(time));
        return undefined;
      },
    });
  }

  /** Prints the time and the first records of each RDD. */
  print(num = 10): void {
    integerArgument('num', num, 0);
    this.foreachRDD(async (rdd, time) => {
      const first = await rdd.take(num + 1);
      const lines = first
        .slice(0, num)
        .map((record) => (typeof record === 'string' ? record : inspect(record, { depth: 8 })));
      console.log(
        [RULE, `Time: ${time.getTime()} ms`, RULE, ...lines, ...(first.length > num ? ['...'] : []), ''].join('\n'),
      );
    });
  }

  /** PySpark's name for `print`. */
  pprint(num = 10): void {
    this.print(num);
  }

  /** Writes each RDD to the folder `prefix-TIME.suffix`, with the time in milliseconds. */
  saveAsTextFiles(prefix: string, suffix?: string): void {
    textArgument('prefix', prefix);
    const ending = suffix ? `.${textArgument('suffix', suffix)}` : '';
    this.foreachRDD(async (rdd, time) => {
      const path = `${prefix}-${time.getTime()}${ending}`;
      await rdd.saveAsTextFile(path).catch((error) => {
        // A folder appears whole, so a batch that comes again after a crash has nothing left to write.
        const exists = error instanceof SparkError && error.condition === 'PATH_ALREADY_EXISTS';
        const isWhole = exists && (!isLocalPath(path) || existsSync(`${localPath(path)}/_SUCCESS`));
        if (!(isWhole && this.ssc.isReplaying)) throw error;
      });
    });
  }

  #stateful<U>(keeper: KeyedState, step: (batch: StreamBatch, pairs: Pairs) => Promise<RDD<unknown>>): DStream<U> {
    const { slide } = this.node.definition;
    return this.ssc.stream({
      slide,
      parents: [this.node],
      keeper,
      step: (batch, [rdd]) => rdd && step(batch, rdd as Pairs),
    });
  }
}

import { integerArgument, textArgument, wrongArgument } from '../api/dataframe/arguments.ts';
import { functionArgument, type Keywords, keywords } from '../api/rdd/arguments.ts';
import { DRIVER_ADVICE } from '../api/rdd/core.ts';
import { localPath } from '../api/rdd/files.ts';
import { RDD } from '../api/rdd/rdd.ts';
import { SparkContext } from '../api/rdd/spark-context.ts';
import type { Tupled } from '../api/rdd/typing.ts';
import type { OptionValues } from '../api/session/options.ts';
import { TRAVEL, type Travel } from '../closure/index.ts';
import { SparkError } from '../core/errors.ts';
import { BatchActions } from './batch-actions.ts';
import { type Clock, SYSTEM_CLOCK } from './clock.ts';
import { alignedNodes, type Transform } from './dstream/core.ts';
import { DStream } from './dstream/dstream.ts';
import { Duration, type DurationLike, millisecondsArgument } from './duration.ts';
import { fileInput } from './inputs/files.ts';
import type { Input } from './inputs/input.ts';
import { type IterableSource, iterableInput } from './inputs/iterable.ts';
import { type KafkaRecord, kafkaInput } from './inputs/kafka.ts';
import { type QueueItem, queueInput } from './inputs/queue.ts';
import { socketInput } from './inputs/socket.ts';
import { StreamingJob } from './job.ts';
import type { StreamingListener } from './listener.ts';
import { type NodeDefinition, neededNodes, StreamNode } from './node.ts';

interface QueueOptions<T> {
  readonly oneAtATime?: boolean;
  readonly default?: QueueItem<T>;
}

interface StopOptions {
  readonly stopSparkContext?: boolean;
  readonly stopGraceFully?: boolean;
  readonly stopGracefully?: boolean;
}

type Setup = () => StreamingContext | Promise<StreamingContext>;

const active = new Set<StreamingContext>();

/**
 * A streaming job: sources that are cut into batches, operators on them, and outputs.
 *
 * @example
 * const ssc = new StreamingContext(spark.sparkContext, Seconds(1));
 * ssc.socketTextStream('localhost', 9999).count().print();
 * await ssc.start();
 * await ssc.awaitTermination();
 */
export class StreamingContext implements AsyncDisposable {
  readonly sparkContext: SparkContext;
  readonly batchDuration: Duration;
  readonly #clock: Clock;
  readonly #nodes: StreamNode[] = [];
  readonly #listeners = new Set<StreamingListener>();
  #checkpoint: string | undefined;
  #remembered = 0;
  #state: 'INITIALIZED' | 'ACTIVE' | 'STOPPED' = 'INITIALIZED';
  #job: StreamingJob | undefined;
  /** Resolves when the job has ended, however. */
  #ended: Promise<unknown> = Promise.resolve();
  /** A failure that nobody waits for is an unhandled rejection. */
  #termination: Promise<void> | undefined;

  constructor(sparkContext: SparkContext, batchDuration: DurationLike, options: { readonly clock?: Clock } = {}) {
    if (!(sparkContext instanceof SparkContext)) {
      throw wrongArgument(
        'NOT_SPARK_CONTEXT',
        'sparkContext',
        'a SparkContext, such as spark.sparkContext',
        sparkContext,
      );
    }
    this.sparkContext = sparkContext;
    this.batchDuration = new Duration(millisecondsArgument('batchDuration', batchDuration));
    this.#clock = keywords<typeof options>([options], 'clock').clock ?? SYSTEM_CLOCK;
  }

  /**
   * The context that `setupFunc` builds, which will resume from this checkpoint or begin it. Unlike in Spark, the
   * function always runs, so the job has the code of today and the state of before.
   */
  static async getOrCreate(checkpointPath: string, setupFunc: Setup): Promise<StreamingContext> {
    const path = localPath(textArgument('checkpointPath', checkpointPath));
    const ssc = await functionArgument('setupFunc', setupFunc)();
    if (!(ssc instanceof StreamingContext)) {
      throw wrongArgument('NOT_STREAMING_CONTEXT', 'setupFunc', 'a function that returns a StreamingContext', ssc);
    }
    if ((ssc.#checkpoint ?? path) !== path) {
      const message = `getOrCreate was given the checkpoint ${path}, and its function chose ${ssc.#checkpoint}.`;
      throw new SparkError('INVALID_CHECKPOINT_LOCATION', message);
    }
    ssc.checkpoint(path);
    return ssc;
  }

  /** The running context that was started last. */
  static getActive(): StreamingContext | null {
    return [...active].at(-1) ?? null;
  }

  static async getActiveOrCreate(checkpointPath: string | null, setupFunc: Setup): Promise<StreamingContext> {
    return (
      StreamingContext.getActive() ??
      (checkpointPath ? StreamingContext.getOrCreate(checkpointPath, setupFunc) : setupFunc())
    );
  }

  /** Logs received data and saves state in this folder, and resumes from what it holds. */
  checkpoint(directory: string): void {
    this.#beforeStart('Setting the checkpoint');
    this.#checkpoint = localPath(textArgument('directory', directory));
  }

  /** Keeps each stream's RDDs for this long, for `slice`. */
  remember(duration: DurationLike): void {
    this.#beforeStart('remember');
    this.#remembered = millisecondsArgument('duration', duration);
  }

  addStreamingListener(listener: StreamingListener): void {
    if (typeof listener !== 'object' || listener === null) {
      throw wrongArgument('NOT_DICT', 'listener', 'an object such as { onBatchCompleted }', listener);
    }
    this.#listeners.add(listener);
  }

  removeStreamingListener(listener: StreamingListener): void {
    this.#listeners.delete(listener);
  }

  /** The lines of UTF-8 that a TCP server sends. It connects again for as long as the job runs. */
  socketTextStream(hostname: string, port: number): DStream<string> {
    if (integerArgument('port', port, 1) > 65535)
      throw wrongArgument('VALUE_OUT_OF_BOUNDS', 'port', 'at most 65535', port);
    return this.#source(socketInput(textArgument('hostname', hostname), port));
  }

  /** The lines of the files that appear in a folder from the first start on. Move each file in when it is whole. */
  textFileStream(directory: string): DStream<string> {
    return this.#source(fileInput(localPath(textArgument('directory', directory))));
  }

  /** Takes an RDD or an array from the front of `rdds` for each batch. You may push more while the job runs. */
  queueStream<T extends Tupled>(
    rdds: QueueItem<T>[],
    ...args: Keywords<[oneAtATime: boolean, defaultRDD: QueueItem<T>], QueueOptions<T>>
  ): DStream<T> {
    if (!Array.isArray(rdds)) throw wrongArgument('NOT_LIST', 'rdds', 'an array of RDDs or of arrays', rdds);
    const options = keywords<QueueOptions<T>>(args, 'oneAtATime', 'default');
    return this.#source(queueInput(rdds, options.oneAtATime ?? true, options.default));
  }

  /**
   * The records of an async iterable, which is pulled only as fast as the job keeps up.
   *
   * @example
   * ssc.iterableStream(({ received, signal }) => readEvents({ skip: received, signal }));
   */
  iterableStream<T>(source: IterableSource<T>): DStream<T> {
    return this.#source(iterableInput(source));
  }

  /**
   * The records of Kafka topics, by the options of `readStream`. Keys and values are UTF-8 text unless `binary` is set.
   *
   * @example
   * ssc.kafkaStream({ 'kafka.bootstrap.servers': 'localhost:9092', subscribe: 'clicks' }).map(({ value }) => value);
   */
  kafkaStream(options: OptionValues, format?: { readonly binary?: false }): DStream<KafkaRecord>;
  kafkaStream(options: OptionValues, format: { readonly binary: true }): DStream<KafkaRecord<Uint8Array>>;
  kafkaStream(options: OptionValues, { binary = false }: { readonly binary?: boolean } = {}): DStream<unknown> {
    return this.#source(kafkaInput(options, binary));
  }

  /** The records of several streams that slide alike. */
  union<T>(...dstreams: (DStream<T> | readonly DStream<T>[])[]): DStream<T> {
    return this.transform(dstreams.flat(), (rdds) => this.sparkContext.union(rdds as RDD<T>[]));
  }

  /** Makes each RDD from those of several streams that slide alike. */
  transform<U>(dstreams: readonly DStream<unknown>[], transformFunc: Transform<[rdds: RDD<unknown>[]], U>): DStream<U> {
    functionArgument('transformFunc', transformFunc);
    const parents = alignedNodes(this, dstreams);
    return this.stream({
      slide: parents[0].definition.slide,
      parents,
      async step({ time }, rdds) {
        if (!rdds[0]) return undefined;
        const result = await transformFunc(rdds as RDD<unknown>[], new Date(time));
        if (result instanceof RDD) return result;
        throw wrongArgument('NOT_RDD', 'func', 'a function that returns an RDD', result);
      },
    });
  }

  /** Resolves once the checkpoint has been read and the sources are open. */
  async start(): Promise<void> {
    this.#beforeStart('start');
    const nodes = neededNodes(this.#nodes);
    if (nodes.length === 0) {
      throw new SparkError(
        'INVALID_STREAMING_GRAPH',
        'The job has no output. Add print, foreachRDD or saveAsTextFiles.',
      );
    }
    const job = new StreamingJob({
      sc: this.sparkContext,
      clock: this.#clock,
      interval: this.batchDuration.milliseconds,
      remembered: this.#remembered,
      checkpoint: this.#checkpoint,
      listeners: this.#listeners,
      nodes,
    });
    this.#job = job;
    this.#state = 'ACTIVE';
    active.add(this);
    const opened = job.open();
    const unfollow = this.#clock.follow?.(() => {
      this.#termination!.catch(() => {});
      return opened.then(() => job.caughtUp());
    });
    const running = opened
      .then(() => job.run())
      .finally(() => {
        unfollow?.();
        active.delete(this);
        this.#state = 'STOPPED';
      });
    this.#ended = running.catch(() => {});
    this.#termination = running.then();
    await opened.catch(() => this.#termination);
  }

  /** Resolves when the job has been stopped or the timeout has passed, and rejects with the cause if the job fails. */
  async awaitTermination(timeout?: DurationLike): Promise<void> {
    await (timeout === undefined ? this.#started() : this.awaitTerminationOrTimeout(timeout));
  }

  /** Whether the job has stopped within this time on the wall clock. */
  async awaitTerminationOrTimeout(timeout: DurationLike): Promise<boolean> {
    const waiting = new AbortController();
    const deadline = Date.now() + millisecondsArgument('timeout', timeout, 0);
    const stopped = this.#started().then(() => true);
    const late = SYSTEM_CLOCK.sleepUntil(deadline, waiting.signal).then(() => false);
    return Promise.race([stopped, late]).finally(() => waiting.abort());
  }

  /**
   * Ends the job and, by default, the session. A graceful stop first processes all that was received; any other
   * cancels the running batch, which a restart from the checkpoint runs again.
   *
   * @example
   * await ssc.stop({ stopSparkContext: false, stopGraceFully: true });
   */
  async stop(...args: Keywords<[stopSparkContext: boolean, stopGraceFully: boolean], StopOptions>): Promise<void> {
    const options = keywords<StopOptions>(args, 'stopSparkContext', 'stopGraceFully', 'stopGracefully');
    const isGraceful = options.stopGraceFully ?? options.stopGracefully ?? false;
    const wasActive = this.#state === 'ACTIVE';
    if (this.#job) this.#job.stop(isGraceful);
    else this.#state = 'STOPPED';
    const stopped = this.#ended.then(() => ((options.stopSparkContext ?? true) ? this.sparkContext.stop() : undefined));
    // A batch that waited for the end of its own job would wait for ever.
    if (BatchActions.isInside) return;
    // Who asked for all data to be processed must hear if it was not.
    await (isGraceful && wasActive ? this.#termination!.finally(() => stopped) : stopped);
  }

  getState(): 'INITIALIZED' | 'ACTIVE' | 'STOPPED' {
    return this.#state;
  }

  /** Stops the job, and leaves the session running. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.stop(false);
  }

  /** @internal */
  [TRAVEL](): Travel {
    return { refusal: 'a StreamingContext, which works on the driver only', advice: DRIVER_ADVICE };
  }

  /**
   * Whether the running batch was begun by an earlier run.
   * @internal
   */
  get isReplaying(): boolean {
    return this.#job?.isReplaying ?? false;
  }

  /** @internal */
  stream<T>(definition: NodeDefinition): DStream<T> {
    this.#beforeStart('Adding a source, an operator or an output');
    const node = new StreamNode(definition);
    this.#nodes.push(node);
    return new DStream(this, node);
  }

  /** @internal */
  nameNode(node: StreamNode, name: string): void {
    this.#beforeStart('setName');
    // Names become folders, and some file systems do not tell cases apart.
    if (this.#nodes.some((other) => other !== node && other.name?.toLowerCase() === name.toLowerCase())) {
      throw new SparkError('INVALID_STREAMING_GRAPH', `Two streams have the name ${name}.`);
    }
    node.name = name;
  }

  #source<T>(input: Input): DStream<T> {
    return this.stream({ slide: 1, parents: [], input, step: (batch) => batch.rddOf(input) });
  }

  #started(): Promise<void> {
    if (this.#state !== 'INITIALIZED') return this.#termination ?? Promise.resolve();
    throw new SparkError('INVALID_STREAMING_STATE', 'The StreamingContext has not been started. Call start() first.');
  }

  #beforeStart(what: string): void {
    if (this.#state === 'INITIALIZED') return;
    const state = this.#state === 'ACTIVE' ? 'started' : 'stopped';
    throw new SparkError(
      'INVALID_STREAMING_STATE',
      `${what} is not possible once a StreamingContext has been ${state}.`,
    );
  }
}

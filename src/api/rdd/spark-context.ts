import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { TRAVEL, type Travel } from '../../closure/index.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { setLogLevel } from '../../core/log.ts';
import type { Engine, RunOptions } from '../../engine/engine.ts';
import { computed } from '../../engine/job-datasets.ts';
import { defaultParallelism, isRemote } from '../../engine/job-settings.ts';
import { Accumulator, type AccumulatorParam } from '../../executor/accumulator.ts';
import { Broadcast } from '../../executor/broadcast.ts';
import { RecordBuckets } from '../../executor/buckets.ts';
import { operator } from '../../executor/operators/describe.ts';
import type { Partition, PartitionResult } from '../../executor/partition.ts';
import { sliceStart } from '../../executor/slices.ts';
import { addLocalFiles } from '../../executor/spark-files.ts';
import type { Block } from '../../executor/stage.ts';
import { integerArgument, longArgument, textArgument, wrongArgument } from '../dataframe/arguments.ts';
import type { SparkListener } from '../session/listener.ts';
import { SparkSession } from '../session/spark-session.ts';
import { Action } from './action.ts';
import { type Keywords, keywords, partitionsArgument } from './arguments.ts';
import { DRIVER_ADVICE } from './core.ts';
import { fileLineage, isLocalPath, localPath, textSplits } from './files.ts';
import { Lineage } from './lineage.ts';
import { RDD } from './rdd.ts';
import { SparkConf } from './spark-conf.ts';
import { lineageOf, unionOf } from './transformations.ts';
import type { Tupled } from './typing.ts';

interface RangeOptions {
  readonly end?: number;
  readonly step?: number;
  readonly numSlices?: number;
}

type MinPartitions = Keywords<[minPartitions: number], { minPartitions?: number }>;

function packedSlice(records: readonly unknown[], start: number, end: number): Block[] {
  const blocks: Block[] = [];
  const buckets = new RecordBuckets(1, 0, Infinity, (_, block) => blocks.push(block));
  for (let i = start; i < end; i++) buckets.push(records[i]);
  buckets.flush();
  return blocks;
}

/**
 * Makes RDDs and shared variables. It is `spark.sparkContext`, or `await SparkContext.getOrCreate(conf)`.
 *
 * @example
 * await sc.parallelize([1, 2, 3]).map((n) => n * n).sum();
 */
export class SparkContext implements AsyncDisposable {
  /** @internal */
  readonly session: SparkSession;
  #checkpointDirectory: string | null = null;
  #group: string | undefined;
  #description: string | undefined;
  readonly #running = new Map<AbortController, string | undefined>();

  /** @internal */
  constructor(session: SparkSession) {
    this.session = session;
  }

  /** The context of the program's running session, which is started with these settings if there is none. */
  static async getOrCreate(conf: SparkConf = new SparkConf()): Promise<SparkContext> {
    return (await SparkSession.builder.config(Object.fromEntries(conf.getAll())).getOrCreate()).sparkContext;
  }

  /** @internal */
  get engine(): Engine {
    return this.session.runtime.engine;
  }

  get version(): string {
    return this.session.version;
  }

  get appName(): string | undefined {
    return this.engine.settings.get('spark.app.name');
  }

  get master(): string | undefined {
    return this.engine.settings.get('spark.master');
  }

  /** The number of partitions where none is given: `spark.default.parallelism`, or the number of cores. */
  get defaultParallelism(): number {
    return defaultParallelism(this.engine.settings);
  }

  get defaultMinPartitions(): number {
    return Math.min(this.defaultParallelism, 2);
  }

  /** A copy of the settings that were given. */
  getConf(): SparkConf {
    return new SparkConf().setAll(this.engine.settings.entries());
  }

  /** An RDD of these records as they are now, cut into slices in their order. */
  parallelize<T extends Tupled>(
    data: Iterable<T>,
    ...args: Keywords<[numSlices: number], { numSlices?: number }>
  ): RDD<T> {
    if (typeof data?.[Symbol.iterator] !== 'function')
      throw wrongArgument('NOT_ITERABLE', 'data', 'an array or another iterable', data);
    const slices = this.#slices(keywords<RangeOptions>(args, 'numSlices').numSlices);
    const records = Array.isArray(data) ? data : [...data];
    const start = (slice: number): number => sliceStart(slice, records.length, slices);
    const blocks = Array.from({ length: slices }, (_, slice) => packedSlice(records, start(slice), start(slice + 1)));
    const bytes = blocks.flat().reduce((sum, block) => sum + block.length, 0);
    return this.rdd(new Lineage('parallelize', slices, { kind: 'local', blocks }, { bytes }));
  }

  /** The integers from `start` up to but without `end`: `range(10)`, `range(0, 1e6, 1, 4)`. */
  range(first: number, ...args: Keywords<[end: number, step: number, numSlices: number], RangeOptions>): RDD<number> {
    const given = keywords<RangeOptions>(args, 'end', 'step', 'numSlices');
    const exact = (name: string, value: unknown): number =>
      Number(longArgument(name, Number(longArgument(name, value))));
    const start = given.end === undefined ? 0 : exact('start', first);
    const step = exact('step', given.step ?? 1);
    if (step === 0) throw wrongArgument('VALUE_NOT_ALLOWED', 'step', 'other than 0', step);
    const count = Math.max(0, Math.ceil((exact('end', given.end ?? first) - start) / step));
    const definition = computed(operator('range', undefined, { start, step, count }), []);
    return this.rdd(new Lineage('range', this.#slices(given.numSlices), definition, { bytes: count * 8 }));
  }

  /** An RDD with no partitions. */
  emptyRDD<T = never>(): RDD<T> {
    return this.rdd(new Lineage('emptyRDD', 0, { kind: 'local', blocks: [] }));
  }

  /** The lines of a file, a folder or a glob, or of several with commas between. Files named `.gz` are unpacked. */
  textFile(name: string, ...args: MinPartitions): RDD<string> {
    const minPartitions = this.#minPartitions(args);
    if (!this.readsDirectly(textArgument('name', name))) {
      return this.session.read.text(name.split(/,(?![^{]*})/)).rdd.map((row) => row.value as string);
    }
    return this.rdd(
      fileLineage({
        label: 'textFile',
        pattern: name,
        minPartitions,
        split: (files) => textSplits(files, minPartitions),
        count: (splits) => splits.length,
        reader: (splits) => operator('textLines', undefined, splits),
      }),
    );
  }

  /** `[path, text]` for each file. */
  wholeTextFiles(path: string, ...args: MinPartitions): RDD<[string, string]> {
    return this.#wholeFiles('wholeTextFiles', path, args, true);
  }

  /** `[path, bytes]` for each file. */
  binaryFiles(path: string, ...args: MinPartitions): RDD<[string, Uint8Array]> {
    return this.#wholeFiles('binaryFiles', path, args, false);
  }

  /** The records that `saveAsObjectFile` wrote. The files may hold code, so read only those that you trust. */
  objectFile<T = unknown>(path: string): RDD<T> {
    return this.rdd(
      fileLineage({
        label: 'objectFile',
        pattern: textArgument('path', path),
        minPartitions: this.defaultMinPartitions,
        split: (files) => files,
        count: (files) => files.length,
        reader: (splits) => operator('objectFiles', undefined, splits),
      }),
    );
  }

  /** PySpark's name for `objectFile`. */
  pickleFile<T = unknown>(path: string): RDD<T> {
    return this.objectFile(path);
  }

  /** The records of all these RDDs. */
  union<T>(rdds: readonly RDD<T>[]): RDD<T> {
    return this.rdd(unionOf(rdds.map(lineageOf)));
  }

  /** Sends a value to each executor once, instead of with every task. Tasks must not change it. */
  broadcast<T>(value: T): Broadcast<T> {
    return Broadcast.of(value);
  }

  /** A total that tasks add to. Anything but a number needs `{ zero, addInPlace }`. */
  accumulator(value: number): Accumulator<number>;
  accumulator(value: bigint): Accumulator<bigint>;
  accumulator<T>(value: T, param: AccumulatorParam<T>): Accumulator<T>;
  accumulator<T>(value: T, param?: AccumulatorParam<T>): Accumulator<T> {
    return Accumulator.of(value, param);
  }

  /** Lets tasks find a file of this machine by `SparkFiles.get(name)`. A cluster needs `--files` instead. */
  addFile(path: string): void {
    if (isRemote(this.engine.settings)) throw notImplemented('addFile on a cluster, where --files does the same,');
    const file = localPath(textArgument('path', path));
    if (!existsSync(file)) throw new SparkError('PATH_NOT_FOUND', `Path does not exist: ${file}.`);
    addLocalFiles([file]);
  }

  /** The folder for `checkpoint`, which every executor must be able to reach. */
  setCheckpointDir(dirName: string): void {
    const directory = join(localPath(textArgument('dirName', dirName)), crypto.randomUUID());
    try {
      mkdirSync(directory, { recursive: true });
    } catch (cause) {
      throw new SparkError('FAILED_CREATE_CHECKPOINT_DIRECTORY', `Cannot create ${directory}.`, { cause });
    }
    this.#checkpointDirectory = directory;
  }

  getCheckpointDir(): string | null {
    return this.#checkpointDirectory;
  }

  /** What a function makes of some partitions, or of all. */
  async runJob<T, U>(
    rdd: RDD<T>,
    partitionFunc: (records: Partition<T>) => PartitionResult<U>,
    partitions?: readonly number[],
    options?: RunOptions,
  ): Promise<U[]> {
    const outside = partitions?.find(
      (partition) => integerArgument('partitions', partition, 0) >= rdd.getNumPartitions(),
    );
    if (outside !== undefined)
      throw wrongArgument('VALUE_OUT_OF_BOUNDS', 'partitions', `below ${rdd.getNumPartitions()}`, outside);
    return rdd
      .mapPartitions(partitionFunc)
      .act('runJob', options, (action, lineage) => action.records(lineage, undefined, partitions));
  }

  /** Puts the RDD actions that are called from now on in a group, for `cancelJobGroup`. */
  setJobGroup(groupId: string, description?: string): void {
    this.#group = textArgument('groupId', groupId);
    this.#description = description;
  }

  /** Describes the RDD actions that are called from now on, on the monitoring page. */
  setJobDescription(description: string | null): void {
    this.#description = description ?? undefined;
  }

  clearJobGroup(): void {
    this.#group = undefined;
    this.#description = undefined;
  }

  cancelJobGroup(groupId: string): void {
    for (const [controller, group] of this.#running) if (group === groupId) controller.abort();
  }

  cancelAllJobs(): void {
    this.session.interruptAll();
  }

  /** The address of the monitoring page, or null while it is off. */
  get uiWebUrl(): string | null {
    return this.session.uiWebUrl;
  }

  /** What the process logs on the standard error: `INFO` adds jobs, queries and batches to the default, `WARN`. */
  setLogLevel(logLevel: string): void {
    setLogLevel(textArgument('logLevel', logLevel));
  }

  /** Tells the listener of the jobs, stages, tasks and queries of this process, until the session stops. */
  addSparkListener(listener: SparkListener): void {
    if (typeof listener !== 'object' || listener === null)
      throw wrongArgument('NOT_DICT', 'listener', 'an object such as { onJobEnd }', listener);
    this.session.monitoring.addListener(listener);
  }

  removeSparkListener(listener: SparkListener): void {
    this.session.monitoring.removeListener(listener);
  }

  /** Stops the session. */
  stop(): Promise<void> {
    return this.session.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** @internal */
  [TRAVEL](): Travel {
    return { refusal: 'a SparkContext, which works on the driver only', advice: DRIVER_ADVICE };
  }

  /** @internal */
  rdd<T>(lineage: Lineage): RDD<T> {
    return new RDD(this, lineage);
  }

  /**
   * Whether executors open this path themselves. Otherwise the engine's own reader or writer does.
   * @internal
   */
  readsDirectly(path: string): boolean {
    return isLocalPath(path) && !isRemote(this.engine.settings);
  }

  /** @internal */
  async act<R>(name: string, options: RunOptions | undefined, work: (action: Action) => Promise<R>): Promise<R> {
    const { runtime } = this.session;
    const labels = { description: this.#description ?? name, group: this.#group };
    const start = (signal: AbortSignal): Promise<R> =>
      work(new Action(runtime, { ...labels, signal, origin: runtime.originOf(signal) }));
    if (labels.group === undefined) return runtime.run(start, options);
    const controller = new AbortController();
    const abort = (): void => controller.abort(options?.signal?.reason);
    if (options?.signal?.aborted) abort();
    options?.signal?.addEventListener('abort', abort);
    this.#running.set(controller, labels.group);
    try {
      return await runtime.run(start, controller);
    } finally {
      options?.signal?.removeEventListener('abort', abort);
      this.#running.delete(controller);
    }
  }

  #slices(numSlices: number | undefined): number {
    return numSlices === undefined ? this.defaultParallelism : partitionsArgument(numSlices, 'numSlices');
  }

  /** Unlike Spark, which stops at two, a file is by default cut for all cores. */
  #minPartitions(args: MinPartitions): number {
    const { minPartitions } = keywords<{ minPartitions: number }>(args, 'minPartitions');
    return minPartitions === undefined ? this.defaultParallelism : partitionsArgument(minPartitions, 'minPartitions');
  }

  #wholeFiles<T>(label: string, path: string, args: MinPartitions, asText: boolean): RDD<T> {
    const minPartitions = this.#minPartitions(args);
    return this.rdd(
      fileLineage({
        label,
        pattern: textArgument('path', path),
        minPartitions,
        split: (files) => files,
        count: (files) => Math.min(files.length, minPartitions),
        reader: (splits) => operator('wholeFiles', undefined, { splits, asText }),
      }),
    );
  }
}

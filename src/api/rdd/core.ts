import { join } from 'node:path';
import { TRAVEL, type Travel } from '../../closure/index.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { computed } from '../../engine/job-datasets.ts';
import { operator } from '../../executor/operators/describe.ts';
import type { Operator } from '../../executor/stage.ts';
import { textArgument } from '../dataframe/arguments.ts';
import { StorageLevel, storageLevelArgument } from '../session/storage-level.ts';
import type { Action } from './action.ts';
import { debugString } from './debug-string.ts';
import { saveFiles } from './files.ts';
import type { Lineage } from './lineage.ts';
import type { Partitioner } from './partitioner.ts';
import type { RDD } from './rdd.ts';
import type { SparkContext } from './spark-context.ts';

export const DRIVER_ADVICE =
  'A task cannot run jobs or queries. Join the data, or collect it on the driver and broadcast it.';

/**
 * The base of RDD: a lineage in a context, and how it is kept. The class is built up in layers, one a file: RddCore,
 * Transformations, KeyedTransformations, Actions, RDD.
 */
export abstract class RddCore {
  /** The context that made this RDD. */
  readonly context: SparkContext;
  /** @internal */
  readonly lineage: Lineage;
  #name: string | null = null;
  #level: StorageLevel = StorageLevel.NONE;
  #checkpoint: { readonly local: boolean; done: boolean; directory?: string } | undefined;

  /** @internal */
  constructor(context: SparkContext, lineage: Lineage) {
    this.context = context;
    this.lineage = lineage;
  }

  /** How the keys are placed, if that is known. */
  get partitioner(): Partitioner | undefined {
    return this.lineage.partitioner;
  }

  /** A number that no other RDD has. */
  id(): number {
    return this.lineage.id;
  }

  name(): string | null {
    return this.#name;
  }

  /** Names the RDD in `toDebugString` and on the monitoring page. */
  setName(name: string): this {
    this.#name = textArgument('name', name);
    this.lineage.label = name;
    return this;
  }

  getNumPartitions(): number {
    return this.lineage.partitions;
  }

  /** The lineage as text, with its stages and the strategy of each join. */
  toDebugString(): string {
    return debugString(this.lineage);
  }

  toString(): string {
    return `RDD ${this.lineage.label}[${this.lineage.id}]`;
  }

  /** Keeps each partition once it has been computed: `persist(StorageLevel.MEMORY_ONLY)`. */
  cache(): this {
    return this.persist();
  }

  /** Keeps each partition once it has been computed. Every task gets its own copy of the records. */
  persist(storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY): this {
    const level = storageLevelArgument(storageLevel);
    if (level === this.#level) return this;
    if (this.#level !== StorageLevel.NONE) {
      throw new SparkError('CANNOT_CHANGE_STORAGE_LEVEL', `The RDD is kept as ${this.#level}. Call unpersist() first.`);
    }
    this.#level = level;
    this.lineage.persisted = { memory: !level.startsWith('DISK'), disk: !level.startsWith('MEMORY_ONLY') };
    return this;
  }

  /**
   * As `cache`, for records that no task changes: each executor decodes them once, and hands out the same objects.
   * @internal
   */
  cacheReadOnly(): this {
    this.#level = StorageLevel.MEMORY_AND_DISK;
    this.lineage.persisted = { memory: true, disk: true, readOnly: true };
    return this;
  }

  /** Frees what `persist` has kept. A local checkpoint stays, since nothing could compute it again. */
  unpersist(_blocking?: boolean | { blocking?: boolean }): this {
    const { lineage } = this;
    const wasStored = lineage.storage !== undefined;
    this.#level = StorageLevel.NONE;
    lineage.persisted = undefined;
    // It can only fail if the engine is gone, and the blocks with it.
    if (wasStored && !lineage.pinned) this.context.engine.runJob({ kind: 'release', dataset: lineage }).catch(() => {});
    return this;
  }

  getStorageLevel(): StorageLevel {
    return this.#level;
  }

  /** At the next action, saves the RDD under `sc.setCheckpointDir(…)` and forgets its lineage. */
  checkpoint(): this {
    const root = this.context.getCheckpointDir();
    if (root === null)
      throw new SparkError('CHECKPOINT_DIRECTORY_NOT_SET', 'Call sc.setCheckpointDir(…) before checkpoint().');
    const directory = join(root, `rdd-${this.id()}`);
    return this.#checkpointBy({ local: false, directory }, async (action, lineage) => {
      const files = await saveFiles(action, lineage, directory, 'objects');
      const splits = files.map((path) => [{ path, start: 0, end: 0 }]);
      lineage.replace(computed(operator('objectFiles', undefined, splits), []));
      lineage.label = 'ReliableCheckpointRDD';
    });
  }

  /** At the next action, keeps the RDD in the engine's scratch space and forgets its lineage. */
  localCheckpoint(): this {
    return this.#checkpointBy({ local: true }, async (action, lineage) => {
      if (lineage.definition.kind !== 'compute') return;
      lineage.pinned = { memory: true, disk: true, checkpoint: true };
      await action.materialize(lineage);
      lineage.replace({ kind: 'truncated' });
    });
  }

  /** Whether a checkpoint of either kind has been taken. */
  isCheckpointed(): boolean {
    return this.#checkpoint?.done ?? false;
  }

  /** Whether `localCheckpoint` has been called. */
  isLocallyCheckpointed(): boolean {
    return this.#checkpoint?.local ?? false;
  }

  getCheckpointFile(): string | null {
    return (this.isCheckpointed() && this.#checkpoint?.directory) || null;
  }

  /** Has no effect: a shuffle's files go when no RDD refers to it. */
  cleanShuffleDependencies(): void {}

  barrier(): never {
    throw notImplemented('Barrier execution');
  }

  withResources(): never {
    throw notImplemented('A resource profile');
  }

  getResourceProfile(): null {
    return null;
  }

  /** @internal */
  [TRAVEL](): Travel {
    return { refusal: 'an RDD, which works on the driver only', advice: DRIVER_ADVICE };
  }

  /** @internal */
  protected derive<U>(label: string, step: Operator, keepsKeys = false): RDD<U> {
    return this.context.rdd(this.lineage.through(label, step, keepsKeys));
  }

  /**
   * Runs the jobs of an action, once the lineage is prepared.
   * @internal
   */
  act<R>(
    name: string,
    options: RunOptions | undefined,
    work: (action: Action, lineage: Lineage) => Promise<R>,
  ): Promise<R> {
    return this.context.act(name, options, async (action) => work(action, await this.lineage.prepare(action)));
  }

  #checkpointBy(
    how: { local: boolean; directory?: string },
    take: (action: Action, lineage: Lineage) => Promise<void>,
  ): this {
    if (this.#checkpoint) return this;
    const checkpoint = { ...how, done: false };
    this.#checkpoint = checkpoint;
    const { lineage } = this;
    lineage.needs(async (action) => {
      await take(action, lineage);
      checkpoint.done = true;
    });
    return this;
  }
}

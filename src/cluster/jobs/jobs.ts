// RDD jobs on Spark. A stage is one mapInArrow over rows that hold blocks, and a shuffle is Spark's own, of those rows.
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { Dataset, Job, JobOptions, JobResult, Storage } from '../../engine/job.ts';
import { resultStage, type Stage, stageProducing } from '../../engine/job-stages.ts';
import { mergeAccumulatorUpdates } from '../../executor/accumulator.ts';
import type { Block } from '../../executor/stage.ts';
import type { Plan } from '../../plan/plan.ts';
import { type Relation, relation, selected } from '../../protocol/messages.ts';
import type { Bridge } from '../bridge/bridge.ts';
import {
  BLOCK_ROWS,
  type BlockRow,
  blockBatch,
  EVERY_TIME,
  inWritingOrder,
  readUpdates,
  UPDATES,
} from '../bridge/work.ts';
import { execution } from '../client/execution.ts';
import type { RemoteSession } from '../client/remote-session.ts';
import { rowsOf } from '../client/results.ts';
import type { LocalRows } from '../local-rows.ts';
import { forget, isLostBlock, retain } from '../retained.ts';
import { type BlockInput, lookUp, ROUTED_COLUMNS, taskInputs } from './routing.ts';

export interface JobServices {
  readonly session: RemoteSession;
  readonly bridge: Bridge;
  readonly localRows: LocalRows;
  /** The query with its columns named by position, and those names. */
  positional(plan: Plan, options: JobOptions): Promise<{ rows: Relation; columns: string[] }>;
}

interface Kept {
  readonly rows: Promise<Relation>;
  readonly signal: AbortSignal | undefined;
  readonly generation: number;
  retained?: Relation;
}

const INLINE_BYTES = 4 << 20;
const MOST_RECOMPUTATIONS = 3;
const SHUFFLE_STORAGE: Storage = { memory: true, disk: true };

const allPartitions = ({ partitions }: Dataset): number[] => Array.from({ length: partitions }, (_, index) => index);

export class ClusterJobs {
  readonly #services: JobServices;
  /** The block rows of shuffles, of persisted datasets, and of the other inputs of stages. */
  readonly #kept = new WeakMap<Dataset, Kept>();
  /** The tasks whose accumulator updates have been counted, by the id of the dataset that they computed. */
  readonly #counted = new Map<number, Set<number>>();
  readonly #collected = new FinalizationRegistry<() => void>((free) => free());
  /** Goes up when Spark has lost blocks that it cannot compute again. */
  generation = 0;

  constructor(services: JobServices) {
    this.#services = services;
  }

  async run(job: Job, options: JobOptions = {}): Promise<JobResult> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#run(job, options);
      } catch (error) {
        if (!this.noticeLoss(error) || attempt > MOST_RECOMPUTATIONS) throw error;
      }
    }
  }

  /** Whether the error is a loss of kept blocks, which the next attempt will compute again from their lineage. */
  noticeLoss(error: unknown): boolean {
    if (!isLostBlock(error)) return false;
    this.generation++;
    return true;
  }

  /** A dataset of rows as a relation. */
  rows(dataset: Dataset, schema: StructType, options: JobOptions): Promise<Relation> {
    return this.#stage(resultStage(dataset, { kind: 'batches' }), allPartitions(dataset), EVERY_TIME, options, schema);
  }

  mergeUpdates(labelled: Block): void {
    const { key, task, updates } = readUpdates(labelled);
    const counted = this.#counted.get(key);
    if (counted?.has(task)) return;
    counted?.add(task);
    mergeAccumulatorUpdates(updates);
  }

  async #run(job: Job, options: JobOptions): Promise<JobResult> {
    const { dataset } = job;
    if (job.kind === 'release') {
      this.#release(dataset);
      return { blocks: [], bytes: 0 };
    }
    if (job.kind === 'materialize') {
      const sizes = await this.#survey(await this.#blockRows(dataset, options), options);
      return { blocks: [], bytes: sizes.reduce((sum, [, , , size]) => sum + size, 0) };
    }
    const tasks = [...new Set(job.partitions)];
    const rows = await this.#query<BlockRow>(
      await this.#stage(resultStage(dataset), tasks, EVERY_TIME, options),
      options,
    );
    const blocks = new Map(tasks.map((task): [number, Block[]] => [task, []]));
    for (const [partition, , , block] of rows.sort(inWritingOrder)) {
      if (partition === UPDATES) this.mergeUpdates(block);
      else if (block.length > 0) blocks.get(partition)!.push(block);
    }
    return { blocks: job.partitions.map((partition) => blocks.get(partition)!), bytes: 0 };
  }

  #query<Row extends Datum[]>(rows: Relation, options: JobOptions): Promise<Row[]> {
    return rowsOf(execution(this.#services.session, { case: 'root', value: rows }, options)) as Promise<Row[]>;
  }

  /** Computes block rows, and gives each with its block's size in the block's place. */
  async #survey(rows: Relation, options: JobOptions): Promise<[number, number, number, number][]> {
    const columns = ['partition', 'source', 'sequence', 'length(block)', `IF(partition = ${UPDATES}, block, NULL)`];
    const found = await this.#query<[number, number, number, number, Block | null]>(selected(rows, columns), options);
    for (const [, , , , updates] of found) if (updates) this.mergeUpdates(updates);
    return found.flatMap(([partition, source, sequence, size, updates]) =>
      updates ? [] : [[partition, source, sequence, size]],
    );
  }

  async #stage(
    stage: Stage,
    tasks: readonly number[],
    updatesKey: number,
    options: JobOptions,
    result?: StructType,
  ): Promise<Relation> {
    const { bridge } = this.#services;
    const schema = result ?? BLOCK_ROWS;
    if (tasks.length === 0) return relation({ case: 'localRelation', value: { schema: schema.json() } });
    const inline = new Map<number, readonly (readonly Block[])[]>();
    const inputs: BlockInput[] = [];
    for (const [input, dataset] of stage.inputs.entries()) {
      const { definition } = dataset;
      const size =
        definition.kind === 'local' ? definition.blocks.flat().reduce((sum, { length }) => sum + length, 0) : 0;
      if (definition.kind === 'local' && size <= INLINE_BYTES) inline.set(input, definition.blocks);
      else if (dataset.partitions > 0) {
        inputs.push({
          input,
          rows: await this.#blockRows(dataset, options),
          isPartitioned: dataset.storage !== undefined,
        });
      }
    }
    await bridge.sendBroadcasts(stage.broadcasts);
    const work = {
      kind: 'stage',
      program: stage.program,
      tasks,
      inline,
      updatesKey,
      result: result?.jsonValue(),
    } as const;
    return bridge.map(taskInputs(stage, tasks, inputs), ROUTED_COLUMNS, work, schema);
  }

  /** Jobs share the work. It runs under the signal of the first, so another starts it again if that one is canceled. */
  async #blockRows(dataset: Dataset, options: JobOptions): Promise<Relation> {
    let kept = this.#kept.get(dataset);
    if (!kept || (kept.generation !== this.generation && dataset.definition.kind !== 'truncated')) {
      this.#release(dataset);
      // Yielding first keeps a long lineage off the call stack.
      const rows = Promise.resolve().then(() => this.#produce(dataset, options));
      kept = { rows, signal: options.signal, generation: this.generation };
      this.#kept.set(dataset, kept);
    }
    try {
      return await kept.rows;
    } catch (error) {
      if (this.#kept.get(dataset) === kept) this.#kept.delete(dataset);
      if (kept.signal?.aborted && !options.signal?.aborted) return this.#blockRows(dataset, options);
      throw error;
    }
  }

  async #produce(dataset: Dataset, options: JobOptions): Promise<Relation> {
    const { definition, id } = dataset;
    if (definition.kind === 'truncated') {
      throw new SparkError('CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND', 'A checkpoint is gone, and its lineage was cut.');
    }
    if (definition.kind === 'frame') return this.#frameBlocks(dataset, definition.plan, options);
    if (definition.kind === 'local') {
      const rows = definition.blocks.flatMap((blocks, at) =>
        blocks.map((block, index): BlockRow => [at, at, index, block]),
      );
      return relation(await this.#services.localRows.encode({ schema: BLOCK_ROWS, batches: [blockBatch(rows)] }));
    }
    if (!this.#counted.has(id)) {
      this.#counted.set(id, new Set());
      this.#collected.register(dataset, this.#counted.delete.bind(this.#counted, id));
    }
    const stage = stageProducing(dataset);
    return this.#retain(dataset, await this.#stage(stage, allPartitions(stage.dataset), id, options), options);
  }

  /** Spark decides a query's partitions, so its blocks are counted first and then dealt out in order. */
  async #frameBlocks(dataset: Dataset, plan: Plan, options: JobOptions): Promise<Relation> {
    const { rows, columns } = await this.#services.positional(plan, options);
    const placed = selected(rows, [...columns, 'spark_partition_id() AS source']);
    const packed = await this.#services.bridge.map(placed, [...columns, 'source'], { kind: 'pack' }, BLOCK_ROWS);
    const kept = await this.#retain(dataset, packed, options);
    const blocks = (await this.#survey(kept, options)).sort(inWritingOrder);
    const partitions: number[][] = [[]];
    blocks.forEach(([, source, sequence], index) => {
      while (partitions.length <= source) partitions.push([]);
      partitions[source][sequence] = Math.floor((index * dataset.partitions) / blocks.length);
    });
    const partition = lookUp(
      Array.from(partitions, (each) => Array.from(each, (to) => to ?? 0)),
      'source',
    );
    return selected(kept, [`${partition}[sequence] AS partition`, 'source', 'sequence', 'block']);
  }

  async #retain(dataset: Dataset, rows: Relation, options: JobOptions): Promise<Relation> {
    const { session } = this.#services;
    const retained = await retain(session, rows, dataset.storage ?? SHUFFLE_STORAGE, options);
    const kept = this.#kept.get(dataset);
    if (kept) kept.retained = retained;
    this.#collected.register(dataset, forget.bind(undefined, session, retained), retained);
    return retained;
  }

  #release(dataset: Dataset): void {
    const retained = this.#kept.get(dataset)?.retained;
    this.#kept.delete(dataset);
    if (retained && this.#collected.unregister(retained)) forget(this.#services.session, retained);
  }
}

/** Runs jobs on executor processes of this machine. Nothing is started or created before the first task. */
import { setMaxListeners } from 'node:events';
import { SparkError, userCall } from '../../core/errors.ts';
import { isWatchedInDetail, publish } from '../../core/events.ts';
import type { Settings } from '../../core/settings.ts';
import type { Dataset, Job, JobOptions, JobResult } from '../../engine/job.ts';
import { resultStage, type Stage } from '../../engine/job-stages.ts';
import type { Block } from '../../executor/stage.ts';
import { type BlockList, LostBlocks, readBlocks } from './block-files.ts';
import { allPartitions, JobRun, type ReadFrame, type Resources } from './job-run.ts';
import { Pool } from './pool.ts';
import { Scratch } from './scratch.ts';
import { MAX_RESULT_SIZE, poolSettings } from './settings.ts';
import { Production, Store } from './store.ts';

export interface SchedulerOptions extends JobOptions {
  /** Needed where the lineage has a `frame`. */
  readonly readFrame?: ReadFrame;
}

function startResources(settings: Settings): Resources {
  const { executors, maxFailures, localDirectory, ...setup } = poolSettings(settings);
  const scratch = new Scratch(localDirectory);
  const pool = new Pool(executors, { ...setup, driverPid: process.pid, scratchDirectory: scratch.directory });
  return { pool, scratch, maxFailures, store: new Store(scratch, (paths) => pool.tellAll({ kind: 'forget', paths })) };
}

function canceled(cause?: unknown): SparkError {
  return new SparkError('OPERATION_CANCELED', 'The job was canceled.', { cause });
}

/** A full disk or a bad folder is the user's to mend, and no bug. */
function explained(error: unknown): unknown {
  if (error instanceof SparkError || !(error as NodeJS.ErrnoException)?.syscall) return error;
  const message = `The scratch space failed: ${(error as Error).message}. Set spark.local.dir to a folder with room.`;
  return new SparkError('SCRATCH_SPACE_FAILED', message, { cause: error });
}

function listOf({ outputs }: Production, partition: number): BlockList {
  return outputs.get(partition)!.partitions.get(partition) ?? [];
}

export class Scheduler {
  readonly #settings: Settings;
  readonly #jobs = new Set<JobRun>();
  #resources: Resources | undefined;
  #isClosed = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async runJob(job: Job, options: SchedulerOptions): Promise<JobResult> {
    const { dataset } = job;
    if (job.kind === 'collect') return { blocks: await this.#collect(dataset, job.partitions, options), bytes: 0 };
    if (job.kind === 'release') {
      this.release(dataset);
      return { blocks: [], bytes: 0 };
    }
    await this.#run(options, (run) => run.provide(dataset, allPartitions(dataset)));
    return { blocks: [], bytes: this.#resources!.store.productionOf(dataset).bytes };
  }

  /** The blocks of a dataset whose records are batches. They wait on disk, and are read as they are asked for. */
  async *batchBlocks(dataset: Dataset, options: SchedulerOptions): AsyncIterable<Block> {
    const partitions = allPartitions(dataset);
    const production = await this.#produce(resultStage(dataset, { kind: 'batches' }), partitions, options);
    try {
      for (const partition of partitions) yield* readBlocks(listOf(production, partition));
    } catch (error) {
      throw error instanceof LostBlocks ? new SparkError('FETCH_FAILED', error.message) : error;
    } finally {
      this.#resources!.store.clear(production);
    }
  }

  release(dataset: Dataset): void {
    this.#resources?.store.clear(this.#resources.store.productionOf(dataset));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const job of this.#jobs) job.abort(canceled());
    await this.#resources?.pool.stop();
    this.#resources?.scratch.remove();
  }

  async #collect(dataset: Dataset, partitions: readonly number[], options: SchedulerOptions): Promise<Block[][]> {
    const stage = resultStage(dataset);
    const production = new Production();
    for (;;) {
      await this.#produce(stage, partitions, options, production);
      const { store } = this.#resources!;
      let lost: LostBlocks | undefined;
      try {
        this.#checkResultSize(production.bytes);
        return partitions.map((partition) => [...readBlocks(listOf(production, partition))]);
      } catch (error) {
        if (!(error instanceof LostBlocks)) throw error;
        lost = error;
      } finally {
        if (lost) store.lose(lost.path);
        else store.clear(production);
      }
    }
  }

  #checkResultSize(bytes: number): void {
    const limit = this.#settings.read(MAX_RESULT_SIZE);
    if (limit <= 0 || bytes <= limit) return;
    const message = `The result takes ${bytes} bytes, which is more than ${MAX_RESULT_SIZE.key}. Raise that, or use toLocalIterator.`;
    throw new SparkError('RESULT_TOO_LARGE', message);
  }

  async #produce(
    stage: Stage,
    partitions: readonly number[],
    options: SchedulerOptions,
    production = new Production(),
  ): Promise<Production> {
    try {
      await this.#run(options, (run) => run.produce(stage, [...new Set(partitions)], production));
      return production;
    } catch (error) {
      this.#resources?.store.clear(production);
      throw error;
    }
  }

  async #run(options: SchedulerOptions, work: (job: JobRun) => Promise<void>): Promise<void> {
    const { signal, description = 'job', group, readFrame } = options;
    if (this.#isClosed || signal?.aborted) throw canceled(signal?.reason);
    try {
      this.#resources ??= startResources(this.#settings);
      this.#resources.scratch.restore();
    } catch (error) {
      throw explained(error);
    }
    const job = new JobRun(this.#resources, readFrame);
    const cancel = (): void => job.abort(canceled(signal?.reason));
    setMaxListeners(0, job.signal);
    signal?.addEventListener('abort', cancel);
    this.#jobs.add(job);
    const place = isWatchedInDetail() ? userCall(options.origin).place : undefined;
    publish('jobStart', { jobId: job.id, description, group, place });
    try {
      await work(job);
      publish('jobEnd', { jobId: job.id, outcome: 'succeeded' });
    } catch (error) {
      publish('jobEnd', { jobId: job.id, outcome: job.outcomeOf(error), error: (error as Error).message });
      throw explained(error);
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.#jobs.delete(job);
      job.resources.store.sweep();
    }
  }
}

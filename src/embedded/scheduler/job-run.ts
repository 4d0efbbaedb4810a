/** One job: it runs the tasks whose output is missing, parents first, and again from lineage where blocks are lost. */
import type { Batch } from '../../core/batch/batch.ts';
import { SparkError } from '../../core/errors.ts';
import { type Outcome, publish } from '../../core/events.ts';
import type { Dataset } from '../../engine/job.ts';
import { type Stage, stageProducing } from '../../engine/job-stages.ts';
import { inputPartitions } from '../../executor/stage.ts';
import { storeBatches } from './frame-input.ts';
import type { Pool } from './pool.ts';
import type { Scratch } from './scratch.ts';
import { StageRun } from './stage-run.ts';
import type { Production, Store } from './store.ts';

/** What all jobs of a scheduler share. */
export interface Resources {
  readonly pool: Pool;
  readonly store: Store;
  readonly scratch: Scratch;
  readonly maxFailures: number;
}

/** The rows of a `frame` dataset. */
export type ReadFrame = (dataset: Dataset, signal: AbortSignal) => AsyncIterable<Batch>;

/** How often a stage may find its input lost. */
const MAX_STAGE_ATTEMPTS = 8;

let nextJobId = 0;
let nextStageId = 0;

export function allPartitions({ partitions }: Dataset): number[] {
  return Array.from({ length: partitions }, (_, partition) => partition);
}

export class JobRun {
  readonly id = nextJobId++;
  readonly resources: Resources;
  readonly #controller = new AbortController();
  readonly #ended = new Promise((resolve) => this.signal.addEventListener('abort', resolve));
  readonly #readFrame: ReadFrame | undefined;
  /** The stage of this job that wrote each dataset, or that was skipped for it. */
  readonly #producers = new Map<Dataset, number>();

  constructor(resources: Resources, readFrame?: ReadFrame) {
    this.resources = resources;
    this.#readFrame = readFrame;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Ends the job. The first reason is the job's. */
  abort(reason: unknown): void {
    this.#controller.abort(reason);
  }

  outcomeOf(error: unknown): Outcome {
    return error instanceof SparkError && error.condition !== 'OPERATION_CANCELED' ? 'failed' : 'cancelled';
  }

  newStageId(target: Dataset | undefined): number {
    if (target) this.#producers.set(target, nextStageId);
    return nextStageId++;
  }

  stagesProducing(inputs: readonly Dataset[]): number[] {
    return inputs.flatMap((input) => this.#producers.get(input) ?? []);
  }

  /** Makes sure that these partitions of a stage's input exist. */
  async provide(input: Dataset, partitions: readonly number[]): Promise<void> {
    const { definition } = input;
    if (definition.kind === 'local') return;
    const production = this.resources.store.productionOf(input);
    if (definition.kind === 'frame') return this.#complete(production, [0], () => this.#storeFrame(input, production));
    const tasks = definition.kind === 'shuffle' ? allPartitions(definition.parent) : partitions;
    if (tasks.every((task) => production.outputs.has(task))) {
      if (this.#producers.has(input)) return;
      const [output, { label }] =
        definition.kind === 'shuffle' ? (['shuffle', definition.parent] as const) : (['cache', input] as const);
      return publish('stageSkipped', {
        jobId: this.id,
        stageId: this.newStageId(input),
        name: label,
        tasks: tasks.length,
        output,
      });
    }
    if (definition.kind === 'truncated') {
      const message = `A partition of a local checkpoint of ${input.label} is lost, and its lineage is gone. Use checkpoint() to keep it in a lasting folder.`;
      throw new SparkError('CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND', message);
    }
    await this.#complete(production, tasks, (missing) =>
      this.#attempt(stageProducing(input), input, missing, production),
    );
  }

  /** Runs the job's last stage. */
  produce(stage: Stage, partitions: readonly number[], production: Production): Promise<void> {
    return this.#complete(production, partitions, (missing) => this.#attempt(stage, undefined, missing, production));
  }

  /** Has `work` done for the tasks that have no output and that nobody else is working on, until all have one. */
  async #complete(
    { outputs, pending }: Production,
    tasks: readonly number[],
    work: (missing: number[]) => Promise<void>,
  ): Promise<void> {
    for (let attempts = 0; ; ) {
      this.signal.throwIfAborted();
      const missing = tasks.filter((task) => !outputs.has(task));
      if (missing.length === 0) return;
      const unclaimed = missing.filter((task) => !pending.has(task));
      if (unclaimed.length === 0) {
        await Promise.race([pending.get(missing[0]), this.#ended]);
        continue;
      }
      if (++attempts > MAX_STAGE_ATTEMPTS) {
        throw new SparkError('FETCH_FAILED', `Files in ${this.resources.scratch.directory} keep disappearing.`);
      }
      // Starting on a fresh stack keeps a lineage of any length from overflowing it.
      const working = Promise.resolve(unclaimed)
        .then(work)
        .catch((error) => this.abort(error))
        .then(() => {
          for (const task of unclaimed) pending.delete(task);
        });
      for (const task of unclaimed) pending.set(task, working);
      await working;
    }
  }

  async #attempt(stage: Stage, target: Dataset | undefined, tasks: number[], production: Production): Promise<void> {
    const reads = tasks.map((task) => inputPartitions(stage.program, task));
    const needed = stage.inputs.map(() => new Set<number>());
    for (const { input, partition } of reads.flat()) needed[input].add(partition);
    await Promise.all(stage.inputs.map((input, i) => needed[i].size > 0 && this.provide(input, [...needed[i]])));
    await new StageRun(this, stage, target, production).run(tasks, reads);
  }

  async #storeFrame(frame: Dataset, production: Production): Promise<void> {
    const { store, scratch } = this.resources;
    const output = await storeBatches(this.#readFrame!(frame, this.signal), frame.partitions, scratch.newPath('frame'));
    store.add(production, 0, output);
  }
}

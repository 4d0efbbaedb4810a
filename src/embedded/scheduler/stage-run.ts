/** One attempt at some tasks of a stage, whose inputs exist. */
import { SparkError } from '../../core/errors.ts';
import { publish } from '../../core/events.ts';
import type { Dataset } from '../../engine/job.ts';
import type { Stage } from '../../engine/job-stages.ts';
import { mergeAccumulatorUpdates } from '../../executor/accumulator.ts';
import { failureError, failureText } from '../../executor/failure.ts';
import { localFilePaths } from '../../executor/spark-files.ts';
import type { InputPartition } from '../../executor/stage.ts';
import type { BlockList } from './block-files.ts';
import type { ExecutorProcess } from './executor-process.ts';
import type { JobRun } from './job-run.ts';
import type { Reply, TaskInput, TaskRequest } from './messages.ts';
import { removeFile } from './scratch.ts';
import type { Production } from './store.ts';

/** A task of a job that has ended gets this long to finish, which is cheaper than starting another executor. */
const KILL_GRACE_MS = 100;

export class StageRun {
  readonly #id: number;
  readonly #job: JobRun;
  readonly #stage: Stage;
  /** The shuffle or the persisted dataset that the stage writes. The last stage of a job has none. */
  readonly #target: Dataset | undefined;
  readonly #production: Production;
  readonly #busy = new Set<ExecutorProcess>();

  constructor(job: JobRun, stage: Stage, target: Dataset | undefined, production: Production) {
    this.#id = job.newStageId(target);
    this.#job = job;
    this.#stage = stage;
    this.#target = target;
    this.#production = production;
  }

  get #output(): 'shuffle' | 'cache' | 'result' {
    return this.#stage.program.output.kind === 'shuffle' ? 'shuffle' : this.#target ? 'cache' : 'result';
  }

  /** Resolves when every task has ended. One that found its input lost leaves no output. */
  async run(tasks: readonly number[], reads: readonly (readonly InputPartition[])[]): Promise<void> {
    const job = this.#job;
    const identity = { jobId: job.id, stageId: this.#id };
    const { dataset, steps, inputs } = this.#stage;
    const shape = { steps, parents: job.stagesProducing(inputs), output: this.#output };
    publish('stageStart', { ...identity, ...shape, name: dataset.label, tasks: tasks.length });
    let killer: NodeJS.Timeout | undefined;
    const onAbort = (): void => {
      killer = setTimeout(() => {
        for (const executor of this.#busy) executor.kill();
      }, KILL_GRACE_MS);
    };
    job.signal.addEventListener('abort', onAbort);
    await Promise.all(tasks.map((task, i) => this.#runTask(task, reads[i]).catch((error) => job.abort(error))));
    job.signal.removeEventListener('abort', onAbort);
    clearTimeout(killer);
    const isWhole = tasks.every((task) => this.#production.outputs.has(task));
    const outcome = isWhole ? 'succeeded' : job.signal.aborted ? job.outcomeOf(job.signal.reason) : 'failed';
    publish('stageEnd', { ...identity, outcome });
  }

  async #runTask(partition: number, reads: readonly InputPartition[]): Promise<void> {
    const { signal, resources } = this.#job;
    const { inputs, limits, dataset } = this.#stage;
    const affinity = reads.find(({ input }) => inputs[input].storage?.memory)?.partition;
    for (let attempt = 0; ; attempt++) {
      const reply = await resources.pool.use({ signal, limits, affinity }, async (executor) => {
        const request = this.#request(partition, attempt, reads);
        return request && this.#send(executor, request);
      });
      if (!reply || reply.kind === 'done') return;
      signal.throwIfAborted();
      resources.scratch.restore();
      if (reply.kind === 'lostInput') return resources.store.lose(reply.path);
      if (reply.failure.condition || attempt + 1 >= resources.maxFailures) {
        const what = `Task ${partition} of stage ${this.#id} failed ${attempt === 0 ? 'once' : `${attempt + 1} times`}`;
        throw failureError(reply.failure, what, (this.#target ?? dataset).origin);
      }
    }
  }

  async #send(executor: ExecutorProcess, request: TaskRequest): Promise<Reply> {
    const { partition, attempt } = request;
    const identity = { jobId: this.#job.id, stageId: this.#id, partition, attempt, executorId: executor.id };
    publish('taskStart', identity);
    this.#busy.add(executor);
    const reply = await executor.run(request);
    this.#busy.delete(executor);
    if (reply.kind === 'done') {
      this.#record(partition, reply);
      publish('taskEnd', { ...identity, outcome: 'succeeded', metrics: reply.metrics });
    } else {
      removeFile(request.outputPath);
      const error = reply.kind === 'failed' ? failureText(reply.failure) : 'An input of the task was lost.';
      publish('taskEnd', { ...identity, outcome: this.#job.signal.aborted ? 'cancelled' : 'failed', error });
    }
    return reply;
  }

  #record(partition: number, { output, accumulatorUpdates }: Extract<Reply, { kind: 'done' }>): void {
    const production = this.#production;
    this.#job.resources.store.add(production, partition, output);
    if (this.#target?.storage) {
      const { id, label } = this.#target;
      production.storedId = id;
      publish('partitionStored', { datasetId: id, name: label, partition, bytes: output.bytes });
    }
    if (!accumulatorUpdates || production.counted.has(partition)) return;
    production.counted.add(partition);
    try {
      mergeAccumulatorUpdates(accumulatorUpdates);
    } catch (cause) {
      throw new SparkError('INVALID_ACCUMULATOR_TERM', `An accumulator's addInPlace failed: ${cause}`, { cause });
    }
  }

  /** Gives nothing where an input has been lost since the stage began. */
  #request(partition: number, attempt: number, reads: readonly InputPartition[]): TaskRequest | undefined {
    const { program, broadcasts, inputs: datasets } = this.#stage;
    const { store, scratch } = this.#job.resources;
    const inputs: TaskInput[] = [];
    for (const read of reads) {
      const lists = this.#locate(datasets[read.input], read.partition);
      if (!lists) return undefined;
      inputs.push({ ...read, lists, keep: datasets[read.input].storage?.memory ?? false });
    }
    return {
      kind: 'task',
      stageId: this.#id,
      program,
      partition,
      attempt,
      inputs,
      broadcasts: new Map(broadcasts.map((data) => [data.id, store.share(data, 0, [data.bytes])])),
      files: localFilePaths(),
      outputPath: scratch.newPath(this.#output),
    };
  }

  #locate(input: Dataset, partition: number): BlockList[] | undefined {
    const { store } = this.#job.resources;
    const { definition } = input;
    if (definition.kind === 'local') return [store.share(input, partition, definition.blocks[partition])];
    const { outputs } = store.productionOf(input);
    const first = definition.kind === 'shuffle' || definition.kind === 'frame' ? 0 : partition;
    const writers = definition.kind === 'shuffle' ? definition.parent.partitions : 1;
    const lists: BlockList[] = [];
    for (let writer = first; writer < first + writers; writer++) {
      if (!outputs.has(writer)) return undefined;
      const list = outputs.get(writer)!.partitions.get(partition);
      if (list) lists.push(list);
    }
    return lists;
  }
}

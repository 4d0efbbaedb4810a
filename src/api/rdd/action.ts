import type { Settings } from '../../core/settings.ts';
import type { Dataset, Job, JobOptions, JobResult } from '../../engine/job.ts';
import { computed, datasetOf } from '../../engine/job-datasets.ts';
import { decodeAll } from '../../executor/codec/decode.ts';
import type { Operator } from '../../executor/stage.ts';
import type { Runtime } from '../session/runtime.ts';

/** One call of an action, which may take several jobs. */
export class Action {
  readonly runtime: Runtime;
  readonly options: JobOptions;

  constructor(runtime: Runtime, options: JobOptions) {
    this.runtime = runtime;
    this.options = options;
  }

  get settings(): Settings {
    return this.runtime.engine.settings;
  }

  /** The records of each partition, or what `last` makes of them. */
  async partitions<T>(source: Dataset, last?: Operator, which?: readonly number[]): Promise<T[][]> {
    const dataset = last ? datasetOf(last.name, source.partitions, computed(last, [source])) : source;
    const partitions = which ?? Array.from({ length: dataset.partitions }, (_, partition) => partition);
    const { blocks } = await this.run({ kind: 'collect', dataset, partitions });
    return blocks.map((list) => decodeAll<T>(list));
  }

  async records<T>(source: Dataset, last?: Operator, which?: readonly number[]): Promise<T[]> {
    const parts = await this.partitions<T>(source, last, which);
    if (parts.length === 1) return parts[0];
    const all: T[] = [];
    for (const part of parts) for (const record of part) all.push(record);
    return all;
  }

  /** Computes a shuffle or a persisted dataset, and gives its size in bytes. */
  async materialize(dataset: Dataset): Promise<number> {
    return (await this.run({ kind: 'materialize', dataset })).bytes;
  }

  run(job: Job): Promise<JobResult> {
    return this.runtime.engine.runJob(job, this.options);
  }
}

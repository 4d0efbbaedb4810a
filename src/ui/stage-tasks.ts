import type { TaskData, TaskSummary } from './model.ts';

const MOST_TASKS = 1000;
/** How many of the failed, of the slowest and of the latest tasks outlive a thinning. */
const KEPT_OF_EACH = 200;

/** The tasks of one stage. The quantiles count them all; of a large stage, only the telling ones are kept whole. */
export class StageTasks {
  #ended: TaskData[] = [];
  readonly #running = new Map<number, TaskData>();
  /** How many tasks took each time, rounded down to two digits. */
  readonly #durations = new Map<number, number>();
  #longest = 0;

  get kept(): number {
    return this.#ended.length;
  }

  start(task: TaskData): void {
    this.#running.set(task.index, task);
  }

  end(index: number, time: number, status: TaskData['status']): TaskData | undefined {
    const task = this.#running.get(index);
    if (!task) return undefined;
    this.#running.delete(index);
    const duration = Math.max(0, time - task.launchTime);
    Object.assign(task, { duration, status });
    if (status === 'SUCCESS') this.#count(duration);
    if (this.#ended.length >= MOST_TASKS) this.#thin();
    this.#ended.push(task);
    return task;
  }

  list(): TaskData[] {
    return [...this.#ended, ...this.#running.values()].sort((a, b) => a.taskId - b.taskId);
  }

  /** Of the tasks that succeeded. */
  summary(quantiles: number[]): TaskSummary {
    const counts = [...this.#durations].sort(([a], [b]) => a - b);
    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    const at = (quantile: number): number => {
      let below = Math.floor(quantile * total);
      for (const [duration, count] of counts) {
        below -= count;
        if (below < 0) return duration;
      }
      return this.#longest;
    };
    return { quantiles, duration: total === 0 ? [] : quantiles.map(at) };
  }

  forget(): void {
    this.#ended = [];
  }

  #count(duration: number): void {
    const unit = 10 ** Math.max(0, String(duration).length - 2);
    const bucket = duration - (duration % unit);
    this.#durations.set(bucket, (this.#durations.get(bucket) ?? 0) + 1);
    this.#longest = Math.max(this.#longest, duration);
  }

  #thin(): void {
    const failed = this.#ended.filter(({ status }) => status === 'FAILED');
    const slowest = this.#ended.toSorted((a, b) => a.duration! - b.duration!);
    const kept = new Set([failed, slowest, this.#ended].flatMap((tasks) => tasks.slice(-KEPT_OF_EACH)));
    this.#ended = this.#ended.filter((task) => kept.has(task));
  }
}

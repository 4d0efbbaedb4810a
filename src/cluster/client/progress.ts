import { type Outcome, publish } from '../../core/events.ts';
import type { ExecutePlanResponse_ExecutionProgress } from '../../protocol/generated/base_pb.ts';

/** Far from the embedded scheduler's ids, since a process may use both engines. */
let nextId = 1_000_000_000;

/** Publishes the progress that Spark reports of one operation. Spark counts finished tasks, and does not name them. */
export class Progress {
  readonly #jobId = nextId++;
  readonly #running = new Map<bigint, { readonly stageId: number; finished: number; isDone: boolean }>();
  #hasEnded = false;

  constructor(description: string, group: string | undefined) {
    publish('jobStart', { jobId: this.#jobId, description, group });
  }

  update({ stages }: ExecutePlanResponse_ExecutionProgress): void {
    const jobId = this.#jobId;
    for (const { stageId: sparkId, numTasks, numCompletedTasks, done } of stages) {
      if (!this.#running.has(sparkId)) {
        publish('stageStart', { jobId, stageId: nextId, name: `Spark stage ${sparkId}`, tasks: Number(numTasks) });
        this.#running.set(sparkId, { stageId: nextId++, finished: 0, isDone: false });
      }
      const stage = this.#running.get(sparkId)!;
      const { stageId } = stage;
      for (; stage.finished < numCompletedTasks; stage.finished++) {
        const task = { jobId, stageId, partition: stage.finished, attempt: 0, executorId: 0 };
        publish('taskStart', task);
        publish('taskEnd', { ...task, outcome: 'succeeded' });
      }
      if (done && !stage.isDone) publish('stageEnd', { jobId, stageId, outcome: 'succeeded' });
      stage.isDone ||= done;
    }
  }

  /** Only the first call counts. */
  end(outcome: Outcome, error?: string): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const jobId = this.#jobId;
    for (const { stageId, isDone } of this.#running.values())
      if (!isDone) publish('stageEnd', { jobId, stageId, outcome });
    publish('jobEnd', { jobId, outcome, error });
  }
}

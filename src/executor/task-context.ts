import { discardAccumulatorUpdates, takeAccumulatorUpdates } from './accumulator.ts';
import type { Block, TaskHost } from './stage.ts';

export type TaskIdentity = Pick<TaskHost, 'stageId' | 'partition' | 'attempt'>;

type Listener = (context: TaskContext) => unknown;

let current: TaskContext | null = null;

/**
 * Tells a function which task it is running in.
 *
 * @example
 * rdd.map((x) => [TaskContext.get()!.partitionId(), x]);
 */
export class TaskContext {
  readonly #identity: TaskIdentity;
  readonly #listeners: Listener[] = [];

  private constructor(identity: TaskIdentity) {
    this.#identity = identity;
  }

  /** The running task, or `null` on the driver. */
  static get(): TaskContext | null {
    return current;
  }

  /**
   * Runs the body of a task, and gives what it added to accumulators.
   * @internal
   */
  static async run(identity: TaskIdentity, body: () => Promise<void>): Promise<Block | undefined> {
    const context = new TaskContext(identity);
    discardAccumulatorUpdates();
    current = context;
    const failures: unknown[] = [];
    // As in Spark, every listener runs, the last one added first, and the first failure is the task's.
    for (let step: Listener | undefined = body; step; step = context.#listeners.pop()) {
      try {
        await step(context);
      } catch (error) {
        failures.push(error);
      }
    }
    current = null;
    if (failures.length > 0) throw failures[0];
    return takeAccumulatorUpdates();
  }

  partitionId(): number {
    return this.#identity.partition;
  }

  stageId(): number {
    return this.#identity.stageId;
  }

  /** 0 for the first try of this task. */
  attemptNumber(): number {
    return this.#identity.attempt;
  }

  /** A number that no other try of any task in this program has. */
  taskAttemptId(): number {
    const { stageId, partition, attempt } = this.#identity;
    return (stageId * 2 ** 20 + partition) * 2 ** 8 + attempt;
  }

  /** Calls `listener` when the task ends, whether it succeeded or not. It may be asynchronous. */
  addTaskCompletionListener(listener: (context: TaskContext) => unknown): this {
    this.#listeners.push(listener);
    return this;
  }
}

/** Hands out executors to tasks. Jobs take turns, so that a small one does not wait for all of a large one. */
import type { Stage } from '../../engine/job-stages.ts';
import { ExecutorProcess } from './executor-process.ts';
import type { ExecutorSetup, Request } from './messages.ts';

export interface Demand {
  /** Tasks of one job share this signal, and leave the queue when it aborts. */
  readonly signal: AbortSignal;
  /** Tasks with the same number go to the same executor if it is free, where their input may be in memory. */
  readonly affinity?: number;
  readonly limits: Stage['limits'];
}

interface Waiter extends Demand {
  grant(slot: number): void;
  refuse(reason: unknown): void;
}

/** How far into a job's queue to look for the best task. */
const LOOKAHEAD = 64;

export class Pool {
  readonly #setup: ExecutorSetup;
  readonly #executors: (ExecutorProcess | undefined)[];
  readonly #free: Set<number>;
  readonly #queues = new Map<AbortSignal, { readonly waiters: Waiter[]; readonly onAbort: () => void }>();
  /** The number of running tasks that compute each limited dataset. */
  readonly #running = new Map<number, number>();
  #dispatchIsDue = false;

  constructor(size: number, setup: ExecutorSetup) {
    this.#setup = setup;
    this.#executors = new Array(size).fill(undefined);
    this.#free = new Set(this.#executors.keys());
  }

  /** Waits for an executor, started if need be, and has it until `work` ends. */
  async use<T>(demand: Demand, work: (executor: ExecutorProcess) => Promise<T>): Promise<T> {
    demand.signal.throwIfAborted();
    const slot = await new Promise<number>((grant, refuse) => this.#enqueue({ ...demand, grant, refuse }));
    try {
      demand.signal.throwIfAborted();
      if (!this.#executors[slot]?.isAlive) this.#executors[slot] = new ExecutorProcess(this.#setup);
      return await work(this.#executors[slot]!);
    } finally {
      this.#count(demand, -1);
      this.#free.add(slot);
      this.#dispatchSoon();
    }
  }

  tellAll(request: Request): void {
    for (const executor of this.#executors) executor?.send(request);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#executors.map((executor) => executor?.stop()));
  }

  #enqueue(waiter: Waiter): void {
    const { signal } = waiter;
    if (!this.#queues.has(signal)) {
      const waiters: Waiter[] = [];
      const onAbort = (): void => {
        this.#queues.delete(signal);
        for (const { refuse } of waiters) refuse(signal.reason);
      };
      signal.addEventListener('abort', onAbort);
      this.#queues.set(signal, { waiters, onAbort });
    }
    this.#queues.get(signal)!.waiters.push(waiter);
    this.#dispatchSoon();
  }

  /** Waits for the tasks that are being queued together, so that each can get the executor that it prefers. */
  #dispatchSoon(): void {
    if (this.#dispatchIsDue) return;
    this.#dispatchIsDue = true;
    queueMicrotask(() => {
      this.#dispatchIsDue = false;
      while (this.#free.size > 0 && this.#dispatchOne());
    });
  }

  #dispatchOne(): boolean {
    for (const [signal, queue] of this.#queues) {
      const ready = queue.waiters.slice(0, LOOKAHEAD).filter((waiter) => this.#isWithinLimits(waiter));
      const waiter = ready.find((candidate) => this.#preferredSlot(candidate) !== undefined) ?? ready[0];
      if (!waiter) continue;
      const free = [...this.#free];
      const slot = this.#preferredSlot(waiter) ?? free.find((index) => this.#executors[index]?.isAlive) ?? free[0];
      queue.waiters.splice(queue.waiters.indexOf(waiter), 1);
      this.#queues.delete(signal);
      if (queue.waiters.length > 0) this.#queues.set(signal, queue);
      else signal.removeEventListener('abort', queue.onAbort);
      this.#free.delete(slot);
      this.#count(waiter, 1);
      waiter.grant(slot);
      return true;
    }
    return false;
  }

  #preferredSlot({ affinity }: Demand): number | undefined {
    const slot = affinity === undefined ? -1 : affinity % this.#executors.length;
    return this.#free.has(slot) ? slot : undefined;
  }

  #isWithinLimits({ limits }: Demand): boolean {
    return limits.every(({ datasetId, maxTasks }) => (this.#running.get(datasetId) ?? 0) < maxTasks);
  }

  #count({ limits }: Demand, change: number): void {
    for (const { datasetId } of limits) {
      const count = (this.#running.get(datasetId) ?? 0) + change;
      if (count === 0) this.#running.delete(datasetId);
      else this.#running.set(datasetId, count);
    }
  }
}

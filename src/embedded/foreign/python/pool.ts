/** The Python workers of each session. Sessions share none, since a function may leave anything behind in one. */
import type { Settings } from '../../../core/settings.ts';
import { defaultParallelism } from '../../../engine/job-settings.ts';
import { PythonWorker, type Task } from './worker.ts';

const IDLE_MS = 60_000;

class Pool {
  readonly #idle = new Map<PythonWorker, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  #places: number;
  #stopped = false;

  constructor(size: number) {
    this.#places = size;
  }

  async *run(task: Task): AsyncGenerator<Uint8Array> {
    if (this.#places-- <= 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let worker: PythonWorker | undefined;
    try {
      task.signal?.throwIfAborted();
      worker = this.#take();
      yield* worker.run(task);
    } finally {
      if (worker) this.#keep(worker);
      this.#places++;
      this.#waiting.shift()?.();
    }
  }

  stop(): void {
    this.#stopped = true;
    for (const worker of this.#idle.keys()) this.#remove(worker).stop();
  }

  #take(): PythonWorker {
    for (const worker of this.#idle.keys()) if (this.#remove(worker).isUsable) return worker;
    return new PythonWorker();
  }

  #keep(worker: PythonWorker): void {
    if (this.#stopped || !worker.isUsable) worker.stop();
    else this.#idle.set(worker, setTimeout(() => this.#remove(worker).stop(), IDLE_MS).unref());
  }

  #remove(worker: PythonWorker): PythonWorker {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    return worker;
  }
}

/** By the settings of the session. */
const pools = new WeakMap<Settings, Pool>();

export function runInPython(session: Settings, task: Task): AsyncGenerator<Uint8Array> {
  if (!pools.has(session)) pools.set(session, new Pool(defaultParallelism(session)));
  return pools.get(session)!.run(task);
}

export function stopPythonWorkers(session: Settings): void {
  pools.get(session)?.stop();
}

import { setImmediate } from 'node:timers/promises';
import { type ActionWatcher, actionWatchers } from '../api/session/action-watch.ts';
import { Pulse } from './pulse.ts';

/** The actions that one batch has started. The batch is over only when all of them are. */
export class BatchActions implements ActionWatcher {
  readonly #running = new Set<() => void>();
  readonly #changed = new Pulse();
  readonly #failures = new Set<unknown>();
  #unhandled: unknown;
  #isCanceled = false;
  #isOver = false;

  /** Whether the caller is code of a batch that is under way. */
  static get isInside(): boolean {
    const watcher = actionWatchers.getStore();
    return watcher instanceof BatchActions && !watcher.#isOver;
  }

  /** Runs `work` and waits for what it started. An action whose failure nobody handles fails the whole. */
  async run(work: () => Promise<void>, signal: AbortSignal): Promise<void> {
    const cancel = (): void => this.#cancel();
    signal.addEventListener('abort', cancel);
    try {
      await actionWatchers.run(this, work);
    } catch (error) {
      cancel();
      throw error;
    } finally {
      await this.#settled();
      this.#isOver = true;
      signal.removeEventListener('abort', cancel);
      process.off('unhandledRejection', this.#onUnhandled);
    }
    if (this.#unhandled) throw this.#unhandled;
    signal.throwIfAborted();
  }

  started(cancel: () => void): (failure?: Error) => void {
    // A timer or a socket that was made in a batch carries its watcher for good.
    if (this.#isOver) return () => {};
    if (this.#isCanceled) cancel();
    this.#running.add(cancel);
    return (failure) => {
      // Only the runtime knows whether the program handles a rejection.
      if (failure && this.#failures.size === 0) process.on('unhandledRejection', this.#onUnhandled);
      if (failure) this.#failures.add(failure);
      this.#running.delete(cancel);
      this.#changed.fire();
    };
  }

  readonly #onUnhandled = (reason: unknown): void => {
    if (this.#failures.has(reason)) this.#unhandled ??= reason;
    else if (process.listenerCount('unhandledRejection') === 1) throw reason;
  };

  #cancel(): void {
    this.#isCanceled = true;
    for (const cancel of this.#running) cancel();
  }

  /** The end of one action may start another, and unhandled rejections are reported before the next turn. */
  async #settled(): Promise<void> {
    do {
      await this.#changed.until(() => this.#running.size === 0);
      await setImmediate();
    } while (this.#running.size > 0);
  }
}

import { setImmediate, setTimeout } from 'node:timers/promises';
import { type DurationLike, millisecondsArgument } from './duration.ts';
import { Pulse } from './pulse.ts';

/** What tells a job when a batch is due. Times are milliseconds since 1970. */
export interface Clock {
  now(): number;
  /** Resolves at `time`, or as soon as the signal aborts. */
  sleepUntil(time: number, signal: AbortSignal): Promise<void>;
  /** Is told the time of the last batch of a job that resumes. */
  resume?(time: number): void;
  /** Is given a way to wait until a job has run every batch that is due. Returns the way to take it back. */
  follow?(caughtUp: () => Promise<void>): () => void;
}

const LONGEST_TIMER = 2 ** 31 - 1;

export const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  async sleepUntil(time, signal) {
    while (!signal.aborted && Date.now() < time) {
      await setTimeout(Math.min(time - Date.now(), LONGEST_TIMER), undefined, { signal }).catch(() => {});
    }
  },
};

/**
 * A clock that moves only when told to, for testing streaming jobs.
 *
 * @example
 * const clock = new ManualClock();
 * const ssc = new StreamingContext(sc, Seconds(1), { clock });
 * // … define the job, and `await ssc.start()`
 * await clock.advance(Seconds(3)); // three batches have now run
 */
export class ManualClock implements Clock {
  #now: number;
  readonly #moved = new Pulse();
  readonly #jobs = new Set<() => Promise<void>>();

  constructor(start: number | Date = 0) {
    this.#now = Number(start);
  }

  now(): number {
    return this.#now;
  }

  /** Moves the time on. Resolves when the batches that fell due have been committed, and rejects if one failed. */
  async advance(by: DurationLike): Promise<void> {
    const step = millisecondsArgument('by', by, 0);
    // Receivers first take in what is ready for them.
    await setImmediate();
    this.#now += step;
    this.#moved.fire();
    await Promise.all([...this.#jobs].map((caughtUp) => caughtUp()));
  }

  async sleepUntil(time: number, signal: AbortSignal): Promise<void> {
    const wake = (): void => this.#moved.fire();
    signal.addEventListener('abort', wake);
    await this.#moved.until(() => signal.aborted || this.#now >= time);
    signal.removeEventListener('abort', wake);
  }

  /** A new clock goes on from where the checkpoint left off. */
  resume(time: number): void {
    this.#now = Math.max(this.#now, time);
  }

  follow(caughtUp: () => Promise<void>): () => void {
    this.#jobs.add(caughtUp);
    return () => void this.#jobs.delete(caughtUp);
  }
}

import { SparkError } from '../../core/errors.ts';
import type { RunningStream, StreamingQueryProgress, StreamingQueryStatus } from '../../engine/stream.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Whether the promise resolved within the seconds. Without them, it waits for ever. */
export async function resolvesWithin(promise: Promise<unknown>, seconds: number | undefined): Promise<boolean> {
  if (seconds !== undefined && !(typeof seconds === 'number' && seconds > 0))
    throw new SparkError('VALUE_NOT_POSITIVE', `A timeout is a positive number of seconds, not ${String(seconds)}.`);
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise<boolean>((resolve) => {
    if (seconds !== undefined) timer = setTimeout(resolve, Math.min(seconds * 1000, LONGEST_TIMER_MS), false);
  });
  return Promise.race([promise.then(() => true), expired]).finally(() => clearTimeout(timer));
}

/**
 * A query that runs in the background, and keeps the program alive, until it is stopped or fails.
 *
 * @example
 * const query = await df.writeStream.format('memory').queryName('seen').start();
 * await query.processAllAvailable();
 * await query.stop();
 */
export class StreamingQuery implements AsyncDisposable {
  /** Stays the same across restarts from one checkpoint. */
  readonly id: string;
  /** Differs for each start. */
  readonly runId: string;
  readonly name: string | null;
  /** @internal */
  readonly ended: Promise<SparkError | undefined>;
  /**
   * How many calls are waiting to be told of a failure.
   * @internal
   */
  waiters = 0;
  readonly #running: RunningStream;
  #end?: { readonly failure?: SparkError };

  /** @internal */
  constructor(running: RunningStream, name: string | undefined) {
    this.id = running.id;
    this.runId = running.runId;
    this.name = name ?? null;
    this.#running = running;
    this.ended = running.ended.then((failure) => {
      this.#end = { failure };
      return failure;
    });
  }

  get isActive(): boolean {
    return this.#end === undefined;
  }

  /** Waits for the query to end, and throws its failure. With a timeout in seconds, it gives whether it ended. */
  awaitTermination(timeout?: number): Promise<boolean> {
    return this.#waitFor(resolvesWithin(this.ended, timeout));
  }

  /** Waits until all that the sources have is processed and committed. It never returns while data keeps coming. */
  async processAllAvailable(): Promise<void> {
    const caughtUp = async (): Promise<unknown> => (this.isActive && (await this.#running.caughtUp())) || this.ended;
    await this.#waitFor(caughtUp());
  }

  /** Stops the query. A batch that is cut short is run again after a restart. */
  async stop(): Promise<void> {
    if (this.isActive) await this.#running.stop();
    await this.ended;
  }

  /** What ended the query, if it has failed. */
  async exception(): Promise<SparkError | null> {
    return this.#end?.failure ?? null;
  }

  /** What the query is doing now. */
  status(): Promise<StreamingQueryStatus> {
    return this.#running.status();
  }

  /** The reports of the last batches, oldest first. */
  recentProgress(): Promise<StreamingQueryProgress[]> {
    return this.#running.recentProgress();
  }

  /** The report of the last batch. */
  async lastProgress(): Promise<StreamingQueryProgress | null> {
    return (await this.recentProgress()).at(-1) ?? null;
  }

  /** Prints the query's plan. */
  async explain(extended = false): Promise<void> {
    console.log(await this.#running.explain(extended));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #waitFor<T>(event: Promise<T>): Promise<T> {
    this.waiters++;
    const result = await event.finally(() => this.waiters--);
    if (this.#end?.failure) throw this.#end.failure;
    return result;
  }
}

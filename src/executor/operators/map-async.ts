import { setTimeout as sleep } from 'node:timers/promises';
import { SparkError } from '../../core/errors.ts';
import type { Values } from '../codec/columns.ts';
import { errorText } from '../failure.ts';
import { chunksOf, type Flow } from '../flow.ts';
import { preview } from '../pairs.ts';
import type { Call, Callable, UserFunction } from './call.ts';

export interface AsyncLimits {
  /** The calls that one task may have under way. */
  readonly concurrency: number;
  readonly retries: number;
  readonly timeout?: number;
}

/** How many results may wait behind a slow one, for each call under way. */
const LOOKAHEAD = 16;
const FIRST_BACKOFF_MS = 25;
const MAX_BACKOFF_MS = 2000;

async function withTimeout(result: unknown, record: unknown, timeout: number): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise((_, reject) => {
    const message = (): string => `The call timed out after ${timeout} ms, for the record ${preview(record)}.`;
    timer = setTimeout(() => reject(new SparkError('MAP_ASYNC_TIMEOUT', message())), timeout);
  });
  try {
    return await Promise.race([result, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

async function callWithRetries(fn: Callable, record: unknown, { retries, timeout }: AsyncLimits): Promise<unknown> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await (timeout === undefined ? fn(record) : withTimeout(fn(record), record, timeout));
    } catch (error) {
      if (attempt < retries) await sleep(Math.min(FIRST_BACKOFF_MS * 2 ** attempt, MAX_BACKOFF_MS));
      else if (error instanceof SparkError) throw error;
      else {
        // As a SparkError it is final: another try of the task would repeat the calls that have succeeded.
        const message = `mapAsync failed ${attempt + 1} time(s) for the record ${preview(record)}: ${errorText(error)}`;
        throw new SparkError('MAP_ASYNC_FAILED', message, { cause: error });
      }
    }
  }
}

/** Calls under way, and results that wait for their turn. */
class OrderedCalls {
  readonly #slots: { done: boolean; value?: unknown }[] = [];
  #running = 0;
  #failure: { readonly error: unknown } | undefined;
  #wake = (): void => {};

  get isEmpty(): boolean {
    return this.#slots.length === 0;
  }

  hasRoom(concurrency: number): boolean {
    return !this.#failure && this.#running < concurrency && this.#slots.length < concurrency * LOOKAHEAD;
  }

  start(call: Promise<unknown>): void {
    const slot: { done: boolean; value?: unknown } = { done: false };
    this.#slots.push(slot);
    this.#running++;
    const settle = (): void => {
      this.#running--;
      this.#wake();
    };
    call.then(
      (value) => {
        Object.assign(slot, { done: true, value });
        settle();
      },
      (error) => {
        this.#failure ??= { error };
        settle();
      },
    );
  }

  /** Waits for some progress, and takes the results whose turn has come. */
  async take(): Promise<unknown[]> {
    if (!this.#failure && !this.#slots[0].done) await this.#progress();
    if (this.#failure) throw this.#failure.error;
    const waiting = this.#slots.findIndex((slot) => !slot.done);
    return this.#slots.splice(0, waiting < 0 ? this.#slots.length : waiting).map((slot) => slot.value);
  }

  /** No call may outlive its task, or it would count towards the next one. */
  async drain(): Promise<void> {
    while (this.#running > 0) await this.#progress();
  }

  #progress(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}

export function mapAsync({ inputs, code, options }: Call<UserFunction, AsyncLimits>): Flow {
  async function* chunks(): AsyncIterable<Values> {
    const calls = new OrderedCalls();
    try {
      for await (const chunk of chunksOf(inputs[0])) {
        for (const record of chunk) {
          while (!calls.hasRoom(options.concurrency)) yield await calls.take();
          calls.start(callWithRetries(code as Callable, record, options));
        }
      }
      while (!calls.isEmpty) yield await calls.take();
    } finally {
      await calls.drain();
    }
  }
  return { chunks: chunks() };
}

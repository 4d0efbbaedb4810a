import { callSite, internalError, type Origin, SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { Engine, ExecuteOptions, Result, RunOptions } from '../../engine/engine.ts';
import type { Command } from '../../plan/command.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Probe } from '../dataframe/rewrites/probe.ts';
import { actionWatchers } from './action-watch.ts';
import { settle, stepOf } from './settle.ts';
import type { StorageLevel } from './storage-level.ts';

/** One action or command, from its call to its end. */
export interface Operation {
  readonly signal: AbortSignal;
  /** Resolves once the commands that were called earlier have ended. */
  ready(): Promise<void>;
  /** What the user sees of a failure. */
  failure(error: unknown): SparkError;
  cancel(): void;
  end(): void;
}

type Task<T> = (signal: AbortSignal) => Promise<T>;

function untilAborted(wait: Promise<unknown>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    wait.then(() => resolve());
  });
}

function asSparkError(error: unknown, signal: AbortSignal): SparkError {
  if (signal.aborted)
    return new SparkError('OPERATION_CANCELED', 'The operation was canceled.', { cause: signal.reason });
  return error instanceof SparkError ? error : internalError(`Unexpected failure: ${String(error)}.`, error);
}

/**
 * A session's way to its engine: commands run one at a time in call order, and an action waits for the commands
 * that were called before it. Inside a task use `analyze`, `execute` and `engine`, which wait for nothing.
 */
export class Runtime {
  readonly engine: Engine;
  /** Where the metrics of `observe` nodes go, by their name. */
  readonly observers = new Map<string, NonNullable<ExecuteOptions['onObserved']>>();
  /** The frames that have been persisted. */
  storageLevels = new WeakMap<Plan, StorageLevel>();
  readonly #running = new Set<AbortController>();
  readonly #origins = new WeakMap<AbortSignal, Origin>();
  #commands: Promise<unknown> = Promise.resolve();
  #stopped: Promise<void> | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
  }

  get isStopped(): boolean {
    return this.#stopped !== undefined;
  }

  /** Resolves when the commands called so far have ended, well or badly. */
  get idle(): Promise<unknown> {
    return this.#commands;
  }

  /** Starts an operation that outlives one promise, such as an iterator. The caller must `end` it. */
  begin({ signal }: RunOptions = {}, origin: Origin = callSite()): Operation {
    const earlier = this.#commands;
    const wasStopped = this.isStopped;
    const controller = new AbortController();
    const abort = (): void => controller.abort(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    this.#running.add(controller);
    this.#origins.set(controller.signal, origin);
    return {
      signal: controller.signal,
      ready: async () => {
        if (wasStopped) throw new SparkError('NO_ACTIVE_SESSION', 'This session has been stopped. Build a new one.');
        await untilAborted(earlier, controller.signal);
      },
      failure: (error) => asSparkError(error, controller.signal).at(origin),
      cancel: () => controller.abort(),
      end: () => {
        signal?.removeEventListener('abort', abort);
        this.#running.delete(controller);
      },
    };
  }

  /** Where the operation of this signal was called. */
  originOf(signal: AbortSignal | undefined): Origin | undefined {
    return signal && this.#origins.get(signal);
  }

  /** `begin` for later, with the caller's line taken now: an iterator that is never pulled must hold nothing. */
  prepare(options?: RunOptions): () => Operation {
    const origin = callSite();
    return () => this.begin(options, origin);
  }

  /** Runs an action: after the earlier commands, beside other actions, and failing only with a SparkError. */
  async run<T>(task: Task<T>, options?: RunOptions): Promise<T> {
    const operation = this.begin(options);
    const ended = actionWatchers.getStore()?.started(operation.cancel);
    let failure: SparkError | undefined;
    try {
      await operation.ready();
      return await task(operation.signal);
    } catch (error) {
      failure = operation.failure(error);
      throw failure;
    } finally {
      operation.end();
      ended?.(failure);
    }
  }

  /** Runs a task as a command: whatever is called later waits for it. */
  enqueue<T>(task: Task<T>, options?: RunOptions): Promise<T> {
    const result = this.run(task, options);
    this.#commands = Promise.allSettled([this.#commands, result]).then(() => undefined);
    // The queue has handled `result`, so the caller gets a promise whose rejection still needs a handler.
    return result.then();
  }

  command(command: Command, options?: RunOptions): Promise<Plan | undefined> {
    return this.enqueue((signal) => this.perform(command, signal), options);
  }

  /** Sends a command from inside a queued task. */
  async perform(command: Command, signal?: AbortSignal): Promise<Plan | undefined> {
    const ready = 'input' in command ? { ...command, input: await settle(command.input, signal) } : command;
    return this.engine.command(ready, this.#executeOptions(signal));
  }

  /** A step that stands for `input` with the temp views of this moment in the order of commands. */
  pinViews(input: Plan): Plan {
    return stepOf(this.command({ kind: 'pinViews', input }));
  }

  async analyze(plan: Plan, signal?: AbortSignal): Promise<StructType> {
    return this.engine.analyze(await settle(plan, signal));
  }

  async execute(plan: Plan, signal?: AbortSignal): Promise<Result> {
    return this.engine.execute(await settle(plan, signal), this.#executeOptions(signal));
  }

  /** What a rewrite may ask of the engine, from inside a task. */
  probe(signal?: AbortSignal): Probe {
    const { settings } = this.engine;
    return { settings, analyze: (plan) => this.analyze(plan, signal), execute: (plan) => this.execute(plan, signal) };
  }

  /** A step that is built at the first action, with the engine's help. */
  defer(build: (probe: Probe) => Promise<Plan>): Plan {
    return { kind: 'deferred', load: (signal?: AbortSignal) => build(this.probe(signal)) };
  }

  /** Cancels every action and command that is running or waiting. */
  interrupt(): void {
    for (const controller of this.#running) controller.abort();
  }

  /** Lets the commands already called finish, cancels what still runs, and frees the engine. */
  stop(): Promise<void> {
    this.#stopped ??= this.#commands.then(() => {
      this.interrupt();
      return this.engine.close();
    });
    return this.#stopped;
  }

  #executeOptions(signal: AbortSignal | undefined): ExecuteOptions {
    return {
      signal,
      origin: this.originOf(signal),
      onObserved: (name, metrics) => this.observers.get(name)?.(name, metrics),
    };
  }
}

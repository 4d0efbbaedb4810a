import { callSite, SparkError } from '../../core/errors.ts';
import { endingOf, isWatched, publish } from '../../core/events.ts';
import type { RunningStream, StreamingQueryProgress, StreamSpec } from '../../engine/stream.ts';
import type { Monitoring } from '../session/monitoring.ts';
import type { Runtime } from '../session/runtime.ts';
import { settle } from '../session/settle.ts';
import { resolvesWithin, StreamingQuery } from './query.ts';

export interface QueryStartedEvent {
  readonly id: string;
  readonly runId: string;
  readonly name: string | null;
  readonly timestamp: string;
}

export interface QueryTerminatedEvent {
  readonly id: string;
  readonly runId: string;
  /** The failure's message and its condition, or `null` where the query was stopped. */
  readonly exception: string | null;
  readonly errorClassOnException: string | null;
}

/**
 * Hears of the queries of one session. What it throws becomes a warning, and stops no query.
 *
 * @example
 * spark.streams.addListener({ onQueryProgress: ({ progress }) => console.log(progress.numInputRows) });
 */
export interface StreamingQueryListener {
  onQueryStarted?(event: QueryStartedEvent): unknown;
  onQueryProgress?(event: { readonly progress: StreamingQueryProgress }): unknown;
  onQueryTerminated?(event: QueryTerminatedEvent): unknown;
}

/** Spark's own input rate counts from the last trigger, even an idle one, and is far too high for a sparse stream. */
function publishBatch(progress: StreamingQueryProgress, previous: StreamingQueryProgress | undefined): void {
  const seconds = previous ? (Date.parse(progress.timestamp) - Date.parse(previous.timestamp)) / 1000 : 0;
  const { stateOperators: states } = progress;
  publish('streamBatch', {
    streamId: progress.runId,
    batchId: progress.batchId,
    inputRows: progress.numInputRows,
    inputRate: seconds > 0 ? progress.numInputRows / seconds : undefined,
    processingTime: progress.batchDuration,
    stateRows: states.length > 0 ? states.reduce((rows, state) => rows + state.numRowsTotal, 0) : undefined,
    watermark: progress.eventTime.watermark,
  });
}

/** The streaming queries of a session: `spark.streams`. */
export class StreamingQueryManager {
  readonly #runtime: Runtime;
  readonly #monitoring: Monitoring;
  readonly #active = new Map<StreamingQuery, RunningStream>();
  readonly #listeners = new Set<StreamingQueryListener>();
  readonly #waiting = new Set<() => void>();
  /** The last query to end since `resetTerminated`. A failure is not replaced by a clean end. */
  #terminated?: { readonly failure?: SparkError };

  /** @internal */
  constructor(runtime: Runtime, monitoring: Monitoring) {
    this.#monitoring = monitoring;
    this.#runtime = runtime;
  }

  /** The queries that are running. */
  get active(): StreamingQuery[] {
    return [...this.#active.keys()];
  }

  /** The running query of this id. */
  get(id: string): StreamingQuery | null {
    return this.active.find((query) => query.id === id) ?? null;
  }

  /** Waits until any query has ended, and throws its failure. With a timeout in seconds, it gives whether one did. */
  async awaitAnyTermination(timeout?: number): Promise<boolean> {
    let wake = (): void => {};
    const ended = new Promise<void>((resolve) => {
      wake = resolve;
    });
    if (this.#terminated) wake();
    this.#waiting.add(wake);
    const result = await resolvesWithin(ended, timeout).finally(() => this.#waiting.delete(wake));
    if (this.#terminated?.failure) throw this.#terminated.failure;
    return result;
  }

  /** Forgets the queries that have ended, so that `awaitAnyTermination` waits for the next. */
  resetTerminated(): void {
    this.#terminated = undefined;
  }

  addListener(listener: StreamingQueryListener): void {
    this.#listeners.add(listener);
    for (const running of this.#active.values()) this.#watch(running);
  }

  removeListener(listener: StreamingQueryListener): void {
    this.#listeners.delete(listener);
  }

  /** @internal */
  start(spec: StreamSpec): Promise<StreamingQuery> {
    const origin = callSite();
    return this.#runtime.enqueue(async (signal) => {
      const { name } = spec;
      if (this.active.some((query) => query.name === name))
        throw new SparkError(
          'STREAMING_QUERY_NAME_IN_USE',
          `A query named ${name} is running already in this session.`,
        );
      await this.#monitoring.startForStream();
      const running = await this.#runtime.engine.startStream({ ...spec, input: await settle(spec.input, signal) });
      const query = new StreamingQuery(running, name);
      const { id, runId } = query;
      this.#active.set(query, running);
      publish('streamStart', {
        streamId: runId,
        name: name ?? `Query to ${spec.onBatch ? 'foreachBatch' : spec.format}`,
      });
      if (this.#listeners.size > 0 || isWatched()) this.#watch(running);
      this.#tell((listener) =>
        listener.onQueryStarted?.({ id, runId, name: query.name, timestamp: new Date().toISOString() }),
      );
      query.ended.then((failure) => this.#end(query, failure?.at(origin)));
      return query;
    });
  }

  #watch(running: RunningStream): void {
    let previous: StreamingQueryProgress | undefined;
    running.watch((progress) => {
      publishBatch(progress, previous);
      previous = progress;
      this.#tell((listener) => listener.onQueryProgress?.({ progress }));
    });
  }

  #end(query: StreamingQuery, failure: SparkError | undefined): void {
    const isHeard = query.waiters + this.#waiting.size > 0 || [...this.#listeners].some((one) => one.onQueryTerminated);
    if (failure && !isHeard) process.emitWarning(failure);
    this.#active.delete(query);
    publish('streamEnd', { streamId: query.runId, ...endingOf(failure) });
    if (failure || !this.#terminated) this.#terminated = { failure };
    const outcome = { exception: failure?.message ?? null, errorClassOnException: failure?.condition ?? null };
    this.#tell((listener) => listener.onQueryTerminated?.({ id: query.id, runId: query.runId, ...outcome }));
    for (const wake of this.#waiting) wake();
  }

  #tell(call: (listener: StreamingQueryListener) => unknown): void {
    for (const listener of this.#listeners) {
      new Promise((resolve) => resolve(call(listener))).catch((error) =>
        process.emitWarning(`A streaming query listener threw: ${String(error)}`),
      );
    }
  }
}

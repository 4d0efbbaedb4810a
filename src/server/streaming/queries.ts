import { EventEmitter, once } from 'node:events';
import type { SparkError } from '../../core/errors.ts';
import type { RunningStream, StreamingQueryProgress } from '../../engine/stream.ts';
import { StreamingQueryEventType as EventType } from '../../protocol/generated/commands_pb.ts';

export interface Query {
  readonly stream: RunningStream;
  readonly name?: string;
  isActive: boolean;
  failure?: SparkError;
}

/** How many ended queries a client can still ask about. */
const REMEMBERED = 100;

/** PySpark needs these figures, which the engine does not measure. */
const UNMEASURED = {
  allUpdatesTimeMs: -1,
  allRemovalsTimeMs: -1,
  commitTimeMs: -1,
  memoryUsedBytes: -1,
  numShufflePartitions: 1,
  numStateStoreInstances: 1,
};

export function progressJson(progress: StreamingQueryProgress): string {
  const stateOperators = progress.stateOperators.map((operator) => ({ ...UNMEASURED, ...operator }));
  const sources = progress.sources.map((source) => ({ latestOffset: source.endOffset, ...source }));
  const exact = (_: string, value: unknown): unknown => (typeof value === 'bigint' ? String(value) : value);
  return JSON.stringify({ ...progress, stateOperators, sources }, exact);
}

/** The streaming queries of one session. It emits `event` for a client's listeners, and `ended`. */
export class Queries extends EventEmitter {
  /** The one that ended last since the client's `resetTerminated`, or the last that failed. */
  lastEnded: Query | undefined;
  readonly #byRunId = new Map<string, Query>();

  get active(): Query[] {
    return [...this.#byRunId.values()].filter(({ isActive }) => isActive);
  }

  find(runId: string): Query | undefined {
    return this.#byRunId.get(runId);
  }

  add(stream: RunningStream, name: string | undefined): void {
    const query: Query = { stream, name, isActive: true };
    this.#byRunId.set(stream.runId, query);
    stream.watch((progress) => {
      this.emit('event', {
        eventType: EventType.QUERY_PROGRESS_EVENT,
        eventJson: `{"progress":${progressJson(progress)}}`,
      });
    });
    stream.ended.then((failure) => this.#end(query, failure));
  }

  async anyEnded(signal: AbortSignal): Promise<void> {
    if (!this.lastEnded) await once(this, 'ended', { signal });
  }

  #end(query: Query, failure: SparkError | undefined): void {
    const { id, runId } = query.stream;
    Object.assign(query, { isActive: false, failure });
    if (failure || !this.lastEnded?.failure) this.lastEnded = query;
    const ended = [...this.#byRunId.values()].filter(({ isActive }) => !isActive);
    if (ended.length > REMEMBERED) this.#byRunId.delete(ended[0].stream.runId);
    const event = { id, runId, exception: failure?.message ?? null, errorClassOnException: failure?.condition ?? null };
    this.emit('event', { eventType: EventType.QUERY_TERMINATED_EVENT, eventJson: JSON.stringify(event) });
    this.emit('ended');
  }
}

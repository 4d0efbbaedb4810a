/** Spark's own streaming queries, started and watched through Spark Connect. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { internalError, notImplemented, SparkError } from '../core/errors.ts';
import { isConnector } from '../engine/connector.ts';
import type {
  RunningStream,
  StreamingQueryProgress,
  StreamingQueryStatus,
  StreamSpec,
  Trigger,
} from '../engine/stream.ts';
import { streamFormats } from '../engine/stream-source.ts';
import type {
  StreamingQueryCommandResult,
  StreamingQueryCommandSchema,
  WriteStreamOperationStartSchema,
} from '../protocol/generated/commands_pb.ts';
import { type Relation, tablePath } from '../protocol/messages.ts';
import { commandExecution } from './client/execution.ts';
import type { RemoteSession } from './client/remote-session.ts';
import { outcomeOf } from './client/results.ts';

type StartMessage = MessageInitShape<typeof WriteStreamOperationStartSchema>;
type Question = NonNullable<MessageInitShape<typeof StreamingQueryCommandSchema>['command']>;
type Answer = StreamingQueryCommandResult['resultType'];

const POLL_MS = 250;

function triggerMessage(trigger: Trigger): StartMessage['trigger'] {
  if (trigger.kind === 'processingTime')
    return { case: 'processingTimeInterval', value: `${trigger.intervalMs} milliseconds` };
  return trigger.kind === 'once' ? { case: 'once', value: true } : { case: 'availableNow', value: true };
}

function startMessage(spec: StreamSpec, input: Relation): StartMessage {
  const { format, options, outputMode, table } = spec;
  if (isConnector(format) && !streamFormats.has(format))
    throw notImplemented(`The sink ${format} on a cluster, where foreach can write its rows,`);
  return {
    input,
    format,
    options,
    outputMode,
    partitioningColumnNames: [...spec.partitionBy],
    trigger: triggerMessage(spec.trigger),
    queryName: spec.name,
    sinkDestination: table && { case: 'tableName', value: tablePath(table) },
  };
}

/** Spark's JSON leaves out what is empty, and the totals. */
function progressOf(json: string): StreamingQueryProgress {
  const progress = JSON.parse(json);
  const total = (measure: string): number =>
    progress.sources.reduce((sum: number, source: Record<string, number>) => sum + (Number(source[measure]) || 0), 0);
  const totals = ['numInputRows', 'inputRowsPerSecond', 'processedRowsPerSecond'].map((measure) => [
    measure,
    total(measure),
  ]);
  return {
    name: null,
    eventTime: {},
    stateOperators: [],
    observedMetrics: {},
    ...progress,
    ...Object.fromEntries(totals),
  };
}

class SparkQuery implements RunningStream {
  readonly id: string;
  readonly runId: string;
  readonly ended: Promise<SparkError | undefined>;
  readonly #session: RemoteSession;
  #onProgress?: (progress: StreamingQueryProgress) => void;
  #reported = -1;

  constructor(session: RemoteSession, { id, runId }: { id: string; runId: string }) {
    this.id = id;
    this.runId = runId;
    this.#session = session;
    this.ended = this.#follow().catch((error) =>
      error instanceof SparkError ? error : internalError(`${error}.`, error),
    );
  }

  watch(onProgress: (progress: StreamingQueryProgress) => void): void {
    this.#onProgress = onProgress;
  }

  async caughtUp(): Promise<boolean> {
    try {
      await this.#ask({ case: 'processAllAvailable', value: true });
      await this.#report();
      return true;
    } catch (error) {
      if ((await this.#state()).isActive) throw error;
      return false;
    }
  }

  async status(): Promise<StreamingQueryStatus> {
    const { statusMessage: message, isDataAvailable, isTriggerActive } = await this.#state();
    return { message, isDataAvailable, isTriggerActive };
  }

  async recentProgress(): Promise<StreamingQueryProgress[]> {
    const { recentProgressJson } = await this.#answer('recentProgress', { case: 'recentProgress', value: true });
    return recentProgressJson.map(progressOf);
  }

  async explain(extended: boolean): Promise<string> {
    return (await this.#answer('explain', { case: 'explain', value: { extended } })).result;
  }

  async stop(): Promise<void> {
    await this.#ask({ case: 'stop', value: true });
    await this.ended;
  }

  async #follow(): Promise<SparkError | undefined> {
    while ((await this.#state()).isActive) {
      await this.#report();
      await sleep(POLL_MS);
    }
    await this.#report();
    const { value } = await this.#ask({ case: 'exception', value: true });
    const message = value && 'exceptionMessage' in value ? value.exceptionMessage : undefined;
    return message === undefined
      ? undefined
      : new SparkError('STREAM_FAILED', message.replace(/^.*?\[STREAM_FAILED\] /, ''));
  }

  /** An idle trigger's report has the id of the batch to come, and has added no batch. */
  async #report(): Promise<void> {
    if (!this.#onProgress) return;
    for (const progress of await this.recentProgress()) {
      if (progress.batchId <= this.#reported || !('addBatch' in progress.durationMs)) continue;
      this.#reported = progress.batchId;
      this.#onProgress(progress);
    }
  }

  #state(): Promise<Extract<Answer, { case: 'status' }>['value']> {
    return this.#answer('status', { case: 'status', value: true });
  }

  async #answer<Case extends Answer['case']>(
    expected: Case,
    question: Question,
  ): Promise<Extract<Answer, { case: Case }>['value']> {
    const answer = await this.#ask(question);
    if (answer.case !== expected) throw internalError(`Spark gave no ${expected} of the query.`);
    return answer.value as never;
  }

  async #ask(command: Question): Promise<Answer> {
    const value = { queryId: { id: this.id, runId: this.runId }, command };
    const outcome = await outcomeOf(
      commandExecution(this.#session, { case: 'streamingQueryCommand', value }, { isQuiet: true }),
    );
    return outcome?.case === 'streamingQueryCommandResult' ? outcome.value.resultType : { case: undefined };
  }
}

export async function startOnSpark(session: RemoteSession, spec: StreamSpec, input: Relation): Promise<RunningStream> {
  const outcome = await outcomeOf(
    commandExecution(session, { case: 'writeStreamOperationStart', value: startMessage(spec, input) }),
  );
  if (outcome?.case !== 'writeStreamOperationStartResult') throw internalError('Spark started no query.');
  return new SparkQuery(session, outcome.value.queryId!);
}

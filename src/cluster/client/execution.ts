import type { MessageInitShape } from '@bufbuild/protobuf';
import { SparkError } from '../../core/errors.ts';
import type { ExecutePlanResponse, PlanSchema } from '../../protocol/generated/base_pb.ts';
import type { CommandSchema } from '../../protocol/generated/commands_pb.ts';
import { errorInfo } from './failures.ts';
import { Progress } from './progress.ts';
import { Backoff, type RemoteSession, type RequestOptions } from './remote-session.ts';

export type Operation = NonNullable<MessageInitShape<typeof PlanSchema>['opType']>;

export interface ExecutionOptions extends RequestOptions {
  readonly description?: string;
  readonly group?: string;
  /** Housekeeping, which is no job to the user. */
  readonly isQuiet?: boolean;
}

const RELEASE_PAUSES_MS = [200, 2000];
const REATTACHABLE = { requestOption: { case: 'reattachOptions', value: { reattachable: true } } } as const;

/**
 * Each response of an operation exactly once, pulled on demand. Spark ends a stream every so often, and a connection
 * may break: either way, the next stream goes on after the last response that was seen.
 */
async function* resumedResponses(
  session: RemoteSession,
  opType: Operation,
  operationId: string,
  signal: AbortSignal,
): AsyncGenerator<ExecutePlanResponse> {
  const { client } = session;
  let lastResponseId: string | undefined;
  let backoff: Backoff | undefined;
  for (let isSent = false; ; ) {
    const request = { ...session.identity, operationId };
    const stream: AsyncIterable<ExecutePlanResponse> = isSent
      ? client.reattachExecute({ ...request, lastResponseId }, { signal })
      : client.executePlan({ ...request, plan: { opType }, requestOptions: [REATTACHABLE] }, { signal });
    isSent = true;
    try {
      let isComplete = false;
      for await (const response of stream) {
        lastResponseId = response.responseId;
        backoff = undefined;
        isComplete = response.responseType.case === 'resultComplete';
        yield response;
      }
      if (isComplete) return;
    } catch (error) {
      // The connection broke before the request had reached Spark.
      isSent =
        lastResponseId !== undefined || errorInfo(error)?.get('errorClass') !== 'INVALID_HANDLE.OPERATION_NOT_FOUND';
      backoff ??= new Backoff(session.settings);
      if (isSent) await backoff.after(error, signal);
    }
  }
}

/** Releasing an operation that still runs interrupts it. A release can overtake the operation, and is then repeated. */
function releaseOperation(session: RemoteSession, operationId: string, [pause, ...later]: readonly number[]): void {
  const request = { ...session.identity, operationId, release: { case: 'releaseAll', value: {} } } as const;
  session.inBackground(async (call) => {
    const reply = await session.client.releaseExecute(request, call);
    if (!reply.operationId && pause) setTimeout(releaseOperation, pause, session, operationId, later).unref();
  });
}

function showsRunning({ responseType: content }: ExecutePlanResponse): boolean {
  return content.case === 'executionProgress' ? content.value.stages.length > 0 : content.case !== undefined;
}

/** Spark cancels only the jobs that a query has submitted. One that it is still preparing would run on with no owner. */
function releaseOnceRunning(session: RemoteSession, operationId: string, pauses: readonly number[]): void {
  session.inBackground(async ({ timeoutMs }) => {
    const watch = new AbortController();
    try {
      const responses = session.client.reattachExecute(
        { ...session.identity, operationId },
        { timeoutMs, signal: watch.signal },
      );
      for await (const response of responses) if (showsRunning(response)) break;
    } finally {
      watch.abort();
      releaseOperation(session, operationId, pauses);
    }
  });
}

function withoutAccumulators(response: ExecutePlanResponse, session: RemoteSession): ExecutePlanResponse {
  const gathered = response.observedMetrics.find(({ name }) => name === '__python_accumulator__');
  if (!gathered) return response;
  for (const { literalType } of gathered.values) session.onPythonAccumulator?.(literalType.value as Uint8Array);
  return { ...response, observedMetrics: response.observedMetrics.filter((metrics) => metrics !== gathered) };
}

/** Runs a query or a command. Leaving the loop early, or the signal, stops it on the cluster too. */
export async function* execution(
  session: RemoteSession,
  operation: Operation,
  options: ExecutionOptions = {},
): AsyncGenerator<ExecutePlanResponse> {
  options.signal?.throwIfAborted();
  const operationId = crypto.randomUUID();
  const controller = new AbortController();
  const description = options.description ?? (operation.case === 'root' ? 'query' : 'command');
  const progress = options.isQuiet ? undefined : new Progress(description, options.group);
  let isBeingPlanned = operation.case === 'root';
  const release = (): void => {
    if (controller.signal.aborted) return;
    controller.abort();
    (isBeingPlanned ? releaseOnceRunning : releaseOperation)(session, operationId, RELEASE_PAUSES_MS);
  };
  options.signal?.addEventListener('abort', release);
  let rows = 0n;
  try {
    for await (const response of resumedResponses(session, operation, operationId, controller.signal)) {
      const { responseType: content } = response;
      isBeingPlanned &&= !showsRunning(response);
      if (content.case === 'executionProgress') progress?.update(content.value);
      if (content.case === 'arrowBatch') {
        if ((content.value.startOffset ?? rows) !== rows) {
          throw new SparkError('INVALID_CURSOR', `Spark sent row ${content.value.startOffset} where ${rows} was due.`);
        }
        rows += content.value.rowCount;
      }
      yield withoutAccumulators(response, session);
    }
    progress?.end('succeeded');
  } catch (error) {
    isBeingPlanned = false;
    const failure = await session.failure(error, options);
    if (!options.signal?.aborted) progress?.end('failed', String(failure));
    throw failure;
  } finally {
    progress?.end('cancelled');
    options.signal?.removeEventListener('abort', release);
    release();
  }
}

export function commandExecution(
  session: RemoteSession,
  commandType: MessageInitShape<typeof CommandSchema>['commandType'],
  options?: ExecutionOptions,
): AsyncGenerator<ExecutePlanResponse> {
  return execution(session, { case: 'command', value: { commandType } }, options);
}

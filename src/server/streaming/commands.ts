/** What a client asks of its streaming queries. */
import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type * as P from '../../protocol/generated/commands_pb.ts';
import { required } from '../failures.ts';
import type { Response } from '../operation.ts';
import type { Request } from '../request.ts';
import { progressJson, type Query } from './queries.ts';

type Outcome = Response['responseType'];
type QueryAnswer = MessageInitShape<typeof P.StreamingQueryCommandResultSchema>['resultType'];
type ManagerAnswer = MessageInitShape<typeof P.StreamingQueryManagerCommandResultSchema>['resultType'];

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Whether the event came in time. A timer of 24 days stands for no limit, and is set again. */
async function within(
  event: (signal: AbortSignal) => Promise<unknown>,
  { signal }: Request,
  timeoutMs?: bigint,
): Promise<boolean> {
  const settled = new AbortController();
  const either = AbortSignal.any([signal, settled.signal]);
  const timeout = async (): Promise<boolean> => {
    for (let left = Number(timeoutMs ?? Infinity); left > 0; left -= LONGEST_TIMER_MS) {
      await sleep(Math.min(left, LONGEST_TIMER_MS), undefined, { signal: either });
    }
    return false;
  };
  return Promise.race([event(either).then(() => true), timeout()]).finally(() => settled.abort());
}

function throwIfFailed(query: Query | undefined): void {
  if (!query?.failure) return;
  const { failure } = query;
  throw failure.condition === 'STREAM_FAILED' ? failure : new SparkError('STREAM_FAILED', failure.message);
}

async function queryAnswer(request: Request, query: Query, { command }: P.StreamingQueryCommand): Promise<QueryAnswer> {
  const { stream } = query;
  switch (command.case) {
    case 'status': {
      const { message: statusMessage, ...flags } = await stream.status();
      return { case: 'status', value: { statusMessage, ...flags, isActive: query.isActive } };
    }
    case 'lastProgress':
    case 'recentProgress': {
      const reports = (await stream.recentProgress()).slice(command.case === 'lastProgress' ? -1 : 0);
      return { case: 'recentProgress', value: { recentProgressJson: reports.map(progressJson) } };
    }
    case 'explain':
      return { case: 'explain', value: { result: await stream.explain(command.value.extended) } };
    case 'exception':
      return {
        case: 'exception',
        value: { exceptionMessage: query.failure?.message, errorClass: query.failure?.condition },
      };
    case 'stop':
      await stream.stop();
      return void (await stream.ended);
    case 'processAllAvailable':
      await within(async () => (await stream.caughtUp()) || stream.ended, request);
      return void throwIfFailed(query);
    case 'awaitTermination': {
      const terminated = await within(() => stream.ended, request, command.value.timeoutMs);
      throwIfFailed(query);
      return { case: 'awaitTermination', value: { terminated } };
    }
    default:
      throw notImplemented('This request about a streaming query');
  }
}

export async function askQuery(request: Request, message: P.StreamingQueryCommand): Promise<Outcome> {
  const queryId = required(message.queryId, 'id of a streaming query');
  const query = request.session.queries.find(queryId.runId);
  if (!query) throw new SparkError('INVALID_HANDLE.QUERY_NOT_FOUND', `This session has no query ${queryId.id}.`);
  return {
    case: 'streamingQueryCommandResult',
    value: { queryId, resultType: await queryAnswer(request, query, message) },
  };
}

async function managerAnswer(request: Request, { command }: P.StreamingQueryManagerCommand): Promise<ManagerAnswer> {
  const { queries } = request.session;
  const instances = queries.active.map(({ stream: { id, runId }, name }) => ({ id: { id, runId }, name }));
  switch (command.case) {
    case 'active':
      return { case: 'active', value: { activeQueries: instances } };
    case 'getQuery': {
      const value = instances.find(({ id }) => id.id === command.value);
      return value && { case: 'query', value };
    }
    case 'awaitAnyTermination': {
      const terminated = await within((signal) => queries.anyEnded(signal), request, command.value.timeoutMs);
      throwIfFailed(queries.lastEnded);
      return { case: 'awaitAnyTermination', value: { terminated } };
    }
    case 'resetTerminated':
      queries.lastEnded = undefined;
      return { case: 'resetTerminated', value: true };
    default:
      throw notImplemented('A streaming listener that runs in the server');
  }
}

export async function askManager(request: Request, message: P.StreamingQueryManagerCommand): Promise<Outcome> {
  return { case: 'streamingQueryManagerCommandResult', value: { resultType: await managerAnswer(request, message) } };
}

/** The events for the listeners of a client, until it removes the last of them. */
export async function* listenerBus(
  { session: { queries }, signal }: Request,
  { command }: P.StreamingQueryListenerBusCommand,
): AsyncGenerator<Response> {
  queries.emit('event', undefined);
  if (command.case !== 'addListenerBusListener') return;
  const events = on(queries, 'event', { signal });
  yield { responseType: { case: 'streamingQueryListenerEventsResult', value: { listenerBusListenerAdded: true } } };
  for await (const [event] of events) {
    if (!event) return;
    yield { responseType: { case: 'streamingQueryListenerEventsResult', value: { events: [event] } } };
  }
}

/** The calls of Spark Connect. */
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { notImplemented, SparkError } from '../core/errors.ts';
import {
  type ExecutePlanRequest,
  type InterruptRequest,
  InterruptRequest_InterruptType as InterruptType,
  type SparkConnectService,
} from '../protocol/generated/base_pb.ts';
import { answer } from './analyze.ts';
import type { Upload } from './artifacts.ts';
import type { ClientSession } from './client-session.ts';
import { commandResponses } from './commands.ts';
import { configure } from './config.ts';
import { exceptionClasses, FailureLog, limitReached, required } from './failures.ts';
import { DETACHED_TIMEOUT, MAX_OPERATIONS } from './limits.ts';
import { Operation, type Response } from './operation.ts';
import { Request } from './request.ts';
import { queryResponses } from './results.ts';
import type { Addressed, Sessions } from './sessions.ts';

async function* responsesTo(request: Request, { plan }: ExecutePlanRequest): AsyncGenerator<Response> {
  const { opType } = required(plan, 'plan');
  if (opType.case === 'root') yield* queryResponses(request, await request.decode(opType.value));
  else if (opType.case === 'command') yield* commandResponses(request, opType.value);
  else throw notImplemented('A compressed or empty plan');
}

function startOperation(session: ClientSession, message: ExecutePlanRequest, { limits }: Sessions): Operation {
  const { operations } = session;
  const id = message.operationId ?? crypto.randomUUID();
  if (operations.has(id)) {
    throw new SparkError('INVALID_HANDLE.OPERATION_ALREADY_EXISTS', 'An operation with this id has been started.');
  }
  if (operations.size >= limits.read(MAX_OPERATIONS)) {
    throw limitReached(`This session has ${operations.size} operations open.`, MAX_OPERATIONS);
  }
  const options = {
    id,
    tags: message.tags,
    reattachable: message.requestOptions.some(
      ({ requestOption }) => requestOption.case === 'reattachOptions' && requestOption.value.reattachable,
    ),
    detachedTimeoutMs: limits.read(DETACHED_TIMEOUT),
    onRelease: () => session.endOperation(id),
  };
  operations.set(id, new Operation(options, (signal) => responsesTo(new Request(session, signal), message)));
  return operations.get(id)!;
}

function interrupt({ operations }: ClientSession, { interruptType, interrupt: { value } }: InterruptRequest): string[] {
  const isMeant = ({ id, tags }: Operation): boolean =>
    interruptType === InterruptType.ALL || (interruptType === InterruptType.TAG ? tags.includes(value!) : id === value);
  return [...operations.values()].filter((each) => isMeant(each) && each.interrupt()).map(({ id }) => id);
}

export type Service = ServiceImpl<typeof SparkConnectService>;

export function connectService(sessions: Sessions): Service {
  const withoutSession = new FailureLog();

  async function inSession<T>(message: Addressed, work: (session: ClientSession) => T | Promise<T>) {
    let session: ClientSession | undefined;
    try {
      session = await sessions.of(message);
      return { ...session.identity, ...(await work(session)) };
    } catch (error) {
      throw (session?.failures ?? withoutSession).status(error);
    }
  }

  async function* follow(
    message: Addressed & { readonly lastResponseId?: string },
    { signal }: HandlerContext,
    find: (session: ClientSession) => Operation,
  ) {
    const { session, operation } = await inSession(message, (session) => ({ session, operation: find(session) }));
    try {
      for await (const response of operation.attach(signal, message.lastResponseId)) {
        yield { ...session.identity, operationId: operation.id, ...response };
      }
    } catch (error) {
      throw session.failures.status(error);
    }
  }

  return {
    executePlan: (message, context) =>
      follow(message, context, (session) => startOperation(session, message, sessions)),
    reattachExecute: (message, context) =>
      follow(message, context, (session) => session.operation(message.operationId)),
    releaseExecute: ({ operationId, release, ...message }) =>
      inSession(message, ({ operations }) => {
        if (release.case === 'releaseUntil') operations.get(operationId)?.releaseUntil(release.value.responseId);
        else operations.get(operationId)?.release();
        return { operationId };
      }),
    analyzePlan: (message, { signal }) =>
      inSession(message, async (session) => ({ result: await answer(new Request(session, signal), message) })),
    config: (message) => inSession(message, async (session) => ({ pairs: await configure(session, message) })),
    interrupt: (message) => inSession(message, (session) => ({ interruptedIds: interrupt(session, message) })),
    async addArtifacts(messages) {
      const artifacts: Upload[] = [];
      let identity = {};
      for await (const message of messages) {
        identity = await inSession(message, (session) => session.artifacts.receive(message, artifacts));
      }
      return { ...identity, artifacts };
    },
    artifactStatus: (message) =>
      inSession(message, ({ artifacts }) => ({
        statuses: Object.fromEntries(message.names.map((name) => [name, { exists: artifacts.has(name) }])),
      })),
    fetchErrorDetails: (message) =>
      inSession(message, ({ failures }) => {
        const failure = failures.find(message.errorId);
        if (!failure) return {};
        const sparkThrowable = { errorClass: failure.condition };
        const errors = [{ message: failure.message, errorTypeHierarchy: exceptionClasses(failure), sparkThrowable }];
        return { rootErrorIdx: 0, errors };
      }),
    async releaseSession(message) {
      const session = await sessions.release(message, message.allowReconnect);
      return session?.identity ?? { sessionId: message.sessionId };
    },
    cloneSession: (message) => inSession(message, () => Promise.reject(notImplemented('Cloning a session'))),
  };
}

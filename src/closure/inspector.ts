import type { Debugger, Runtime, Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { runInThisContext } from 'node:vm';
import { internalError } from '../core/errors.ts';

export type AnyFunction = (...args: never[]) => unknown;

export interface Script {
  readonly url: string;
  readonly isModule: boolean;
  readonly sourceMapUrl: string;
}

/** Counted from zero. */
export interface Location {
  readonly scriptId: string;
  readonly lineNumber: number;
  readonly columnNumber: number;
}

export type Variables = Readonly<Record<string, unknown>>;

export interface FunctionInternals {
  /** Absent for native and bound functions. */
  readonly location?: Location;
  /** Copies of the enclosing scopes, innermost first, without the global object. */
  readonly scopes: readonly Variables[];
  readonly bound?: { readonly target: unknown; readonly receiver: unknown; readonly args: unknown[] };
}

interface PropertiesReply {
  readonly internalProperties?: Runtime.InternalPropertyDescriptor[];
  readonly privateProperties?: Runtime.InternalPropertyDescriptor[];
}

/** Evaluates an expression among a function's variables. `INPUT` in it stands for `input`. */
export type Evaluate = (expression: string, input?: unknown) => unknown;

/** `callers` evaluate in the calls that are running now, and that come from the function's own file. */
export type Visit<T> = (evaluate: Evaluate, callers: readonly Evaluate[]) => T;

const OBJECT_GROUP = 'faisca';
const DEBUGGER_IDLE_MS = 500;
const DEBUGGER_USES = 100;
const PAUSE_LIMIT_MS = 30_000;
const TRAY_KEY = `faisca.inspector.${Math.random()}`;
const TRAY = `globalThis[Symbol.for('${TRAY_KEY}')]`;
export const INPUT = `${TRAY}.value`;

/** Values cross between this code and the protocol's object ids by way of the tray. */
const tray: { value?: unknown } = {};
const scripts = new Map<string, Script>();
const UNNAMED: Script = { url: '', isModule: false, sourceMapUrl: '' };
let newestScriptId = 0;
let connection: { readonly session: Session; readonly trayId: string } | undefined;
let debuggerUses = 0;
let debuggerTimer: NodeJS.Timeout | undefined;

/** A session in the same thread answers before `post` returns. */
function send<Reply>(session: Session, method: string, parameters?: object): Reply {
  let outcome: [Error | null, unknown] | undefined;
  session.post(method, parameters, (error, reply) => {
    outcome = [error, reply];
  });
  if (!outcome || outcome[0]) throw internalError(`The inspector failed at ${method}.`, outcome?.[0]);
  return outcome[1] as Reply;
}

function connect(): NonNullable<typeof connection> {
  if (connection) return connection;
  const inspector: typeof import('node:inspector') = createRequire(import.meta.url)('node:inspector');
  const session = new inspector.Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => {
    newestScriptId = Math.max(newestScriptId, Number(params.scriptId));
    if (!params.url || scripts.has(params.scriptId)) return;
    const sourceMapUrl = params.sourceMapURL ?? '';
    scripts.set(params.scriptId, { url: params.url, isModule: params.isModule === true, sourceMapUrl });
  });
  Object.defineProperty(runInThisContext('globalThis'), Symbol.for(TRAY_KEY), { value: tray });
  const { result } = send<Runtime.EvaluateReturnType>(session, 'Runtime.evaluate', { expression: TRAY });
  connection = { session, trayId: result.objectId! };
  return connection;
}

function post<Reply>(method: string, parameters?: object): Reply {
  return send(connect().session, method, parameters);
}

function disableDebugger(): void {
  clearTimeout(debuggerTimer);
  debuggerTimer = undefined;
  debuggerUses = 0;
  post('Debugger.disable');
}

/**
 * An enabled debugger slows promises down, so it stays on only while captures keep needing it. It also keeps each
 * script that we evaluate, so under a steady load it starts afresh every so often.
 */
function enableDebugger(): void {
  if (++debuggerUses > DEBUGGER_USES) disableDebugger();
  if (!debuggerTimer) post('Debugger.enable', { maxScriptsCacheSize: 0 });
  debuggerTimer = debuggerTimer?.refresh() ?? setTimeout(disableDebugger, DEBUGGER_IDLE_MS).unref();
}

function callOnTray(functionDeclaration: string, args?: Runtime.CallArgument[]): Runtime.RemoteObject {
  const call = { objectId: connect().trayId, functionDeclaration, arguments: args, objectGroup: OBJECT_GROUP };
  return post<Runtime.CallFunctionOnReturnType>('Runtime.callFunctionOn', call).result;
}

function localValue({ objectId, unserializableValue, value }: Runtime.RemoteObject): unknown {
  if (objectId === undefined && unserializableValue === undefined) return value;
  callOnTray('function (value) { this.value = value; }', [{ objectId, unserializableValue }]);
  return tray.value;
}

function releasing<T>(work: () => T): T {
  try {
    return work();
  } finally {
    tray.value = undefined;
    post('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
  }
}

function hiddenProperties(value: object): PropertiesReply {
  tray.value = value;
  const { objectId } = callOnTray('function () { return this.value; }');
  return post('Runtime.getProperties', { objectId, ownProperties: true, nonIndexedPropertiesOnly: true });
}

export function functionInternals(fn: AnyFunction): FunctionInternals {
  return releasing(() => {
    const slots = new Map(hiddenProperties(fn).internalProperties?.map(({ name, value }) => [name, value!]));
    const slot = (name: string): unknown => (slots.has(name) ? localValue(slots.get(name)!) : undefined);
    if (slots.has('[[TargetFunction]]')) {
      const args = Array.from(slot('[[BoundArgs]]') as unknown[]);
      return { scopes: [], bound: { target: slot('[[TargetFunction]]'), receiver: slot('[[BoundThis]]'), args } };
    }
    const scopes = Array.from((slot('[[Scopes]]') ?? []) as { description: string; object: Variables }[]);
    return {
      location: slots.get('[[FunctionLocation]]')?.value,
      scopes: scopes.filter((scope) => scope.description !== 'Global').map((scope) => scope.object),
    };
  });
}

/** The `#private` fields of an object. A name comes twice where a class and its parent both declare it. */
export function privateFields(value: object): [name: string, value: unknown][] {
  return releasing(() =>
    (hiddenProperties(value).privateProperties ?? [])
      .filter((field) => field.value && field.name.startsWith('#'))
      .map((field) => [field.name, localValue(field.value!)]),
  );
}

export function scriptAt({ scriptId }: Location): Script {
  if (Number(scriptId) > newestScriptId) enableDebugger();
  return scripts.get(scriptId) ?? UNNAMED;
}

export function loadedScripts(): Iterable<Script> {
  enableDebugger();
  return scripts.values();
}

/** An argument that leads into a function of ours as soon as a parameter destructures it. */
const PROBE_ARGUMENT = new Proxy({}, { get: () => undefined });

function evaluatorOn({ callFrameId }: Debugger.CallFrame): Evaluate {
  return (expression, input) => {
    tray.value = input;
    const request = { callFrameId, expression, silent: true, objectGroup: OBJECT_GROUP };
    const reply = post<Debugger.EvaluateOnCallFrameReturnType>('Debugger.evaluateOnCallFrame', request);
    if (reply.exceptionDetails) throw new ReferenceError(reply.result.description);
    return localValue(reply.result);
  };
}

/**
 * Lets `visit` see what `[[Scopes]]` hides: an arrow's `this`, variables that are not initialised yet, and which
 * functions share a variable. It steps into a call of `fn` and ends that call before its first statement has run.
 */
export function insideFunction<T>(fn: AnyFunction, start: 'call' | 'new' | 'next', visit: Visit<T>): T {
  const { session } = connect();
  let outcome: { value: T } | { error: unknown } | undefined;
  let callerDepth: number | undefined;
  const onPause = ({ params: { callFrames } }: { params: Debugger.PausedEventDataType }): void => {
    callerDepth ??= callFrames.length;
    if (callFrames.length <= callerDepth) {
      post('Debugger.stepInto');
      return;
    }
    try {
      const [own, ...callers] = callFrames.slice(-callerDepth - 1);
      const neighbours = callers.filter(({ location }) => location.scriptId === own.location.scriptId);
      outcome = { value: visit(evaluatorOn(own), neighbours.map(evaluatorOn)) };
    } catch (error) {
      outcome = { error };
    }
    post('Debugger.resume', { terminateOnResume: true });
  };
  const call = `${start === 'new' ? 'new ' : ''}fn(...args)${start === 'next' ? '.next()' : ''}`;
  const expression = `{ const [fn, args] = ${INPUT}; debugger; ${call}; }`;
  enableDebugger();
  session.on('Debugger.paused', onPause);
  releasing(() => {
    tray.value = [fn, new Array(Math.max(fn.length, 16)).fill(PROBE_ARGUMENT)];
    // With a timeout, the termination stops at this evaluation instead of unwinding the whole program.
    session.post('Runtime.evaluate', { expression, timeout: PAUSE_LIMIT_MS, objectGroup: OBJECT_GROUP }, () => {});
  });
  session.off('Debugger.paused', onPause);
  if (!outcome) throw internalError('The debugger did not stop in a captured function.');
  if ('error' in outcome) throw outcome.error;
  return outcome.value;
}

/**
 * Turns a chain of per-record functions into one loop. Each chain gets code of its own, so V8 inlines the user's
 * functions and never allocates a pair that goes straight into a table. The wordcount benchmark depends on it.
 */
import { SparkError } from '../core/errors.ts';
import type { Values } from './codec/columns.ts';
import { compiled } from './compile.ts';
import { recordsPer, sizeOf } from './memory.ts';
import { notAPair, preview } from './pairs.ts';

export type StepKind = 'map' | 'filter' | 'flatMap' | 'mapValues' | 'flatMapValues' | 'keyBy' | 'keys' | 'values';

export interface Step {
  readonly kind: StepKind;
  readonly fn?: unknown;
}

export interface RecordSink {
  push(record: unknown): void;
}

export interface PairSink {
  add(key: unknown, value: unknown): void;
}

const CHUNK_BYTES = 256 << 10;
export const CHUNK_RECORDS = 1024;

/** How many records like this one belong in a chunk. */
export function chunkLength(record: unknown, most = CHUNK_RECORDS): number {
  return recordsPer(CHUNK_BYTES, sizeOf(record), most);
}

export function promiseError(promise: Promise<unknown>, operator: string): SparkError {
  promise.catch(() => {});
  const message = `The function given to ${operator} returned a promise. Use mapAsync for asynchronous functions.`;
  return new SparkError('ASYNC_FUNCTION_NOT_ALLOWED', message);
}

export function notIterable(result: unknown, operator: string): SparkError {
  const message = `The function given to ${operator} must return an array or another iterable, and returned ${preview(result)}.`;
  return new SparkError('NOT_ITERABLE', message);
}

function listOf(result: unknown, operator: string): Iterable<unknown> {
  if (result instanceof Promise) throw promiseError(result, operator);
  if (typeof (result as Iterable<unknown>)?.[Symbol.iterator] !== 'function') throw notIterable(result, operator);
  return result as Iterable<unknown>;
}

/** What the generated code calls. */
const support = { promiseError, notAPair, listOf, chunkLength };

function pairCheck(x: string): string {
  return `if (!Array.isArray(${x}) || ${x}.length !== 2) throw support.notAPair(${x});`;
}

/** The code of step `n`, which takes the record `x{n}` and runs `rest` on each `x{n+1}`. */
function stepCode(kind: StepKind, n: number, rest: string): string {
  const [x, next, result] = [`x${n}`, `x${n + 1}`, `r${n}`];
  const call = (argument: string): string =>
    `const ${result} = f${n}(${argument});
     if (${result} instanceof Promise) throw support.promiseError(${result}, '${kind}');`;
  const each = (argument: string, record: string): string =>
    `const ${result} = f${n}(${argument});
     for (const e${n} of Array.isArray(${result}) ? ${result} : support.listOf(${result}, '${kind}')) {
       const ${next} = ${record}; ${rest}
     }`;
  switch (kind) {
    case 'map':
      return `${call(x)} const ${next} = ${result}; ${rest}`;
    case 'filter':
      return `${call(x)} if (${result}) { const ${next} = ${x}; ${rest} }`;
    case 'flatMap':
      return each(x, `e${n}`);
    case 'keyBy':
      return `${call(x)} const ${next} = [${result}, ${x}]; ${rest}`;
    case 'mapValues':
      return `${pairCheck(x)} ${call(`${x}[1]`)} const ${next} = [${x}[0], ${result}]; ${rest}`;
    case 'flatMapValues':
      return `${pairCheck(x)} ${each(`${x}[1]`, `[${x}[0], e${n}]`)}`;
    case 'keys':
    case 'values':
      return `${pairCheck(x)} const ${next} = ${x}[${kind === 'keys' ? 0 : 1}]; ${rest}`;
  }
}

/** Stands for the text of the functions, so that two chains of the same shape do not share V8's type feedback. */
function fingerprint(functions: readonly unknown[]): string {
  return JSON.stringify(functions.map((fn) => String(fn).slice(0, 400)).join());
}

interface LoopParts {
  readonly header: string;
  readonly before?: string;
  /** Runs on each record that comes out, which is called `x`. */
  readonly body: string;
  readonly after?: string;
  readonly alsoCalls?: unknown;
}

function loop<T>(steps: readonly Step[], { header, before = '', body, after = '', alsoCalls }: LoopParts): T {
  const functions = steps.map((step) => step.fn);
  const last = `const x = x${steps.length}; ${body}`;
  const chain = steps.reduceRight((rest, { kind }, n) => stepCode(kind, n, rest), last);
  const run = compiled<(...args: unknown[]) => unknown>(`${header}(support, functions, chunk, target) {
    ${fingerprint([...functions, alsoCalls])};
    ${steps.map((_, n) => `const f${n} = functions[${n}];`).join(' ')}
    ${before}
    for (let i = 0; i < chunk.length; i++) { const x0 = chunk[i]; ${chain} }
    ${after}
  }`);
  return run.bind(undefined, support, functions) as T;
}

/** Passes what comes of a chunk to a sink. */
export function pushLoop(steps: readonly Step[]): (chunk: Values, sink: RecordSink) => void {
  return loop(steps, { header: 'function', body: 'target.push(x);' });
}

export function pairLoop(steps: readonly Step[], alsoCalls: unknown): (chunk: Values, sink: PairSink) => void {
  return loop(steps, { header: 'function', body: `${pairCheck('x')} target.add(x[0], x[1]);`, alsoCalls });
}

/** Yields what comes of a chunk, in chunks of at most `most` records, however much a flatMap makes of one. */
export function chunkLoop(steps: readonly Step[]): (chunk: Values, most: number) => Iterable<Values> {
  return loop(steps, {
    header: 'function*',
    before: 'let out = [], length = 0;',
    body: `if (out.push(x) === 1) length = support.chunkLength(x, target);
           if (out.length === length) { yield out; out = []; }`,
    after: 'if (out.length > 0) yield out;',
  });
}

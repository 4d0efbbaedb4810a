/** The records of one partition on their way through a task. They move in chunks, so that waiting costs little. */
import type { PairColumns, Values } from './codec/columns.ts';
import { decodePairs } from './codec/decode.ts';
import {
  CHUNK_RECORDS,
  chunkLength,
  chunkLoop,
  type PairSink,
  pairLoop,
  pushLoop,
  type RecordSink,
  type Step,
} from './fusion.ts';
import { unzipPairs } from './pairs.ts';
import type { Block } from './stage.ts';

export type Stream<T> = Iterable<T> | AsyncIterable<T>;

export interface Flow {
  readonly chunks: Stream<Values>;
  /** Still to be applied to the chunks. Whoever reads the flow runs them in one loop. */
  readonly steps?: readonly Step[];
  /** The same records still packed, where they come straight from an input. */
  readonly blocks?: Iterable<Block>;
}

/** Longer chains are split, since V8 stops inlining well before. */
const MAX_FUSED_STEPS = 16;

export function isSynchronous<T>(stream: Stream<T>): stream is Iterable<T> {
  return Symbol.iterator in stream;
}

/** `flatMap` over a stream. The result is synchronous if the stream is. */
export function expand<T, U>(stream: Stream<T>, each: (item: T) => Iterable<U>): Stream<U> {
  if (isSynchronous(stream)) {
    return (function* () {
      for (const item of stream) yield* each(item);
    })();
  }
  return (async function* () {
    for await (const item of stream) yield* each(item);
  })();
}

export async function consume<T>(stream: Stream<T>, each: (item: T) => void): Promise<void> {
  if (isSynchronous(stream)) for (const item of stream) each(item);
  else for await (const item of stream) each(item);
}

export function flowOf(...records: unknown[]): Flow {
  return { chunks: [records] };
}

export function withStep(flow: Flow, step: Step): Flow {
  const { chunks, steps = [] } = flow;
  return steps.length < MAX_FUSED_STEPS
    ? { chunks, steps: [...steps, step] }
    : { chunks: chunksOf(flow), steps: [step] };
}

/** The records with all steps applied. A reader that wants only a few says so, and no more are computed. */
export function chunksOf({ chunks, steps }: Flow, wanted = CHUNK_RECORDS): Stream<Values> {
  if (!steps?.length) return chunks;
  const run = chunkLoop(steps);
  return expand(chunks, (chunk) => run(chunk, Math.min(wanted, CHUNK_RECORDS)));
}

export function pushRecords({ chunks, steps = [] }: Flow, sink: RecordSink): Promise<void> {
  const run = pushLoop(steps);
  return consume(chunks, (chunk) => run(chunk, sink));
}

/** `calls` is the user's function that the sink calls for each pair, if there is one. */
export function pushPairs({ chunks, steps = [] }: Flow, sink: PairSink, calls?: unknown): Promise<void> {
  const run = pairLoop(steps, calls);
  return consume(chunks, (chunk) => run(chunk, sink));
}

export function pairRuns(flow: Flow): Stream<PairColumns> {
  if (flow.blocks) return expand(flow.blocks, (block) => [decodePairs(block)]);
  return expand(chunksOf(flow), (chunk) => [unzipPairs(chunk)]);
}

/** Groups single records into chunks. */
export function* chunked(records: Iterable<unknown>): Iterable<Values> {
  let chunk: unknown[] = [];
  let length = 0;
  for (const record of records) {
    if (chunk.push(record) === 1) length = chunkLength(record);
    if (chunk.length < length) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

export async function* chunkedAsync(records: AsyncIterable<unknown>): AsyncIterable<Values> {
  let chunk: unknown[] = [];
  let length = 0;
  for await (const record of records) {
    if (chunk.push(record) === 1) length = chunkLength(record);
    if (chunk.length < length) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

/** Operators that look at one partition, or at a few side by side. */
import { SparkError } from '../../core/errors.ts';
import type { Values } from '../codec/columns.ts';
import { decodeRecords } from '../codec/decode.ts';
import { encodeRecords } from '../codec/encode.ts';
import { chunked, chunksOf, consume, expand, type Flow, flowOf, pushRecords, withStep } from '../flow.ts';
import { CHUNK_RECORDS, type StepKind } from '../fusion.ts';
import { type Partition, partitionOf, resultChunks } from '../partition.ts';
import { sliceStart } from '../slices.ts';
import { BlockSpool } from '../spill.ts';
import type { Call, Callable, UserFunction } from './call.ts';

export function range(call: Call<undefined, { start: number; step: number; count: number }>): Flow {
  const { start, step, count } = call.options;
  const end = sliceStart(call.partition + 1, count, call.partitions);
  function* chunks(): Iterable<Values> {
    for (let first = sliceStart(call.partition, count, call.partitions); first < end; first += CHUNK_RECORDS) {
      yield progression(start + first * step, step, Math.min(CHUNK_RECORDS, end - first));
    }
  }
  return { chunks: chunks() };
}

function progression(first: number, step: number, length: number): number[] {
  const numbers = new Array<number>(length);
  for (let i = 0; i < length; i++) numbers[i] = first + i * step;
  return numbers;
}

export function step({ inputs, code, options }: Call<UserFunction | undefined, StepKind>): Flow {
  return withStep(inputs[0], { kind: options, fn: code });
}

/** Passes on the one parent that has this partition: all the work is in the mapping. */
export function select({ inputs, partition, options: ends }: Call<undefined, readonly number[] | undefined>): Flow {
  return inputs[ends?.findIndex((end) => partition < end) ?? 0];
}

export function concat({ inputs }: Call): Flow {
  return {
    chunks: (async function* () {
      for (const input of inputs) yield* chunksOf(input);
    })(),
  };
}

export async function mapPartitions(call: Call<UserFunction, { name: string; withIndex?: boolean }>): Promise<Flow> {
  const args: unknown[] = call.options.withIndex ? [call.partition] : [];
  for (const input of call.inputs) args.push(await partitionOf(input, call.workspace));
  return { chunks: resultChunks(await (call.code as Callable)(...args), call.options.name) };
}

export async function glom({ inputs }: Call): Promise<Flow> {
  const records: unknown[] = [];
  await pushRecords(inputs[0], records);
  return flowOf(records);
}

function* zipped(left: Partition<unknown>, right: Partition<unknown>): Iterable<unknown> {
  for (;;) {
    const [first, second] = [left.next(), right.next()];
    if (first.done && second.done) return;
    if (first.done || second.done) {
      throw new SparkError('ZIP_LENGTH_MISMATCH', 'zip needs the same number of records in each pair of partitions.');
    }
    yield [first.value, second.value];
  }
}

export async function zip({ inputs, workspace }: Call): Promise<Flow> {
  return { chunks: chunked(zipped(await partitionOf(inputs[0], workspace), await partitionOf(inputs[1], workspace))) };
}

/** Pairs the records of partition `p` with `starts[p]`, `starts[p] + stride`, … By default, `starts[p]` is `p`. */
export function number(call: Call<undefined, { starts?: readonly number[]; stride: number }>): Flow {
  const { starts, stride } = call.options;
  let next = (starts?.[call.partition] ?? call.partition) - stride;
  const fn = (record: unknown): unknown => {
    next += stride;
    return [record, next];
  };
  return withStep(call.inputs[0], { kind: 'map', fn });
}

export async function cartesian({ inputs: [left, right], workspace }: Call): Promise<Flow> {
  const spool = new BlockSpool(workspace.spill, workspace.memory.allowance);
  await consume(chunksOf(right), (chunk) => spool.push(encodeRecords(chunk)));
  function* products(chunk: Values): Iterable<unknown> {
    for (const first of chunk)
      for (const block of spool) for (const second of decodeRecords(block)) yield [first, second];
  }
  return { chunks: expand(chunksOf(left), (chunk) => chunked(products(chunk))) };
}

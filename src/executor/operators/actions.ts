/** The executors' half of actions: each leaves a few records of a partition, for the driver to put together. */
import { countRecords } from '../codec/decode.ts';
import { chunksOf, type Flow, flowOf, pushRecords } from '../flow.ts';
import { promiseError } from '../fusion.ts';
import { compareKeys } from '../keys/compare.ts';
import { partitionOf } from '../partition.ts';
import type { Call, Callable, UserFunction } from './call.ts';

export async function count({ inputs: [input] }: Call): Promise<Flow> {
  let total = 0;
  if (input.blocks) for (const block of input.blocks) total += countRecords(block);
  else await pushRecords(input, { push: () => total++ });
  return flowOf(total);
}

export async function take({ inputs, options: limit }: Call<undefined, number>): Promise<Flow> {
  const records: unknown[] = [];
  for await (const chunk of chunksOf(inputs[0], limit)) {
    for (let i = 0; i < chunk.length && records.length < limit; i++) records.push(chunk[i]);
    if (records.length === limit) break;
  }
  return { chunks: [records] };
}

/** Without a zero, the first record starts the result, and an empty partition gives none. */
export async function fold({ inputs, code }: Call<{ zero?: readonly [unknown]; merge: UserFunction }>): Promise<Flow> {
  const merge = code.merge as Callable;
  const sink = {
    started: code.zero !== undefined,
    result: code.zero?.[0],
    push(record: unknown): void {
      this.result = this.started ? merge(this.result, record) : record;
      this.started = true;
    },
  };
  await pushRecords(inputs[0], sink);
  if (sink.result instanceof Promise) throw promiseError(sink.result, 'an aggregation');
  return sink.started ? flowOf(sink.result) : flowOf();
}

/** The first `limit` records by key, as `[key, record]`. */
export async function best(call: Call<UserFunction | undefined, { limit: number; ascending: boolean }>): Promise<Flow> {
  const { limit, ascending } = call.options;
  const keyOf = call.code as Callable | undefined;
  const sign = ascending ? 1 : -1;
  const kept: [unknown, unknown][] = [];
  let worst: [unknown, unknown] | undefined;
  const trim = (): void => {
    kept.sort((a, b) => sign * compareKeys(a[0], b[0])).splice(limit);
    worst = kept[limit - 1];
  };
  await pushRecords(call.inputs[0], {
    push(record) {
      const key = keyOf ? keyOf(record) : record;
      if (worst && sign * compareKeys(key, worst[0]) >= 0) return;
      if (kept.push([key, record]) > 2 * limit + 16) trim();
    },
  });
  trim();
  return { chunks: [kept] };
}

export async function foreach({ inputs, code }: Call<UserFunction>): Promise<Flow> {
  const fn = code as Callable;
  for await (const chunk of chunksOf(inputs[0])) {
    for (let i = 0; i < chunk.length; i++) {
      const result = fn(chunk[i]);
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') await result;
    }
  }
  return flowOf();
}

export async function foreachPartition({ inputs, code, workspace }: Call<UserFunction>): Promise<Flow> {
  const result = await (code as Callable)(await partitionOf(inputs[0], workspace));
  // A generator does nothing until it is read.
  if (/Generator]$/.test(Object.prototype.toString.call(result))) for await (const _ of result as Iterable<unknown>);
  return flowOf();
}

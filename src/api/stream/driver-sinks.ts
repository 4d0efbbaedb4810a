/** The sinks that are written on the public API: the console, and the user's own functions. */
import { SparkError } from '../../core/errors.ts';
import { SourceOptions } from '../../engine/options.ts';
import { TaskContext } from '../../executor/task-context.ts';
import type { Options } from '../../plan/plan.ts';
import { wrongArgument } from '../dataframe/arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import { showString } from '../dataframe/display/show.ts';
import type { Untyped } from '../dataframe/typing/columns.ts';

/** Takes the result of one batch. It may be asynchronous. */
export type BatchFunction<R = Untyped> = (batch: DataFrame<R>, batchId: number) => unknown;

/** Takes rows on the executors. Each method may be asynchronous. */
export interface ForeachWriter<Row> {
  /** Called for each partition of each batch. Giving `false` skips its rows. */
  open?(partitionId: number, epochId: number): unknown;
  process(row: Row): unknown;
  /** Called after `open`, with what `process` threw or else `null`. */
  close?(error: unknown): unknown;
}

const RULE = '-'.repeat(43);

export function consoleSink(given: Options): BatchFunction {
  const options = new SourceOptions(given);
  const layout = { n: options.integer('numRows'), truncate: options.flag('truncate') };
  return async ({ runtime, plan }, batchId) => {
    const table = await runtime.run((signal) => showString(runtime.probe(signal), plan, layout));
    console.log(`${RULE}\nBatch: ${batchId}\n${RULE}\n${table}`);
  };
}

export function writerArgument<Row>(given: ForeachWriter<Row> | ((row: Row) => unknown)): ForeachWriter<Row> {
  if (typeof given === 'function') return { process: given };
  if (typeof given?.process === 'function') return given;
  throw wrongArgument('NOT_CALLABLE', 'f', 'a function or an object with a process method', given);
}

/** The function that takes a partition on an executor. It gives no rows. */
export function partitionWriter<Row>(
  writer: ForeachWriter<Row>,
  epochId: number,
): (rows: AsyncIterable<Row>) => Promise<never[]> {
  return async (rows) => {
    const wanted = await writer.open?.(TaskContext.get()!.partitionId(), epochId);
    try {
      if (wanted !== false) for await (const row of rows) await writer.process(row);
    } catch (error) {
      await writer.close?.(error);
      throw error;
    }
    await writer.close?.(null);
    return [];
  };
}

export function guarded(f: BatchFunction): BatchFunction {
  return async (batch, batchId) => {
    try {
      await f(batch, batchId);
    } catch (cause) {
      const message = `The function of foreachBatch threw in batch ${batchId}: ${(cause as Error | undefined)?.message ?? String(cause)}`;
      throw new SparkError('FOREACH_BATCH_USER_FUNCTION_ERROR', message, { cause });
    }
  };
}

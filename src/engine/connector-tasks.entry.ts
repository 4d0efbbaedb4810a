/** The executor's side of a connector: functions from batches to batches, which `moduleCode` names. */
import { serialize } from 'node:v8';
import type { Batch } from '../core/batch/batch.ts';
import { batchOfDatums } from '../core/batch/build.ts';
import { datumsOf } from '../core/batch/read.ts';
import { SparkError } from '../core/errors.ts';
import { typeFromJson } from '../core/type-json.ts';
import { BINARY, StructType } from '../core/types.ts';
import type { ConnectorTasks, TaskModule } from './connector.ts';

export interface TaskArgument {
  readonly tasks: TaskModule;
  readonly schema: unknown;
  /** The splits of a read, or the job of a write. */
  readonly work: unknown;
}

export const RECEIPTS = new StructType().add('receipt', BINARY);

export function loadTasks({ specifier }: TaskModule): Promise<Required<ConnectorTasks<unknown, unknown>>> {
  return import(specifier);
}

/** A `SparkError` would fail the job at once, but a connection that was lost deserves another try. */
function retriable(error: unknown): unknown {
  return error instanceof SparkError && error.condition.endsWith('.CONNECTION') ? new Error(error.message) : error;
}

/** Each input row holds the position of a split. */
export async function* readSplits(positions: AsyncIterable<Batch>, argument: TaskArgument): AsyncIterable<Batch> {
  const { read } = await loadTasks(argument.tasks);
  const schema = typeFromJson(argument.schema) as StructType;
  try {
    for await (const batch of positions) {
      for (const [position] of datumsOf(batch)) yield* read((argument.work as unknown[])[Number(position)], { schema });
    }
  } catch (error) {
    throw retriable(error);
  }
}

/** Gives one row, with the receipt. */
export async function* stageRows(batches: AsyncIterable<Batch>, argument: TaskArgument): AsyncIterable<Batch> {
  const { stage } = await loadTasks(argument.tasks);
  const receipt = await stage(argument.work, batches, { schema: typeFromJson(argument.schema) as StructType }).catch(
    (error) => Promise.reject(retriable(error)),
  );
  yield batchOfDatums(RECEIPTS, [[serialize(receipt)]]);
}

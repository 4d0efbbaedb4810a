/** The executor's side of a connector: functions from batches to batches, which `moduleCode` names. */
import { serialize } from 'node:v8';
import type { Batch } from '../core/batch/batch.ts';
import { batchOfDatums } from '../core/batch/build.ts';
import { datumsOf } from '../core/batch/read.ts';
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

/** Each input row holds the position of a split. */
export async function* readSplits(positions: AsyncIterable<Batch>, argument: TaskArgument): AsyncIterable<Batch> {
  const { read } = await loadTasks(argument.tasks);
  const schema = typeFromJson(argument.schema) as StructType;
  for await (const batch of positions) {
    for (const [position] of datumsOf(batch)) yield* read((argument.work as unknown[])[Number(position)], { schema });
  }
}

/** Gives one row, with the receipt. */
export async function* stageRows(batches: AsyncIterable<Batch>, argument: TaskArgument): AsyncIterable<Batch> {
  const { stage } = await loadTasks(argument.tasks);
  const receipt = await stage(argument.work, batches, { schema: typeFromJson(argument.schema) as StructType });
  yield batchOfDatums(RECEIPTS, [[serialize(receipt)]]);
}

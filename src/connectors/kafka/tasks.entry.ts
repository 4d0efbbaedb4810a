/** The tasks of a batch read or write. */
import type { Batch } from '../../core/batch/batch.ts';
import type { TaskScope } from '../../engine/connector.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { Options } from '../../plan/plan.ts';
import { Brokers } from './brokers.ts';
import type { Range } from './offsets.ts';
import { readRange } from './records.ts';
import { RecordWriter } from './writer.ts';

export interface Split {
  readonly options: Options;
  readonly range: Range;
}

export async function* read({ options, range }: Split, { schema }: TaskScope): AsyncIterable<Batch> {
  const brokers = await Brokers.open(new SourceOptions(options));
  try {
    yield* readRange(brokers, range, schema);
  } finally {
    await brokers.close();
  }
}

/** As in Spark, records are visible as they are sent, and a task that is tried again sends them again. */
export async function stage(
  options: Options,
  batches: AsyncIterable<Batch>,
  { schema, signal }: TaskScope,
): Promise<null> {
  const writer = await RecordWriter.open(new SourceOptions(options), schema);
  await writer.write(batches, signal).finally(() => writer.close());
  return null;
}

import type { Batch } from '../../core/batch/batch.ts';
import { sliceBatch, splitBatch } from '../../core/batch/reshape.ts';
import { batchSize, encodeBatch } from '../../core/batch/serialize.ts';
import { sliceStart } from '../../executor/slices.ts';
import { type BlockList, type Output, OutputWriter } from './block-files.ts';

const BLOCK_ROWS = 8192;
/** With at least this many blocks for each partition, whole blocks share out the rows evenly enough. */
const BLOCKS_PER_PARTITION = 4;

/** Few rows are cut exactly as Spark cuts a collection. */
function* exactSlices(batches: readonly Batch[], partitions: number): Iterable<[partition: number, batch: Batch]> {
  const rows = batches.reduce((sum, batch) => sum + batch.length, 0);
  let partition = 0;
  let position = 0;
  for (const batch of batches) {
    for (let start = 0; start < batch.length; ) {
      while (position >= sliceStart(partition + 1, rows, partitions)) partition++;
      const length = Math.min(batch.length - start, sliceStart(partition + 1, rows, partitions) - position);
      yield [partition, sliceBatch(batch, start, start + length)];
      start += length;
      position += length;
    }
  }
}

function spread(output: Output, partitions: number): Output {
  const all = output.partitions.get(0)!;
  const count = 'path' in all ? all.extents.length / 2 : all.length;
  const lists = new Map<number, BlockList>();
  for (let partition = 0; partition < partitions; partition++) {
    const [start, end] = [sliceStart(partition, count, partitions), sliceStart(partition + 1, count, partitions)];
    lists.set(
      partition,
      'path' in all ? { ...all, extents: all.extents.slice(2 * start, 2 * end) } : all.slice(start, end),
    );
  }
  return { ...output, partitions: lists };
}

const MAX_HELD_BYTES = 64 << 20;

/** Stores the rows of a query as blocks, and cuts them into partitions that keep their order. */
export async function storeBatches(batches: AsyncIterable<Batch>, partitions: number, path: string): Promise<Output> {
  const writer = new OutputWriter(path);
  let held: Batch[] | undefined = [];
  let rows = 0;
  let bytes = 0;
  const write = (batch: Batch): void => {
    for (const part of splitBatch(batch, BLOCK_ROWS)) writer.write(0, encodeBatch(part));
  };
  try {
    for await (const batch of batches) {
      if (!held) {
        write(batch);
        continue;
      }
      held.push(batch);
      rows += batch.length;
      bytes += batchSize(batch);
      if (rows < partitions * BLOCKS_PER_PARTITION * BLOCK_ROWS && bytes < MAX_HELD_BYTES) continue;
      held.forEach(write);
      held = undefined;
    }
    if (!held) return spread(writer.finish(), partitions);
    for (const [partition, batch] of exactSlices(held, partitions)) writer.write(partition, encodeBatch(batch));
    return writer.finish();
  } catch (error) {
    writer.discard();
    throw error;
  }
}

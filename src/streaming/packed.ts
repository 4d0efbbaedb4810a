/** Records that the driver holds in their packed form, which is also how a checkpoint stores them. */
import { Lineage } from '../api/rdd/lineage.ts';
import type { Partitioner } from '../api/rdd/partitioner.ts';
import type { RDD } from '../api/rdd/rdd.ts';
import type { SparkContext } from '../api/rdd/spark-context.ts';
import { SparkError } from '../core/errors.ts';
import type { CheckpointRecord } from '../engine/checkpoint/record.ts';
import { PREFIX_BYTES } from '../executor/codec/layout.ts';
import { sliceStart } from '../executor/slices.ts';
import type { Block } from '../executor/stage.ts';

/** The blocks of each partition. */
export type Packed = readonly (readonly Block[])[];

export function pack(rdd: RDD<unknown>): Promise<Packed> {
  return rdd.act('keep', undefined, async (action, dataset) => {
    const partitions = Array.from({ length: dataset.partitions }, (_, partition) => partition);
    return (await action.run({ kind: 'collect', dataset, partitions })).blocks;
  });
}

export function bytesOf(blocks: readonly Uint8Array[]): number {
  return blocks.reduce((sum, block) => sum + block.length, 0);
}

export function unpack<T>(sc: SparkContext, blocks: Packed, partitioner?: Partitioner): RDD<T> {
  const options = { partitioner, bytes: bytesOf(blocks.flat()) };
  return sc.rdd(new Lineage('batch', blocks.length, { kind: 'local', blocks }, options));
}

/** Cuts blocks into at most so many partitions, in their order. */
export function spread(blocks: readonly Block[], most: number): Packed {
  const length = Math.min(blocks.length, most);
  const start = (partition: number): number => sliceStart(partition, blocks.length, length);
  return Array.from({ length }, (_, partition) => blocks.slice(start(partition), start(partition + 1)));
}

/** A class travels with its methods. Saved, those would outlive the fix of a bug in them. */
export function withoutCode(block: Block): Block {
  const bytes = Buffer.from(block.buffer, block.byteOffset, block.length);
  if (!bytes.subarray(0, PREFIX_BYTES + bytes.readUInt32LE(4)).includes('"kind":"captured"')) return block;
  const message =
    'A checkpoint holds no code, so received records, windows and state must be plain data: ' +
    'no function, no instance of your own class and no cycle.';
  throw new SparkError('CANNOT_CHECKPOINT_VALUE', message);
}

/** Its value is the number of blocks in each partition. */
export function recordOfPacked(packed: Packed): CheckpointRecord<number[]> {
  return { value: packed.map((blocks) => blocks.length), blobs: packed.flat().map(withoutCode) };
}

export function packedOfRecord({ value, blobs }: CheckpointRecord<number[]>): Packed {
  const rest = [...blobs];
  return value.map((count) => rest.splice(0, count));
}

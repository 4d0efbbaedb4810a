/** Runs a UDF, a map over partitions or a map over groups on one Spark partition. */
import type { Batch, FixedVector } from '../../core/batch/batch.ts';
import { sliceBatch } from '../../core/batch/reshape.ts';
import { decodeBatch, encodeBatch } from '../../core/batch/serialize.ts';
import { Settings } from '../../core/settings.ts';
import { typeFromJson } from '../../core/type-json.ts';
import { StructType } from '../../core/types.ts';
import { BlockSpool, SpillFile } from '../../executor/spill.ts';
import { runTask } from '../../executor/task.ts';
import { type Exchange, INPUT_ROOM } from './exchange.ts';
import { foreignStage } from './foreign-stage.ts';
import { EVERY_TIME, type ForeignWork, labelUpdates, type MapWork, type ScalarWork } from './work.ts';

const structOf = (json: unknown): StructType => typeFromJson(json) as StructType;

function picked({ schema, length, columns }: Batch, positions: readonly number[]): Batch {
  const fields = positions.map((position) => schema.fields[position]);
  return { schema: new StructType(fields), length, columns: positions.map((position) => columns[position]) };
}

async function run(
  work: ForeignWork,
  inputs: readonly { schema: StructType; blocks: Iterable<Uint8Array> }[],
  exchange: Exchange,
) {
  const result = structOf(work.result);
  const keyColumns = work.kind === 'map' ? work.keyColumns : undefined;
  const schemas = inputs.map(({ schema }) => schema);
  const { program, dataset } = foreignStage(work.payload, schemas, keyColumns, result, new Settings(work.settings));
  const partition = exchange.partition % dataset.partitions;
  const { accumulatorUpdates } = await runTask(program, {
    ...exchange.host(partition),
    read: (input) => inputs[input].blocks,
    write: (_, block) => exchange.write(decodeBatch(result, block)),
  });
  if (accumulatorUpdates) exchange.report(labelUpdates(EVERY_TIME, partition, accumulatorUpdates));
}

/**
 * Spark holds each row back until its result has come, and a limit may need few. So the arguments go in runs, which
 * start short and grow, since each run revives the function anew.
 */
export async function runScalar(work: ScalarWork, exchange: Exchange): Promise<void> {
  let [blocks, bytes, enough] = [[] as Uint8Array[], 0, 0];
  let schema = new StructType();
  for await (const batch of exchange.input()) {
    const args = work.hasPlaceholder ? picked(batch, []) : batch;
    schema = args.schema;
    blocks.push(encodeBatch(args));
    bytes += blocks.at(-1)!.length + batch.length;
    if (bytes < enough) continue;
    await run(work, [{ schema, blocks }], exchange);
    [blocks, bytes, enough] = [[], 0, Math.min(2 * bytes, INPUT_ROOM / 8)];
  }
  if (blocks.length > 0) await run(work, [{ schema, blocks }], exchange);
}

export async function runMap(work: MapWork, exchange: Exchange): Promise<void> {
  const spill = new SpillFile(process.cwd());
  const room = INPUT_ROOM / work.inputs.length;
  const inputs = work.inputs.map(({ schema }) => ({ schema: structOf(schema), blocks: new BlockSpool(spill, room) }));
  try {
    for await (const batch of exchange.input()) {
      const sides = (batch.columns.at(-1) as FixedVector).values as Int32Array;
      for (let start = 0, end = 1; start < batch.length; start = end++) {
        while (end < batch.length && sides[end] === sides[start]) end++;
        const rows = picked(batch, work.inputs[sides[start]].columns);
        inputs[sides[start]].blocks.push(encodeBatch(sliceBatch(rows, start, end)));
      }
    }
    await run(work, inputs, exchange);
  } finally {
    spill.close();
  }
}

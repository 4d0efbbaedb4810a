// The Node process beside a Python worker of Spark. It runs one task at a time, until the worker goes.
import { deserialize } from 'node:v8';
import { disposeExecutorResources } from '../../closure/index.ts';
import type { FixedVector } from '../../core/batch/batch.ts';
import { encodeBatch } from '../../core/batch/serialize.ts';
import { internalError } from '../../core/errors.ts';
import { StructType } from '../../core/types.ts';
import { describeFailure } from '../../executor/failure.ts';
import { Exchange } from './exchange.ts';
import { FRAME, FrameLine } from './frames.ts';
import { runMap, runScalar } from './run-foreign.ts';
import { runStage } from './run-stage.ts';
import { WORK_VERSION, type Work } from './work.ts';

async function packRows(exchange: Exchange): Promise<void> {
  for await (const { schema, length, columns } of exchange.input()) {
    const source = Number((columns.at(-1) as FixedVector).values[0]);
    const rows = { schema: new StructType(schema.fields.slice(0, -1)), length, columns: columns.slice(0, -1) };
    if (length > 0) exchange.writeBlock(0, source, encodeBatch(rows));
  }
}

async function perform(line: FrameLine, start: Buffer): Promise<void> {
  const exchange = new Exchange(line, start.readUInt32LE(0), start.readUInt32LE(4), start.readUInt32LE(8));
  const [version, work]: [number, Work] = deserialize(start.subarray(12));
  if (version !== WORK_VERSION) throw internalError(`A task has format ${version}, not ${WORK_VERSION}.`);
  if (work.kind === 'stage') await runStage(work, exchange);
  else if (work.kind === 'scalar') await runScalar(work, exchange);
  else if (work.kind === 'map') await runMap(work, exchange);
  else await packRows(exchange);
  exchange.flush();
}

const line = new FrameLine(Number(process.argv[2]), Number(process.argv[3]));
for (let start = await line.receive(); start; start = await line.receive()) {
  try {
    await perform(line, start.body);
    line.send(FRAME.end);
  } catch (error) {
    line.send(FRAME.failure, Buffer.from(JSON.stringify(describeFailure(error))));
  }
}
await disposeExecutorResources();
process.exit(0);

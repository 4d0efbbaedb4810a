/** The driver's side of a connector: its reads and writes as plans that either engine runs. */
import { fileURLToPath } from 'node:url';
import { deserialize } from 'node:v8';
import { notePackageUse } from '../closure/modules.ts';
import type { Batch } from '../core/batch/batch.ts';
import { datumsOf } from '../core/batch/read.ts';
import { notImplemented } from '../core/errors.ts';
import type { StructType } from '../core/types.ts';
import type { Write } from '../plan/command.ts';
import type { MapBatches, Plan, Read } from '../plan/plan.ts';
import {
  type ConnectorContext,
  type ConnectorTable,
  type ConnectorWrite,
  connectors,
  type TaskModule,
} from './connector.ts';
import { loadTasks, RECEIPTS, type TaskArgument } from './connector-tasks.entry.ts';
import type { Engine, ExecuteOptions } from './engine.ts';
import { moduleCode } from './job-foreign.ts';
import { requestedPartitioning } from './job-frames.ts';

export async function openTable(read: Read, context: ConnectorContext): Promise<ConnectorTable> {
  const connector = await connectors.get(read.format.toLowerCase())!();
  if (!connector.open) throw notImplemented(`Reading the format ${read.format}`);
  return connector.open(read, context);
}

function taskPlan(
  name: 'readSplits' | 'stageRows',
  argument: TaskArgument,
  input: Plan,
  schema: StructType,
): MapBatches {
  for (const specifier of argument.tasks.packages) notePackageUse({ specifier, from: fileURLToPath(import.meta.url) });
  const code = moduleCode('#dist/engine/connector-tasks.entry.js', name, argument);
  return { kind: 'mapBatches', ...code, inputs: [{ plan: input }], schema };
}

/** Reads each split in a task of its own. `schema` has the columns that the splits were planned for. */
export function scanPlan(tasks: TaskModule, splits: readonly unknown[], schema: StructType): MapBatches {
  const partitions = Math.max(1, splits.length);
  const positions: Plan = { kind: 'range', start: 0n, end: BigInt(splits.length), step: 1n, partitions };
  return taskPlan('readSplits', { tasks, schema: schema.jsonValue(), work: splits }, positions, schema);
}

export interface WritingEngine extends Pick<Engine, 'settings' | 'analyze' | 'execute'> {
  /** Its rows arise in the driver, which then writes them itself unless the frame asks for several partitions. */
  readonly isEmbedded?: boolean;
}

/** Starts the query before the target is touched, so that a query may read the table that it replaces. */
async function writeFromDriver(
  staged: ConnectorWrite,
  rows: AsyncIterable<Batch>,
  scope: { schema: StructType; signal?: AbortSignal },
): Promise<void> {
  const iterator = rows[Symbol.asyncIterator]();
  try {
    const first = await iterator.next();
    const batches = (async function* () {
      for (let next = first; !next.done; next = await iterator.next()) yield next.value;
    })();
    if (staged.writeAll) return await staged.writeAll(batches);
    const { stage } = await loadTasks(staged.tasks);
    await staged.commit([await stage(await staged.job(), batches, scope)]);
  } finally {
    await iterator.return?.();
  }
}

export async function runWrite(write: Write, engine: WritingEngine, options: ExecuteOptions): Promise<void> {
  const { signal } = options;
  const connector = await connectors.get(write.format!.toLowerCase())!();
  if (!connector.write) throw notImplemented(`Writing the format ${write.format}`);
  const schema = await engine.analyze(write.input);
  const staged = await connector.write(write, schema, { settings: engine.settings, signal });
  if (!staged) return;
  try {
    const { tasks, maxTasks = Infinity } = staged;
    const requested = requestedPartitioning(write.input).partitions;
    if (engine.isEmbedded && Math.min(requested ?? 1, maxTasks) === 1) {
      return await writeFromDriver(staged, (await engine.execute(write.input, options)).batches, { schema, signal });
    }
    const input: Plan =
      maxTasks < (requested ?? Infinity)
        ? { kind: 'repartition', input: write.input, partitions: maxTasks, by: [], shuffle: false }
        : write.input;
    const plan = taskPlan(
      'stageRows',
      { tasks, schema: schema.jsonValue(), work: await staged.job() },
      input,
      RECEIPTS,
    );
    const receipts: unknown[] = [];
    for await (const batch of (await engine.execute(plan, options)).batches) {
      receipts.push(...datumsOf(batch).map(([bytes]) => deserialize(bytes as Uint8Array)));
    }
    await staged.commit(receipts);
  } catch (error) {
    // The first failure is the one to report. What an abort leaves behind was never visible.
    await staged.abort().catch(() => {});
    throw error;
  }
}

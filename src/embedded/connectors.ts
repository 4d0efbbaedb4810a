/** A connector's table as a relation, and its writer on this engine. */
import type { Batch } from '../core/batch/batch.ts';
import { batchOfDatums } from '../core/batch/build.ts';
import { encodeBatch } from '../core/batch/serialize.ts';
import { INT, StructType } from '../core/types.ts';
import type { TaskModule, TaskScope } from '../engine/connector.ts';
import { openTable, runWrite, scanPlan } from '../engine/connector-run.ts';
import { loadTasks } from '../engine/connector-tasks.entry.ts';
import type { ExecuteOptions, RunOptions } from '../engine/engine.ts';
import { datasetOf } from '../engine/job-datasets.ts';
import { ForeignFunction } from '../engine/job-foreign.ts';
import type { Write } from '../plan/command.ts';
import type { Plan, Read } from '../plan/plan.ts';
import { datasetBatches } from './foreign/javascript.ts';
import { selectOf } from './foreign.ts';
import type { Relation } from './relation.ts';
import type { Session } from './session.ts';
import { spooledSelect } from './spooled-rows.ts';

const POSITIONS = new StructType().add('split', INT);

/** A lone split gains nothing from an executor, and is read in the driver. */
async function* batchesOf(
  { host, settings }: Session,
  tasks: TaskModule,
  splits: readonly unknown[],
  { schema, signal }: TaskScope,
  description: string,
): AsyncIterable<Batch> {
  if (splits.length <= 1) {
    for (const split of splits) yield* (await loadTasks(tasks)).read(split, { schema, signal });
    return;
  }
  const blocks = splits.map((_, position) => [encodeBatch(batchOfDatums(POSITIONS, [[position]]))]);
  const input = datasetOf('splits', splits.length, { kind: 'local', blocks });
  const reader = new ForeignFunction(scanPlan(tasks, splits, schema).payload);
  const dataset = reader.over([{ dataset: input, schema: POSITIONS }], schema, { settings });
  yield* datasetBatches(host, dataset, schema, { signal, description }, [input]);
}

export async function openConnector(read: Read, session: Session, options: RunOptions): Promise<Relation> {
  const { settings } = session;
  const table = await openTable(read, { settings, signal: options.signal });
  return {
    schema: table.schema,
    description: table.description,
    async scan(query, request) {
      const { signal } = query;
      const schema = new StructType(request.columns.map((i) => table.schema.fields[i]));
      const splits = await table.splits(request, { settings, signal });
      const batches = batchesOf(session, table.tasks, splits, { schema, signal }, table.description);
      return schema.fields.length > 0 ? spooledSelect(query, schema, batches) : selectOf(query, schema, batches, []);
    },
  };
}

export function writeConnector(write: Write, session: Session, options: ExecuteOptions): Promise<void> {
  const engine = {
    isEmbedded: true,
    settings: session.settings,
    analyze: async (plan: Plan) => (await session.analyze(plan, options)).schema,
    async execute(plan: Plan) {
      const analyzed = await session.analyze(plan, options);
      return { schema: analyzed.schema, batches: session.stream(analyzed, options) };
    },
  };
  return runWrite(write, engine, options);
}

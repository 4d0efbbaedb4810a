import { SparkError } from '../../../core/errors.ts';
import type { MicroBatch, SinkContext, StreamSink } from '../../../engine/stream-source.ts';
import type { Plan } from '../../../plan/plan.ts';
import { storedRelation } from '../../cache.ts';
import type { Session } from '../../session.ts';

/** Keeps the result as a temp view under the query's name, which outlives the query. */
export async function memorySink(
  name: string | undefined,
  context: SinkContext,
  session: Session,
): Promise<StreamSink> {
  if (name === undefined)
    throw new SparkError('_LEGACY_ERROR_TEMP_1296', 'The memory sink needs a queryName, which names its view.');
  const { schema, outputMode, signal } = context;
  const database = await session.host.database();
  const table = await session.withSelect({ kind: 'local', schema, batches: [] }, { signal }, (sql, _, { query }) =>
    database.store(query, sql),
  );
  const view: Plan = { kind: 'external', schema, source: storedRelation(schema, table) };
  await context.engine.command({ kind: 'createView', name, input: view, global: false, replace: true });
  const statement =
    outputMode === 'complete' ? `CREATE OR REPLACE TABLE ${table.name} AS` : `INSERT INTO ${table.name}`;
  const sink = {
    description: 'MemorySink',
    // The table is dropped once nothing can reach the view, and the user may drop or replace it at any time.
    view,
    addBatch: ({ plan }: MicroBatch) =>
      session.withSelect(plan, { signal }, (sql, _, { query }) => query.run(`${statement} ${sql}`)),
  };
  return sink;
}

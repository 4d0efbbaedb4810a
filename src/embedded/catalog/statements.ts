import { notImplemented } from '../../core/errors.ts';
import { StructType } from '../../core/types.ts';
import type { ExecuteOptions } from '../../engine/engine.ts';
import { parseStatement } from '../../parser/index.ts';
import type { Plan, SqlParameters } from '../../plan/plan.ts';
import type { Session } from '../session.ts';

/** Runs a statement that is no query, and gives a plan of its result. */
export async function runStatement(
  text: string,
  parameters: SqlParameters | undefined,
  session: Session,
  _options: ExecuteOptions,
): Promise<Plan> {
  const statement = parseStatement(text, parameters);
  if (statement.kind !== 'createView' || statement.scope === 'persistent')
    throw notImplemented(`The statement ${statement.kind}`);
  const { name, query, columns, scope, replace } = statement;
  const body: Plan = columns?.length
    ? { kind: 'nameColumns', input: query.plan, names: columns.map((column) => column.name) }
    : query.plan;
  await session.catalog.createTemporaryView(name.at(-1)!, session.catalog.pin(body, text), {
    global: scope === 'global',
    replace,
  });
  return { kind: 'local', schema: new StructType(), batches: [] };
}

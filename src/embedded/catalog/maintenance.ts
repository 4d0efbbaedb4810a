/** VACUUM and DESCRIBE HISTORY, of a table by its name or path. */
import { SparkError } from '../../core/errors.ts';
import type { ExecuteOptions } from '../../engine/engine.ts';
import { isTableFormat } from '../../engine/table-format.ts';
import type { Maintenance } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';
import { tableFor } from './checks.ts';
import { shown } from './entries.ts';
import type { SessionCatalog } from './session-catalog.ts';
import { locationOf } from './stored-plans.ts';

function locate(catalog: SessionCatalog, { kind, name }: Maintenance): [format: string, path: string] {
  if (catalog.isTablePath(name)) return [name[0], name[1]];
  const statement = kind === 'vacuum' ? 'VACUUM' : 'DESCRIBE HISTORY';
  const { id, entry } = tableFor(catalog, name, statement);
  if (isTableFormat(entry.format)) return [entry.format, locationOf(catalog.warehouse, id, entry)!];
  throw new SparkError('DELTA_ONLY_OPERATION', `${statement} takes a Delta table, and ${shown(name)} is none.`);
}

export async function maintain(catalog: SessionCatalog, statement: Maintenance, run: ExecuteOptions): Promise<Plan> {
  const [name, path] = locate(catalog, statement);
  const { withTableFormat } = await import('../tables/host.ts');
  return withTableFormat(name, catalog.session, run, (format, host) =>
    statement.kind === 'vacuum' ? format.vacuum(path, statement, host) : format.history(path, statement.limit, host),
  );
}

/** Connectors on a cluster: Spark sees only our tasks, so it needs no jar and is told no password. */
import type { Settings } from '../core/settings.ts';
import { isConnector } from '../engine/connector.ts';
import { parseStatement } from '../parser/index.ts';
import { tokenize } from '../parser/lexer.ts';
import type { Command } from '../plan/command.ts';
import type { MapBatches, Read } from '../plan/plan.ts';
import { tablePath } from '../protocol/messages.ts';

/** Spark finds a cached frame by its plan, so a read must be encoded the same way each time. */
const scans = new WeakMap<Read, MapBatches>();

export async function connectorScan(read: Read, settings: Settings, signal?: AbortSignal): Promise<MapBatches> {
  if (!scans.has(read)) {
    const { openTable, scanPlan } = await import('../engine/connector-run.ts');
    const table = await openTable(read, { settings, signal });
    const splits = await table.splits({ columns: [...table.schema.fields.keys()], filters: [] }, { settings, signal });
    if (!scans.has(read)) scans.set(read, scanPlan(table.tasks, splits, table.schema));
  }
  return scans.get(read)!;
}

/** The command for `CREATE TEMPORARY VIEW … USING` a connector, or nothing for any other statement. */
export function connectorView(text: string): Command | undefined {
  const words = tokenize(text).map(({ key }) => key);
  if (!/^CREATE( OR REPLACE)?( GLOBAL)? TEMP\w* VIEW/.test(words.slice(0, 6).join(' '))) return undefined;
  const using = words.indexOf('USING');
  if (using < 0 || words.slice(0, using).includes('AS')) return undefined;
  const statement = parseStatement(text);
  if (statement.kind !== 'createView') return undefined;
  const { name, scope, replace, query } = statement;
  if (query.plan.kind !== 'read' || !isConnector(query.plan.format)) return undefined;
  return { kind: 'createView', name: tablePath(name), input: query.plan, global: scope === 'global', replace };
}

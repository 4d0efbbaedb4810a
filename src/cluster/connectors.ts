/** Connectors on a cluster: Spark sees only our tasks, so it needs no jar and is told no password. */
import { type ConnectorContext, isConnector } from '../engine/connector.ts';
import { parseStatement } from '../parser/index.ts';
import { tokenize } from '../parser/lexer.ts';
import type { Command } from '../plan/command.ts';
import type { Plan } from '../plan/plan.ts';
import { tablePath } from '../protocol/messages.ts';

type Step = Extract<Plan, { input: Plan }>;

/** The steps that have no connector's read below them, before any join. */
const ordinary = new WeakSet<Plan>();
const persisted = new WeakSet<Plan>();

/** Spark serves a query from its cache only if the query holds that very plan, so nothing is pushed into it. */
export function notePersisted(plan: Plan): void {
  persisted.add(plan);
}

/** Where a chain of steps ends in a connector's read, a copy that ends in the tasks that do the reading. */
export async function withConnectorScan(top: Plan, context: ConnectorContext): Promise<Plan> {
  const steps: Step[] = [];
  let leaf = top;
  for (; 'input' in leaf && !ordinary.has(leaf); leaf = leaf.input) steps.push(leaf);
  if (leaf.kind !== 'read' || leaf.streaming || !isConnector(leaf.format)) {
    for (const step of steps) ordinary.add(step);
    return top;
  }
  const { scanFor } = await import('./connector-scans.ts');
  const isCached = [leaf, ...steps].some((node) => persisted.has(node));
  const scan: Plan = { ...(await scanFor(isCached ? leaf : top, leaf, context)), planId: leaf.planId };
  return steps.reduceRight<Plan>((input, step) => ({ ...step, input }), scan);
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

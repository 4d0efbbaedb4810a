/** The tables and views that a parsed query names. */
import type { Plan, Table } from '../../plan/plan.ts';

const PATH_FORMATS = new Set(['parquet', 'csv', 'json', 'text', 'orc', 'binaryfile', 'delta']);

/** Whether a name such as parquet.`/data` can mean files. */
export function mayBePath(name: readonly string[]): boolean {
  return name.length === 2 && PATH_FORMATS.has(name[0].toLowerCase());
}

/** The `table` nodes of a plan, subqueries included, but for those that name a CTE. */
export function tableNodes(plan: Plan): Table[] {
  const found = new Set<Table>();
  const seen = new Set<object>();
  const pending: [part: unknown, commonTables: readonly string[]][] = [[plan, []]];
  for (const [part, commonTables] of pending) {
    if (typeof part !== 'object' || part === null || seen.has(part)) continue;
    seen.add(part);
    const node = part as Plan | { readonly kind: 'literal' };
    if (node.kind === 'table') {
      if (node.name.length > 1 || !commonTables.includes(node.name[0].toLowerCase())) found.add(node);
    } else if (node.kind === 'with') {
      const names = node.tables.map(({ name }) => name.toLowerCase());
      const inSight = (count: number): string[] => [...commonTables, ...names.slice(0, count)];
      for (const [index, table] of node.tables.entries())
        pending.push([table.plan, inSight(index + Number(node.recursive))]);
      pending.push([node.input, inSight(names.length)]);
    } else if (node.kind !== 'literal') for (const inner of Object.values(part)) pending.push([inner, commonTables]);
  }
  return [...found];
}

/** Puts the database into the names of one part, so that a later USE changes nothing. The plan is changed in place. */
export function qualify(nodes: readonly Table[], database: string): void {
  for (const node of nodes) if (node.name.length === 1) Object.assign(node, { name: [database, node.name[0]] });
}

function textMayName(text: string, name: string): boolean {
  return /identifier\s*\(/i.test(text) || text.toLowerCase().replaceAll('``', '`').includes(name.toLowerCase());
}

/** False only where this step certainly looks up no table or view whose name ends so. */
export function mayName(step: Plan, name: string): boolean {
  if (step.kind === 'table') return step.name.at(-1)!.toLowerCase() === name.toLowerCase();
  return step.kind !== 'sql' || textMayName(step.text, name);
}

/** False only where nothing in the plan, or in the views that it has pinned, reads any of these names. */
export function mayRead(plan: Plan, names: readonly string[]): boolean {
  const parts = new Set<unknown>([plan]);
  for (const part of parts) {
    if (typeof part !== 'object' || part === null) continue;
    const { kind, text } = part as { kind?: string; text: string };
    if (kind === 'table' || kind === 'sql' || kind === 'sqlExpression') {
      if (names.some((name) => (kind === 'table' ? mayName(part as Table, name) : textMayName(text, name))))
        return true;
    } else if (kind !== 'literal' && kind !== 'local' && kind !== 'external' && !ArrayBuffer.isView(part)) {
      for (const inner of part instanceof Map ? part.values() : Object.values(part)) parts.add(inner);
    }
  }
  return false;
}

/** What `explain` prints: the typed plan, and the operators that DuckDB picks for it. Neither runs anything. */

import type { Analyzed } from '../analyzer/analyze.ts';
import { sortText } from '../analyzer/expressions/over.ts';
import { type Binding, inputsOf, type Logical, type Scan } from '../analyzer/logical.ts';
import { STRING, StructType } from '../core/types.ts';
import type { ExplainMode } from '../engine/engine.ts';
import { type Pushed, pushDown } from '../engine/pushdown.ts';
import type { Plan } from '../plan/plan.ts';
import { type OperatorInfo, operatorTitle } from './duckdb/profile.ts';
import type { Execution } from './execution.ts';
import { lower } from './lowering/lower.ts';
import { columnsMade, type Input, Usage } from './lowering/usage.ts';
import { isStreaming } from './microbatch/stream-relation.ts';
import type { Relation } from './relation.ts';
import type { Session } from './session.ts';

/** A deeper plan is cut off here, since the indentation of its text would grow with the square of its depth. */
const SHOWN_DEPTH = 200;

function drawTree<Node>(
  node: Node,
  label: (node: Node) => string,
  children: (node: Node) => Node[],
  budget = { lines: Infinity },
  depth = 0,
): string[] {
  if (depth === SHOWN_DEPTH || budget.lines-- <= 0) return ['…'];
  const branches = children(node).flatMap((child, i, all) => {
    const [first, rest] = i === all.length - 1 ? ['+- ', '   '] : [':- ', ':  '];
    return drawTree(child, label, children, budget, depth + 1).map((line, row) => `${row === 0 ? first : rest}${line}`);
  });
  return [label(node), ...branches];
}

function list(values: readonly { readonly text: string }[]): string {
  return `[${values.map(({ text }) => text).join(', ')}]`;
}

function bindingList(bindings: readonly Binding[]): string {
  return list(
    bindings.map(({ attribute: { label }, value: { text } }) => ({
      text: text === label ? text : `${text} AS ${label}`,
    })),
  );
}

function describeScan(scan: Scan, usage: Usage, pushed: Pushed | undefined): string {
  const filters = pushed?.conditions.length ? `, Filters: ${list(pushed.conditions)}` : '';
  const limit = pushed?.limit === undefined ? '' : `, Limit: ${pushed.limit}`;
  return `Scan ${scan.source.description} ${list(usage.inputs.get(scan) ?? scan.output)}${filters}${limit}`;
}

function details(node: Exclude<Logical, Scan>): string {
  if ('bindings' in node) return bindingList(node.bindings);
  if ('count' in node) return String(node.count);
  switch (node.kind) {
    case 'filter':
      return node.condition.text;
    case 'join':
      return `${node.type} ${node.condition?.text ?? ''}`;
    case 'aggregate':
      return `${bindingList(node.keys)}, ${bindingList(node.calls)}`;
    case 'sort':
      return `[${node.keys.map(sortText).join(', ')}]`;
    case 'generate':
      return node.generator.text;
    case 'setOperation':
      return `${node.operator}${node.all ? ' all' : ''}`;
    case 'range':
      return `(${node.start}, ${node.end}, step=${node.step})`;
    case 'watermark':
      return `${node.column.text}, ${node.delay}`;
    default:
      return list('keys' in node ? node.keys : node.output);
  }
}

export function logicalTree(analyzed: Analyzed, usage = new Usage(analyzed), lines = Infinity): string[] {
  const pushed = pushDown([analyzed.plan]);
  const label = (node: Logical): string =>
    node.kind === 'scan'
      ? describeScan(node, usage, pushed.get(node))
      : `${node.kind[0].toUpperCase()}${node.kind.slice(1)} ${details(node)}`.trim();
  return drawTree(
    analyzed.plan,
    label,
    (node) => (node.kind === 'tableReference' ? [node.table.anchor.plan] : inputsOf(node)),
    { lines },
  );
}

/** A node of DuckDB's plan. */
interface Operator {
  readonly name: string;
  readonly children: Operator[];
  readonly extra_info: OperatorInfo;
}

const STAND_IN_ROWS = 1000;

/** Files are opened, for their statistics. What would have to be computed or fetched has a stand-in. */
async function planOperators(analyzed: Analyzed, usage: Usage, { query, env }: Execution): Promise<Operator> {
  const provided = new Map<Input, string>();
  for (const [input, columns] of usage.inputs) {
    const relation = input.kind === 'scan' ? (input.source as Relation) : undefined;
    const opaque = columns.map(({ type }) => query.callback([], type, () => null, { volatile: true }));
    const request = { columns: columns.map((column) => columnsMade(input).indexOf(column)), filters: [] };
    const standIn = `SELECT ${opaque.join(', ') || 'true'} FROM range(${STAND_IN_ROWS}) AS stand_in`;
    provided.set(input, relation?.filtersItself ? await relation.scan(query, request) : standIn);
  }
  const sql = `EXPLAIN (FORMAT JSON) ${lower(analyzed, usage, provided, env, query)}`;
  const [[, json]] = await query.rows(sql, new StructType().add('key', STRING).add('plan', STRING));
  return JSON.parse(json as string)[0];
}

function operatorLabel({ name, extra_info: info }: Operator): string {
  const rows = Number(info['Estimated Cardinality']) > 0 ? `(about ${info['Estimated Cardinality']} rows)` : '';
  return [operatorTitle(name, info), rows].filter(Boolean).join(' ');
}

function withoutProjections(operator: Operator): Operator {
  return operator.name.trim() === 'PROJECTION' ? withoutProjections(operator.children[0]) : operator;
}

/** A stream has no one physical plan. */
export function explainLogical(analyzed: Analyzed): string {
  return ['== Optimized Logical Plan ==', ...logicalTree(analyzed), ''].join('\n');
}

export async function explainPlan(plan: Plan, mode: ExplainMode, session: Session): Promise<string> {
  const analyzed = await session.analyze(plan);
  if (isStreaming(analyzed.plan)) return explainLogical(analyzed);
  const usage = new Usage(analyzed);
  const root = await session.using(analyzed.env, {}, (execution) => planOperators(analyzed, usage, execution));
  const columns = analyzed.output.map(({ label, type }) => `${label}: ${type.simpleString()}`).join(', ');
  return [
    ...(mode === 'extended' ? ['== Analyzed Logical Plan ==', columns, ''] : []),
    '== Optimized Logical Plan ==',
    ...logicalTree(analyzed, usage),
    '',
    '== Physical Plan ==',
    ...drawTree(withoutProjections(root), operatorLabel, ({ children }) => children.map(withoutProjections)),
    '',
  ].join('\n');
}

import type { ExecutionData, OperatorNode } from '../model.ts';
import { type Child, html } from './dom.ts';
import { bytes, clock, count, duration, shortened } from './format.ts';
import {
  type Context,
  elapsed,
  errorBox,
  facts,
  faint,
  firstLine,
  LISTED,
  link,
  listTitle,
  meter,
  status,
  table,
  type View,
} from './parts.ts';

function progressOf({ progress }: ExecutionData): Child {
  return progress !== undefined && [meter(progress, 'busy'), `${Math.floor(progress * 100)}%`];
}

async function queryList(context: Context): Promise<Child> {
  const queries = await context.get<ExecutionData[]>(`sql?details=false&planDescription=false&length=${LISTED}`);
  const summary = (query: ExecutionData): Child => [
    link(context, `queries/${query.id}`, query.description),
    faint(query.place),
    query.sql && html('div', '', html('code', '', shortened(query.sql, 160))),
    firstLine(query.errorMessage),
  ];
  return [
    listTitle('Queries', queries),
    table(
      queries,
      [
        ['Query', (query) => String(query.id), 'number'],
        ['Action', summary, 'wide'],
        ['Status', status],
        ['Progress', progressOf],
        ['Started', (query) => clock(query.submissionTime)],
        ['Time', (query) => duration(elapsed(context, query)), 'number'],
        ['Rows', (query) => count(query.rows), 'number'],
      ],
      context.application.master.startsWith('sc://')
        ? "The cluster's own page has the queries. Their progress is under Jobs."
        : 'No query has run.',
    ),
  ];
}

function operatorTable({ nodes, status }: ExecutionData): Child {
  const total = nodes.reduce((sum, { time }) => sum + time, 0) || 1;
  const indented = ({ nodeName, depth }: OperatorNode): Child => {
    const name = html('span', '', depth > 0 && html('span', 'faint', '└ '), nodeName);
    name.style.paddingLeft = `${Math.min(depth, 30) * 14}px`;
    return name;
  };
  return table(
    nodes,
    [
      ['Operator', indented, 'wide'],
      ['Rows out', (node) => count(node.rows), 'number'],
      ['Time on all threads', (node) => duration(node.time), 'number'],
      ['Share', (node) => [meter(node.time / total, 'busy'), `${Math.round((node.time / total) * 100)}%`]],
    ],
    status === 'RUNNING'
      ? 'The operators show when the query ends.'
      : 'This query was not measured: it ended early, or was one of a flood.',
  );
}

async function queryDetails(context: Context, id: string): Promise<Child> {
  const query = await context.get<ExecutionData>(`sql/${id}`);
  return [
    html('h1', '', `Query ${query.id}: ${query.description}`, status(query)),
    facts({
      'Called at': query.place,
      Started: clock(query.submissionTime),
      Time: duration(elapsed(context, query)),
      Progress: progressOf(query),
      Rows: count(query.rows),
      Spilled: bytes(query.diskBytesSpilled),
    }),
    errorBox(query.errorMessage),
    query.sql && [html('h2', '', 'SQL'), html('pre', 'card wrapped', query.sql)],
    html('h2', '', 'Operators'),
    operatorTable(query),
    query.planDescription && [html('h2', '', 'Plan'), html('pre', 'card', query.planDescription)],
  ];
}

export const queries: View = (context, id) => (id ? queryDetails(context, id) : queryList(context));

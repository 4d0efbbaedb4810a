/** `window(time, …)` gives each row once for every window that holds it, in a column named `window`. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import type { GeneratorCall } from '../../functions/typed.ts';
import { column } from '../../plan/build.ts';
import type { Call, Expression } from '../../plan/expression.ts';
import type { Aggregate, Project } from '../../plan/plan.ts';
import type { Context } from '../context.ts';
import { resolveExpression, unquote } from '../expressions/resolve.ts';
import { Fingerprints } from '../fingerprint.ts';
import { columnOf, type Frame } from '../frame.ts';
import { generate, generatedColumns } from './generate.ts';

function windowCallOf(expression: Expression): Call | undefined {
  const written = unquote(expression);
  if (written.kind === 'alias') return windowCallOf(written.child);
  if (written.kind === 'call' && written.name === 'session_window')
    throw notImplemented('The function `session_window`');
  return written.kind === 'call' && written.name === 'window' ? written : undefined;
}

function replaceWindow(expression: Expression): Expression {
  if (!windowCallOf(expression)) return expression;
  const written = unquote(expression);
  return written.kind === 'alias' ? { ...written, child: replaceWindow(written.child) } : column('window');
}

export function expandTimeWindows<Node extends Project | Aggregate>(
  node: Node,
  input: Frame,
  context: Context,
): { node: Node; input: Frame } {
  const grouping = node.kind === 'aggregate' && node.grouping.kind === 'keys' ? node.grouping : undefined;
  const calls = [...(grouping?.keys ?? []), ...node.select].flatMap((expression) => windowCallOf(expression) ?? []);
  if (calls.length === 0) return { node, input };
  const windows = calls.map((call) => resolveExpression({ ...call, name: 'time_windows' }, { context, frame: input }));
  const fingerprints = new Fingerprints();
  if (new Set(windows.map((one) => fingerprints.of(one))).size > 1) {
    throw new SparkError('MULTIPLE_TIME_WINDOWS_UNSUPPORTED', 'One step can use only one time window.');
  }
  const generator = resolveFunction('explode', [windows[0]], context.env) as GeneratorCall;
  const [added] = generatedColumns(generator, ['window']);
  const columns = [...input.columns.filter(({ key }) => key !== 'window'), columnOf({ ...added, nullable: false })];
  return {
    node: {
      ...node,
      select: node.select.map(replaceWindow),
      ...(grouping && { grouping: { ...grouping, keys: grouping.keys.map(replaceWindow) } }),
    },
    input: { plan: generate(input.plan, generator, [added]), columns, hidden: input.hidden },
  };
}

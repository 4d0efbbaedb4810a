/** `window(time, …)` gives each row once for every window that holds it, in a column named `window`. */
import { SparkError } from '../../core/errors.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import type { GeneratorCall, Typed } from '../../functions/typed.ts';
import { column } from '../../plan/build.ts';
import type { Call, Expression } from '../../plan/expression.ts';
import type { Aggregate, Project } from '../../plan/plan.ts';
import { bind, compute, filter } from '../build.ts';
import type { Context } from '../context.ts';
import { resolveExpression, unquote } from '../expressions/resolve.ts';
import { Fingerprints } from '../fingerprint.ts';
import { columnOf, type Frame } from '../frame.ts';
import type { Logical, Selection } from '../logical.ts';
import { ordinalOf } from './aggregate.ts';
import { generate, generatedColumns } from './generate.ts';
import { withSessions } from './session-window.ts';

function windowCallOf(expression: Expression): Call | undefined {
  const written = unquote(expression);
  if (written.kind === 'alias') return windowCallOf(written.child);
  return written.kind === 'call' && ['window', 'session_window'].includes(written.name) ? written : undefined;
}

function replaceWindow(expression: Expression): Expression {
  const call = windowCallOf(expression);
  if (!call) return expression;
  const written = unquote(expression);
  return written.kind === 'alias' ? { ...written, child: replaceWindow(written.child) } : column(call.name);
}

/** The expressions of the keys other than the window. */
function otherKeys(keys: readonly Expression[], select: readonly Expression[]): Expression[] {
  return keys
    .map((key) => unquote(select[(ordinalOf(key) ?? 0) - 1] ?? key))
    .filter((key) => !windowCallOf(key))
    .map((key) => (key.kind === 'alias' ? key.child : key));
}

function windowedRows(windows: Typed, rows: Logical, { env }: Context): Selection {
  if (windows.type.kind === 'struct') {
    const only = bind(windows, 'window');
    return {
      plan: compute(filter(rows, resolveFunction('isnotnull', windows.args, env)), [only]),
      output: [only.attribute],
    };
  }
  const generator = resolveFunction('explode', [windows], env) as GeneratorCall;
  const output = generatedColumns(generator, ['window']);
  return { plan: generate(rows, generator, output), output };
}

function withWindows(windows: Typed, input: Frame, context: Context): Frame {
  const { plan, output } = windowedRows(windows, input.plan, context);
  const columns = [...input.columns.filter(({ key }) => key !== 'window'), columnOf({ ...output[0], nullable: false })];
  return { plan, columns, hidden: input.hidden };
}

export function expandTimeWindows<Node extends Project | Aggregate>(
  node: Node,
  input: Frame,
  context: Context,
): { node: Node; input: Frame } {
  const grouping = node.kind === 'aggregate' && node.grouping.kind === 'keys' ? node.grouping : undefined;
  const calls = [...(grouping?.keys ?? []), ...node.select].flatMap((expression) => windowCallOf(expression) ?? []);
  if (calls.length === 0) return { node, input };
  const windows = calls.map((call) =>
    resolveExpression(
      { ...call, name: call.name === 'window' ? 'time_windows' : 'session_bounds' },
      { context, frame: input },
    ),
  );
  const fingerprints = new Fingerprints();
  if (new Set(windows.map((one) => fingerprints.of(one))).size > 1) {
    throw new SparkError('MULTIPLE_TIME_WINDOWS_UNSUPPORTED', 'One step can use only one time window.');
  }
  return {
    node: {
      ...node,
      select: node.select.map(replaceWindow),
      ...(grouping && { grouping: { ...grouping, keys: grouping.keys.map(replaceWindow) } }),
    },
    input:
      calls[0].name === 'window'
        ? withWindows(windows[0], input, context)
        : withSessions(calls[0], grouping && otherKeys(grouping.keys, node.select), input, context),
  };
}

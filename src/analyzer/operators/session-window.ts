/** `session_window(time, gap)` as a grouping key joins the rows of a group that follow each other within the gap. */

import { INT, STRING, VOID } from '../../core/types.ts';
import { alias, call, column, literal, sortOrder } from '../../plan/build.ts';
import type { Call, Expression, WindowSpec } from '../../plan/expression.ts';
import type { Context } from '../context.ts';
import { columnOf, type Frame } from '../frame.ts';
import type { Compute } from '../logical.ts';
import { resolveFilter } from './rows.ts';
import { computeItems, resolveItems } from './select-list.ts';

const OWN = '\0own';
const OPENED = '\0opened';
const START = '\0start';

function withColumn(frame: Frame, name: string, value: Expression, context: Context): Frame {
  const items = resolveItems([alias(value, name)], { context, frame });
  const columns = [...frame.columns, columnOf(items[0].columns[0])];
  return { plan: computeItems(frame.plan, items), columns, hidden: frame.hidden };
}

function greatest(value: Expression, spec: WindowSpec): Expression {
  return { kind: 'over', child: call('max', value), spec };
}

/** A row opens a session unless an earlier row's own window reaches it. It belongs to the last one opened. */
function merged(rows: Frame, keys: readonly Expression[], context: Context): Frame {
  const [start, end] = [column(OWN, 'start'), column(OWN, 'end')];
  const inOrder = { partitionBy: keys, orderBy: [sortOrder(start)] };
  const reach = greatest(end, {
    ...inOrder,
    frame: {
      unit: 'rows',
      lower: { kind: 'unboundedPreceding' },
      upper: { kind: 'preceding', offset: literal(1, INT) },
    },
  });
  const opened = call('when', call('>=', reach, start), literal(null, VOID), start);
  const marked = withColumn(rows, OPENED, opened, context);
  const started = withColumn(marked, START, greatest(column(OPENED), inOrder), context);
  const last = greatest(end, { partitionBy: [...keys, column(START)], orderBy: [] });
  const session = call('named_struct', literal('start', STRING), column(START), literal('end', STRING), last);
  const frame = withColumn(started, 'session_window', session, context);
  const sessionsOf = { plan: rows.plan, output: [rows.columns.at(-1)!.attribute] };
  return { ...frame, plan: { ...(frame.plan as Compute), sessionsOf } };
}

/** The rows with a column `session_window`. Without the other `keys` of a grouping, each row is its own session. */
export function withSessions(
  session: Call,
  keys: readonly Expression[] | undefined,
  input: Frame,
  context: Context,
): Frame {
  const bounded = withColumn(input, OWN, { ...session, name: 'session_bounds' }, context);
  const rows = resolveFilter({ condition: call('>', column(OWN, 'end'), column(OWN, 'start')) }, bounded, context);
  const { plan, columns } = keys
    ? merged(rows, keys, context)
    : withColumn(rows, 'session_window', column(OWN), context);
  const added = columnOf({ ...columns.at(-1)!.attribute, nullable: false });
  return {
    plan,
    columns: [...input.columns.filter(({ key }) => key !== 'session_window'), added],
    hidden: input.hidden,
  };
}

import { call, column, sortOrder } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';

const POSITION = '__faisca_position';

/** The last rows, by their position. Over Connect, Spark's own tail takes the partitions in any order. */
export function lastRows(input: Plan, count: Expression): Plan {
  const sorted = (rows: Plan, descending: boolean): Plan => ({
    kind: 'sort',
    input: rows,
    order: [sortOrder(column(POSITION), descending)],
    global: true,
  });
  const numbered: Plan = {
    kind: 'withColumns',
    input,
    columns: [{ name: POSITION, value: call('monotonically_increasing_id') }],
  };
  return {
    kind: 'drop',
    input: sorted({ kind: 'limit', input: sorted(numbered, true), count }, false),
    columns: [POSITION],
  };
}

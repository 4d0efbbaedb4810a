/** How the rows of a DataFrame are partitioned for functions that see partitions. */
import type { Expression } from '../plan/expression.ts';
import type { Plan } from '../plan/plan.ts';

export interface RequestedPartitioning {
  readonly partitions?: number;
  /** Rows with equal keys belong in one partition. */
  readonly keys: readonly Expression[];
  /** Whether the keys still mean the same on the plan's own columns. */
  readonly keysAreVisible: boolean;
}

const KEEPS_COLUMNS = new Set<Plan['kind']>(['filter', 'hint', 'observe', 'sample', 'sort', 'withViews']);
const KEEPS_PARTITIONS = new Set<Plan['kind']>([
  'project',
  'withColumns',
  'rename',
  'drop',
  'nameColumns',
  'subqueryAlias',
]);

/** What the nearest `repartition`, `coalesce` or `range` asked for, where the steps above it keep the partitions. */
export function requestedPartitioning(root: Plan): RequestedPartitioning {
  let keysAreVisible = true;
  for (let plan = root; ; ) {
    if (plan.kind === 'repartition') return { partitions: plan.partitions, keys: plan.by, keysAreVisible };
    if (plan.kind === 'range') return { partitions: plan.partitions, keys: [], keysAreVisible };
    const keepsColumns = KEEPS_COLUMNS.has(plan.kind) && !(plan.kind === 'sort' && plan.global);
    if (!('input' in plan) || !(keepsColumns || KEEPS_PARTITIONS.has(plan.kind))) return { keys: [], keysAreVisible };
    keysAreVisible &&= keepsColumns;
    plan = plan.input;
  }
}

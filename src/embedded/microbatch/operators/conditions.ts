/** The filters that Spark's optimizer moves down a plan. Where one reaches a watermark, it decides what advances that. */
import type { Binding, Join, Logical } from '../../../analyzer/logical.ts';
import type { Environment } from '../../../functions/environment.ts';
import { resolveFunction } from '../../../functions/resolve.ts';
import { type Attribute, conjunctsOf, contains, isVolatile, substitute, type Typed } from '../../../functions/typed.ts';
import type { JoinType } from '../../../plan/plan.ts';

type Side = 'left' | 'right';

/** The sides that a filter above the join moves to, and those that its own condition does. */
const REACH: Readonly<Record<JoinType, { readonly above: readonly Side[]; readonly own: readonly Side[] }>> = {
  inner: { above: ['left', 'right'], own: ['left', 'right'] },
  cross: { above: ['left', 'right'], own: ['left', 'right'] },
  semi: { above: ['left'], own: ['left', 'right'] },
  anti: { above: ['left'], own: ['right'] },
  left: { above: ['left'], own: ['right'] },
  right: { above: ['right'], own: ['left'] },
  full: { above: [], own: [] },
};

const NULL_FOR_NULL = new Set(['=', '<', '<=', '>', '>=', '+', '-', '*', 'cast', 'identity']);

function isMovable(condition: Typed): boolean {
  return !isVolatile(condition) && !contains(condition, 'subquery') && !contains(condition, 'udf');
}

/** The columns that cannot be null where the value is not. */
function requiredColumns(value: Typed): Typed[] {
  if (value.kind === 'attribute') return [value];
  return value.kind === 'apply' && NULL_FOR_NULL.has(value.name) ? value.args.flatMap(requiredColumns) : [];
}

function inlined(conditions: readonly Typed[], bindings: readonly Binding[]): Typed[] {
  const valueFor = (part: Typed): Typed | undefined =>
    part.kind === 'attribute' ? bindings.find(({ attribute }) => attribute.id === part.id)?.value : undefined;
  return conditions.map((condition) => substitute(condition, valueFor)).filter(isMovable);
}

/** What also holds where the join's equal columns stand in for each other. */
function implied(conditions: readonly Typed[]): Typed[] {
  const isEquality = (part: Typed): boolean =>
    part.kind === 'apply' && part.name === '=' && part.args.every(({ kind }) => kind === 'attribute');
  const others = conditions.filter((part) => !isEquality(part));
  return conditions
    .filter(isEquality)
    .flatMap(({ args }) => [args, args.toReversed()])
    .flatMap(([attribute, value]) => inlined(others, [{ attribute: attribute as Attribute, value }]));
}

/** The conditions for a node's one input, given those for its own rows. */
export function conditionsBelow(node: Logical, above: readonly Typed[]): readonly Typed[] {
  switch (node.kind) {
    case 'compute':
      return inlined(above, node.bindings);
    case 'aggregate':
      return node.grouping || node.keys.length === 0 ? [] : inlined(above, node.keys);
    case 'filter':
      return [...above, ...conjunctsOf(node.condition).filter(isMovable)];
    case 'limit':
    case 'distinct':
      return [];
    default:
      return above;
  }
}

export function conditionsOfSide(node: Join, side: Side, above: readonly Typed[], env: Environment): Typed[] {
  const reach = REACH[node.type];
  const own = node.condition && reach.own.includes(side) ? conjunctsOf(node.condition).filter(isMovable) : [];
  const present = own.flatMap(requiredColumns).map((column) => resolveFunction('isnotnull', [column], env));
  return [
    ...(reach.above.includes(side) ? above : []),
    ...own,
    ...implied(reach.own.length > 1 ? [...own, ...above] : own),
    ...present,
  ];
}

import { SparkError } from '../../core/errors.ts';
import { quoteName } from '../../core/types.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import { contains, find, references, substitute, type Typed } from '../../functions/typed.ts';
import type { Join, JoinType } from '../../plan/plan.ts';
import { bind, compute, filter } from '../build.ts';
import type { Context } from '../context.ts';
import { unsupportedSubquery } from '../correlation.ts';
import { checkCondition, checkScalar } from '../expressions/clauses.ts';
import { resolveExpression } from '../expressions/resolve.ts';
import { resolveInner } from '../expressions/subquery.ts';
import { type Column, columnOf, type Frame } from '../frame.ts';
import type { Binding, Logical } from '../logical.ts';
import { isNamed, visibleColumn } from '../scope.ts';
import { pushUdfsBelow } from './join-udfs.ts';

function nullExtended(columns: readonly Column[] = [], extended: boolean): readonly Column[] {
  return extended
    ? columns.map((column) => ({ ...column, attribute: { ...column.attribute, nullable: true } }))
    : columns;
}

/** A side's columns as they leave the join. */
function afterJoin(side: Frame, extended: boolean): Frame {
  return {
    plan: side.plan,
    columns: nullExtended(side.columns, extended),
    hidden: nullExtended(side.hidden, extended),
  };
}

function sideBySide(plan: Logical, left: Frame, right: Frame): Frame {
  return {
    plan,
    columns: [...left.columns, ...right.columns],
    hidden: [...(left.hidden ?? []), ...(right.hidden ?? [])],
  };
}

function joinPlan(node: Join, left: Frame, right: Frame, condition: Typed | undefined): Logical {
  const join = {
    kind: 'join',
    left: left.plan,
    right: right.plan,
    type: node.type,
    lateral: node.lateral ?? false,
  } as const;
  if (!condition || !contains(condition, 'udf')) return { ...join, condition };
  const pushed = pushUdfsBelow(left, right, condition);
  const plan = { ...join, left: pushed.left, right: pushed.right, condition: pushed.condition };
  if (!pushed.above) return plan;
  if (node.type === 'inner' || node.type === 'cross') return filter(plan, pushed.above);
  const message = `A UDF that reads both sides can stand in the condition of an inner join only, not a ${node.type} join.`;
  throw new SparkError('UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE', message);
}

function usingColumn(side: Frame, which: string, name: string, context: Context): Column {
  const found = side.columns.find((column) => isNamed(column, name, context));
  if (found) return found;
  const known = side.columns.map(({ attribute }) => quoteName(attribute.label)).join(', ');
  throw new SparkError(
    'UNRESOLVED_USING_COLUMN_FOR_JOIN',
    `The ${which} side of the join has no column ${quoteName(name)}. It has [${known}].`,
  );
}

function extendedSides(type: JoinType, left: Frame, right: Frame): [Frame, Frame] {
  return [afterJoin(left, type === 'right' || type === 'full'), afterJoin(right, type === 'left' || type === 'full')];
}

/** The keys come first and once. Each side's own key stays reachable by its qualifier. */
function joinUsing(node: Join, left: Frame, right: Frame, names: readonly string[], context: Context): Frame {
  const fn = (name: string, ...args: Typed[]): Typed => resolveFunction(name, args, context.env);
  const [first, second] = extendedSides(node.type, left, right);
  const pairs = names.map((name) => [
    usingColumn(first, 'left', name, context),
    usingColumn(second, 'right', name, context),
  ]);
  const equalities = pairs.map(([a, b]) => fn('=', a.attribute, b.attribute));
  const plan = joinPlan(
    node,
    left,
    right,
    equalities.length > 0 ? equalities.reduce((a, b) => fn('and', a, b)) : undefined,
  );
  const others = (side: Frame): Column[] =>
    side.columns.filter((column) => !pairs.some((pair) => pair.includes(column)));
  if (node.type === 'semi' || node.type === 'anti')
    return { plan, columns: [...pairs.map(([a]) => a), ...others(first)], hidden: left.hidden };
  const merged: Binding[] =
    node.type === 'full'
      ? pairs.map(([a, b]) => bind(fn('coalesce', a.attribute, b.attribute), a.attribute.label))
      : [];
  const keys = pairs.map(([a, b], i) => (merged[i] ? columnOf(merged[i].attribute) : node.type === 'right' ? b : a));
  const hidden = [...pairs.flat().filter((column) => !keys.includes(column)), ...first.hidden!, ...second.hidden!];
  return { plan: compute(plan, merged), columns: [...keys, ...others(first), ...others(second)], hidden };
}

function refuseSubqueryOfBoth(condition: Typed, left: Frame, right: Frame): void {
  const reads = (node: Typed, side: Frame): boolean => references(node).some(({ id }) => visibleColumn(side, id));
  const both = find(
    condition,
    (node) => node.kind === 'subquery' && node.outer.length > 0 && reads(node, left) && reads(node, right),
  );
  if (!both) return;
  throw unsupportedSubquery(
    'UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION',
    `"${both.text}" cannot read both sides of the join.`,
  );
}

function standardIn(node: Typed): Typed | undefined {
  return node.kind === 'subquery' && node.outer.length === 0 ? { ...node, threeValued: true } : undefined;
}

export function resolveJoin(node: Join, left: Frame, context: Context): Frame {
  const right = node.lateral
    ? resolveInner(node.right, { context, frame: left }).frame
    : context.resolve(node.right, context);
  context.findings.joinSides.add(left).add(right);
  if (node.using) {
    const shared = (): string[] =>
      left.columns
        .map(({ attribute }) => attribute.label)
        .filter((name) => right.columns.some((column) => isNamed(column, name, context)));
    return joinUsing(node, left, right, node.using === 'natural' ? [...new Set(shared())] : node.using, context);
  }
  const written =
    node.condition && resolveExpression(node.condition, { context, frame: sideBySide(left.plan, left, right) });
  const condition = written && checkCondition(checkScalar(written, 'a join condition'), 'a join condition');
  if (condition) refuseSubqueryOfBoth(condition, left, right);
  const plan = joinPlan(node, left, right, condition && substitute(condition, standardIn));
  if (node.type === 'semi' || node.type === 'anti') return { plan, columns: left.columns, hidden: left.hidden };
  return sideBySide(plan, ...extendedSides(node.type, left, right));
}

/** SELECT lists, with or without GROUP BY and HAVING. */
import { SparkError } from '../../core/errors.ts';
import { sameName } from '../../functions/environment.ts';
import { type Attribute, contains, find, references, substitute, type Typed } from '../../functions/typed.ts';
import type { ColumnReference, Expression } from '../../plan/expression.ts';
import type { Aggregate, Grouping, Project } from '../../plan/plan.ts';
import { filter } from '../build.ts';
import type { Context } from '../context.ts';
import { checkCondition, checkScalar } from '../expressions/clauses.ts';
import { resolveExpression, resolveList, unquote } from '../expressions/resolve.ts';
import { columnOf, type Frame } from '../frame.ts';
import { findReference, isMisfit, type Scope } from '../scope.ts';
import { Aggregation } from './aggregation.ts';
import { columnsOf, computeItems, hasKind, type Item, passesThrough, resolveItems } from './select-list.ts';
import { expandTimeWindows } from './time-window.ts';

/** The position that an integer literal means in GROUP BY or ORDER BY. */
export function ordinalOf(expression: Expression): number | undefined {
  return expression.kind === 'literal' && expression.type.kind === 'int' && expression.value !== null
    ? (expression.value as number)
    : undefined;
}

function usesAlias(value: Typed, items: readonly Item[]): boolean {
  const aliases = new Set(
    items.filter((item) => !passesThrough(item)).flatMap(({ columns }) => columns.map(({ id }) => id)),
  );
  return references(value).some(({ id }) => aliases.has(id));
}

function keysOfAll(items: readonly Item[]): Typed[] {
  const keys = items.map(({ value }) => value).filter((value) => !contains(value, 'aggregate'));
  const outsideAggregates = (value: Typed): Typed =>
    substitute(value, (node) => (node.kind === 'aggregate' ? { ...node, args: [] } : undefined));
  if (
    keys.length > 0 ||
    items.every(({ value }) => references(outsideAggregates(value)).every((column) => usesAlias(column, items)))
  )
    return keys;
  throw new SparkError(
    'UNRESOLVED_ALL_IN_GROUP_BY',
    'GROUP BY ALL cannot tell the keys from this SELECT list. Name them.',
  );
}

function resolveKey(written: Expression, items: readonly Item[], scope: Scope): Typed[] {
  const position = ordinalOf(written);
  if (position === undefined) {
    const { env } = scope.context;
    const after = ({ parts }: ColumnReference): Typed | undefined =>
      items.find(({ columns }) => sameName(columns[0].label, parts.join('.'), env))?.value;
    return resolveList([written.kind === 'alias' ? written.child : written], { ...scope, after });
  }
  const value = items[position - 1]?.value;
  if (!value)
    throw new SparkError(
      'GROUP_BY_POS_OUT_OF_RANGE',
      `GROUP BY ${position} is outside the ${items.length} columns of the SELECT list.`,
    );
  if (contains(value, 'aggregate'))
    throw new SparkError('GROUP_BY_POS_AGGREGATE', `GROUP BY ${position} is the aggregate "${value.text}".`);
  return [value];
}

function resolveGrouping(grouping: Grouping, items: readonly Item[], scope: Scope): Aggregation {
  const { frame, context } = scope;
  const known = new Map<Expression, Typed[]>();
  const resolveKeys = (keys: readonly Expression[]): Typed[] =>
    keys.map(unquote).flatMap((key) => known.get(key) ?? known.set(key, resolveKey(key, items, scope)).get(key)!);
  const all: ColumnReference = { kind: 'column', parts: ['all'] };
  const named =
    grouping.kind === 'all' &&
    (findReference(frame, all, context) || items.some(({ columns }) => /^all$/i.test(columns[0].label)));
  const keys = grouping.kind !== 'all' ? resolveKeys(grouping.keys) : named ? resolveKeys([all]) : keysOfAll(items);
  for (const key of keys) {
    if (!contains(key, 'aggregate')) checkScalar(key, 'GROUP BY');
    if (!usesAlias(key, items)) continue;
    throw new SparkError(
      'UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY',
      `The key "${key.text}" uses another alias of the SELECT list.`,
    );
  }
  const sets = grouping.kind === 'sets' ? grouping.sets.map(resolveKeys) : undefined;
  return new Aggregation(frame, [...keys, ...(sets?.flat() ?? [])], sets, context);
}

function liftItem(item: Item, aggregation: Aggregation): Item {
  const value = aggregation.lift(item.value, ({ label }) => {
    if (aggregation.plan.keys.length === 0 && !aggregation.plan.grouping) {
      throw new SparkError(
        'MISSING_GROUP_BY',
        `The query has an aggregate but no GROUP BY, so it cannot also select \`${label}\`.`,
      );
    }
    const message = `\`${label}\` is neither in GROUP BY nor inside an aggregate. Add it there, or use any_value(${label}).`;
    throw new SparkError('MISSING_AGGREGATION', message);
  });
  const nullable =
    aggregation.plan.grouping && references(value).some((column) => column.nullable && aggregation.isKey(column.id));
  return { value, columns: nullable ? item.columns.map((column) => ({ ...column, nullable })) : item.columns };
}

function findInInput({ input }: Aggregation, reference: ColumnReference, context: Context): Typed | undefined {
  try {
    return findReference(input, reference, context);
  } catch (error) {
    if (!isMisfit(error)) throw error;
    return undefined;
  }
}

/**
 * Resolves an expression of HAVING or ORDER BY. A name there may be a column of the aggregate's input, if it ends up
 * inside an aggregate or a key; otherwise it is looked up again without the input.
 */
export function resolveOverGroups(
  written: Expression,
  scope: Scope,
  aggregation: Aggregation,
  input: 'before' | 'after',
): Typed {
  const refused = new Set<ColumnReference>();
  for (;;) {
    const sources = new Map<Typed | undefined, ColumnReference>();
    const fromInput = (reference: ColumnReference): Typed | undefined => {
      const value = refused.has(reference) ? undefined : findInInput(aggregation, reference, scope.context);
      if (value)
        sources.set(
          find(value, ({ kind }) => kind === 'attribute'),
          reference,
        );
      return value;
    };
    const ungrouped: Attribute[] = [];
    const value = resolveExpression(written, { ...scope, [input]: fromInput, aggregation });
    const lifted = aggregation.lift(value, (column) => ungrouped.push(column));
    if (ungrouped.length === 0) return lifted;
    for (const column of ungrouped) {
      const reference = sources.get(column);
      const message = `\`${column.label}\` is neither in GROUP BY nor in the SELECT list.`;
      if (!reference) throw new SparkError('MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT', message);
      refused.add(reference);
    }
  }
}

/** The columns of the input that are keys, which a sort above may use though they were not selected. */
function keyLayer(aggregation: Aggregation): Frame {
  const { input, plan } = aggregation;
  const isKey = ({ attribute }: { attribute: Attribute }): boolean => aggregation.isKey(attribute.id);
  const computed = plan.keys
    .filter(({ value }) => plan.grouping && value.kind !== 'attribute')
    .map(({ attribute }) => columnOf(attribute));
  return { plan, columns: [...input.columns.filter(isKey), ...computed], hidden: input.hidden?.filter(isKey) };
}

/** Whether a condition needs nothing but what the items show. Otherwise Spark lets no sort above add aggregates. */
function isCovered(value: Typed, items: readonly Item[], { fingerprints }: Aggregation): boolean {
  const shown = new Set(items.flatMap((item) => [item.value, ...item.columns]).map((one) => fingerprints.of(one)));
  const covered = (node: Typed): boolean =>
    shown.has(fingerprints.of(node)) || (node.kind !== 'attribute' && node.args.every(covered));
  return covered(value);
}

export function aggregateFrame(
  aggregation: Aggregation,
  written: readonly Item[],
  context: Context,
  having?: Expression,
): Frame {
  const items = written.map((item) => liftItem(item, aggregation));
  const late = (item: Item): boolean => hasKind([item], 'window') || hasKind([item], 'generator');
  const firstLate = items.findIndex(late);
  const early = items.filter(
    (item, i) => !late(item) && (firstLate < 0 || i < firstLate || !usesAlias(item.value, items)),
  );
  const beneath = keyLayer(aggregation);
  let plan = computeItems(aggregation.plan, early);
  let open = firstLate < 0;
  if (having) {
    const frame = { plan, columns: columnsOf(early, aggregation.input) };
    const condition = resolveOverGroups(having, { context, frame }, aggregation, 'before');
    plan = filter(plan, checkCondition(checkScalar(condition, 'HAVING'), 'HAVING'));
    open &&= isCovered(condition, items, aggregation);
  }
  plan = computeItems(
    plan,
    items.filter((item) => !early.includes(item)),
  );
  return {
    plan,
    columns: columnsOf(items, aggregation.input),
    beneath,
    aggregation: open ? aggregation : undefined,
    grouped: aggregation,
  };
}

export function resolveAggregate(written: Aggregate, rows: Frame, context: Context, having?: Expression): Frame {
  const { node, input } = expandTimeWindows(written, rows, context);
  const { grouping, select } = node;
  if (
    grouping.kind !== 'all' &&
    grouping.keys.some((key) => ordinalOf(key) !== undefined) &&
    select.some(({ kind }) => kind === 'star')
  ) {
    throw new SparkError('STAR_GROUP_BY_POS', 'GROUP BY cannot count positions in a SELECT list that has a *.');
  }
  const scope = { context, frame: input };
  const items = resolveItems(select, scope);
  return aggregateFrame(resolveGrouping(grouping, items, scope), items, context, having);
}

/** The frame that shows these items of its input. */
export function projectItems(input: Frame, items: readonly Item[], context: Context): Frame {
  if (hasKind(items, 'aggregate'))
    return aggregateFrame(new Aggregation(input, [], undefined, context), items, context);
  return {
    plan: computeItems(input.plan, items),
    columns: columnsOf(items, input),
    hidden: input.hidden,
    beneath: input,
  };
}

export function resolveProject(written: Project, rows: Frame, context: Context): Frame {
  const { node, input } = expandTimeWindows(written, rows, context);
  return projectItems(input, resolveItems(node.select, { context, frame: input }), context);
}

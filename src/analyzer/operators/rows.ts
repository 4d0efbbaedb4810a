/** The operators that drop or reorder rows and keep the columns. */
import { SparkError } from '../../core/errors.ts';
import { containsType } from '../../core/type-traits.ts';
import { quoteName } from '../../core/types.ts';
import type { SortKey } from '../../functions/call.ts';
import { type Attribute, find, isFoldable, type Typed } from '../../functions/typed.ts';
import { column } from '../../plan/build.ts';
import type { Expression, SortOrder } from '../../plan/expression.ts';
import type { Distinct, Filter, Hint, Repartition, Slice, Sort, Watermark } from '../../plan/plan.ts';
import { filter, hoistUdfs } from '../build.ts';
import type { Context } from '../context.ts';
import { unsupportedSubquery } from '../correlation.ts';
import { checkCondition, checkScalar } from '../expressions/clauses.ts';
import { resolveExpression, resolveList, sortKeyOf, unquote } from '../expressions/resolve.ts';
import { type Frame, outputOf, withRows } from '../frame.ts';
import { findIn, isMisfit, isNamed } from '../scope.ts';
import { ordinalOf, resolveOverGroups } from './aggregate.ts';

function resolveAbove(written: Expression, frame: Frame, context: Context): Typed {
  if (frame.aggregation) return resolveOverGroups(written, { context, frame, deep: true }, frame.aggregation, 'after');
  const value = resolveExpression(written, { context, frame, deep: true });
  return frame.grouped?.liftGrouping(value) ?? value;
}

export function resolveFilter({ condition }: Pick<Filter, 'condition'>, input: Frame, context: Context): Frame {
  const value = checkCondition(checkScalar(resolveAbove(condition, input, context), 'WHERE'), 'WHERE');
  return withRows(input, filter(input.plan, value));
}

function sortValues({ child }: SortOrder, input: Frame, context: Context, alone: boolean): Typed[] {
  const written = unquote(child);
  const position = ordinalOf(written);
  if (position !== undefined) {
    if (input.columns[position - 1]) return [input.columns[position - 1].attribute];
    throw new SparkError(
      'ORDER_BY_POS_OUT_OF_RANGE',
      `ORDER BY ${position} is outside the ${input.columns.length} columns.`,
    );
  }
  const all = alone && written.kind === 'column' && /^all$/i.test(written.parts.join('.'));
  const shadowed = (): boolean => [input, input.beneath].some((frame) => frame && findIn(frame, ['all'], context));
  if (written.kind === 'star' || (all && !shadowed())) return outputOf(input);
  try {
    return [resolveAbove(written, input, context)];
  } catch (error) {
    if (!isMisfit(error) || !input.beneath) throw error;
    return [resolveAbove(written, { ...input, columns: [] }, context)];
  }
}

export function resolveSort(node: Sort, input: Frame, context: Context): Frame {
  const keys = node.order.flatMap((order) =>
    sortValues(order, input, context, node.global && node.order.length === 1).map((value) => sortKeyOf(value, order)),
  );
  for (const { value } of keys) {
    const subquery = find(value, (one) => one.kind === 'subquery' && (one.form !== 'scalar' || one.outer.length > 0));
    if (subquery)
      throw unsupportedSubquery(
        'UNSUPPORTED_IN_EXISTS_SUBQUERY',
        `ORDER BY cannot have the subquery "${subquery.text}".`,
      );
  }
  const { plan, values } = hoistUdfs(
    input.plan,
    keys.map(({ value }) => checkScalar(value, 'ORDER BY')),
  );
  return withRows(input, {
    kind: 'sort',
    input: plan,
    keys: keys.map((key, i): SortKey => ({ ...key, value: values[i] })),
  });
}

export function resolveSlice({ kind, count }: Slice, input: Frame, context: Context): Frame {
  const value = resolveExpression(count, { context, frame: input });
  const invalid = (subClass: string, problem: string): SparkError =>
    new SparkError(`INVALID_LIMIT_LIKE_EXPRESSION.${subClass}`, `The ${kind} "${value.text}" ${problem}.`);
  if (!isFoldable(value)) throw invalid('IS_UNFOLDABLE', 'is not a constant');
  if (value.type.kind !== 'int') throw invalid('DATA_TYPE', `is "${value.type.sql()}", not "INT"`);
  const rows = context.env.evaluate(value) as number | null;
  if (rows === null) throw invalid('IS_NULL', 'is null');
  if (rows < 0) throw invalid('IS_NEGATIVE', 'is negative');
  return withRows(input, { kind, input: input.plan, count: rows });
}

/** Spark compares no maps or variants for DISTINCT and the set operations. */
export function checkComparable(columns: readonly Attribute[]): void {
  for (const refused of ['map', 'variant']) {
    const found = columns.find(({ type }) => containsType(type, ({ kind }) => kind === refused));
    if (!found) continue;
    const message = `DISTINCT and the set operations cannot compare ${quoteName(found.label)}, which is "${found.type.sql()}".`;
    throw new SparkError(`UNSUPPORTED_FEATURE.SET_OPERATION_ON_${refused.toUpperCase()}_TYPE`, message);
  }
}

export function resolveDistinct(
  node: Pick<Distinct, 'columns' | 'withinWatermark'>,
  input: Frame,
  context: Context,
): Frame {
  const keys = node.columns?.flatMap((name) => {
    const found = input.columns.filter((one) => isNamed(one, name, context));
    if (found.length > 0) return found.map(({ attribute }) => attribute);
    const known = outputOf(input)
      .map(({ label }) => label)
      .join(', ');
    throw new SparkError(
      'UNRESOLVED_COLUMN_AMONG_FIELD_NAMES',
      `There is no column named ${quoteName(name)} among (${known}).`,
    );
  });
  checkComparable(keys ?? outputOf(input));
  return {
    plan: { kind: 'distinct', input: input.plan, keys: keys ?? outputOf(input), withinWatermark: node.withinWatermark },
    columns: input.columns,
  };
}

export function resolveRepartition({ partitions, by }: Repartition, input: Frame, context: Context): Frame {
  if (partitions !== undefined && partitions < 1) {
    throw new SparkError('INVALID_PARAMETER_VALUE', `The number of partitions must be positive, but is ${partitions}.`);
  }
  const keys = resolveList(
    by.map((key) => (key.kind === 'sortOrder' ? key.child : key)),
    { context, frame: input, deep: true },
  );
  return withRows(input, { kind: 'repartition', input: input.plan, partitions, keys });
}

const PARTITIONING_HINTS = new Set(['repartition', 'repartition_by_range', 'rebalance']);

/** DuckDB picks its own joins, so a hint changes nothing. Its columns are checked, as Spark checks them. */
export function resolveHint({ name, parameters }: Hint, input: Frame, context: Context): Frame {
  if (PARTITIONING_HINTS.has(name.toLowerCase())) resolveList(parameters, { context, frame: input });
  return withRows(input, input.plan);
}

export function resolveWatermark(node: Watermark, input: Frame, context: Context): Frame {
  const time = resolveExpression(column(node.column), { context, frame: input });
  if (time.kind === 'attribute' && (time.type.kind === 'timestamp' || time.type.kind === 'struct')) {
    return withRows(input, { kind: 'watermark', input: input.plan, column: time, delay: node.delay });
  }
  const message = `The event time ${quoteName(node.column)} is "${time.type.sql()}", not "TIMESTAMP".`;
  throw new SparkError('EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE', message);
}

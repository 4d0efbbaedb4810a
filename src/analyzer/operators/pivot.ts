/** PIVOT: each aggregate once for each value, over the rows that have that value. */
import { SparkError } from '../../core/errors.ts';
import { formatDatum } from '../../core/text/index.ts';
import { isNumeric, isOrderable } from '../../core/type-traits.ts';
import { INT } from '../../core/types.ts';
import { canCast } from '../../functions/cast/index.ts';
import { constant } from '../../functions/constant.ts';
import { defaultCastMode, implicitCast } from '../../functions/convert.ts';
import type { Environment } from '../../functions/environment.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import { contains, isFoldable, references, substitute, type Typed } from '../../functions/typed.ts';
import type { Pivot } from '../../plan/plan.ts';
import type { Context } from '../context.ts';
import { resolveExpression, resolveList } from '../expressions/resolve.ts';
import { type Frame, outputOf } from '../frame.ts';
import { aggregateFrame } from './aggregate.ts';
import { Aggregation } from './aggregation.ts';
import { type Item, itemOf, resolveItems } from './select-list.ts';

function restricted(value: Typed, condition: Typed, env: Environment): Typed {
  return substitute(value, (node) => {
    if (node.kind !== 'aggregate') return undefined;
    const filter = node.filtered ? resolveFunction('and', [node.args.at(-1)!, condition], env) : condition;
    return { ...node, filtered: true, args: [...(node.filtered ? node.args.slice(0, -1) : node.args), filter] };
  });
}

function matches(column: Typed, value: Typed, env: Environment): Typed {
  if (!isFoldable(value))
    throw new SparkError('NON_LITERAL_PIVOT_VALUES', `The pivot value "${value.text}" is not a constant.`);
  if (canCast(value.type, column.type, 'legacy')) {
    return resolveFunction('<=>', [column, implicitCast(value, column.type, defaultCastMode(env))], env);
  }
  const message = `The pivot value "${value.text}" does not fit the column's type "${column.type.sql()}".`;
  throw new SparkError('PIVOT_VALUE_DATA_TYPE_MISMATCH', message);
}

function valueName(value: Typed, env: Environment): string {
  if (value.label !== undefined) return value.label;
  const datum = env.evaluate(value);
  return datum === null ? 'null' : formatDatum(datum, value.type, env);
}

export function resolvePivot(node: Pivot, input: Frame, context: Context): Frame {
  const { env } = context;
  const scope = { context, frame: input };
  const column = resolveExpression(node.column, scope);
  if (!isOrderable(column.type))
    throw new SparkError(
      'INCOMPARABLE_PIVOT_COLUMN',
      `Cannot pivot on "${column.text}", which is "${column.type.sql()}".`,
    );
  const aggregates = resolveList(node.aggregates, scope);
  const plain = aggregates.find((value) => !contains(value, 'aggregate'));
  if (plain)
    throw new SparkError(
      'AGGREGATE_EXPRESSION_REQUIRED_FOR_PIVOT',
      `A pivot takes aggregates, and "${plain.text}" is none.`,
    );
  const used = new Set([column, ...aggregates].flatMap(references).map(({ id }) => id));
  const keys: Item[] = node.groupBy
    ? resolveItems(node.groupBy, scope)
    : outputOf(input)
        .filter(({ id }) => !used.has(id))
        .map((key) => ({ value: key, columns: [key] }));

  // Spark pivots numbers in two phases, so a value that no row has gives null there, even for a count.
  const twoPhases = aggregates.every(({ type }) => isNumeric(type) || type.kind === 'boolean');
  const rowCount = resolveFunction('count', [constant(1, INT)], env);
  const cell = (value: Typed): Typed =>
    twoPhases ? resolveFunction('when', [resolveFunction('>', [rowCount, constant(0, INT)], env), value], env) : value;
  const cells = resolveList(node.values, scope).flatMap((value) => {
    const condition = matches(column, value, env);
    const prefix = valueName(value, env);
    return aggregates.map((one) =>
      itemOf(
        restricted(cell(one), condition, env),
        aggregates.length === 1 ? prefix : `${prefix}_${one.label ?? one.text}`,
      ),
    );
  });
  const aggregation = new Aggregation(
    input,
    keys.map(({ value }) => value),
    undefined,
    context,
  );
  const { plan, columns } = aggregateFrame(aggregation, [...keys, ...cells], context);
  return { plan, columns };
}

/** Scalar, EXISTS and IN subqueries. */
import { SparkError } from '../../core/errors.ts';
import { isOrderable } from '../../core/type-traits.ts';
import { BOOLEAN } from '../../core/types.ts';
import { widerType } from '../../functions/coercion/widen.ts';
import { defaultCastMode, implicitCast } from '../../functions/convert.ts';
import type { Environment } from '../../functions/environment.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import type { Attribute, SubqueryCall, Typed } from '../../functions/typed.ts';
import type { Subquery } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import { castColumns } from '../build.ts';
import { checkCorrelation } from '../correlation.ts';
import { type Frame, selectionOf } from '../frame.ts';
import type { Selection } from '../logical.ts';
import type { Scope } from '../scope.ts';
import { fieldsOf } from './fields.ts';

/** Resolves a plan that may read the columns of `scope`, and tells which it does. */
export function resolveInner(plan: Plan, scope: Scope): { frame: Frame; outer: Attribute[] } {
  const used = new Map<number, Attribute>();
  const frame = scope.context.resolve(plan, { ...scope.context, outer: { scope, used } });
  return { frame, outer: checkCorrelation(frame.plan, used) };
}

function matchSides(given: readonly Typed[], inner: Selection, scope: Scope): { values: Typed[]; inner: Selection } {
  const { env } = scope.context;
  const spread =
    given.length === 1 && inner.output.length > 1 && given[0].kind === 'apply' && given[0].type.kind === 'struct';
  const values = spread ? fieldsOf(given[0], env).map(([, value]) => value) : given;
  if (values.length !== inner.output.length) {
    const message = `The left side of IN has ${values.length} columns, but the subquery gives ${inner.output.length}.`;
    throw new SparkError('DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH', message);
  }
  const types = values.map((value, i) => {
    const type = widerType(value.type, inner.output[i].type, env);
    if (type && isOrderable(type)) return type;
    const message = `IN cannot compare "${value.text}" (${value.type.sql()}) with the subquery's ${inner.output[i].type.sql()}.`;
    throw new SparkError('DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH', message);
  });
  return {
    values: values.map((value, i) => implicitCast(value, types[i], defaultCastMode(env))),
    inner: castColumns(inner, types, env),
  };
}

export function resolveSubquery(node: Subquery, given: readonly Typed[], scope: Scope): SubqueryCall {
  if (scope.parameters?.length) {
    const message = 'A subquery cannot stand inside a lambda function.';
    throw new SparkError('UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION', message);
  }
  const { frame, outer } = resolveInner(node.plan, scope);
  const selection = selectionOf(frame);
  const names = outer.map(({ label }) => label).join(', ');
  const shared = { kind: 'subquery', form: node.form, written: node.plan, outer, args: outer } as const;
  if (node.form === 'exists') {
    return { ...shared, plan: { ...selection, output: [] }, type: BOOLEAN, nullable: false, text: `exists(${names})` };
  }
  if (node.form === 'in') {
    const { values, inner } = matchSides(given, selection, scope);
    const left =
      values.length === 1
        ? values[0].text
        : `named_struct(${values.map(({ label, text }, i) => `${label ?? `_${i}`}, ${text}`).join(', ')})`;
    const nullable = [...values, ...inner.output].some((one) => one.nullable);
    return {
      ...shared,
      plan: inner,
      args: [...values, ...outer],
      type: BOOLEAN,
      nullable,
      text: `(${left} IN (listquery(${names})))`,
    };
  }
  if (selection.output.length !== 1) {
    const message = `A scalar subquery must give one column, but this one gives ${selection.output.length}.`;
    throw new SparkError('INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN', message);
  }
  return {
    ...shared,
    plan: selection,
    type: selection.output[0].type,
    nullable: true,
    text: `scalarsubquery(${names})`,
  };
}

/**
 * NOT, moved down to the IN subqueries beneath it. Spark does the same before it plans them, which matters because
 * both IN and NOT IN come out false where the standard says null.
 */
export function negate(condition: Typed, env: Environment): Typed {
  const plain = resolveFunction('not', [condition], env);
  const { text } = plain;
  if (condition.kind === 'subquery' && (condition.form === 'in' || condition.form === 'notIn')) {
    return { ...condition, form: condition.form === 'in' ? 'notIn' : 'in', text };
  }
  if (condition.kind !== 'apply' || (condition.name !== 'and' && condition.name !== 'or')) return plain;
  const parts = condition.args.map((part) => negate(part, env));
  return { ...resolveFunction(condition.name === 'and' ? 'or' : 'and', parts, env), text };
}

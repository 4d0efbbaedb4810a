/** Calls of built-in and user functions. */

import { notImplemented, SparkError } from '../../core/errors.ts';
import { BIGINT, INT, TINYINT } from '../../core/types.ts';
import type { CallClauses } from '../../functions/call.ts';
import { constant } from '../../functions/constant.ts';
import { findFunction } from '../../functions/registry.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import { type AggregateCall, contains, find, isVolatile, references, type Typed } from '../../functions/typed.ts';
import type { Call, Expression, Udf } from '../../plan/expression.ts';
import { unsupportedSubquery } from '../correlation.ts';
import type { Scope } from '../scope.ts';
import { checkCondition } from './clauses.ts';
import { inputFileName } from './input-file.ts';
import { resolveExpression, resolveList, resolveSortKey, unquote } from './resolve.ts';
import { negate } from './subquery.ts';

/** A user's aggregate is a function of the collected rows of its group, or of its window. */
export function udfCall(definition: Udf, written: readonly Expression[], scope: Scope): Typed {
  const { env } = scope.context;
  const { positional, named } = resolveArguments({ kind: 'call', name: definition.name, args: written }, scope);
  if (named.length > 0 && definition.runtime === 'js') {
    throw new SparkError('NAMED_PARAMETERS_NOT_SUPPORTED', `\`${definition.name}\` takes its arguments by position.`);
  }
  const udf = named.length > 0 ? { ...definition, keywords: named.map(([name]) => name) } : definition;
  const given = [...positional, ...named.map(([, value]) => value)];
  const texts = [...positional.map((arg) => arg.text), ...named.map(([name, arg]) => `${name} => ${arg.text}`)];
  const text = `${udf.name}(${texts.join(', ')})`;
  const args = udf.aggregates ? [resolveFunction('collect_list', [resolveFunction('struct', given, env)], env)] : given;
  return { kind: 'udf', udf, args, type: udf.returnType, nullable: true, text };
}

/** `grouping` and `grouping_id` pass as aggregates until the aggregation that they belong to replaces them. */
function groupingCall(name: string, args: readonly Typed[]): AggregateCall {
  if (name === 'grouping' && args.length !== 1) {
    throw new SparkError(
      'WRONG_NUM_ARGS.WITHOUT_SUGGESTION',
      `\`grouping\` takes 1 argument, but was given ${args.length}.`,
    );
  }
  const text = `${name}(${args.map((arg) => arg.text).join(', ')})`;
  const sql = (): never => {
    throw new SparkError('UNSUPPORTED_GROUPING_EXPRESSION', `"${text}" needs ROLLUP, CUBE or GROUPING SETS.`);
  };
  return { kind: 'aggregate', name, args, type: name === 'grouping' ? TINYINT : BIGINT, nullable: false, text, sql };
}

/** The parser marks the expressions of a pipe operator, which either needs an aggregate or allows none. */
function checkPipe(name: string, value: Typed): Typed {
  const aggregates = contains(value, 'aggregate');
  if (name === 'pipe_scalar' && aggregates) {
    const message = `"${value.text}" has an aggregate function. Use the pipe operator AGGREGATE for it.`;
    throw new SparkError('PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION', message);
  }
  if (name === 'pipe_aggregate' && !aggregates) {
    const message = `"${value.text}" has no aggregate function, which the pipe operator AGGREGATE needs.`;
    throw new SparkError('PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION', message);
  }
  return value;
}

/** `|> AGGREGATE … GROUP BY 1` counts the columns of its input. */
function inputColumn(position: number, { frame }: Scope): Typed {
  if (frame.columns[position - 1]) return frame.columns[position - 1].attribute;
  throw new SparkError(
    'GROUP_BY_POS_OUT_OF_RANGE',
    `GROUP BY ${position} is outside the ${frame.columns.length} columns.`,
  );
}

function resolveFilter(condition: Expression, scope: Scope): Typed {
  const filter = checkCondition(resolveExpression(condition, scope), 'FILTER');
  const refuse = (subClass: string, what: string): SparkError =>
    new SparkError(`INVALID_AGGREGATE_FILTER.${subClass}`, `The FILTER condition "${filter.text}" cannot ${what}.`);
  if (isVolatile(filter)) throw refuse('NON_DETERMINISTIC', 'be random');
  if (contains(filter, 'aggregate')) throw refuse('CONTAINS_AGGREGATE', 'have an aggregate function');
  if (contains(filter, 'window')) throw refuse('CONTAINS_WINDOW_FUNCTION', 'have a window function');
  return filter;
}

/** These name a field after its argument, and `m['a']` after the key. */
const NAMES_FIELDS = new Set(['struct', 'arrays_zip']);

function resolveArguments(
  { name, args, distinct }: Call,
  scope: Scope,
): { positional: Typed[]; named: [string, Typed][] } {
  const only = args[0] && unquote(args[0]);
  if (
    name === 'count' &&
    !distinct &&
    args.length === 1 &&
    only.kind === 'star' &&
    !only.target &&
    only.planId === undefined
  ) {
    return { positional: [constant(1, INT)], named: [] };
  }
  const firstNamed = args.findIndex((arg) => arg.kind === 'namedArgument');
  const count = firstNamed < 0 ? args.length : firstNamed;
  const named = args.slice(count).map((arg): [string, Typed] => {
    if (arg.kind === 'namedArgument') return [arg.name, resolveExpression(arg.value, scope)];
    throw new SparkError(
      'UNEXPECTED_POSITIONAL_ARGUMENT',
      `In the call of \`${name}\`, an argument by position follows a named one.`,
    );
  });
  const positional = args.slice(0, count).flatMap((arg) => {
    const key =
      NAMES_FIELDS.has(name) && arg.kind === 'extract' && arg.key.kind === 'literal' ? arg.key.value : undefined;
    return typeof key === 'string' ? { ...resolveExpression(arg, scope), label: key } : resolveList([arg], scope);
  });
  return { positional, named };
}

/** An aggregate of nothing but outer columns belongs to the query around, as in `HAVING EXISTS (… WHERE a < min(b))`. */
function placeAggregate(call: AggregateCall, { context }: Scope): Typed {
  const { outer } = context;
  const columns = references(call);
  if (!outer || !columns.some(({ id }) => outer.used.has(id))) return call;
  if (!columns.every(({ id }) => outer.used.has(id))) {
    const message = `"${call.text}" cannot mix the subquery's own columns with outer ones.`;
    throw unsupportedSubquery('AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES', message);
  }
  if (!outer.scope.aggregation) return call;
  const column = outer.scope.aggregation.addCall(call);
  outer.used.set(column.id, column);
  return column;
}

export function refuseGenerators(within: string, args: readonly Typed[]): void {
  const nested = args.map((arg) => find(arg, ({ kind }) => kind === 'generator')).find(Boolean);
  if (!nested) return;
  const message = `The generator "${nested.text}" cannot stand inside "${within}".`;
  throw new SparkError('UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS', message);
}

export function resolveCall(node: Call, scope: Scope, windowed = false): Typed {
  const { name } = node;
  const { env, catalog } = scope.context;
  const udf = catalog.udf(name);
  if (udf) return udfCall(udf, node.args, scope);
  const { positional, named } = resolveArguments(node, scope);
  if (name === 'pipe_scalar' || name === 'pipe_aggregate') return checkPipe(name, positional[0]);
  if (name === 'pipe_ordinal') return inputColumn(Number(positional[0].text), scope);
  if (name === 'grouping' || name === 'grouping_id') return groupingCall(name, positional);
  if (name === 'input_file_name') return inputFileName(scope.frame.plan, positional);
  if (name === 'window' || name === 'session_window') throw notImplemented(`\`${name}\` inside another expression`);
  if (name === 'not' && positional.length === 1 && contains(positional[0], 'subquery'))
    return negate(positional[0], env);
  const given = [...positional, ...named.map(([, value]) => value)];
  if (findFunction(name)?.kind === 'generator') refuseGenerators(name, given);
  const clauses: CallClauses = {
    named,
    distinct: node.distinct,
    ignoreNulls: node.ignoreNulls,
    filter: node.filter && resolveFilter(node.filter, scope),
    withinGroup: node.withinGroup?.map((order) => resolveSortKey(order, scope)),
  };
  const result = resolveFunction(name, positional, env, clauses);
  if (result.kind !== 'aggregate' || windowed) return result;
  if (result.window)
    throw new SparkError('WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE', `"${result.text}" needs an OVER clause.`);
  return placeAggregate(result, scope);
}

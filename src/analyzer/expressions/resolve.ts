/** Gives an unresolved expression its meaning in a scope. */
import { datetimeLiteral } from '../../core/datetime/index.ts';
import { SparkError } from '../../core/errors.ts';
import { isOrderable } from '../../core/type-traits.ts';
import { VOID } from '../../core/types.ts';
import type { SortKey } from '../../functions/call.ts';
import { defaultCastMode, explicitCast } from '../../functions/convert.ts';
import { renamed, resolveFunction } from '../../functions/resolve.ts';
import type { Typed, UnboundLambda } from '../../functions/typed.ts';
import { parseExpression, withoutLengthLimits } from '../../parser/index.ts';
import type { Alias, ColumnReference, Expression, Lambda, Over, SortOrder } from '../../plan/expression.ts';
import { findColumn, type Scope, unresolvedReference } from '../scope.ts';
import { resolveCall, udfCall } from './call.ts';
import { extractValue, updateField } from './fields.ts';
import { literalOf } from './literal.ts';
import { windowCall } from './over.ts';
import { expandStar } from './star.ts';
import { resolveSubquery } from './subquery.ts';

/** A chain such as `a + b + c` counts one for each operator, and other nesting counts four for each level. */
const MAX_EXPRESSION_DEPTH = 1100;
const NESTING_COST = 4;

const parsed = new WeakMap<Expression, Expression>();

/** The expression itself, or what its text says. The parse is kept, since `wait` knows nodes by identity. */
export function unquote(expression: Expression): Expression {
  if (expression.kind !== 'sqlExpression') return expression;
  if (!parsed.has(expression)) parsed.set(expression, parseExpression(expression.text));
  return parsed.get(expression)!;
}

const NILADIC = new Set(['current_date', 'current_timestamp', 'current_time', 'current_user', 'user', 'session_user']);

function resolveColumn(reference: ColumnReference, scope: Scope): Typed {
  const found = findColumn(scope, reference);
  if (found) return found;
  const name = reference.parts.join('.').toLowerCase();
  if (NILADIC.has(name)) return resolveFunction(name, [], scope.context.env);
  if (name === 'grouping__id')
    return { ...resolveCall({ kind: 'call', name: 'grouping_id', args: [] }, scope), label: name };
  throw unresolvedReference(scope, reference);
}

function resolveAlias({ child, names, metadata }: Alias, scope: Scope): Typed {
  const value = resolveExpression(child, scope);
  const [label] = names;
  return { ...renamed(value, `${value.text} AS ${label}`), label, metadata: metadata ?? value.metadata };
}

function resolveLambda({ parameters: names, body }: Lambda, scope: Scope): UnboundLambda {
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
    throw new SparkError(
      'INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES',
      `The lambda's parameters ${names.join(', ')} are not distinct.`,
    );
  }
  const resolveBody: UnboundLambda['resolveBody'] = (own) =>
    resolveExpression(body, { ...scope, operand: undefined, parameters: [...own, ...(scope.parameters ?? [])] });
  return {
    kind: 'unboundLambda',
    parameterNames: names,
    resolveBody,
    type: VOID,
    nullable: true,
    args: [],
    text: 'lambdafunction',
  };
}

function resolveOver({ child, spec }: Over, scope: Scope): Typed {
  const resolve = (expression: Expression): Typed => resolveExpression(expression, scope);
  const written = unquote(child);
  const call = written.kind === 'call' ? resolveCall(written, scope, true) : resolve(written);
  const order = spec.orderBy.map((key) => resolveSortKey(key, scope));
  const window = { partitionBy: spec.partitionBy.map(resolve), order, frame: spec.frame };
  if (call.kind !== 'udf' || !call.udf.aggregates) return windowCall(call, window, resolve, scope.context.env);
  const rows = windowCall(call.args[0], window, resolve, scope.context.env);
  return { ...call, args: [rows], text: call.text + rows.text.slice(call.args[0].text.length) };
}

function resolveNode(node: Expression, scope: Scope): Typed {
  const { env } = scope.context;
  switch (node.kind) {
    case 'literal':
      return literalOf(node.value, node.type, env);
    case 'datetimeLiteral': {
      const { value, type } = datetimeLiteral(node.type, node.text, env.timeZone, env.now);
      return literalOf(value, type, env);
    }
    case 'column':
      return resolveColumn(node, scope);
    case 'call':
      return resolveCall(node, scope);
    case 'cast':
      return explicitCast(
        resolveExpression(node.child, scope),
        withoutLengthLimits(node.type),
        node.mode ?? defaultCastMode(env),
      );
    case 'alias':
      return resolveAlias(node, scope);
    case 'extract':
      return extractValue(resolveExpression(node.child, scope), resolveExpression(node.key, scope), env);
    case 'updateField':
      return updateField(
        resolveExpression(node.child, scope),
        node.path,
        node.value && resolveExpression(node.value, scope),
        env,
      );
    case 'over':
      return resolveOver(node, scope);
    case 'lambda':
      return resolveLambda(node, scope);
    case 'subquery':
      return resolveSubquery(node, resolveList(node.values ?? [], scope), scope);
    case 'sqlExpression':
      return resolveExpression(unquote(node), scope);
    case 'udf':
      return udfCall(node.udf, node.args, scope);
    case 'star':
    case 'regexColumns':
      throw new SparkError(
        'INVALID_USAGE_OF_STAR_OR_REGEX',
        'A * stands for several columns, but one value is needed here.',
      );
    case 'sortOrder':
    case 'namedArgument':
      throw new SparkError(
        'UNSUPPORTED_EXPR_FOR_OPERATOR',
        'A sort order or a named argument cannot stand where a value is needed.',
      );
  }
}

function resolveStep(node: Expression, scope: Scope): Typed {
  try {
    const value = resolveNode(node, scope);
    if (value.kind === 'attribute' || value.kind === 'constant' || value.origins) return value;
    return { ...value, origins: [node.origin, scope.context.origin].filter((origin) => origin !== undefined) };
  } catch (error) {
    throw error instanceof SparkError ? error.at(node.origin) : error;
  }
}

/** The operand that a chain such as `a + b + c` grows from. */
function chainedOperand(node: Expression): Expression | undefined {
  const first = node.kind === 'call' ? node.args[0] : 'key' in node || node.kind === 'cast' ? node.child : undefined;
  return first?.kind === 'call' || first?.kind === 'cast' || first?.kind === 'extract' ? first : undefined;
}

/** Follows a chain in a loop, innermost step first, so that only true nesting uses the stack. */
export function resolveExpression(expression: Expression, scope: Scope): Typed {
  if (scope.operand?.written === expression) return scope.operand.value;
  const chain: Expression[] = [];
  for (let node: Expression | undefined = expression; node; node = chainedOperand(node)) chain.push(node);
  const base = (scope.depth ?? 0) + NESTING_COST;
  if (base + chain.length > MAX_EXPRESSION_DEPTH) {
    const message = 'An expression is nested too deeply. Split it into several steps.';
    throw new SparkError('NESTING_TOO_DEEP', message, { origin: expression.origin });
  }
  let operand: Scope['operand'];
  for (let i = chain.length - 1; i >= 0; i--) {
    operand = { written: chain[i], value: resolveStep(chain[i], { ...scope, depth: base + i, operand }) };
  }
  return operand!.value;
}

/** Resolves expressions among which a star may stand for several. */
export function resolveList(expressions: readonly Expression[], scope: Scope): Typed[] {
  return expressions
    .map(unquote)
    .flatMap((node) =>
      node.kind === 'star' || node.kind === 'regexColumns' ? expandStar(node, scope) : resolveExpression(node, scope),
    );
}

export function sortKeyOf(value: Typed, { descending, nullsFirst }: SortOrder): SortKey {
  if (isOrderable(value.type)) return { value, descending, nullsFirst };
  throw new SparkError(
    'DATATYPE_MISMATCH.INVALID_ORDERING_TYPE',
    `Cannot sort by "${value.text}", which is "${value.type.sql()}".`,
  );
}

export function resolveSortKey(order: SortOrder, scope: Scope): SortKey {
  return sortKeyOf(resolveExpression(order.child, scope), order);
}

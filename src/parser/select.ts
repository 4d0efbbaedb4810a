/** One SELECT, from its hints to its WINDOW clause. */
import { notImplemented, type Origin } from '../core/errors.ts';
import { BOOLEAN } from '../core/types.ts';
import type { Expression } from '../plan/expression.ts';
import type { Plan } from '../plan/plan.ts';
import { acceptDistinct } from './calls.ts';
import type { Cursor } from './cursor.ts';
import { expression, namedExpression } from './expressions.ts';
import { grouping } from './grouping.ts';
import { name } from './names.ts';
import { fromClause, lateralViews } from './relations.ts';
import { windowClause } from './windows.ts';

export interface SelectClause {
  readonly hints: readonly { readonly name: string; readonly parameters: readonly Expression[] }[];
  readonly distinct: boolean;
  readonly select: readonly Expression[];
  readonly origin: Origin;
}

function hints(cursor: Cursor): SelectClause['hints'] {
  const found = [];
  while (cursor.accept('/*+')) {
    do {
      found.push({ name: name(cursor), parameters: cursor.at('(') ? cursor.listInParentheses(expression) : [] });
      cursor.checkChain(found.length);
    } while (cursor.accept(',') || !cursor.accept('*/'));
  }
  return found;
}

function selectItem(cursor: Cursor): Expression {
  const token = cursor.peek();
  const item = namedExpression(cursor);
  if (token.key === 'FROM' && item.kind === 'alias' && item.child.kind === 'column' && cursor.peek(-2) === token) {
    if (!cursor.at('FROM') && !cursor.at(',') && cursor.peek(-3).key === ',') {
      throw cursor.error('TRAILING_COMMA_IN_SELECT', 'Remove the comma before FROM.', cursor.peek(-3));
    }
  }
  return item;
}

export function selectClause(cursor: Cursor): SelectClause {
  const origin = cursor.origin();
  cursor.expect('SELECT');
  if (cursor.at('TRANSFORM', '(') && ['USING', 'ROW'].includes(cursor.peek(cursor.pastBrackets(1)).key)) {
    throw notImplemented('SELECT TRANSFORM with a script', origin);
  }
  return { hints: hints(cursor), distinct: acceptDistinct(cursor), select: cursor.list(selectItem), origin };
}

/** Puts DISTINCT and the hints above the plan that computes the select list. */
export function finishSelect({ hints, distinct, origin }: SelectClause, plan: Plan): Plan {
  const rows: Plan = distinct ? { kind: 'distinct', input: plan, origin } : plan;
  return hints.reduceRight<Plan>((input, hint) => ({ kind: 'hint', input, ...hint, origin }), rows);
}

export function whereClause(cursor: Cursor, input: Plan): Plan {
  if (!cursor.at('WHERE')) return input;
  const origin = cursor.origin(cursor.next());
  return { kind: 'filter', input, condition: expression(cursor), origin };
}

const PREDICATE_NAME = /^(?:[<=>]=?|<=>|and|or|not|in|isnull|isnotnull)$/;

/** Unlike WHERE, HAVING casts its condition. */
function havingCondition(cursor: Cursor): Expression {
  const child = expression(cursor);
  const isPredicate =
    child.kind === 'call' ? PREDICATE_NAME.test(child.name) : child.kind === 'subquery' && child.form !== 'scalar';
  return isPredicate ? child : { kind: 'cast', child, type: BOOLEAN, origin: child.origin };
}

/** The clauses after SELECT and FROM. `scope` is the offset where the query began. */
export function selectBody(cursor: Cursor, clause: SelectClause, from: Plan, scope: number): Plan {
  const { select, origin } = clause;
  const input = whereClause(cursor, lateralViews(cursor, from));
  const groups = cursor.accept('GROUP', 'BY') ? grouping(cursor) : undefined;
  let plan: Plan =
    groups || cursor.at('HAVING')
      ? { kind: 'aggregate', input, grouping: groups ?? { kind: 'keys', keys: [] }, select, origin }
      : { kind: 'project', input, select, origin };
  if (cursor.at('HAVING')) {
    plan = { kind: 'having', input: plan, origin: cursor.origin(cursor.next()), condition: havingCondition(cursor) };
  }
  windowClause(cursor, scope);
  return finishSelect(clause, plan);
}

export function selectQuery(cursor: Cursor): Plan {
  const scope = cursor.peek().offset;
  const clause = selectClause(cursor);
  return selectBody(cursor, clause, cursor.at('FROM') ? fromClause(cursor) : { kind: 'oneRow' }, scope);
}

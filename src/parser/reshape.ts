/** PIVOT and UNPIVOT. */
import { alias, call } from '../plan/build.ts';
import type { Expression } from '../plan/expression.ts';
import type { Plan, Unpivot } from '../plan/plan.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { isName, name, nameList, qualifiedName, relationAlias } from './names.ts';

export function startsReshape(cursor: Cursor): boolean {
  return cursor.at('PIVOT', '(') || (cursor.at('UNPIVOT') && ['(', 'INCLUDE', 'EXCLUDE'].includes(cursor.peek(1).key));
}

function column(cursor: Cursor): Expression {
  return { kind: 'column', origin: cursor.origin(), parts: qualifiedName(cursor) };
}

function label(cursor: Cursor): string | undefined {
  return cursor.accept('AS') || (isName(cursor.peek()) && !cursor.at('FOR')) ? name(cursor) : undefined;
}

function labelled(cursor: Cursor, value: Expression): Expression {
  const given = label(cursor);
  return given === undefined ? value : alias(value, given);
}

function pivotValue(cursor: Cursor): Expression {
  const value = expression(cursor);
  const fields = cursor.rows.get(value);
  return labelled(cursor, fields ? call('struct', ...fields) : value);
}

function pivot(cursor: Cursor, input: Plan): Plan {
  const origin = cursor.origin(cursor.next());
  cursor.expect('(');
  const aggregates = cursor.list(() => labelled(cursor, expression(cursor)));
  cursor.expect('FOR');
  const columns = cursor.at('(') ? cursor.listInParentheses(column) : [column(cursor)];
  cursor.expect('IN');
  const values = cursor.listInParentheses(pivotValue);
  cursor.expect(')');
  const pivoted = columns.length === 1 ? columns[0] : call('struct', ...columns);
  return { kind: 'pivot', input, column: pivoted, values, aggregates, origin };
}

function unpivot(cursor: Cursor, input: Plan): Plan {
  const origin = cursor.origin(cursor.next());
  const includeNulls = cursor.accept('INCLUDE', 'NULLS');
  if (!includeNulls) cursor.accept('EXCLUDE', 'NULLS');
  cursor.expect('(');
  const several = cursor.at('(');
  const valueColumns = several ? nameList(cursor) : [name(cursor)];
  cursor.expect('FOR');
  const nameColumn = name(cursor);
  cursor.expect('IN');
  const groups = cursor.listInParentheses(() => ({
    columns: several ? cursor.listInParentheses(column) : [column(cursor)],
    label: label(cursor),
  }));
  cursor.expect(')');
  const plan: Unpivot = { kind: 'unpivot', input, groups, nameColumn, valueColumns, includeNulls, origin };
  const aliased = relationAlias(cursor);
  return aliased === undefined ? plan : { kind: 'subqueryAlias', input: plan, name: aliased };
}

export function reshape(cursor: Cursor, input: Plan): Plan {
  return cursor.at('PIVOT') ? pivot(cursor, input) : unpivot(cursor, input);
}

/** Function calls, and the functions that have a syntax of their own. */
import { notImplemented } from '../core/errors.ts';
import type { Call, Expression } from '../plan/expression.ts';
import type { Cursor } from './cursor.ts';
import { dataType, withoutLengthLimits } from './data-types.ts';
import { callAt, expression, namedExpression, sortItem, valueExpression } from './expressions.ts';
import type { Token } from './lexer.ts';
import { stringLiteral } from './literals.ts';
import { isName, name } from './names.ts';
import { withoutAlias } from './primaries.ts';
import { windowAfterOver } from './windows.ts';

function argument(cursor: Cursor): Expression {
  const token = cursor.peek();
  if (!isName(token) || cursor.peek(1).key !== '=>') return expression(cursor);
  cursor.position += 2;
  return { kind: 'namedArgument', name: token.text, value: expression(cursor), origin: cursor.origin(token) };
}

/** Takes DISTINCT or ALL, unless the word is a column. */
export function acceptDistinct(cursor: Cursor): boolean {
  const { key } = cursor.peek();
  if ((key !== 'DISTINCT' && key !== 'ALL') || cursor.closes(1) || ['.', '=', 'AS'].includes(cursor.peek(1).key)) {
    return false;
  }
  if (cursor.peek(1).key === 'FROM' && cursor.peek(2).key !== 'FROM' && !cursor.closes(2)) return false;
  return cursor.next().key === 'DISTINCT';
}

const TAKES_IGNORE_NULLS = new Set(['first', 'last', 'any_value']);

/** The arguments of a call, and the clauses that may follow them. */
export function functionCall(cursor: Cursor, token: Token, name: string): Expression {
  const call: { -readonly [Key in keyof Call]: Call[Key] } = callAt(cursor, token, name, []);
  cursor.expect('(');
  if (acceptDistinct(cursor)) call.distinct = true;
  if (!cursor.at(')')) call.args = cursor.list(argument);
  if (TAKES_IGNORE_NULLS.has(name) && cursor.accept('IGNORE', 'NULLS')) call.ignoreNulls = true;
  cursor.expect(')');
  if (cursor.accept('WITHIN', 'GROUP')) {
    cursor.expect('(', 'ORDER', 'BY');
    call.withinGroup = cursor.list(sortItem);
    cursor.expect(')');
  }
  if (cursor.accept('FILTER', '(', 'WHERE')) {
    call.filter = expression(cursor);
    cursor.expect(')');
  }
  if (cursor.accept('IGNORE', 'NULLS')) call.ignoreNulls = true;
  else cursor.accept('RESPECT', 'NULLS');
  if (!cursor.at('OVER') || cursor.closes(1) || cursor.peek(1).key === 'FROM') return call;
  cursor.next();
  return { kind: 'over', child: call, spec: windowAfterOver(cursor), origin: call.origin };
}

/** The call of a table function or of a LATERAL VIEW's generator. */
export function generatorCall(cursor: Cursor, token: Token, name: string): Call {
  const tableOrValue = (): Expression => {
    if (cursor.at('TABLE', '(')) throw notImplemented('A table as the argument of a function', cursor.origin());
    return argument(cursor);
  };
  const args = cursor.inParentheses(() => (cursor.at(')') ? [] : cursor.list(tableOrValue)));
  return callAt(cursor, token, name.toLowerCase(), args);
}

function operand(cursor: Cursor): Expression {
  return cursor.nested(valueExpression);
}

function after(cursor: Cursor, key: string): Expression {
  cursor.expect(key);
  return operand(cursor);
}

function cast(cursor: Cursor, token: Token): Expression {
  const child = expression(cursor);
  cursor.expect('AS');
  const type = withoutLengthLimits(dataType(cursor));
  return {
    kind: 'cast',
    child,
    type,
    mode: token.key === 'TRY_CAST' ? 'try' : undefined,
    origin: cursor.origin(token),
  };
}

function struct(cursor: Cursor, token: Token): Expression {
  const row = callAt(cursor, token, 'struct', cursor.at(')') ? [] : cursor.list(namedExpression));
  cursor.rows.set(row, row.args.map(withoutAlias));
  return row;
}

function position(cursor: Cursor, token: Token): Expression {
  return callAt(cursor, token, 'locate', [operand(cursor), after(cursor, 'IN')]);
}

function extract(cursor: Cursor, token: Token): Expression {
  return callAt(cursor, token, 'extract', [stringLiteral(name(cursor)), after(cursor, 'FROM')]);
}

function substring(cursor: Cursor, token: Token): Expression {
  const args = [operand(cursor)];
  cursor.expectOne('FROM', ',');
  args.push(operand(cursor));
  if (cursor.acceptOne('FOR', ',')) args.push(operand(cursor));
  return callAt(cursor, token, 'substring', args);
}

function trim(cursor: Cursor, token: Token): Expression {
  const side = cursor.acceptOne('BOTH', 'LEADING', 'TRAILING') ?? 'BOTH';
  const characters = cursor.at('FROM') ? [] : [operand(cursor)];
  const name = { BOTH: 'trim', LEADING: 'ltrim', TRAILING: 'rtrim' }[side];
  return callAt(cursor, token, name, [...characters, after(cursor, 'FROM')]);
}

function overlay(cursor: Cursor, token: Token): Expression {
  const args = [operand(cursor), after(cursor, 'PLACING'), after(cursor, 'FROM')];
  if (cursor.accept('FOR')) args.push(operand(cursor));
  return callAt(cursor, token, 'overlay', args);
}

const DATETIME_UNIT = /^(?:YEAR|QUARTER|MONTH|WEEK|DAY|DAYOFYEAR|HOUR|MINUTE|(?:MILLI|MICRO)?SECOND)$/;

function withUnit(cursor: Cursor, token: Token): Expression {
  const unit = cursor.next();
  if (unit.kind === 'string') {
    const message = `The unit of ${token.text} is a keyword such as DAY, without quotes.`;
    throw cursor.error('INVALID_PARAMETER_VALUE.DATETIME_UNIT', message, unit);
  }
  const name = token.key.endsWith('ADD') ? 'timestampadd' : 'timestampdiff';
  return callAt(cursor, token, name, [stringLiteral(unit.text), after(cursor, ','), after(cursor, ',')]);
}

/** The rule for the parentheses that open here, where what is in them is no plain list of arguments. */
function specialRule(cursor: Cursor, key: string): ((cursor: Cursor, token: Token) => Expression) | undefined {
  const has = (keyword: string): boolean => cursor.countInside(keyword) > 0;
  const separatedBy = (keyword: string): boolean => has(keyword) && !has(',') && cursor.peek(2).key !== ')';
  switch (key) {
    case 'CAST':
    case 'TRY_CAST':
      return has('AS') ? cast : undefined;
    case 'STRUCT':
      return struct;
    case 'POSITION':
      return separatedBy('IN') ? position : undefined;
    case 'EXTRACT':
      return separatedBy('FROM') ? extract : undefined;
    case 'SUBSTR':
    case 'SUBSTRING':
      return (has('FROM') || has('FOR')) && cursor.countInside(',') < 2 ? substring : undefined;
    case 'TRIM':
      return separatedBy('FROM') ? trim : undefined;
    case 'OVERLAY':
      return separatedBy('PLACING') ? overlay : undefined;
    case 'TIMESTAMPADD':
    case 'DATEADD':
    case 'DATE_ADD':
    case 'TIMESTAMPDIFF':
    case 'DATEDIFF':
    case 'DATE_DIFF':
    case 'TIMEDIFF': {
      const unit = cursor.peek(1);
      return (unit.kind === 'string' || DATETIME_UNIT.test(unit.key)) && cursor.countInside(',') === 2
        ? withUnit
        : undefined;
    }
    default:
      return undefined;
  }
}

/** `CAST(a AS t)`, `TRIM(a FROM b)` and their kin. Takes nothing where an ordinary call stands here. */
export function specialCall(cursor: Cursor): Expression | undefined {
  const token = cursor.next();
  const rule = specialRule(cursor, token.key);
  if (rule) return cursor.inParentheses(() => rule(cursor, token));
  cursor.position--;
  return undefined;
}

/** Operators, from OR down to the unary ones. */
import { BOOLEAN } from '../core/types.ts';
import { literal } from '../plan/build.ts';
import type { Call, Expression, SortOrder } from '../plan/expression.ts';
import type { Cursor } from './cursor.ts';
import type { Token } from './lexer.ts';
import { stringLiteral, stringValue } from './literals.ts';
import { name, nameList, startsAlias } from './names.ts';
import { postfixExpression } from './primaries.ts';
import { query, startsSubquery } from './queries.ts';

/** A call placed at a token. */
export function callAt(cursor: Cursor, token: Token, name: string, args: readonly Expression[]): Call {
  return { kind: 'call', name, args, origin: cursor.origin(token) };
}

/** Spark joins a run of ANDs or ORs into a balanced tree, which shows in the names of columns. */
function balanced(name: string, operands: readonly Expression[], low = 0, high = operands.length - 1): Expression {
  if (low === high) return operands[low];
  const middle = (low + high) >> 1;
  const args = [balanced(name, operands, low, middle), balanced(name, operands, middle + 1, high)];
  return { kind: 'call', name, args, origin: args[0].origin };
}

function acceptOperatorWord(cursor: Cursor, key: string): boolean {
  return cursor.peek().key === key && !cursor.closes(1) && cursor.accept(key);
}

function run(cursor: Cursor, key: string, operand: (cursor: Cursor) => Expression): Expression {
  const first = operand(cursor);
  if (cursor.peek().key !== key) return first;
  const operands = [first];
  while (acceptOperatorWord(cursor, key)) operands.push(operand(cursor));
  return balanced(key.toLowerCase(), operands);
}

function disjunction(cursor: Cursor): Expression {
  return run(cursor, 'OR', conjunction);
}

function conjunction(cursor: Cursor): Expression {
  return run(cursor, 'AND', negation);
}

function negation(cursor: Cursor): Expression {
  const token = cursor.peek();
  if (acceptOperatorWord(cursor, 'NOT') || acceptOperatorWord(cursor, '!')) {
    return callAt(cursor, token, 'not', [cursor.nested(negation)]);
  }
  if (token.key === 'EXISTS' && cursor.peek(1).key === '(' && startsSubquery(cursor, 2, true)) {
    cursor.next();
    return { kind: 'subquery', form: 'exists', plan: cursor.inParentheses(query), origin: cursor.origin(token) };
  }
  return predicate(cursor, valueExpression(cursor));
}

export function expression(cursor: Cursor): Expression {
  return cursor.nested(disjunction);
}

function isTest(cursor: Cursor, value: Expression): Expression {
  const token = cursor.next();
  const negated = cursor.accept('NOT');
  const test = cursor.expectOne('NULL', 'TRUE', 'FALSE', 'UNKNOWN', 'DISTINCT');
  if (test === 'NULL' || test === 'UNKNOWN') {
    return callAt(cursor, token, `is${negated ? 'not' : ''}${test.toLowerCase()}`, [value]);
  }
  if (test === 'DISTINCT') cursor.expect('FROM');
  const other = test === 'DISTINCT' ? valueExpression(cursor) : literal(test === 'TRUE', BOOLEAN);
  const same = callAt(cursor, token, '<=>', [value, other]);
  return negated === (test === 'DISTINCT') ? same : callAt(cursor, token, 'not', [same]);
}

/** The fields of a row constructor, or else the expression alone. */
export function rowFields(cursor: Cursor, value: Expression): readonly Expression[] {
  return cursor.rows.get(value) ?? [value];
}

function membership(cursor: Cursor, value: Expression, token: Token): Expression {
  if (!startsSubquery(cursor, 1)) return callAt(cursor, token, 'in', [value, ...cursor.listInParentheses(expression)]);
  const plan = cursor.inParentheses(query);
  return { kind: 'subquery', form: 'in', plan, values: rowFields(cursor, value), origin: cursor.origin(token) };
}

function like(cursor: Cursor, value: Expression, token: Token, finish: (test: Expression) => Expression): Expression {
  const operator = token.key.toLowerCase();
  const quantifier = cursor.peek(1).key === '(' ? cursor.acceptOne('ANY', 'SOME', 'ALL') : undefined;
  if (quantifier) {
    const patterns = cursor.listInParentheses(expression);
    const tests = patterns.map((pattern) => finish(callAt(cursor, token, operator, [value, pattern])));
    return balanced(quantifier === 'ALL' ? 'and' : 'or', tests);
  }
  const args = [value, valueExpression(cursor)];
  if (acceptOperatorWord(cursor, 'ESCAPE')) {
    const character = stringValue(cursor);
    if (character.length !== 1) {
      throw cursor.error('INVALID_ESC', `ESCAPE takes one character, not '${character}'.`, cursor.peek(-1));
    }
    if (character !== '\\') args.push(stringLiteral(character));
  }
  return finish(callAt(cursor, token, operator, args));
}

const PREDICATES = new Set(['BETWEEN', 'IN', 'LIKE', 'ILIKE', 'RLIKE', 'REGEXP']);

function predicate(cursor: Cursor, value: Expression): Expression {
  const { key } = cursor.peek();
  if (key === 'IS' && !cursor.closes(1)) return isTest(cursor, value);
  const negated = key === 'NOT' || key === '!';
  const token = cursor.peek(negated ? 1 : 0);
  if (!PREDICATES.has(token.key) || cursor.closes(negated ? 2 : 1)) return value;
  if (key === '!') throw cursor.error('SYNTAX_DISCONTINUED.BANG_EQUALS_NOT', `Write NOT ${token.key}.`);
  cursor.position += negated ? 2 : 1;
  const finish = (test: Expression): Expression => (negated ? callAt(cursor, token, 'not', [test]) : test);
  switch (token.key) {
    case 'BETWEEN': {
      const low = valueExpression(cursor);
      cursor.expect('AND');
      return finish(callAt(cursor, token, 'between', [value, low, valueExpression(cursor)]));
    }
    case 'IN':
      return finish(membership(cursor, value, token));
    case 'LIKE':
    case 'ILIKE':
      return like(cursor, value, token, finish);
    default:
      return finish(callAt(cursor, token, 'rlike', [value, valueExpression(cursor)]));
  }
}

/** From the loosest binding to the tightest. */
const LEVELS = ['= == <=> <> != < <= !> > >= !<', '|', '^', '&', '<< >> >>>', '+ - ||', '* / % DIV'];
const PRECEDENCE = new Map(LEVELS.flatMap((keys, level) => keys.split(' ').map((key) => [key, level + 1] as const)));
const SPELLINGS: Readonly<Record<string, string>> = { '==': '=', '!>': '<=', '!<': '>=', '||': 'concat', DIV: 'div' };

function unary(cursor: Cursor): Expression {
  const token = cursor.peek();
  const isOperator = token.key === '-' ? cursor.peek(1).kind !== 'number' : token.key === '+' || token.key === '~';
  if (!isOperator) return postfixExpression(cursor);
  cursor.next();
  return callAt(cursor, token, token.key, [cursor.nested(unary)]);
}

/** Arithmetic and comparisons: an expression without predicates and logical operators. */
export function valueExpression(cursor: Cursor, above = 0): Expression {
  const start = cursor.peek();
  let left = unary(cursor);
  for (let steps = 1; ; steps++) {
    const { key } = cursor.peek();
    const level = PRECEDENCE.get(key) ?? 0;
    if (level <= above || (key === 'DIV' && cursor.closes(1))) return left;
    cursor.checkChain(steps);
    cursor.next();
    const args = [left, valueExpression(cursor, level)];
    left =
      key === '<>' || key === '!='
        ? callAt(cursor, start, 'not', [callAt(cursor, start, '=', args)])
        : callAt(cursor, start, SPELLINGS[key] ?? key, args);
  }
}

/** An expression with an optional `[AS] name` or `[AS] (name, …)`. */
export function namedExpression(cursor: Cursor): Expression {
  const child = expression(cursor);
  if (!acceptOperatorWord(cursor, 'AS') && !cursor.at('(') && !startsAlias(cursor)) return child;
  return { kind: 'alias', child, names: cursor.at('(') ? nameList(cursor) : [name(cursor)], origin: child.origin };
}

export function sortItem(cursor: Cursor): SortOrder {
  const child = expression(cursor);
  const descending = cursor.acceptOne('ASC', 'DESC') === 'DESC';
  const nullsFirst = cursor.accept('NULLS') ? cursor.expectOne('FIRST', 'LAST') === 'FIRST' : !descending;
  return { kind: 'sortOrder', child, descending, nullsFirst, origin: child.origin };
}

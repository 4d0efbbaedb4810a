/** Identifiers. Spark reserves no word, so where a keyword could be an alias, the tokens after it decide. */
import { notImplemented, SparkError } from '../core/errors.ts';
import type { Expression } from '../plan/expression.ts';
import { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import type { Token } from './lexer.ts';
import { startsString, stringValue } from './literals.ts';
import { startsReshape } from './reshape.ts';

export const SET_OPERATORS = ['UNION', 'EXCEPT', 'MINUS', 'INTERSECT'] as const;

const NEVER_TABLE_ALIAS = new Set([
  ...SET_OPERATORS,
  ...['ANTI', 'CROSS', 'FULL', 'INNER', 'JOIN', 'LATERAL', 'LEFT', 'NATURAL', 'ON', 'RIGHT', 'SEMI', 'USING'],
]);

export function isName({ kind }: Token): boolean {
  return kind === 'word' || kind === 'quotedName';
}

/** Whether the word at this place opens a clause, and so is no alias. */
export function startsClause(cursor: Cursor, ahead = 0): boolean {
  const following = cursor.peek(ahead + 1).key;
  switch (cursor.peek(ahead).key) {
    case 'FROM':
    case 'WHERE':
    case 'HAVING':
    case 'LIMIT':
    case 'OFFSET':
    case 'SELECT':
    case 'UNION':
    case 'EXCEPT':
    case 'MINUS':
    case 'INTERSECT':
      // In `SELECT 1 offset FROM t` the word is an alias, but in `WHERE from > 0` FROM is a column.
      return !cursor.closes(ahead + 1) && !(following === 'FROM' && startsRelation(cursor, ahead));
    case 'GROUP':
    case 'ORDER':
    case 'SORT':
    case 'CLUSTER':
    case 'DISTRIBUTE':
      return following === 'BY';
    case 'WINDOW':
      return isName(cursor.peek(ahead + 1)) && cursor.peek(ahead + 2).key === 'AS';
    case 'LATERAL':
      return following === 'VIEW';
    case 'INSERT':
      return following === 'INTO' || following === 'OVERWRITE';
    default:
      return false;
  }
}

function startsRelation(cursor: Cursor, keyword: number): boolean {
  if ((SET_OPERATORS as readonly string[]).includes(cursor.peek(keyword).key)) return false;
  const token = cursor.peek(keyword + 2);
  return token.key === '(' || (isName(token) && !['IS', 'IN', 'LIKE', 'BETWEEN', 'NOT', 'FROM'].includes(token.key));
}

function constantText(cursor: Cursor, value: Expression, token: Token): string {
  if (value.kind === 'literal') {
    if (typeof value.value === 'string') return value.value;
    const reason = value.value === null ? 'NULL' : 'WRONG_TYPE';
    throw cursor.error(`NOT_A_CONSTANT_STRING.${reason}`, 'IDENTIFIER takes a string that is not null.', token);
  }
  if (value.kind === 'call' && value.name === 'concat') {
    return value.args.map((part) => constantText(cursor, part, token)).join('');
  }
  if (value.kind === 'column' || value.kind === 'subquery') {
    throw cursor.error('NOT_A_CONSTANT_STRING.NOT_CONSTANT', 'IDENTIFIER takes a constant string.', token);
  }
  throw notImplemented('IDENTIFIER with anything but strings, parameters and ||', cursor.origin(token));
}

function identifierClause(cursor: Cursor): string[] {
  const token = cursor.next();
  cursor.expect('(');
  let text = startsString(cursor) ? stringValue(cursor) : constantText(cursor, expression(cursor), token);
  while (cursor.accept('||')) text += constantText(cursor, expression(cursor), token);
  cursor.expect(')');
  const inner = new Cursor(text);
  const parts = [plainName(inner)];
  while (inner.accept('.')) parts.push(plainName(inner));
  if (inner.peek().kind !== 'end') throw inner.unexpected('the end of the name');
  return parts;
}

function invalidName(cursor: Cursor, text: string, token: Token): SparkError {
  const message = `The name ${text} needs backticks: without them a name has only ASCII letters, digits and _.`;
  return cursor.error('INVALID_IDENTIFIER', message, token);
}

function plainName(cursor: Cursor): string {
  if (!isName(cursor.peek())) throw cursor.unexpected('a name');
  const token = cursor.next();
  if (token.kind === 'word' && /\W/.test(token.text)) throw invalidName(cursor, token.text, token);
  return token.text;
}

/** One identifier, or the parts that `IDENTIFIER('a.b')` spells. */
export function nameParts(cursor: Cursor): string[] {
  return cursor.at('IDENTIFIER', '(') ? identifierClause(cursor) : [plainName(cursor)];
}

/** Outside an expression, `a-b` can only be a name that lacks its backticks. */
function rejectHyphen(cursor: Cursor, start: Token): void {
  if (!cursor.at('-') || !isName(cursor.peek(1))) return;
  while (cursor.at('-') && isName(cursor.peek(1))) cursor.position += 2;
  throw invalidName(cursor, cursor.sourceFrom(start), start);
}

/** A name of one part, outside an expression. */
export function name(cursor: Cursor): string {
  const start = cursor.peek();
  const parts = nameParts(cursor);
  rejectHyphen(cursor, start);
  if (parts.length === 1) return parts[0];
  throw cursor.error('IDENTIFIER_TOO_MANY_NAME_PARTS', `${parts.join('.')} should be a name of one part.`, start);
}

export function qualifiedName(cursor: Cursor): string[] {
  const start = cursor.peek();
  const parts = nameParts(cursor);
  while (cursor.accept('.')) parts.push(...nameParts(cursor));
  rejectHyphen(cursor, start);
  return parts;
}

export function nameList(cursor: Cursor): string[] {
  return cursor.listInParentheses(name);
}

/** Whether a name stands here that opens no clause. */
export function startsAlias(cursor: Cursor): boolean {
  return isName(cursor.peek()) && !startsClause(cursor);
}

/** `[AS] name` after a relation. */
export function relationAlias(cursor: Cursor): string | undefined {
  if (cursor.at('AS') && !cursor.closes(1)) {
    cursor.next();
    if (NEVER_TABLE_ALIAS.has(cursor.peek().key)) throw cursor.unexpected('an alias');
    return name(cursor);
  }
  return startsAlias(cursor) && !startsReshape(cursor) && !NEVER_TABLE_ALIAS.has(cursor.peek().key)
    ? name(cursor)
    : undefined;
}

/** Splits a column name of the DataFrame API, where only dots and backticks mean anything: a.`b.c` is a, b.c. */
export function parseColumnName(text: string): string[] {
  if (!/[.`]/.test(text)) return [text];
  const part = /(?:`((?:[^`]|``)*)`|([^.`]+))(?:\.(?!$)|$)/y;
  const parts: string[] = [];
  while (part.lastIndex < text.length) {
    const match = part.exec(text);
    if (!match) {
      const message = `The column name ${text} has a stray dot or backtick. Put a part with such characters in backticks.`;
      throw new SparkError('INVALID_ATTRIBUTE_NAME_SYNTAX', message);
    }
    parts.push(match[2] ?? match[1].replaceAll('``', '`'));
  }
  return parts;
}

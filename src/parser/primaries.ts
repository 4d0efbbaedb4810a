/** The operands of an expression, and what may follow one: `.field`, `[key]`, `::type`, `:path`. */
import type { Origin } from '../core/errors.ts';
import { BOOLEAN, VOID } from '../core/types.ts';
import { alias, literal } from '../plan/build.ts';
import type { Expression } from '../plan/expression.ts';
import { functionCall, specialCall } from './calls.ts';
import type { Cursor } from './cursor.ts';
import { acceptCollation, dataType, withoutLengthLimits } from './data-types.ts';
import { callAt, expression, namedExpression, valueExpression } from './expressions.ts';
import { intervalLiteral, startsAmount } from './interval-literals.ts';
import type { Token } from './lexer.ts';
import { integerValue, numberLiteral, stringLiteral, stringValue, typedLiteral } from './literals.ts';
import { isName, name, nameParts, qualifiedName, startsClause } from './names.ts';
import { markerLength, parameter } from './parameters.ts';
import { query, startsSubquery } from './queries.ts';

function star(cursor: Cursor, token: Token, target?: readonly string[]): Expression {
  const excludes = cursor.at('EXCEPT', '(') && !startsSubquery(cursor, 2, true) && cursor.accept('EXCEPT');
  const except = excludes ? cursor.listInParentheses(qualifiedName) : undefined;
  return { kind: 'star', target, except, origin: cursor.origin(token) };
}

function caseExpression(cursor: Cursor): Expression {
  const token = cursor.next();
  const subject = cursor.at('WHEN') ? undefined : expression(cursor);
  const args: Expression[] = [];
  do {
    cursor.expect('WHEN');
    const start = cursor.peek();
    const test = expression(cursor);
    cursor.expect('THEN');
    args.push(subject ? callAt(cursor, start, '=', [subject, test]) : test, expression(cursor));
  } while (cursor.at('WHEN'));
  if (cursor.accept('ELSE')) args.push(expression(cursor));
  cursor.expect('END');
  return callAt(cursor, token, 'when', args);
}

function lambda(cursor: Cursor): Expression {
  const origin = cursor.origin();
  const parameters = cursor.at('(') ? cursor.listInParentheses(name) : [name(cursor)];
  cursor.expect('->');
  return { kind: 'lambda', parameters, body: expression(cursor), origin };
}

export function withoutAlias(value: Expression): Expression {
  return value.kind === 'alias' ? value.child : value;
}

function fieldName(value: Expression, index: number): string {
  if (value.kind === 'alias') return value.names[0];
  if (value.kind === 'column') return value.parts.at(-1)!;
  const key = value.kind === 'extract' && value.key.kind === 'literal' ? value.key.value : undefined;
  return typeof key === 'string' ? key : `col${index + 1}`;
}

/** `(a, b)` is `named_struct('a', a, 'b', b)`, as its column name shows. Only `struct` can expand a star. */
function rowConstructor(cursor: Cursor, token: Token, fields: readonly Expression[]): Expression {
  const pairs = fields.flatMap((field, index) => [stringLiteral(fieldName(field, index)), withoutAlias(field)]);
  const row = fields.some((field) => field.kind === 'star')
    ? callAt(cursor, token, 'struct', fields)
    : callAt(cursor, token, 'named_struct', pairs);
  cursor.rows.set(row, fields.map(withoutAlias));
  return row;
}

function parenthesized(cursor: Cursor): Expression {
  const token = cursor.peek();
  if (startsSubquery(cursor, 1)) {
    return { kind: 'subquery', form: 'scalar', plan: cursor.inParentheses(query), origin: cursor.origin(token) };
  }
  const several = cursor.countInside(',') > 0;
  if (several && cursor.peek(cursor.pastBrackets()).key === '->') return lambda(cursor);
  const items = cursor.listInParentheses(several ? namedExpression : expression);
  return items.length === 1 ? items[0] : rowConstructor(cursor, token, items);
}

function columnOrCall(cursor: Cursor): Expression {
  const token = cursor.peek();
  const parts = nameParts(cursor);
  while (cursor.at('.') && isName(cursor.peek(1))) {
    cursor.next();
    parts.push(...nameParts(cursor));
  }
  if (cursor.accept('.', '*')) return star(cursor, token, parts);
  if (cursor.at('(')) return functionCall(cursor, token, parts.join('.').toLowerCase());
  return { kind: 'column', parts, origin: cursor.origin(token) };
}

const DATETIME_KEYS = new Set(['DATE', 'TIMESTAMP', 'TIMESTAMP_LTZ', 'TIMESTAMP_NTZ']);

function startingWithName(cursor: Cursor): Expression {
  const { key, end } = cursor.peek();
  const following = cursor.peek(1);
  if (following.key === '->') return lambda(cursor);
  switch (key) {
    case 'NULL':
    case 'TRUE':
    case 'FALSE':
      cursor.next();
      return key === 'NULL' ? literal(null, VOID) : literal(key === 'TRUE', BOOLEAN);
    case 'CASE':
      if (!cursor.closes(1) && !startsClause(cursor, 1) && !['.', '=', 'AS'].includes(following.key)) {
        return caseExpression(cursor);
      }
      break;
    case 'INTERVAL':
      if (startsAmount(cursor, 1)) return intervalLiteral(cursor);
  }
  // `DATE :day` has a parameter, where `date:day` is a path into a column.
  const takesMarker = DATETIME_KEYS.has(key) && following.offset > end && markerLength(cursor, 1) > 0;
  if (following.kind === 'string' || takesMarker) return typedLiteral(cursor);
  return (following.key === '(' ? specialCall(cursor) : undefined) ?? columnOrCall(cursor);
}

function primary(cursor: Cursor): Expression {
  const token = cursor.peek();
  if (isName(token)) return startingWithName(cursor);
  if (token.kind === 'number') return numberLiteral(cursor, '');
  if (token.kind === 'string') return stringLiteral(stringValue(cursor));
  if (token.key === '(') return parenthesized(cursor);
  if (cursor.accept('-')) return numberLiteral(cursor, '-');
  if (cursor.accept('*')) return star(cursor, token);
  if (markerLength(cursor) > 0) return parameter(cursor);
  throw cursor.unexpected('an expression');
}

/** `value:a.b[0]['c']` reads a variant, and is named after the last key of its path. */
function variantPath(cursor: Cursor, value: Expression, token: Token): Expression {
  let path = '$';
  let lastKey: string | undefined;
  do {
    if (cursor.accept('[')) {
      if (cursor.peek().kind === 'string') {
        lastKey = cursor.next().text;
        path += `['${lastKey}']`;
      } else path += `[${integerValue(cursor)}]`;
      cursor.expect(']');
    } else {
      // Spark drops the backticks before it reads the path, so a dot inside them still separates keys.
      path += `.${nameParts(cursor).join('.')}`;
      lastKey = path.slice(path.lastIndexOf('.') + 1);
    }
  } while (cursor.at('[') || cursor.accept('.'));
  const extracted = callAt(cursor, token, 'variant_get', [value, stringLiteral(path)]);
  return lastKey === undefined ? extracted : alias(extracted, lastKey);
}

/** `(a).b` is the column `a.b`, as its name shows. */
function field(child: Expression, name: string, origin: Origin): Expression {
  if (child.kind === 'column') return { ...child, parts: [...child.parts, name] };
  return { kind: 'extract', child, key: stringLiteral(name), origin };
}

export function postfixExpression(cursor: Cursor): Expression {
  const start = cursor.peek();
  let child = primary(cursor);
  for (let steps = 1; ; steps++) {
    cursor.checkChain(steps);
    switch (cursor.peek().key) {
      case '[':
        cursor.next();
        child = { kind: 'extract', child, key: cursor.nested(valueExpression), origin: cursor.origin(start) };
        cursor.expect(']');
        break;
      case '.':
        cursor.next();
        child = field(child, nameParts(cursor).join('.'), cursor.origin(start));
        break;
      case '::':
        cursor.next();
        child = { kind: 'cast', child, type: withoutLengthLimits(dataType(cursor)), origin: cursor.origin(start) };
        break;
      case ':':
        cursor.next();
        child = variantPath(cursor, child, start);
        break;
      case 'COLLATE':
        if (!acceptCollation(cursor)) return child;
        child = callAt(cursor, start, 'collate', [child, stringLiteral('UTF8_BINARY')]);
        break;
      default:
        return child;
    }
  }
}

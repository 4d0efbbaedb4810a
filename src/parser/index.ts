/** Spark SQL text → plans, expressions and types. Every failure is a SparkError that points into the text. */
import { SparkError } from '../core/errors.ts';
import { type DataType, StructType } from '../core/types.ts';
import type { Expression } from '../plan/expression.ts';
import type { Plan, SqlParameters } from '../plan/plan.ts';
import { Cursor } from './cursor.ts';
import { columnDefinition, dataType } from './data-types.ts';
import { namedExpression } from './expressions.ts';
import { tokenize } from './lexer.ts';
import { qualifiedName } from './names.ts';
import { query } from './queries.ts';
import { atQuery, statement } from './statements/dispatch.ts';
import type { Statement } from './statements/statement.ts';
import { checkWindowsDefined } from './windows.ts';

export { MAX_CHAIN, MAX_NESTING } from './cursor.ts';
export { withoutLengthLimits } from './data-types.ts';
export { parseColumnName } from './names.ts';
export type * from './statements/statement.ts';

function parseWhole<T>(text: string, rule: (cursor: Cursor) => T, parameters?: SqlParameters): T {
  const cursor = new Cursor(text, parameters);
  const value = rule(cursor);
  if (cursor.peek().kind !== 'end') throw cursor.unexpected('nothing more');
  checkWindowsDefined(cursor);
  return value;
}

function terminated<T>(rule: (cursor: Cursor) => T): (cursor: Cursor) => T {
  return (cursor) => {
    const value = rule(cursor);
    while (cursor.at(';')) cursor.next();
    return value;
  };
}

export function parseQuery(text: string, parameters?: SqlParameters): Plan {
  return parseWhole(text, terminated(query), parameters);
}

export function parseStatement(text: string, parameters?: SqlParameters): Statement {
  return parseWhole(text, terminated(statement), parameters);
}

/** An expression, with an optional alias: `price * 2 AS double`, `t.*`. */
export function parseExpression(text: string): Expression {
  return parseWhole(text, namedExpression);
}

/** A type such as `map<string, array<int>>`. CHAR and VARCHAR keep their length. */
export function parseDataType(text: string): DataType {
  return parseWhole(text, dataType);
}

/** A schema, as `id int, name string` or as `struct<id: int, name: string>`. */
export function parseSchema(text: string): StructType {
  return parseWhole(text, (cursor) =>
    cursor.at('STRUCT', '<') || cursor.at('STRUCT', '<>')
      ? (dataType(cursor) as StructType)
      : new StructType(cursor.list(columnDefinition)),
  );
}

/** A type or a DDL schema, as `from_json` takes it. Text that is neither is a syntax error. */
export function parseTypeOrSchema(text: string): DataType {
  try {
    return parseDataType(text);
  } catch (typeError) {
    try {
      return parseSchema(text);
    } catch (schemaError) {
      if (tokenize(text).length <= 2 || /^\s*(array|map|struct)\s*</i.test(text)) throw typeError;
      if (!(schemaError instanceof SparkError) || schemaError.condition !== 'UNSUPPORTED_DATATYPE') throw schemaError;
      throw new SparkError('PARSE_SYNTAX_ERROR', schemaError.message.replace(/^\S+ /, ''));
    }
  }
}

/** The parts of the name of a table or a database, such as sales.`order items`. */
export function parseTableName(text: string): string[] {
  return parseWhole(text, qualifiedName);
}

/** Whether the text starts as a query, which changes nothing. It need not be valid. */
export function isQuery(text: string): boolean {
  return /^\s*select\s/i.test(text) || atQuery(new Cursor(text));
}

/** Cuts a script at the semicolons outside strings and comments, and drops the empty statements. */
export function splitStatements(text: string): string[] {
  const statements: string[] = [];
  let start: number | undefined;
  for (const token of tokenize(text)) {
    if (token.key !== ';' && token.kind !== 'end') start ??= token.offset;
    else if (start !== undefined) {
      statements.push(text.slice(start, token.offset).trimEnd());
      start = undefined;
    }
  }
  return statements;
}

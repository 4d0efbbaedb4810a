/** Picks the rule for a statement by its first word. */

import { notImplemented } from '../../core/errors.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Cursor } from '../cursor.ts';
import { startsString, stringValue } from '../literals.ts';
import { nameList, qualifiedName } from '../names.ts';
import { options } from '../properties.ts';
import { query, selectAfterFrom, startsSubquery, withClause } from '../queries.ts';
import { fromClause } from '../relations.ts';
import { alter, create, drop, partitionSpec, queryText, unsupportedStatement } from './definitions.ts';
import { describe, show } from './inspection.ts';
import { vacuum } from './maintenance.ts';
import { reset, set } from './settings.ts';
import type { ExplainFormat, Statement } from './statement.ts';

const UNSUPPORTED = new Set([
  ...['ADD', 'ANALYZE', 'BEGIN', 'CALL', 'COMMENT', 'DECLARE', 'DELETE', 'EXECUTE', 'LIST', 'LOAD', 'MERGE'],
  ...['OPTIMIZE', 'REPLACE', 'RESTORE', 'UPDATE'],
]);

const WRITE_FOLLOWERS: Readonly<Record<string, readonly string[]>> = {
  INSERT: ['INTO', 'OVERWRITE'],
  DELETE: ['FROM'],
  MERGE: ['INTO'],
};

/** Whether the statement here is a query. One that starts with WITH or FROM may turn out to write. */
export function atQuery(cursor: Cursor): boolean {
  const { key } = cursor.peek();
  if (key !== 'WITH' && key !== 'FROM') return ['SELECT', 'VALUES', 'TABLE', '('].includes(key);
  for (let ahead = 0; cursor.peek(ahead).kind !== 'end' && cursor.peek(ahead).key !== 'SELECT'; ) {
    const word = cursor.peek(ahead).key;
    if (WRITE_FOLLOWERS[word]?.includes(cursor.peek(ahead + 1).key)) return false;
    if (key === 'WITH' && word === 'UPDATE' && cursor.peek(ahead - 1).key === ')') return false;
    ahead = word === '(' ? cursor.pastBrackets(ahead) : ahead + 1;
  }
  return true;
}

function insert(cursor: Cursor, source: (cursor: Cursor) => Plan): Statement {
  if (UNSUPPORTED.has(cursor.peek().key)) throw notImplemented(cursor.peek().key, cursor.origin());
  cursor.expect('INSERT');
  const overwrite = cursor.expectOne('INTO', 'OVERWRITE') === 'OVERWRITE';
  if (overwrite && (cursor.at('DIRECTORY') || cursor.at('LOCAL', 'DIRECTORY'))) throw unsupportedStatement(cursor);
  cursor.accept('TABLE');
  const table = qualifiedName(cursor);
  const partition = partitionSpec(cursor);
  if (cursor.at('IF') || cursor.at('REPLACE') || cursor.at('WITH', '(')) throw unsupportedStatement(cursor);
  const byName = cursor.accept('BY', 'NAME');
  const columns = !byName && cursor.at('(') && !startsSubquery(cursor, 1, true) ? nameList(cursor) : undefined;
  return { kind: 'insert', table, overwrite, partition, columns, byName, query: source(cursor) };
}

/** `[WITH …] INSERT … query` or `[WITH …] FROM … INSERT … SELECT …`. */
function write(cursor: Cursor): Statement {
  const withTables = withClause(cursor);
  if (!cursor.at('FROM')) return insert(cursor, () => withTables(query(cursor)));
  const scope = cursor.peek().offset;
  const from = fromClause(cursor);
  const statement = insert(cursor, () => withTables(selectAfterFrom(cursor, from, scope)));
  if (cursor.at('INSERT')) throw notImplemented('More than one INSERT in a statement', cursor.origin());
  return statement;
}

function cache(cursor: Cursor): Statement {
  const lazy = cursor.accept('LAZY');
  cursor.expect('TABLE');
  const name = qualifiedName(cursor);
  if (cursor.accept('OPTIONS')) options(cursor);
  return { kind: 'cache', name, lazy, query: cursor.accept('AS') || !cursor.closes() ? queryText(cursor) : undefined };
}

function refresh(cursor: Cursor): Statement {
  if (cursor.accept('TABLE')) return { kind: 'refresh', name: qualifiedName(cursor) };
  if (startsString(cursor)) return { kind: 'refreshPath', path: stringValue(cursor) };
  throw cursor.at('FUNCTION') ? unsupportedStatement(cursor) : cursor.unexpected('TABLE or a path in quotes');
}

/** Partitions are found by listing the table's folder, so to recover them is to refresh the table. */
function repair(cursor: Cursor): Statement {
  cursor.accept('REPAIR');
  cursor.expect('TABLE');
  const name = qualifiedName(cursor);
  if (cursor.acceptOne('ADD', 'DROP', 'SYNC')) cursor.expect('PARTITIONS');
  return { kind: 'refresh', name };
}

function explain(cursor: Cursor): Statement {
  const format = cursor.acceptOne('EXTENDED', 'FORMATTED', 'COST', 'CODEGEN')?.toLowerCase() ?? 'simple';
  return { kind: 'explain', format: format as ExplainFormat, statement: cursor.nested(statement) };
}

function use(cursor: Cursor): Statement {
  if (!cursor.closes(1) && cursor.peek(1).key !== '.') cursor.acceptOne('DATABASE', 'SCHEMA', 'NAMESPACE');
  return { kind: 'use', name: qualifiedName(cursor) };
}

function truncate(cursor: Cursor): Statement {
  cursor.expect('TABLE');
  return { kind: 'truncate', name: qualifiedName(cursor), partition: partitionSpec(cursor) };
}

function uncache(cursor: Cursor): Statement {
  cursor.expect('TABLE');
  return { kind: 'uncache', ifExists: cursor.accept('IF', 'EXISTS'), name: qualifiedName(cursor) };
}

function clearCache(cursor: Cursor): Statement {
  cursor.expect('CACHE');
  return { kind: 'clearCache' };
}

const RULES: Readonly<Record<string, (cursor: Cursor) => Statement>> = {
  ALTER: alter,
  CACHE: cache,
  CLEAR: clearCache,
  CREATE: create,
  DESC: describe,
  DESCRIBE: describe,
  DROP: drop,
  EXPLAIN: explain,
  MSCK: repair,
  REFRESH: refresh,
  REPAIR: repair,
  RESET: reset,
  SET: set,
  SHOW: show,
  TRUNCATE: truncate,
  UNCACHE: uncache,
  USE: use,
  VACUUM: vacuum,
};

export function statement(cursor: Cursor): Statement {
  if (atQuery(cursor)) return { kind: 'query', plan: query(cursor) };
  const { key } = cursor.peek();
  if (key === 'INSERT' || key === 'WITH' || key === 'FROM') return write(cursor);
  if (key === 'BEGIN') throw notImplemented('SQL scripting', cursor.origin());
  if (UNSUPPORTED.has(key)) throw notImplemented(`The statement ${key}`, cursor.origin());
  if (!Object.hasOwn(RULES, key)) throw cursor.unexpected('a statement, such as SELECT');
  cursor.next();
  return RULES[key](cursor);
}

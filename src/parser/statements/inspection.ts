/** SHOW and DESCRIBE. */

import type { Cursor } from '../cursor.ts';
import { startsString, stringValue } from '../literals.ts';
import { isName, qualifiedName } from '../names.ts';
import { propertyKey } from '../properties.ts';
import { query, startsSubquery } from '../queries.ts';
import { acceptDatabaseWord, partitionSpec, unsupportedStatement } from './definitions.ts';
import { history } from './maintenance.ts';
import type { Name, Statement } from './statement.ts';

function pattern(cursor: Cursor): string | undefined {
  return cursor.accept('LIKE') || startsString(cursor) ? stringValue(cursor) : undefined;
}

function container(cursor: Cursor): Name | undefined {
  return cursor.acceptOne('FROM', 'IN') ? qualifiedName(cursor) : undefined;
}

function showFunctions(cursor: Cursor): Statement {
  const scope = ({ ALL: 'all', USER: 'user', SYSTEM: 'system' } as const)[
    cursor.acceptOne('ALL', 'USER', 'SYSTEM') ?? 'ALL'
  ];
  cursor.expect('FUNCTIONS');
  container(cursor);
  const named = isName(cursor.peek(cursor.at('LIKE') ? 1 : 0));
  if (named) cursor.accept('LIKE');
  return { kind: 'showFunctions', scope, pattern: named ? qualifiedName(cursor).at(-1) : pattern(cursor) };
}

export function show(cursor: Cursor): Statement {
  if (cursor.at('FUNCTIONS') || cursor.peek(1).key === 'FUNCTIONS') return showFunctions(cursor);
  if (cursor.acceptOne('DATABASES', 'SCHEMAS', 'NAMESPACES')) {
    container(cursor);
    return { kind: 'showDatabases', pattern: pattern(cursor) };
  }
  if (cursor.accept('CATALOGS')) return { kind: 'showCatalogs', pattern: pattern(cursor) };
  if (cursor.accept('TABLES')) return { kind: 'showTables', database: container(cursor), pattern: pattern(cursor) };
  if (cursor.accept('VIEWS')) return { kind: 'showViews', database: container(cursor), pattern: pattern(cursor) };
  if (cursor.accept('CREATE', 'TABLE')) return { kind: 'showCreateTable', name: qualifiedName(cursor) };
  if (cursor.accept('PARTITIONS')) {
    return { kind: 'showPartitions', name: qualifiedName(cursor), partition: partitionSpec(cursor) };
  }
  if (cursor.accept('TBLPROPERTIES')) {
    const name = qualifiedName(cursor);
    return { kind: 'showProperties', name, key: cursor.at('(') ? cursor.inParentheses(propertyKey) : undefined };
  }
  if (cursor.accept('COLUMNS')) {
    cursor.expectOne('FROM', 'IN');
    const table = qualifiedName(cursor);
    const database = container(cursor);
    return { kind: 'showColumns', name: database && table.length === 1 ? [...database, ...table] : table };
  }
  if (cursor.accept('CURRENT') && acceptDatabaseWord(cursor)) return { kind: 'showCurrentDatabase' };
  throw isName(cursor.peek()) ? unsupportedStatement(cursor) : cursor.unexpected('what to show');
}

export function describe(cursor: Cursor): Statement {
  const keyword = (...keys: string[]): boolean =>
    !cursor.closes(1) && cursor.peek(1).key !== '.' && !!cursor.acceptOne(...keys);
  if (cursor.at('DETAIL') && !cursor.closes(1) && cursor.peek(1).key !== '.') throw unsupportedStatement(cursor);
  if (keyword('HISTORY')) return history(cursor);
  if (keyword('DATABASE', 'SCHEMA', 'NAMESPACE')) {
    return { kind: 'describeDatabase', extended: keyword('EXTENDED'), name: qualifiedName(cursor) };
  }
  if (!cursor.closes(1) && (cursor.at('FUNCTION') || cursor.at('PROCEDURE'))) throw unsupportedStatement(cursor);
  if (keyword('QUERY') || (!cursor.at('TABLE') && !cursor.closes(1) && (cursor.at('(') || startsSubquery(cursor, 0)))) {
    return { kind: 'describeQuery', plan: query(cursor) };
  }
  keyword('TABLE');
  const extended = keyword('EXTENDED', 'FORMATTED');
  const name = qualifiedName(cursor);
  if (cursor.at('PARTITION', '(') || cursor.at('AS', 'JSON')) throw unsupportedStatement(cursor);
  return { kind: 'describeTable', name, extended, column: isName(cursor.peek()) ? qualifiedName(cursor) : undefined };
}

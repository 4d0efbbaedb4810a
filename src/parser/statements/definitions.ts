/** CREATE, ALTER and DROP. */
import { notImplemented } from '../../core/errors.ts';
import { StructField, StructType } from '../../core/types.ts';
import type { Options } from '../../plan/plan.ts';
import type { Cursor } from '../cursor.ts';
import { columnDefinition, dataType } from '../data-types.ts';
import { expression } from '../expressions.ts';
import { stringValue } from '../literals.ts';
import { isName, name, qualifiedName } from '../names.ts';
import { options, type Properties, properties, propertyKey } from '../properties.ts';
import { query, startsSubquery } from '../queries.ts';
import type { Alteration, CreateView, PartitionSpec, QueryText, Statement } from './statement.ts';

export function acceptDatabaseWord(cursor: Cursor): boolean {
  return cursor.acceptOne('DATABASE', 'SCHEMA', 'NAMESPACE') !== undefined;
}

export function unsupportedStatement(cursor: Cursor): Error {
  const words = cursor.tokens.slice(0, cursor.position + 1).filter((token) => token.kind === 'word');
  const shown = words.length > 4 ? [words[0].key, words[1].key, '…', words.at(-1)!.key] : words.map(({ key }) => key);
  return notImplemented(shown.join(' '), cursor.origin());
}

export function queryText(cursor: Cursor): QueryText {
  const start = cursor.peek();
  return { plan: query(cursor), text: cursor.sourceFrom(start) };
}

/** What is kept as text is parsed again later, when no parameter has a value. */
function rejectMarkers(cursor: Cursor, place: string): void {
  if (!cursor.marker) return;
  const condition = 'UNSUPPORTED_FEATURE.PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT';
  throw cursor.error(condition, `${place} cannot have parameters.`, cursor.marker);
}

function storedText<T>(cursor: Cursor, place: string, rule: (cursor: Cursor) => T): T {
  const earlier = cursor.marker;
  cursor.marker = undefined;
  const value = rule(cursor);
  rejectMarkers(cursor, place);
  cursor.marker = earlier;
  return value;
}

export function partitionSpec(cursor: Cursor): PartitionSpec {
  if (!cursor.at('PARTITION', '(')) return [];
  cursor.next();
  return cursor.listInParentheses(() => ({
    column: name(cursor),
    value: cursor.accept('=') ? expression(cursor) : undefined,
  }));
}

function tableColumn(cursor: Cursor): StructField {
  const rejectConstraint = (): void => {
    if (!['CONSTRAINT', 'GENERATED', 'PRIMARY', 'REFERENCES', 'UNIQUE', 'CHECK'].includes(cursor.peek().key)) return;
    throw notImplemented(`${cursor.peek().key} in a table`, cursor.origin());
  };
  if (cursor.at('PRIMARY', 'KEY') || cursor.at('CONSTRAINT') || cursor.peek(1).key === '(') rejectConstraint();
  const columnName = name(cursor);
  const type = dataType(cursor);
  const metadata: Record<string, string> = {};
  let nullable = true;
  for (;;) {
    if (cursor.accept('NOT', 'NULL')) nullable = false;
    else if (cursor.accept('COMMENT')) metadata.comment = stringValue(cursor);
    else if (cursor.accept('DEFAULT')) {
      const start = cursor.peek();
      storedText(cursor, 'A DEFAULT', expression);
      metadata.CURRENT_DEFAULT = cursor.sourceFrom(start);
    } else break;
  }
  rejectConstraint();
  return new StructField(columnName, type, nullable, metadata);
}

interface Clauses {
  options?: Options;
  partitions?: (string | StructField)[];
  location?: string;
  comment?: string;
  properties?: Properties;
}

function partitionColumn(cursor: Cursor): string | StructField {
  if (cursor.peek(1).key === '(') throw notImplemented('Partitioning by a function', cursor.origin());
  return cursor.closes(1) ? name(cursor) : columnDefinition(cursor);
}

/** The clauses of a CREATE that are `allowed` there, in any order, each at most once. */
function clauses(cursor: Cursor, ...allowed: string[]): Clauses {
  const found: Clauses = {};
  const seen = new Set<string>();
  while (allowed.includes(cursor.peek().key)) {
    const token = cursor.next();
    if (seen.has(token.key)) throw cursor.error('DUPLICATE_CLAUSES', `${token.key} is given twice.`, token);
    seen.add(token.key);
    if (token.key === 'OPTIONS') found.options = options(cursor);
    else if (token.key === 'LOCATION') found.location = stringValue(cursor);
    else if (token.key === 'COMMENT') found.comment = stringValue(cursor);
    else if (token.key === 'PARTITIONED') {
      cursor.expect('BY');
      found.partitions = cursor.listInParentheses(partitionColumn);
    } else {
      if (token.key === 'WITH') cursor.expectOne('DBPROPERTIES', 'PROPERTIES');
      found.properties = properties(cursor);
    }
  }
  return found;
}

function provider(cursor: Cursor): string | undefined {
  return cursor.accept('USING') ? qualifiedName(cursor).join('.').toLowerCase() : undefined;
}

function createTable(cursor: Cursor, replace: boolean): Statement {
  const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
  const tableName = qualifiedName(cursor);
  const like = cursor.accept('LIKE') ? qualifiedName(cursor) : undefined;
  const columns =
    !like && cursor.at('(') && !startsSubquery(cursor, 1, true) ? cursor.listInParentheses(tableColumn) : [];
  const format = provider(cursor);
  const { partitions = [], ...given } = clauses(
    cursor,
    'OPTIONS',
    'PARTITIONED',
    'LOCATION',
    'COMMENT',
    'TBLPROPERTIES',
  );
  if (['CLUSTERED', 'CLUSTER', 'STORED', 'ROW', 'SKEWED', 'DEFAULT'].includes(cursor.peek().key)) {
    throw unsupportedStatement(cursor);
  }
  const fields = [...columns, ...partitions.filter((column) => typeof column !== 'string')];
  const start = cursor.peek();
  const source = !like && (cursor.accept('AS') || !cursor.closes()) ? query(cursor) : undefined;
  if (source && fields.length > 0) {
    throw cursor.error(
      '_LEGACY_ERROR_TEMP_0035',
      'A table that is made from a query takes its columns from it.',
      start,
    );
  }
  return {
    kind: 'createTable',
    name: tableName,
    replace,
    ifNotExists,
    schema: fields.length > 0 ? new StructType(fields) : undefined,
    format,
    partitionBy: partitions.map((column) => (typeof column === 'string' ? column : column.name)),
    options: {},
    properties: {},
    ...given,
    query: source,
    like,
  };
}

/** `(columns) USING format OPTIONS (…)` of a temporary view. */
function sourceOfView(cursor: Cursor): QueryText {
  const schema = cursor.at('(') ? new StructType(cursor.listInParentheses(columnDefinition)) : undefined;
  const format = provider(cursor)!;
  const { path, ...rest } = clauses(cursor, 'OPTIONS').options ?? {};
  const paths = path === undefined ? [] : [path];
  // The options may hold secrets, so neither an origin nor the text is kept.
  return { plan: { kind: 'read', format, paths, options: rest, schema }, text: '' };
}

function viewColumn(cursor: Cursor): { name: string; comment?: string } {
  return { name: name(cursor), comment: cursor.accept('COMMENT') ? stringValue(cursor) : undefined };
}

function createView(cursor: Cursor, replace: boolean, scope: CreateView['scope']): Statement {
  const start = cursor.peek();
  const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
  const temporary = scope !== 'persistent';
  if (ifNotExists && (replace || temporary)) {
    const [condition, other] = replace ? ['0052', 'OR REPLACE'] : ['0053', 'TEMPORARY'];
    throw cursor.error(`_LEGACY_ERROR_TEMP_${condition}`, `IF NOT EXISTS does not go with ${other}.`, start);
  }
  const view = {
    kind: 'createView',
    name: qualifiedName(cursor),
    scope,
    replace,
    ifNotExists,
    properties: {},
  } as const;
  if (temporary && view.name.length > 1) {
    throw cursor.error('TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS', 'A temporary view belongs to no database.', start);
  }
  if (temporary && cursor.peek(cursor.at('(') ? cursor.pastBrackets() : 0).key === 'USING') {
    return { ...view, query: sourceOfView(cursor) };
  }
  const columns = cursor.at('(') ? cursor.listInParentheses(viewColumn) : undefined;
  const given = clauses(cursor, 'COMMENT', 'TBLPROPERTIES');
  if (cursor.at('WITH', 'SCHEMA')) throw unsupportedStatement(cursor);
  cursor.expect('AS');
  return { ...view, ...given, columns, query: temporary ? queryText(cursor) : storedText(cursor, 'A view', queryText) };
}

export function create(cursor: Cursor): Statement {
  const replace = cursor.accept('OR', 'REPLACE');
  const global = cursor.accept('GLOBAL');
  if (global ? cursor.expectOne('TEMPORARY', 'TEMP') : cursor.acceptOne('TEMPORARY', 'TEMP')) {
    if (cursor.accept('VIEW')) return createView(cursor, replace, global ? 'global' : 'temporary');
  } else if (cursor.accept('VIEW')) return createView(cursor, replace, 'persistent');
  else if (cursor.accept('TABLE') || cursor.accept('EXTERNAL', 'TABLE')) return createTable(cursor, replace);
  else if (!replace && acceptDatabaseWord(cursor)) {
    const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
    const database = { kind: 'createDatabase', name: qualifiedName(cursor), ifNotExists, properties: {} } as const;
    return { ...database, ...clauses(cursor, 'COMMENT', 'LOCATION', 'WITH') };
  }
  const known = ['FUNCTION', 'TABLE', 'INDEX', 'MATERIALIZED', 'STREAMING', 'FLOW', 'PROCEDURE'].includes(
    cursor.peek().key,
  );
  throw known ? unsupportedStatement(cursor) : cursor.unexpected('TABLE, VIEW or DATABASE');
}

export function drop(cursor: Cursor): Statement {
  if (['FUNCTION', 'TEMPORARY', 'TEMP', 'INDEX', 'VARIABLE'].includes(cursor.peek().key))
    throw unsupportedStatement(cursor);
  const target = acceptDatabaseWord(cursor) ? 'DATABASE' : cursor.expectOne('TABLE', 'VIEW', 'DATABASE');
  const dropped = { ifExists: cursor.accept('IF', 'EXISTS'), name: qualifiedName(cursor) };
  if (target === 'DATABASE') {
    return { kind: 'dropDatabase', ...dropped, cascade: cursor.acceptOne('CASCADE', 'RESTRICT') === 'CASCADE' };
  }
  if (target === 'TABLE') cursor.accept('PURGE');
  return { kind: target === 'TABLE' ? 'dropTable' : 'dropView', ...dropped };
}

function tableAlteration(cursor: Cursor): Alteration | undefined {
  if (cursor.accept('ADD', 'COLUMNS') || cursor.accept('ADD', 'COLUMN')) {
    return {
      kind: 'addColumns',
      columns: cursor.at('(') ? cursor.listInParentheses(tableColumn) : cursor.list(tableColumn),
    };
  }
  if (cursor.at('DROP', 'PARTITION') || cursor.at('DROP', 'IF', 'EXISTS', 'PARTITION')) {
    cursor.next();
    const change = {
      kind: 'dropPartitions',
      ifExists: cursor.accept('IF', 'EXISTS'),
      partitions: cursor.list(partitionSpec),
    } as const;
    if (change.partitions.some((spec) => spec.length === 0)) throw cursor.unexpected('PARTITION (…)');
    cursor.accept('PURGE');
    return change;
  }
  if (!cursor.acceptOne('ALTER', 'CHANGE')) return undefined;
  cursor.accept('COLUMN');
  const column = name(cursor);
  return cursor.accept('COMMENT') ? { kind: 'commentColumn', column, comment: stringValue(cursor) } : undefined;
}

function alteration(cursor: Cursor, target: 'table' | 'view'): Alteration | undefined {
  if (cursor.accept('RENAME', 'TO')) return { kind: 'rename', to: qualifiedName(cursor) };
  if (cursor.accept('SET', 'TBLPROPERTIES')) return { kind: 'setProperties', properties: properties(cursor) };
  if (cursor.accept('UNSET', 'TBLPROPERTIES')) {
    cursor.accept('IF', 'EXISTS');
    return { kind: 'unsetProperties', keys: cursor.listInParentheses(propertyKey) };
  }
  if (target === 'table') return tableAlteration(cursor);
  return cursor.accept('AS') ? { kind: 'setQuery', query: storedText(cursor, 'A view', queryText) } : undefined;
}

export function alter(cursor: Cursor): Statement {
  if (acceptDatabaseWord(cursor)) {
    const database = qualifiedName(cursor);
    if (cursor.accept('SET', 'DBPROPERTIES') || cursor.accept('SET', 'PROPERTIES')) {
      return { kind: 'alterDatabase', name: database, properties: properties(cursor) };
    }
  } else {
    const target = cursor.expectOne('TABLE', 'VIEW', 'DATABASE') === 'TABLE' ? 'table' : 'view';
    const altered = qualifiedName(cursor);
    const change = alteration(cursor, target);
    if (change) return { kind: 'alter', target, name: altered, change };
  }
  throw isName(cursor.peek()) ? unsupportedStatement(cursor) : cursor.unexpected('what to change');
}

/** The SHOW statements, with Spark's columns. */
import { SparkError } from '../../core/errors.ts';
import { redacted } from '../../core/secrets.ts';
import { quoteIfNeeded, type StructField } from '../../core/types.ts';
import { families } from '../../functions/registry.ts';
import type { Name, Statement } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';
import { CATALOG, type Entry, fullName, GLOBAL_TEMP, shown, type TableId } from './entries.ts';
import { KEYS_AND_VALUES, result } from './results.ts';
import type { SessionCatalog, ViewStore } from './session-catalog.ts';

/** Whether the text fits a pattern of `*` and `.`. Only the last `*` is tried again, so no pattern takes long. */
function fits(text: string, pattern: string): boolean {
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < text.length) {
    if (pattern[next] === '*') [star, resume] = [next++, at];
    else if (pattern[next] === text[at] || pattern[next] === '.') [at, next] = [at + 1, next + 1];
    else if (star < 0) return false;
    else [at, next] = [++resume, star + 1];
  }
  return /^\**$/.test(pattern.slice(next));
}

/** Spark's patterns: `*` is any text, `|` separates choices, and case is ignored. */
export function matching(names: Iterable<string>, pattern = '*'): string[] {
  const choices = pattern.trim().toLowerCase().split('|');
  return [...new Set(names)].filter((name) => choices.some((choice) => fits(name.toLowerCase(), choice))).sort();
}

export function nameList(column: string, names: readonly string[]): Plan {
  return result(
    `${column} string not null`,
    names.map((name) => [name]),
  );
}

export function showTables(
  catalog: SessionCatalog,
  { kind, database, pattern }: Statement & { kind: 'showTables' | 'showViews' },
): Plan {
  const temporary = (store: ViewStore, namespace: string): (string | boolean)[][] =>
    matching(
      [...store.values()].map(({ name }) => name.toLowerCase()),
      pattern,
    ).map((name) => [namespace, name, true]);
  const stored = (namespace: string): (string | boolean)[][] =>
    matching(catalog.warehouse.entryNames(namespace), pattern)
      .filter((name) => kind === 'showTables' || catalog.stored([namespace, name])?.entry.kind === 'view')
      .map((name) => [namespace, name, false]);
  const name = database ?? [catalog.currentDatabase];
  const own =
    catalog.databaseName(name) === GLOBAL_TEMP
      ? temporary(catalog.global, GLOBAL_TEMP)
      : stored(catalog.existingDatabase(name));
  const ddl = `namespace string not null, ${kind === 'showTables' ? 'tableName' : 'viewName'} string not null, isTemporary boolean not null`;
  return result(ddl, [...own, ...temporary(catalog.local, '')]);
}

export function showFunctions(
  catalog: SessionCatalog,
  { scope, pattern }: Statement & { kind: 'showFunctions' },
): Plan {
  const builtIn = Object.values(families())
    .flat()
    .filter(({ name, doc }) => doc || !/^\w/.test(name))
    .flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  return nameList(
    'function',
    matching(
      [...(scope === 'user' ? [] : builtIn), ...(scope === 'system' ? [] : catalog.session.udfs.keys())],
      pattern,
    ),
  );
}

export function showProperties(catalog: SessionCatalog, name: Name, key: string | undefined): Plan {
  const found = catalog.lookUp(name);
  if (!('id' in found)) return result(KEYS_AND_VALUES, []);
  const all = redacted(Object.entries(found.entry.properties));
  if (key === undefined) return result(KEYS_AND_VALUES, all);
  const absent = [key, `Table ${fullName(found.id).join('.')} does not have property: ${key}`];
  return result(KEYS_AND_VALUES, [all.find(([each]) => each === key) ?? absent]);
}

function quoted(text: unknown): string {
  return `'${String(text).replace(/['\\]/g, '\\$&')}'`;
}

function indented(items: readonly string[]): string {
  return `(\n  ${items.join(',\n  ')})`;
}

function pairs(keyword: string, entries: Readonly<Record<string, string>>): string | false {
  const items = redacted(Object.entries(entries)).map(([key, value]) => `${quoted(key)} = ${quoted(value)}`);
  return items.length > 0 && `${keyword} ${indented(items)}`;
}

function columnText({ name, dataType, metadata }: StructField, typed: boolean): string {
  const { comment, CURRENT_DEFAULT: fallback } = metadata ?? {};
  const parts = [
    typed && dataType.sql(),
    fallback !== undefined && `DEFAULT ${fallback}`,
    comment !== undefined && `COMMENT ${quoted(comment)}`,
  ];
  return [quoteIfNeeded(name), ...parts.filter(Boolean)].join(' ');
}

function createLines(id: TableId, entry: Entry): (string | false)[] {
  const columns = indented(entry.schema.fields.map((field) => columnText(field, entry.kind === 'table')));
  const comment = entry.comment !== undefined && `COMMENT ${quoted(entry.comment)}`;
  const properties = pairs('TBLPROPERTIES', entry.properties);
  const name = [id.database, id.name].map(quoteIfNeeded).join('.');
  if (entry.kind === 'view')
    return [`CREATE VIEW ${name} ${columns}`, comment, properties, 'WITH SCHEMA COMPENSATION', `AS ${entry.text}`];
  return [
    `CREATE TABLE ${CATALOG}.${name} ${columns}`,
    `USING ${entry.format}`,
    pairs('OPTIONS', entry.options),
    entry.partitionBy.length > 0 && `PARTITIONED BY (${entry.partitionBy.map(quoteIfNeeded).join(', ')})`,
    comment,
    entry.location !== undefined && `LOCATION ${quoted(asUri(entry.location))}`,
    properties,
  ];
}

export function asUri(location: string): string {
  return location.startsWith('/') ? `file:${location}` : location;
}

export function showCreateTable(catalog: SessionCatalog, name: Name): Plan {
  const found = catalog.lookUp(name);
  if (!('id' in found))
    throw new SparkError('EXPECT_PERMANENT_VIEW_NOT_TEMP', `${shown(name)} is a temporary view, which is not stored.`);
  return nameList('createtab_stmt', [`${createLines(found.id, found.entry).filter(Boolean).join('\n')}\n`]);
}

/** Runs each statement that is no query. The engine loads this on first use. */

import { notImplemented, SparkError } from '../../core/errors.ts';
import { redacted } from '../../core/secrets.ts';
import { StructType } from '../../core/types.ts';
import type { ExecuteOptions } from '../../engine/engine.ts';
import { type Name, parseStatement, type Statement } from '../../parser/index.ts';
import type { Write } from '../../plan/command.ts';
import type { Plan, SqlParameters } from '../../plan/plan.ts';
import { explainPlan } from '../explain.ts';
import { withFileErrors } from '../files/paths.ts';
import type { Session } from '../session.ts';
import { alter } from './alter.ts';
import { cache, clearCache, refreshCache, uncache } from './caching.ts';
import { tableFor } from './checks.ts';
import { alterDatabase, checkCatalog, createDatabase, dropDatabase, use } from './databases.ts';
import { describeDatabase, describeQuery, describeTable, schemaOf } from './describe.ts';
import { CATALOG } from './entries.ts';
import { insert } from './insert.ts';
import { maintain } from './maintenance.ts';
import { listPartitions } from './partitions.ts';
import { KEYS_AND_VALUES, result } from './results.ts';
import { type SessionCatalog, WAREHOUSE_DIR } from './session-catalog.ts';
import { matching, nameList, showCreateTable, showFunctions, showProperties, showTables } from './show.ts';
import { createTable, drop, truncate, writeTable } from './tables.ts';
import { createView } from './views.ts';

type Of<Kind extends Statement['kind']> = Statement & { readonly kind: Kind };

function set({ settings }: SessionCatalog, { key, value }: Of<'set'>): Plan {
  if (key === undefined) return result(KEYS_AND_VALUES, redacted(settings.entries()));
  if (value !== undefined) settings.set(changeable(key), value);
  return result(KEYS_AND_VALUES, redacted([[key, settings.get(key) ?? '<undefined>']]));
}

function changeable(key: string): string {
  if (key !== WAREHOUSE_DIR.key) return key;
  throw new SparkError('CANNOT_MODIFY_STATIC_CONFIG', `${key} is fixed once the engine runs. Give it to the builder.`);
}

/** Settings go back to the values that the engine was started with. */
function reset({ settings, session }: SessionCatalog, key: string | undefined): void {
  const initial = new Map(session.host.settings.entries());
  for (const each of key === undefined
    ? [...new Map(settings.entries()).keys(), ...initial.keys()]
    : [changeable(key)]) {
    if (initial.has(each)) settings.set(each, initial.get(each)!);
    else settings.unset(each);
  }
}

async function explain(catalog: SessionCatalog, { format, statement }: Of<'explain'>): Promise<Plan> {
  const query = statement.kind === 'query' ? statement.plan : 'query' in statement ? statement.query : undefined;
  if (!query) throw notImplemented('EXPLAIN of a statement that has no query');
  return result('plan string', [[await explainPlan('kind' in query ? query : query.plan, format, catalog.session)]]);
}

async function cacheTable(
  catalog: SessionCatalog,
  { name, lazy, query }: Of<'cache'>,
  run: ExecuteOptions,
): Promise<void> {
  if (query && name.length > 1)
    throw new SparkError('_LEGACY_ERROR_TEMP_0037', 'CACHE TABLE … AS makes a temporary view, which has no database.');
  if (query)
    await createView(catalog, {
      kind: 'createView',
      name,
      scope: 'temporary',
      replace: false,
      ifNotExists: false,
      query,
      properties: {},
    });
  await cache(catalog, name, lazy, run);
}

/** The statements that answer with rows. */
async function answer(catalog: SessionCatalog, statement: Statement): Promise<Plan | undefined> {
  switch (statement.kind) {
    case 'showCatalogs':
      return nameList('catalog', matching([CATALOG], statement.pattern));
    case 'showCurrentDatabase':
      return result('catalog string not null, namespace string not null', [[CATALOG, catalog.currentDatabase]]);
    case 'showDatabases':
      return nameList('namespace', matching(catalog.warehouse.databaseNames(), statement.pattern));
    case 'showTables':
    case 'showViews':
      return showTables(catalog, statement);
    case 'showFunctions':
      return showFunctions(catalog, statement);
    case 'showColumns':
      return nameList('col_name', (await schemaOf(catalog, statement.name)).fieldNames());
    case 'showCreateTable':
      return showCreateTable(catalog, statement.name);
    case 'showPartitions':
      return nameList(
        'partition',
        await listPartitions(catalog, tableFor(catalog, statement.name, 'SHOW PARTITIONS'), statement.partition),
      );
    case 'showProperties':
      return showProperties(catalog, statement.name, statement.key);
    case 'describeTable':
      return describeTable(catalog, statement);
    case 'describeDatabase':
      return describeDatabase(catalog, statement.name, statement.extended);
    case 'describeQuery':
      return describeQuery(catalog, statement.plan);
    case 'set':
      return set(catalog, statement);
    case 'explain':
      return explain(catalog, statement);
    default:
      return undefined;
  }
}

async function perform(catalog: SessionCatalog, statement: Statement, run: ExecuteOptions): Promise<unknown> {
  switch (statement.kind) {
    case 'createView':
      return createView(catalog, statement);
    case 'createTable':
      return createTable(catalog, statement, run);
    case 'createDatabase':
      return createDatabase(catalog, statement);
    case 'insert':
      return insert(catalog, statement, { run });
    case 'dropTable':
    case 'dropView':
      return drop(catalog, statement.name, statement.kind === 'dropTable' ? 'table' : 'view', statement.ifExists);
    case 'dropDatabase':
      return dropDatabase(catalog, statement);
    case 'truncate':
      return truncate(catalog, statement.name, statement.partition);
    case 'alter':
      return alter(catalog, statement);
    case 'alterDatabase':
      return alterDatabase(catalog, statement);
    case 'setCatalog':
      return checkCatalog(statement.name);
    case 'use':
      return use(catalog, statement.name);
    case 'cache':
      return cacheTable(catalog, statement, run);
    case 'uncache':
      return (
        (!statement.ifExists || catalog.temporary(statement.name) || catalog.stored(statement.name)) &&
        uncache(catalog, statement.name)
      );
    case 'clearCache':
      return clearCache(catalog);
    case 'refresh':
      catalog.lookUp(statement.name);
      return catalog.session.sources.refresh();
    case 'refreshPath':
      catalog.session.sources.refresh();
      return refreshCache(catalog);
    case 'reset':
      return reset(catalog, statement.key);
  }
}

/** The table or stored view whose rows a statement may change. Dropping one sees to the cache itself. */
function changedName(statement: Statement): Name | undefined {
  if (statement.kind === 'insert') return statement.table;
  if (statement.kind === 'createView') return statement.scope === 'persistent' ? statement.name : undefined;
  const changes =
    statement.kind === 'createTable' ||
    statement.kind === 'truncate' ||
    statement.kind === 'alter' ||
    statement.kind === 'refresh';
  return changes ? statement.name : undefined;
}

/** Gives a plan of the statement's result. */
export function runStatement(
  text: string,
  parameters: SqlParameters | undefined,
  { catalog }: Session,
  run: ExecuteOptions,
): Promise<Plan> {
  return withFileErrors(async () => {
    const statement = parseStatement(text, parameters);
    if (statement.kind === 'vacuum' || statement.kind === 'describeHistory') return maintain(catalog, statement, run);
    const rows = await answer(catalog, statement);
    if (rows) return rows;
    await perform(catalog, statement, run);
    const changed = changedName(statement);
    if (changed) await refreshCache(catalog, changed);
    return { kind: 'local', schema: new StructType(), batches: [] };
  });
}

/** `saveAsTable` and `insertInto`. */
export function runTableWrite(write: Write, name: Name, { catalog }: Session, run: ExecuteOptions): Promise<void> {
  return withFileErrors(async () => {
    await writeTable(catalog, write, name, run);
    await refreshCache(catalog, name);
  });
}

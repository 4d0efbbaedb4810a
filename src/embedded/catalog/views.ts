/** Makes and drops views: temporary, global temporary and stored. */
import { SparkError } from '../../core/errors.ts';
import { StructField, StructType } from '../../core/types.ts';
import { type CreateView, type Name, parseTableName, type QueryText } from '../../parser/index.ts';
import type { Command } from '../../plan/command.ts';
import type { Plan } from '../../plan/plan.ts';
import { refreshCache, uncache } from './caching.ts';
import { alreadyExists, checkDistinct, newId } from './checks.ts';
import { GLOBAL_TEMP, shown, type TableId, type TemporaryView, type ViewEntry } from './entries.ts';
import { qualify, tableNodes } from './references.ts';
import { type SessionCatalog, viewKey } from './session-catalog.ts';
import { viewQuery } from './stored-plans.ts';

function referencesOf(catalog: SessionCatalog, name: Name): readonly Name[] {
  const temporary = catalog.temporary(name);
  if (temporary) return temporary.references;
  const entry = catalog.stored(name)?.entry;
  return entry?.kind === 'view' ? tableNodes(viewQuery(entry)).map((node) => node.name) : [];
}

export function checkNotRecursive(catalog: SessionCatalog, view: Name, references: readonly Name[]): void {
  const keyOf = (name: Name): string => viewKey(name.slice(-2));
  const reached = new Map(references.map((name) => [keyOf(name), name]));
  for (const [key, name] of reached) {
    if (key === keyOf(view)) throw new SparkError('RECURSIVE_VIEW', `The view ${shown(view)} would read from itself.`);
    for (const inner of referencesOf(catalog, name)) reached.set(keyOf(inner), inner);
  }
}

function checkFree(catalog: SessionCatalog, name: Name): void {
  if (!catalog.temporary(name)) return;
  throw new SparkError('TEMP_TABLE_OR_VIEW_ALREADY_EXISTS', `There is already a temporary view ${shown(name)}.`);
}

async function putTemporaryView(catalog: SessionCatalog, name: Name, view: TemporaryView | undefined): Promise<void> {
  const key = viewKey(name);
  if (view) catalog.storeOf(name).set(key, view);
  else catalog.storeOf(name).delete(key);
  // Frames have pinned the view that they read. Only other views look it up again.
  const views = [...catalog.local.values(), ...catalog.global.values()];
  if (views.some(({ references }) => references.some((each) => viewKey(each) === key)))
    await refreshCache(catalog, name);
}

export async function dropTemporaryView(catalog: SessionCatalog, name: Name): Promise<void> {
  await uncache(catalog, name);
  await putTemporaryView(catalog, name, undefined);
}

export async function renameTemporaryView(
  catalog: SessionCatalog,
  from: Name,
  view: TemporaryView,
  to: Name,
): Promise<void> {
  if (to.length > 1 && viewKey(to.slice(0, -1)) !== viewKey(from.slice(0, -1))) {
    throw new SparkError('TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS', 'A temporary view belongs to no database.');
  }
  const name = [...from.slice(0, -1), to.at(-1)!];
  checkFree(catalog, name);
  checkNotRecursive(catalog, name, view.references);
  await putTemporaryView(catalog, from, undefined);
  await putTemporaryView(catalog, name, { ...view, name: to.at(-1)! });
}

/** A frame has pinned the views that it reads, so its view refers to no names. */
export async function createFrameView(
  catalog: SessionCatalog,
  command: Command & { kind: 'createView' },
): Promise<void> {
  const name = temporaryName(command.name, command.global);
  if (!command.replace) checkFree(catalog, name);
  await catalog.schemaOf(command.input);
  await putTemporaryView(catalog, name, { kind: 'temporary', name: name.at(-1)!, plan: command.input, references: [] });
}

function temporaryName(text: string, global: boolean): Name {
  let parts: Name;
  try {
    parts = parseTableName(text);
  } catch (cause) {
    const message = `${JSON.stringify(text)} is not a name for a view. Put an unusual name in backticks.`;
    throw new SparkError('INVALID_VIEW_NAME', message, { cause });
  }
  if (parts.length === 1) return global ? [GLOBAL_TEMP, ...parts] : parts;
  throw new SparkError(
    'TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS',
    `A temporary view belongs to no database, unlike ${shown(parts)}.`,
  );
}

type Definition = Pick<CreateView, 'name' | 'query' | 'columns'>;

/** The schema of the query, and that of the view. */
async function schemas(
  catalog: SessionCatalog,
  { name, query, columns }: Definition,
): Promise<[StructType, StructType]> {
  const own = await catalog.schemaOf(query.plan);
  if (columns && columns.length !== own.fields.length) {
    const reason = columns.length < own.fields.length ? 'TOO_MANY_DATA_COLUMNS' : 'NOT_ENOUGH_DATA_COLUMNS';
    const message = `The view ${shown(name)} names ${columns.length} columns, and its query has ${own.fields.length}.`;
    throw new SparkError(`CREATE_VIEW_COLUMN_ARITY_MISMATCH.${reason}`, message);
  }
  const fields = own.fields.map((field, index) => {
    const { name = field.name, comment = field.metadata?.comment } = columns?.[index] ?? {};
    return new StructField(name, field.dataType, field.nullable, comment === undefined ? undefined : { comment });
  });
  return [own, new StructType(fields)];
}

/** As in Spark, a view of SQL looks its names up again at each use. */
export async function defineTemporaryView(catalog: SessionCatalog, definition: Definition): Promise<void> {
  const { name, query, columns } = definition;
  const [, schema] = await schemas(catalog, definition);
  checkDistinct(catalog, schema.fieldNames());
  const nodes = tableNodes(query.plan);
  qualify(
    nodes.filter((node) => !catalog.temporary(node.name)),
    catalog.currentDatabase,
  );
  const references = nodes.map((node) => node.name);
  checkNotRecursive(catalog, name, references);
  const plan: Plan = columns ? { kind: 'nameColumns', input: query.plan, names: schema.fieldNames() } : query.plan;
  const comments = columns?.map(({ comment }) => comment);
  await putTemporaryView(catalog, name, { kind: 'temporary', name: name.at(-1)!, plan, references, comments });
}

export async function storedView(
  catalog: SessionCatalog,
  id: TableId,
  query: QueryText,
  columns?: CreateView['columns'],
): Promise<Omit<ViewEntry, 'properties'>> {
  const name = [id.database, id.name];
  const [own, schema] = await schemas(catalog, { name, query, columns });
  checkDistinct(catalog, schema.fieldNames());
  const nodes = tableNodes(query.plan);
  const temporary = nodes.find((node) => catalog.temporary(node.name));
  if (temporary) {
    const message = `The view ${shown(id)} would outlive the temporary view ${shown(temporary.name)} that it reads.`;
    throw new SparkError('INVALID_TEMP_OBJ_REFERENCE', message);
  }
  qualify(nodes, catalog.currentDatabase);
  checkNotRecursive(
    catalog,
    name,
    nodes.map((node) => node.name),
  );
  return { kind: 'view', schema, text: query.text, database: catalog.currentDatabase, queryColumns: own.fieldNames() };
}

export async function createView(catalog: SessionCatalog, statement: CreateView): Promise<void> {
  const { scope, replace, comment, properties } = statement;
  if (scope !== 'persistent') {
    const name = scope === 'global' ? [GLOBAL_TEMP, ...statement.name] : statement.name;
    if (!replace) checkFree(catalog, name);
    return defineTemporaryView(catalog, { ...statement, name });
  }
  const id = newId(catalog, statement.name);
  const existing = catalog.warehouse.entry(id);
  if (existing && statement.ifNotExists) return;
  if (existing?.kind === 'table' && replace) {
    throw new SparkError('EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE', `A view cannot replace the table ${shown(id)}.`);
  }
  if (existing && !replace) throw alreadyExists(id);
  const view = await storedView(catalog, id, statement.query, statement.columns);
  if (!catalog.warehouse.saveEntry(id, { ...view, comment, properties }, !existing) && !statement.ifNotExists) {
    throw alreadyExists(id);
  }
}

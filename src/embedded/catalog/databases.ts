/** Makes, changes and drops databases. */
import { rmdir } from 'node:fs/promises';
import { SparkError } from '../../core/errors.ts';
import { quoteName } from '../../core/types.ts';
import type { CreateDatabase, Name, Statement } from '../../parser/index.ts';
import { localPath } from '../files/paths.ts';
import { CATALOG, DEFAULT_DATABASE, GLOBAL_TEMP } from './entries.ts';
import type { SessionCatalog } from './session-catalog.ts';
import { dropStored } from './tables.ts';

export function createDatabase(catalog: SessionCatalog, statement: CreateDatabase): void {
  const { comment, properties, location } = statement;
  const name = catalog.databaseName(statement.name);
  if (name === GLOBAL_TEMP)
    throw new SparkError('_LEGACY_ERROR_TEMP_1066', `${GLOBAL_TEMP} is kept for global temporary views.`);
  const entry = { comment, properties, location: location === undefined ? undefined : localPath(location) };
  if ((name !== DEFAULT_DATABASE && catalog.warehouse.saveDatabase(name, entry, true)) || statement.ifNotExists) return;
  throw new SparkError('SCHEMA_ALREADY_EXISTS', `There is already a database ${quoteName(name)}.`);
}

export function alterDatabase(
  catalog: SessionCatalog,
  { name, properties }: Statement & { kind: 'alterDatabase' },
): void {
  const database = catalog.existingDatabase(name);
  const entry = catalog.warehouse.database(database)!;
  catalog.warehouse.saveDatabase(database, { ...entry, properties: { ...entry.properties, ...properties } });
}

export async function dropDatabase(
  catalog: SessionCatalog,
  { name, ifExists, cascade }: Statement & { kind: 'dropDatabase' },
): Promise<void> {
  const { warehouse } = catalog;
  if (ifExists && !warehouse.database(catalog.databaseName(name))) return;
  const database = catalog.existingDatabase(name);
  if (database === DEFAULT_DATABASE)
    throw new SparkError('UNSUPPORTED_FEATURE.DROP_DATABASE', 'The default database cannot be dropped.');
  const tables = warehouse.entryNames(database);
  if (tables.length > 0 && !cascade) {
    throw new SparkError(
      'SCHEMA_NOT_EMPTY',
      `The database ${quoteName(database)} has tables or views. CASCADE drops them too.`,
    );
  }
  for (const table of tables) await dropStored(catalog, catalog.stored([database, table])!);
  const folder = warehouse.databaseFolder(database);
  warehouse.removeDatabase(database);
  // Files that belong to no managed table are not ours to delete, so a folder with any of them stays.
  await rmdir(folder).catch(() => {});
}

export function use(catalog: SessionCatalog, name: Name): void {
  if (name.length > 1 || name[0].toLowerCase() !== CATALOG) catalog.currentDatabase = catalog.existingDatabase(name);
}

export function checkCatalog(name: string): void {
  if (name.toLowerCase() === CATALOG) return;
  throw new SparkError(
    'CATALOG_NOT_FOUND',
    `There is no catalog ${quoteName(name)}: the embedded engine has only ${CATALOG}.`,
  );
}

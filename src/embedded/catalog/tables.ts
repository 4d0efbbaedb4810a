/** Makes, empties and drops tables. */

import { readdir, rmdir } from 'node:fs/promises';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { textSetting } from '../../core/settings.ts';
import { asNullable, containsType } from '../../core/type-traits.ts';
import { type DataType, quoteName, type StructField, StructType } from '../../core/types.ts';
import type { ExecuteOptions } from '../../engine/engine.ts';
import { locationOf as absolute, type FileSystem, fileSystemOf, nameOf } from '../../engine/file-system.ts';
import { isTableFormat } from '../../engine/table-format.ts';
import type { CreateTable, Insert, Name, PartitionSpec } from '../../parser/index.ts';
import type { Write } from '../../plan/command.ts';
import type { Plan } from '../../plan/plan.ts';
import { isFileFormat } from '../files/formats.ts';
import { ignoreMissing } from '../files/paths.ts';
import { canStore, castTo, defaultValue } from './assignment.ts';
import { refreshCache } from './caching.ts';
import { alreadyExists, checkDistinct, checkPlainFiles, columnIndex, newId, tableFor } from './checks.ts';
import { shown, type TableEntry, type TableId } from './entries.ts';
import { insert, insertRows, writeRows } from './insert.ts';
import { dropPartitions } from './partitions.ts';
import type { SessionCatalog, Stored } from './session-catalog.ts';
import { locationOf, noRows } from './stored-plans.ts';
import { dropTemporaryView } from './views.ts';
import { removeFolder } from './warehouse.ts';

const DEFAULT_FORMAT = textSetting('spark.sql.sources.default', 'parquet');

/** These keep their rows in another system. */
const PATHLESS_FORMATS = new Set(['jdbc', 'mongodb', 'kafka']);

/** The mode holds for this one write, whatever the session's `partitionOverwriteMode`. */
const WHOLE_TABLE = { partitionoverwritemode: 'static' };

const NEW_TABLE = { ...WHOLE_TABLE, overwriteschema: 'true' };

async function checkDefault(catalog: SessionCatalog, field: StructField): Promise<void> {
  const value = defaultValue(field);
  const select = (...items: (typeof value)[]): Plan => ({ kind: 'project', input: { kind: 'oneRow' }, select: items });
  const invalid = (reason: string, problem: string, cause?: unknown): SparkError =>
    new SparkError(`INVALID_DEFAULT_VALUE.${reason}`, `The DEFAULT of ${quoteName(field.name)} ${problem}.`, { cause });
  const { fields } = await catalog.schemaOf(select(value)).catch((cause) => {
    throw invalid('UNRESOLVED_EXPRESSION', 'should be a constant expression', cause);
  });
  if (!canStore(fields[0].dataType, field.dataType)) throw invalid('DATA_TYPE', `should be ${field.dataType.sql()}`);
  await catalog.rowsOf(select(castTo(value, field))).catch((cause) => {
    throw invalid('DATA_TYPE', `does not fit ${field.dataType.sql()}`, cause);
  });
}

export async function checkColumns(catalog: SessionCatalog, fields: readonly StructField[]): Promise<void> {
  checkDistinct(
    catalog,
    fields.map(({ name }) => name),
  );
  for (const field of fields) {
    // Spark pads a CHAR in every comparison, which a plain string column would silently not do.
    const unsupported = (type: DataType): boolean =>
      type.kind === 'string' && type.limit !== undefined && (type.limit.kind === 'char' || type !== field.dataType);
    if (containsType(field.dataType, unsupported)) {
      throw notImplemented(`CHAR, or VARCHAR inside another type, as in the column ${quoteName(field.name)},`);
    }
    if (field.metadata?.CURRENT_DEFAULT !== undefined) await checkDefault(catalog, field);
  }
}

function partitionsLast(
  catalog: SessionCatalog,
  schema: StructType,
  names: readonly string[],
): Pick<TableEntry, 'schema' | 'partitionBy'> {
  checkDistinct(catalog, names);
  const { fields } = asNullable(schema);
  const partitions = names.map((name) => {
    const field = fields[columnIndex(catalog, schema.fieldNames(), name)];
    if (field) return field;
    throw new SparkError('COLUMN_NOT_DEFINED_IN_TABLE', `There is no column ${quoteName(name)} to partition by.`);
  });
  if (partitions.length > 0 && partitions.length === fields.length) {
    throw new SparkError(
      'ALL_PARTITION_COLUMNS_NOT_ALLOWED',
      'Partitioning by every column leaves nothing for the files.',
    );
  }
  const ordered = [...fields.filter((field) => !partitions.includes(field)), ...partitions];
  return { schema: new StructType(ordered), partitionBy: partitions.map(({ name }) => name) };
}

/** The partition columns of files that are there already: those of the first chain of `column=value` folders. */
async function folderColumns(folder: string, files: FileSystem): Promise<string[]> {
  const name = (await files.list(folder)).map(({ location }) => nameOf(location)).find((each) => /^[^.].*=/.test(each));
  return name ? [name.slice(0, name.indexOf('=')), ...(await folderColumns(`${folder}/${name}`, files))] : [];
}

/** These would have to reach the table's log, where other programs look for them. */
function checkPlainDefinition({ schema, properties }: CreateTable): void {
  const property = Object.keys(properties).find((key) => /^delta\./i.test(key));
  if (property) throw notImplemented(`Creating a Delta table with the property ${property}`);
  const field = schema?.fields.find(({ nullable }) => !nullable);
  if (field) throw notImplemented(`Creating a Delta table with the NOT NULL column ${quoteName(field.name)}`);
}

async function describedTable(catalog: SessionCatalog, statement: CreateTable): Promise<TableEntry> {
  const { path, ...own } = statement.options;
  const { comment, properties, like, query } = statement;
  if (path !== undefined && statement.location !== undefined) {
    throw new SparkError('_LEGACY_ERROR_TEMP_0032', 'Give either LOCATION or the option path, not both.');
  }
  const model = like && !catalog.temporary(like) ? catalog.stored(like)?.entry : undefined;
  const template = model?.kind === 'table' ? model : undefined;
  const format = (statement.format ?? template?.format ?? catalog.settings.read(DEFAULT_FORMAT)).toLowerCase();
  const given = statement.location ?? path;
  const location = given === undefined ? undefined : absolute(given);
  const external = location !== undefined || PATHLESS_FORMATS.has(format);
  const options = { ...(template?.format === format && template.options), ...own };
  const existing: Plan = { kind: 'read', format, paths: location ? [location] : [], options };
  if (!statement.schema && !query && !like && !external) {
    throw new SparkError(
      'UNABLE_TO_INFER_SCHEMA',
      'A table needs columns, a query or a LOCATION to take its schema from.',
    );
  }
  const schema =
    statement.schema ??
    template?.schema ??
    (await catalog.schemaOf(query ?? (like ? { kind: 'table', name: like } : existing)));
  await checkColumns(catalog, schema.fields);
  if (isTableFormat(format)) checkPlainDefinition(statement);
  let partitionBy = template?.partitionBy ?? statement.partitionBy;
  if (partitionBy.length === 0 && location && !query && isFileFormat(format))
    partitionBy = await folderColumns(location, await fileSystemOf(location, catalog));
  return {
    kind: 'table',
    ...partitionsLast(catalog, schema, partitionBy),
    // A table with a log keeps its columns where they were declared.
    ...(isTableFormat(format) && { schema: asNullable(schema) }),
    format,
    options,
    external,
    location,
    comment,
    properties,
  };
}

/** Dropping a managed table deletes its folder, so it must not take over files that were there before. */
export async function claimFolder(catalog: SessionCatalog, id: TableId): Promise<void> {
  const folder = catalog.warehouse.tableFolder(id);
  await rmdir(folder).catch((error) => {
    if (error.code === 'ENOENT') return;
    if (!['ENOTEMPTY', 'EEXIST', 'ENOTDIR'].includes(error.code)) throw error;
    const message = `The table ${shown(id)} needs the folder ${folder}, which holds files. Remove it, or give it as LOCATION.`;
    throw new SparkError('LOCATION_ALREADY_EXISTS', message);
  });
}

async function fill(
  catalog: SessionCatalog,
  table: Stored<TableEntry>,
  query: Plan,
  replace: boolean,
  run: ExecuteOptions,
): Promise<void> {
  const { entry } = table;
  const location = locationOf(catalog.warehouse, table.id, entry);
  const isVacant = entry.external && location && (await readdir(location).catch(ignoreMissing))?.length === 0;
  const select = entry.schema.fields.map(({ name }) => ({ kind: 'column', parts: [name] }) as const);
  const options = isTableFormat(entry.format) ? NEW_TABLE : isFileFormat(entry.format) ? WHOLE_TABLE : undefined;
  const mode = replace ? 'overwrite' : isVacant ? 'append' : 'error';
  await writeRows(catalog, table, { kind: 'project', input: query, select }, mode, { run, options });
}

/** The rows are written before the catalog changes, so a failure leaves what was there. */
async function putTable(
  catalog: SessionCatalog,
  id: TableId,
  statement: CreateTable,
  run: ExecuteOptions,
): Promise<void> {
  const { warehouse } = catalog;
  const old = warehouse.entry(id);
  if (old && statement.ifNotExists) return;
  if (old && (!statement.replace || old.kind === 'view')) throw alreadyExists(id);
  const entry = await describedTable(catalog, statement);
  const oldFolder = old?.kind === 'table' && !old.external ? warehouse.tableFolder(id) : undefined;
  if (!entry.external && !oldFolder) await claimFolder(catalog, id);
  if (statement.query) await fill(catalog, { id, entry }, statement.query, statement.replace, run);
  else if (!entry.external) {
    // Writing no rows checks the format, its options and the types.
    await fill(catalog, { id, entry }, noRows(entry), statement.replace, run);
  } else if (isTableFormat(entry.format) && (statement.schema || statement.like)) {
    await writeRows(catalog, { id, entry }, noRows(entry), statement.replace ? 'overwrite' : 'ignore', {
      run,
      options: NEW_TABLE,
    });
  }
  if (!warehouse.saveEntry(id, entry, !old) && !statement.ifNotExists) throw alreadyExists(id);
  const movedOut = oldFolder && entry.external && !`${entry.location}/`.startsWith(`${oldFolder}/`);
  if (movedOut) await removeFolder(oldFolder);
}

export function createTable(catalog: SessionCatalog, statement: CreateTable, run: ExecuteOptions): Promise<void> {
  if (statement.replace && statement.format !== 'delta') {
    const message = 'A table of plain files cannot be replaced by CREATE. Use INSERT OVERWRITE, or drop it first.';
    throw new SparkError('UNSUPPORTED_FEATURE.TABLE_OPERATION', message);
  }
  return putTable(catalog, newId(catalog, statement.name), statement, run);
}

async function append(
  catalog: SessionCatalog,
  table: Stored<TableEntry>,
  write: Write,
  statement: Insert,
  run: ExecuteOptions,
): Promise<void> {
  const { id, entry } = table;
  const { path } = write.options;
  const mismatch = (what: string, own: unknown): SparkError =>
    new SparkError(
      'INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA',
      `The ${what} of ${shown(id)} is ${own}, and the write has another.`,
    );
  if (write.format && write.format.toLowerCase() !== entry.format) throw mismatch('format', entry.format);
  if (
    write.partitionBy.length > 0 &&
    String(write.partitionBy).toLowerCase() !== String(entry.partitionBy).toLowerCase()
  ) {
    throw mismatch('partitioning', `(${entry.partitionBy.join(', ')})`);
  }
  const location = locationOf(catalog.warehouse, id, entry);
  if (path !== undefined && absolute(path) !== location) throw mismatch('location', location);
  const { length } = (await catalog.schemaOf(write.input)).fields;
  if (length < entry.schema.fields.length) throw mismatch('number of columns', entry.schema.fields.length);
  return insertRows(catalog, table, { ...statement, byName: true }, { run });
}

/** `saveAsTable` and `insertInto`. */
export function writeTable(catalog: SessionCatalog, write: Write, name: Name, run: ExecuteOptions): Promise<void> {
  const { input: query, mode, format, options, partitionBy } = write;
  if (mode === 'upsert') throw notImplemented('The mode upsert, for a table of the catalog,');
  const rows: Insert = {
    kind: 'insert',
    table: name,
    overwrite: mode === 'overwrite',
    partition: [],
    byName: false,
    query,
  };
  if (write.target.kind === 'insertInto') {
    // The table is read with its own options, so it must be written with them.
    const { partitionoverwritemode } = options;
    const kept = partitionoverwritemode === undefined ? undefined : { partitionoverwritemode };
    if (partitionBy.length === 0) return insert(catalog, rows, { run, options: kept });
    throw new SparkError('_LEGACY_ERROR_TEMP_1309', 'insertInto takes no partitionBy: the table has its own.');
  }
  const id = newId(catalog, name);
  if (mode === 'append' && catalog.warehouse.entry(id)) {
    return append(catalog, tableFor(catalog, [id.database, id.name], 'saveAsTable'), write, rows, run);
  }
  const how = { replace: mode === 'overwrite', ifNotExists: mode === 'ignore' };
  return putTable(
    catalog,
    id,
    { kind: 'createTable', name, ...how, format, options, partitionBy, properties: {}, query },
    run,
  );
}

export async function truncate(catalog: SessionCatalog, name: Name, partition: PartitionSpec): Promise<void> {
  const table = tableFor(catalog, name, 'TRUNCATE TABLE');
  if (table.entry.external) {
    throw new SparkError(
      '_LEGACY_ERROR_TEMP_1266',
      `${shown(table.id)} is an external table, which TRUNCATE leaves alone.`,
    );
  }
  checkPlainFiles(table.entry, 'TRUNCATE');
  if (partition.length > 0)
    await dropPartitions(catalog, table, [partition], partition.length < table.entry.partitionBy.length);
  else await fill(catalog, table, noRows(table.entry), true, {});
}

export async function dropStored(catalog: SessionCatalog, { id, entry }: Stored): Promise<void> {
  catalog.warehouse.removeEntry(id);
  await refreshCache(catalog, [id.name]);
  if (entry.kind === 'table' && !entry.external) await removeFolder(catalog.warehouse.tableFolder(id));
}

/** Either statement drops a temp view, as in Spark. */
export async function drop(
  catalog: SessionCatalog,
  name: Name,
  kind: 'table' | 'view',
  ifExists: boolean,
): Promise<void> {
  if (catalog.temporary(name)) return dropTemporaryView(catalog, name);
  const stored = catalog.stored(name);
  if (!stored && ifExists) return;
  if (!stored) throw catalog.notFound(name);
  const actual = stored.entry.kind;
  if (actual === kind) return dropStored(catalog, stored);
  throw new SparkError(
    'WRONG_COMMAND_FOR_OBJECT_TYPE',
    `${shown(name)} is a ${actual}. Use DROP ${actual.toUpperCase()}.`,
  );
}

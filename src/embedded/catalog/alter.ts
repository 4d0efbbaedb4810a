/** ALTER TABLE and ALTER VIEW. */

import { rename } from 'node:fs/promises';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { asNullable } from '../../core/type-traits.ts';
import { quoteName, StructField, StructType } from '../../core/types.ts';
import { isTableFormat } from '../../engine/table-format.ts';
import type { Alteration, Name, Statement } from '../../parser/index.ts';
import { alreadyExists, checkDistinct, columnIndex, newId, tableFor } from './checks.ts';
import { type Entry, shown, type TableEntry } from './entries.ts';
import { dropPartitions } from './partitions.ts';
import { tableNodes } from './references.ts';
import type { SessionCatalog, Stored } from './session-catalog.ts';
import { viewQuery } from './stored-plans.ts';
import { checkColumns, claimFolder } from './tables.ts';
import { checkNotRecursive, defineTemporaryView, renameTemporaryView, storedView } from './views.ts';

/** At each step, one of the two names has all the rows. */
async function renameStored(catalog: SessionCatalog, { id, entry }: Stored, to: Name): Promise<void> {
  const { warehouse } = catalog;
  const target = newId(catalog, to.length === 1 ? [id.database, ...to] : to);
  if (target.database !== id.database) {
    throw new SparkError('_LEGACY_ERROR_TEMP_1073', `A rename cannot move ${shown(id)} to another database.`);
  }
  if (warehouse.entry(target)) throw alreadyExists(target);
  if (entry.kind === 'view') {
    checkNotRecursive(
      catalog,
      [target.database, target.name],
      tableNodes(viewQuery(entry)).map(({ name }) => name),
    );
  }
  const managed = entry.kind === 'table' && !entry.external;
  if (managed) await claimFolder(catalog, target);
  if (!warehouse.saveEntry(target, entry, true)) throw alreadyExists(target);
  if (managed) {
    await rename(warehouse.tableFolder(id), warehouse.tableFolder(target)).catch((error) => {
      warehouse.removeEntry(target);
      throw error;
    });
  }
  warehouse.removeEntry(id);
}

async function withColumns(catalog: SessionCatalog, table: TableEntry, added: readonly StructField[]): Promise<Entry> {
  // Only files that name their columns can leave the new ones out.
  if (table.format !== 'parquet' && table.format !== 'json')
    throw notImplemented(`Adding a column to a ${table.format} table`);
  if (added.some(({ metadata }) => metadata?.CURRENT_DEFAULT !== undefined))
    throw notImplemented('Adding a column with a DEFAULT');
  await checkColumns(catalog, added);
  const { fields } = table.schema;
  const schema = asNullable(new StructType(fields.toSpliced(fields.length - table.partitionBy.length, 0, ...added)));
  checkDistinct(catalog, schema.fieldNames());
  return { ...table, schema };
}

function withComment(catalog: SessionCatalog, { id, entry }: Stored, column: string, comment: string): Entry {
  const index = columnIndex(catalog, entry.schema.fieldNames(), column);
  if (index < 0)
    throw new SparkError('UNRESOLVED_COLUMN.WITHOUT_SUGGESTION', `${shown(id)} has no column ${quoteName(column)}.`);
  const { name, dataType, nullable, metadata } = entry.schema.fields[index];
  const field = new StructField(name, dataType, nullable, { ...metadata, comment });
  return { ...entry, schema: new StructType(entry.schema.fields.with(index, field)) };
}

async function changed(
  catalog: SessionCatalog,
  stored: Stored,
  change: Exclude<Alteration, { kind: 'rename' | 'dropPartitions' }>,
): Promise<Entry> {
  const { id, entry } = stored;
  switch (change.kind) {
    case 'addColumns':
      return withColumns(catalog, entry as TableEntry, change.columns);
    case 'commentColumn':
      return withComment(catalog, stored, change.column, change.comment);
    case 'setProperties': {
      const { comment = entry.comment, ...properties } = change.properties;
      return { ...entry, comment, properties: { ...entry.properties, ...properties } };
    }
    case 'unsetProperties': {
      const kept = Object.entries(entry.properties).filter(([key]) => !change.keys.includes(key));
      return {
        ...entry,
        comment: change.keys.includes('comment') ? undefined : entry.comment,
        properties: Object.fromEntries(kept),
      };
    }
    case 'setQuery':
      return { ...entry, ...(await storedView(catalog, id, change.query)) };
  }
}

export async function alter(
  catalog: SessionCatalog,
  { target, name, change }: Statement & { kind: 'alter' },
): Promise<void> {
  const found = catalog.lookUp(name);
  if (!('id' in found)) {
    if (change.kind === 'rename') return renameTemporaryView(catalog, name, found, change.to);
    if (change.kind === 'setQuery') return defineTemporaryView(catalog, { name, query: change.query });
    throw new SparkError(
      'EXPECT_PERMANENT_VIEW_NOT_TEMP',
      `${shown(name)} is a temporary view, which has only a name and a query.`,
    );
  }
  const { kind } = found.entry;
  if (kind !== target) {
    const condition = `EXPECT_${target}_NOT_${kind}.USE_ALTER_${kind}`.toUpperCase();
    throw new SparkError(condition, `${shown(name)} is a ${kind}. Use ALTER ${kind.toUpperCase()}.`);
  }
  if (change.kind === 'rename') return renameStored(catalog, found, change.to);
  if (found.entry.kind === 'table' && isTableFormat(found.entry.format))
    throw notImplemented('ALTER TABLE of a Delta table, other than RENAME,');
  if (change.kind === 'dropPartitions') {
    const table = tableFor(catalog, name, 'DROP PARTITION');
    // Spark would keep the files and forget the partition, but here the folders are the only record of it.
    if (table.entry.external) throw notImplemented('DROP PARTITION on an external table');
    return dropPartitions(catalog, table, change.partitions, change.ifExists);
  }
  catalog.warehouse.saveEntry(found.id, await changed(catalog, found, change));
}

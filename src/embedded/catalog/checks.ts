/** The refusals that several statements share. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { CASE_SENSITIVE } from '../../core/settings.ts';
import { quoteName } from '../../core/types.ts';
import type { Name } from '../../parser/index.ts';
import { isFileFormat } from '../files/formats.ts';
import { shown, type TableEntry, type TableId } from './entries.ts';
import type { SessionCatalog, Stored } from './session-catalog.ts';
import { checkName } from './warehouse.ts';

/** The position of a column among these names, or -1. */
export function columnIndex(catalog: SessionCatalog, names: readonly string[], name: string): number {
  if (catalog.settings.read(CASE_SENSITIVE)) return names.indexOf(name);
  return names.findIndex((each) => each.toLowerCase() === name.toLowerCase());
}

export function checkDistinct(catalog: SessionCatalog, names: readonly string[]): void {
  const exact = catalog.settings.read(CASE_SENSITIVE);
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(exact ? name : name.toLowerCase()).size);
  if (repeated === undefined) return;
  throw new SparkError('COLUMN_ALREADY_EXISTS', `Two columns are named ${quoteName(repeated)}. Rename one of them.`);
}

export function alreadyExists(id: TableId): SparkError {
  return new SparkError('TABLE_OR_VIEW_ALREADY_EXISTS', `There is already a table or view ${shown(id)}.`);
}

/** The id for a new table or view, in a database that exists. */
export function newId(catalog: SessionCatalog, name: Name): TableId {
  const id = catalog.idOf(name);
  checkName(id.name);
  catalog.existingDatabase([id.database]);
  return id;
}

/** The table that a statement needs. */
export function tableFor(catalog: SessionCatalog, name: Name, statement: string): Stored<TableEntry> {
  const found = catalog.lookUp(name);
  if ('entry' in found && found.entry.kind === 'table') return { id: found.id, entry: found.entry };
  throw new SparkError(
    'EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE',
    `${statement} takes a table, and ${shown(name)} is a view.`,
  );
}

export function checkPlainFiles({ format }: TableEntry, statement: string): void {
  if (!isFileFormat(format)) throw notImplemented(`${statement} on a table of the format ${format}`);
}

/** Adds rows to a table, or replaces its rows. */

import { notImplemented, SparkError } from '../../core/errors.ts';
import { nearest } from '../../core/suggest.ts';
import { quoteName, type StructField } from '../../core/types.ts';
import type { ExecuteOptions } from '../../engine/engine.ts';
import { OVERWRITE_MODE } from '../../engine/overwrite-mode.ts';
import { isTableFormat } from '../../engine/table-format.ts';
import type { Insert } from '../../parser/index.ts';
import { alias, column } from '../../plan/build.ts';
import type { SaveMode } from '../../plan/command.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Options, Plan } from '../../plan/plan.ts';
import { assignable, castTo, defaultValue } from './assignment.ts';
import { checkDistinct, checkPlainFiles, columnIndex, tableFor } from './checks.ts';
import { shown, type TableEntry } from './entries.ts';
import { folderNames, staticValues } from './partitions.ts';
import type { SessionCatalog, Stored } from './session-catalog.ts';
import { locationOf } from './stored-plans.ts';

type Table = Stored<TableEntry>;

export interface InsertOptions {
  readonly run: ExecuteOptions;
  /** A writer's options, on top of the table's own. */
  readonly options?: Options;
}

/** Writes rows that have exactly the table's columns. `folders` leads to a partition, whose columns they then lack. */
export async function writeRows(
  catalog: SessionCatalog,
  { id, entry }: Table,
  input: Plan,
  mode: SaveMode,
  { run, options }: InsertOptions,
  folders: readonly string[] = [],
): Promise<void> {
  const location = locationOf(catalog.warehouse, id, entry);
  const target = { kind: 'path', path: location && [location, ...folders].join('/') } as const;
  const layout = {
    format: entry.format,
    options: { ...entry.options, ...options },
    partitionBy: entry.partitionBy.slice(folders.length),
  };
  await catalog.session.sources.write({ kind: 'write', input, mode, target, ...layout }, run);
}

function isDefaultKeyword(value: Expression): boolean {
  return value.kind === 'column' && value.parts.length === 1 && value.parts[0].toLowerCase() === 'default';
}

/** The word DEFAULT in VALUES, or in a SELECT with no FROM, stands for the default of the column in its place. */
function withDefaults(query: Plan, targets: readonly StructField[]): Plan {
  const filled = (row: readonly Expression[]): Expression[] =>
    row.map((value, index) => (isDefaultKeyword(value) && targets[index] ? defaultValue(targets[index]) : value));
  if (query.kind === 'values') return { ...query, rows: query.rows.map(filled) };
  return query.kind === 'project' && query.input.kind === 'oneRow' ? { ...query, select: filled(query.select) } : query;
}

function namedFields(
  catalog: SessionCatalog,
  table: Table,
  open: readonly StructField[],
  names: readonly string[],
  listed: boolean,
): StructField[] {
  checkDistinct(catalog, names);
  const all = table.entry.schema.fieldNames();
  return names.map((name) => {
    const field =
      open[
        columnIndex(
          catalog,
          open.map((each) => each.name),
          name,
        )
      ];
    if (field) return field;
    if (columnIndex(catalog, all, name) >= 0) {
      throw new SparkError(
        'STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST',
        `PARTITION already gives ${quoteName(name)} its value.`,
      );
    }
    const near = nearest(name, all).map(quoteName).join(', ');
    const condition = listed ? 'UNRESOLVED_COLUMN.WITH_SUGGESTION' : 'INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS';
    throw new SparkError(
      condition,
      `${shown(table.id)} has no column ${quoteName(name)}. Did you mean one of ${near}?`,
    );
  });
}

function checkArity({ id }: Table, targets: readonly StructField[], given: number): void {
  if (given === targets.length) return;
  const reason = given > targets.length ? 'TOO_MANY_DATA_COLUMNS' : 'NOT_ENOUGH_DATA_COLUMNS';
  const wanted = targets.map(({ name }) => quoteName(name)).join(', ');
  throw new SparkError(
    `INSERT_COLUMN_ARITY_MISMATCH.${reason}`,
    `${shown(id)} takes ${wanted}, and the rows have ${given} columns.`,
  );
}

/** The query's rows with the table's columns, in the table's order and types. */
async function conformed(
  catalog: SessionCatalog,
  table: Table,
  { query, columns, byName }: Insert,
  statics: readonly (Expression | undefined)[],
): Promise<Plan & { kind: 'project' }> {
  const { fields } = table.entry.schema;
  const staticOf = (index: number): Expression | undefined => statics[index - (fields.length - statics.length)];
  const open = fields.filter((_, index) => !staticOf(index));
  const listed = columns ? namedFields(catalog, table, open, columns, true) : open;
  const input = byName ? query : withDefaults(query, listed);
  const given = await catalog.schemaOf(input);
  const targets = byName ? namedFields(catalog, table, open, given.fieldNames(), false) : listed;
  checkArity(table, targets, given.fields.length);
  const names = targets.map((_, index) => `_${index}`);
  const select = fields.map((field, index) => {
    const source = targets.indexOf(field);
    const value =
      source < 0
        ? defaultValue(field)
        : assignable(
            column(names[source]),
            given.fields[source].dataType,
            field.dataType,
            quoteName(field.name),
            byName,
          );
    return alias(staticOf(index) ?? castTo(value, field), field.name);
  });
  return { kind: 'project', input: { kind: 'nameColumns', input, names }, select };
}

export async function insertRows(
  catalog: SessionCatalog,
  table: Table,
  statement: Insert,
  how: InsertOptions,
): Promise<void> {
  const { entry } = table;
  const statics = staticValues(catalog, table, statement.partition);
  const rows = await conformed(catalog, table, statement, statics);
  const fixed = statics.filter(Boolean).length;
  if (!statement.overwrite || fixed === 0)
    return writeRows(catalog, table, rows, statement.overwrite ? 'overwrite' : 'append', how);

  checkPlainFiles(entry, 'INSERT OVERWRITE of a partition');
  const mode =
    { ...entry.options, ...how.options }.partitionoverwritemode?.toLowerCase() ?? catalog.settings.read(OVERWRITE_MODE);
  if (mode === 'dynamic' && fixed < statics.length) return writeRows(catalog, table, rows, 'overwrite', how);
  if (!statics.slice(0, fixed).every(Boolean)) {
    throw notImplemented('INSERT OVERWRITE with a fixed partition column after one that the rows give');
  }
  // The fixed values name one folder, which is replaced whole.
  const folders = (await folderNames(catalog, entry, statics.slice(0, fixed))) as string[];
  const select = rows.select.toSpliced(rows.select.length - statics.length, fixed);
  await writeRows(catalog, table, { ...rows, select }, 'overwrite', how, folders);
}

/** A table with a log has its columns there, whatever the catalog remembers, and may be named by its path. */
async function targetOf(catalog: SessionCatalog, { table: name, partition }: Insert): Promise<Table> {
  const stored = catalog.isTablePath(name) ? undefined : tableFor(catalog, name, 'INSERT');
  if (stored && !isTableFormat(stored.entry.format)) return stored;
  if (partition.length > 0) throw notImplemented('INSERT with PARTITION into a Delta table');
  const id = stored?.id ?? { database: name[0], name: name[1] };
  const atPath = {
    kind: 'table',
    format: name[0],
    external: true,
    location: name[1],
    options: {},
    properties: {},
  } as const;
  const schema = await catalog.schemaOf({ kind: 'table', name: stored ? [id.database, id.name] : name });
  return { id, entry: { ...(stored?.entry ?? atPath), schema, partitionBy: [] } };
}

export async function insert(catalog: SessionCatalog, statement: Insert, how: InsertOptions): Promise<void> {
  return insertRows(catalog, await targetOf(catalog, statement), statement, how);
}

/** The DESCRIBE statements, with Spark's columns and sections. */

import { SparkError } from '../../core/errors.ts';
import { redacted } from '../../core/secrets.ts';
import { StructField, StructType } from '../../core/types.ts';
import { isTableFormat } from '../../engine/table-format.ts';
import type { Name, Statement } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';
import { columnIndex } from './checks.ts';
import { CATALOG, shown } from './entries.ts';
import { result } from './results.ts';
import type { SessionCatalog, Stored } from './session-catalog.ts';
import { asUri } from './show.ts';
import { locationOf } from './stored-plans.ts';

type Row = readonly (string | null)[];

const COLUMNS = 'col_name string not null, data_type string not null, comment string';
const BLANK = ['', '', ''];

function columnRow({ name, dataType, metadata }: StructField): Row {
  return [name, dataType.simpleString(), metadata?.comment === undefined ? null : String(metadata.comment)];
}

export async function schemaOf(catalog: SessionCatalog, name: Name): Promise<StructType> {
  const found = catalog.isTablePath(name) ? undefined : catalog.lookUp(name);
  // A table's log may have gained columns that the catalog does not know.
  if (!found || ('id' in found && found.entry.kind === 'table' && isTableFormat(found.entry.format)))
    return catalog.schemaOf({ kind: 'table', name });
  if ('id' in found) return found.entry.schema;
  const { fields } = await catalog.schemaOf({ kind: 'table', name });
  const commented = (field: StructField, index: number): StructField =>
    new StructField(field.name, field.dataType, field.nullable, {
      comment: found.comments?.[index] ?? field.metadata?.comment,
    });
  return new StructType(fields.map(commented));
}

function listed(entries: Readonly<Record<string, string>>): string | undefined {
  const items = redacted(Object.entries(entries)).map((pair) => pair.join('='));
  return items.length > 0 ? `[${items.join(', ')}]` : undefined;
}

function details(catalog: SessionCatalog, { id, entry }: Stored): Row[] {
  const table = entry.kind === 'table' ? entry : undefined;
  const view = entry.kind === 'view' ? entry : undefined;
  const location = table && locationOf(catalog.warehouse, id, table);
  const facts = {
    Catalog: CATALOG,
    Database: id.database,
    Table: id.name,
    Type: table ? (table.external ? 'EXTERNAL' : 'MANAGED') : 'VIEW',
    Provider: table?.format,
    Comment: entry.comment,
    'View Text': view?.text,
    'View Catalog and Namespace': view && `${CATALOG}.${view.database}`,
    'Table Properties': listed(entry.properties),
    Location: location && asUri(location),
    'Storage Properties': table && listed(table.options),
  };
  const rows = Object.entries(facts).flatMap(([label, value]) => (value === undefined ? [] : [[label, value, '']]));
  return [BLANK, ['# Detailed Table Information', '', ''], ...rows];
}

function sections(catalog: SessionCatalog, stored: Stored, extended: boolean): Row[] {
  const { entry } = stored;
  const { fields } = entry.schema;
  const partitions =
    entry.kind === 'table' ? fields.slice(fields.length - entry.partitionBy.length).map(columnRow) : [];
  const defaults = fields.flatMap(({ name, dataType, metadata }) =>
    metadata?.CURRENT_DEFAULT === undefined ? [] : [[name, dataType.simpleString(), String(metadata.CURRENT_DEFAULT)]],
  );
  return [
    ...(partitions.length > 0
      ? [['# Partition Information', '', ''], ['# col_name', 'data_type', 'comment'], ...partitions]
      : []),
    ...(extended ? details(catalog, stored) : []),
    ...(defaults.length > 0 ? [BLANK, ['# Column Default Values', '', ''], ...defaults] : []),
  ];
}

export async function describeTable(
  catalog: SessionCatalog,
  { name, extended, column }: Statement & { kind: 'describeTable' },
): Promise<Plan> {
  const schema = await schemaOf(catalog, name);
  const found = catalog.isTablePath(name) ? undefined : catalog.lookUp(name);
  if (!column)
    return result(COLUMNS, [
      ...schema.fields.map(columnRow),
      ...(found && 'id' in found ? sections(catalog, found, extended) : []),
    ]);
  const field = schema.fields[columnIndex(catalog, schema.fieldNames(), column.join('.'))];
  if (!field) throw new SparkError('COLUMN_NOT_FOUND', `${shown(name)} has no column ${shown(column)}.`);
  const rows = columnRow(field).map((value, index) => [['col_name', 'data_type', 'comment'][index], value ?? 'NULL']);
  return result('info_name string not null, info_value string not null', rows);
}

export async function describeQuery(catalog: SessionCatalog, plan: Plan): Promise<Plan> {
  return result(COLUMNS, (await catalog.schemaOf(plan)).fields.map(columnRow));
}

export function describeDatabase(catalog: SessionCatalog, name: Name, extended: boolean): Plan {
  const database = catalog.existingDatabase(name);
  const { comment = '', properties } = catalog.warehouse.database(database)!;
  const pairs = redacted(Object.entries(properties)).map((pair) => `(${pair})`);
  return result('info_name string not null, info_value string', [
    ['Catalog Name', CATALOG],
    ['Namespace Name', database],
    ['Comment', comment],
    ['Location', asUri(catalog.warehouse.databaseFolder(database))],
    ...(extended ? [['Properties', pairs.length > 0 ? `(${pairs.join(', ')})` : '']] : []),
  ]);
}

/** The partitions of a table, which are the `column=value` folders under it. */
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { SparkError } from '../../core/errors.ts';
import { quoteName, STRING } from '../../core/types.ts';
import type { PartitionSpec } from '../../parser/index.ts';
import type { Expression } from '../../plan/expression.ts';
import { escapeFolderText, NULL_PARTITION } from '../files/partitions.ts';
import { ignoreMissing, localPath } from '../files/paths.ts';
import { castTo } from './assignment.ts';
import { checkPlainFiles, columnIndex } from './checks.ts';
import { shown, type TableEntry } from './entries.ts';
import type { SessionCatalog, Stored } from './session-catalog.ts';
import { locationOf } from './stored-plans.ts';
import { removeFolder } from './warehouse.ts';

/** For each partition column, the value that the spec gives it, in the column's type. */
export function staticValues(
  catalog: SessionCatalog,
  { id, entry }: Stored<TableEntry>,
  spec: PartitionSpec,
): (Expression | undefined)[] {
  const { partitionBy, schema } = entry;
  const values: (Expression | undefined)[] = partitionBy.map(() => undefined);
  for (const { column, value } of spec) {
    const index = columnIndex(catalog, partitionBy, column);
    if (index < 0)
      throw new SparkError('PARTITIONS_NOT_FOUND', `${shown(id)} is not partitioned by ${quoteName(column)}.`);
    if (values[index]) throw new SparkError('DUPLICATE_KEY', `PARTITION names ${quoteName(column)} twice.`);
    values[index] = value && castTo(value, schema.fields.at(index - partitionBy.length)!);
  }
  return values;
}

/** The name of the folder for each of `values`. */
export async function folderNames(
  catalog: SessionCatalog,
  { partitionBy }: TableEntry,
  values: readonly (Expression | undefined)[],
): Promise<(string | undefined)[]> {
  const select = values.flatMap((child): Expression[] => (child ? [{ kind: 'cast', child, type: STRING }] : []));
  const [texts] =
    select.length > 0 ? await catalog.rowsOf({ kind: 'project', input: { kind: 'oneRow' }, select }) : [[]];
  const folder = (name: string): string =>
    `${escapeFolderText(name)}=${escapeFolderText((texts.shift() as string) || NULL_PARTITION)}`;
  return values.map((value, index) => value && folder(partitionBy[index]));
}

function rootOf(catalog: SessionCatalog, { id, entry }: Stored<TableEntry>): string {
  checkPlainFiles(entry, 'A statement about partitions');
  if (entry.partitionBy.length > 0) return localPath(locationOf(catalog.warehouse, id, entry)!);
  throw new SparkError('INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY', `${shown(id)} is not partitioned.`);
}

/** The partitions that have the values of the spec, as paths such as `year=2024/month=1`. */
export async function listPartitions(
  catalog: SessionCatalog,
  table: Stored<TableEntry>,
  spec: PartitionSpec,
): Promise<string[]> {
  const root = rootOf(catalog, table);
  let paths = [''];
  for (const wanted of await folderNames(catalog, table.entry, staticValues(catalog, table, spec))) {
    const under = async (path: string): Promise<string[]> => {
      const names = (await readdir(join(root, path)).catch(ignoreMissing)) ?? [];
      const matching = names.filter((name) => (wanted ? name === wanted : /^[^.].*=/.test(name)));
      return matching.map((name) => (path ? `${path}/${name}` : name));
    };
    paths = (await Promise.all(paths.map(under))).flat();
  }
  return paths.sort();
}

export async function dropPartitions(
  catalog: SessionCatalog,
  table: Stored<TableEntry>,
  specs: readonly PartitionSpec[],
  ifExists: boolean,
): Promise<void> {
  const paths: string[][] = [];
  for (const spec of specs) {
    const open = spec.find(({ value }) => !value);
    if (open)
      throw new SparkError('INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE', `Give ${quoteName(open.column)} a value.`);
    paths.push(await listPartitions(catalog, table, spec));
    if (paths.at(-1)!.length === 0 && !ifExists) {
      throw new SparkError('PARTITIONS_NOT_FOUND', `${shown(table.id)} has no partition with these values.`);
    }
  }
  for (const path of new Set(paths.flat())) await removeFolder(join(rootOf(catalog, table), path));
}

/** The SQL that the formats share. */
import { sqlString } from '../../functions/sql/dialect.ts';
import type { DataFile } from './format.ts';

/** The files as a list for DuckDB, which takes each path for a pattern. */
export function sqlPaths(files: readonly Pick<DataFile, 'path'>[]): string {
  return `[${files.map(({ path }) => sqlString(path.replace(/[*?[]/g, '[$&]'))).join(', ')}]`;
}

export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function unlessNull(value: string, sql: string): string {
  return `CASE WHEN ${value} IS NOT NULL THEN ${sql} END`;
}

/** The map with each key and value converted. `entry` names the lambda's parameter. */
export function mapEntries(
  map: string,
  entry: string,
  key: (sql: string) => string,
  value: (sql: string) => string,
): string {
  const [oldKey, oldValue] = ['key', 'value'].map((side) => `struct_extract(${entry}, '${side}')`);
  const [newKey, newValue] = [key(oldKey), value(oldValue)];
  if (newKey === oldKey && newValue === oldValue) return map;
  const entries = `list_transform(map_entries(${map}), lambda ${entry}: struct_pack(k := ${newKey}, v := ${newValue}))`;
  return `map_from_entries(${entries})`;
}

/** The list with each element converted. `element` names the lambda's parameter. */
export function mapElements(list: string, element: string, convert: (sql: string) => string): string {
  const converted = convert(element);
  return converted === element ? list : `list_transform(${list}, lambda ${element}: ${converted})`;
}

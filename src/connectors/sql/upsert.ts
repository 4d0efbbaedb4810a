/** Updates the rows whose keys exist and adds the others, in plain SQL, so that a clash on another index is an error. */
import { SparkError } from '../../core/errors.ts';
import { quoteName } from '../../core/types.ts';
import type { Database } from './database.ts';
import type { TableName } from './dialect.ts';

const listed = (names: readonly string[]): string => names.map(quoteName).join(', ');

export async function checkUniqueIndex(database: Database, table: TableName, keys: readonly string[]): Promise<void> {
  const indexes = new Map<string | null, string[]>();
  for (const [index, column] of await database.run(database.dialect.uniqueIndexes(table))) {
    indexes.set(index, [...(indexes.get(index) ?? []), column ?? '']);
  }
  const usable = [...indexes.values()].filter((columns) => !columns.includes(''));
  if (usable.some((columns) => columns.length === keys.length && keys.every((key) => columns.includes(key)))) return;
  const existing = usable.map((columns) => `(${listed(columns)})`).join(', ') || 'none';
  const message = `The keys (${listed(keys)}) match no primary key or unique index of ${quoteName(table.name)}, which has ${existing}.`;
  throw new SparkError('INVALID_UPSERT_KEYS', message);
}

/** The database compares the keys, so that two that its collation calls equal count as duplicates. */
export async function checkSourceKeys(database: Database, source: string, keys: readonly string[]): Promise<void> {
  const { quote, limited } = database.dialect;
  const list = keys.map(quote).join(', ');
  const faulty = ['COUNT(*) > 1', ...keys.map((key) => `${quote(key)} IS NULL`)].join(' OR ');
  const [row] = await database.run(limited(`SELECT ${list} FROM ${source} s GROUP BY ${list} HAVING ${faulty}`, 1));
  if (!row) return;
  if (row.includes(null))
    throw new SparkError('INVALID_UPSERT_KEYS', `A row to upsert has a null in its keys (${listed(keys)}).`);
  const message = `Several rows to upsert have the keys (${listed(keys)}) = (${row.join(', ')}). Keep one, as with dropDuplicates.`;
  throw new SparkError('DUPLICATE_UPSERT_KEYS', message);
}

/** Adds the rows of `source`, or those of them that meet a condition. */
export function insertSelect(
  { dialect }: Database,
  table: string,
  source: string,
  columns: readonly string[],
  where = '',
): string {
  const list = columns.map(dialect.quote).join(', ');
  return `INSERT INTO ${table} (${list}) ${dialect.insertClause ?? ''} SELECT ${list} FROM ${source} s ${where}`;
}

export async function upsert(
  database: Database,
  table: string,
  source: string,
  columns: readonly string[],
  keys: readonly string[],
): Promise<void> {
  const { quote, updateFrom } = database.dialect;
  const matches = keys.map((key) => `t.${quote(key)} = s.${quote(key)}`).join(' AND ');
  const others = columns.filter((column) => !keys.includes(column)).map(quote);
  if (others.length > 0) await database.run(updateFrom(table, source, others, matches));
  await database.run(
    insertSelect(database, table, source, columns, `WHERE NOT EXISTS (SELECT 1 FROM ${table} t WHERE ${matches})`),
  );
}

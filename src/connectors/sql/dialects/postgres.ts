/** PostgreSQL. */
import type { DataType } from '../../../core/types.ts';
import { type Dialect, qualified, type TableName } from '../dialect.ts';
import { connectPostgres, POSTGRES_PACKAGES, quote, text } from '../drivers/postgres.ts';
import { wireType } from '../drivers/postgres-binary.ts';

const COLUMN_TYPES: Partial<Record<DataType['kind'], string>> = {
  boolean: 'BOOLEAN',
  tinyint: 'SMALLINT',
  smallint: 'SMALLINT',
  int: 'INTEGER',
  bigint: 'BIGINT',
  float: 'FLOAT4',
  double: 'FLOAT8',
  string: 'TEXT',
  binary: 'BYTEA',
  date: 'DATE',
  timestamp: 'TIMESTAMP WITH TIME ZONE',
  timestamp_ntz: 'TIMESTAMP',
};

function columnType(type: DataType): string | undefined {
  if (type.kind === 'decimal') return type.sql();
  if (type.kind !== 'array') return COLUMN_TYPES[type.kind];
  const element = columnType(type.elementType);
  return element && `${element}[]`;
}

const relationOf = (table: TableName): string => `to_regclass(${text(qualified(postgres, table))})`;

export const postgres: Dialect = {
  packages: POSTGRES_PACKAGES,
  hasTransactionalDdl: true,
  connect: connectPostgres,
  isDisconnection: ({ code = '', message }) =>
    /^(08|57P0|ECONN|EPIPE|ETIMEDOUT)/.test(code) || /^Connection terminated|not queryable/.test(message),

  quote,
  fold: (name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  text,
  moment: (value, { isInstant }) => `'${value}${isInstant ? '+00' : ''}'`,
  utf8: { column: (sql) => `convert_to(${sql}, 'UTF8')`, literal: (hex) => `decode('${hex}', 'hex')` },
  columnType,
  selected(sql, { native, type, isInstant }) {
    const wire = wireType(type, isInstant);
    if (/^time(tz)?$/.test(native) && wire.startsWith('timestamp')) return `DATE '1970-01-01' + ${sql}`;
    if (native === 'bit' && wire === 'bytea') return `convert_to(${sql}::text, 'UTF8')`;
    if (native === 'bit' && wire === 'bool') return `${sql} = B'1'`;
    // A cast to text would strip the padding of the one, and add a netmask to the other.
    if (native === 'bpchar' && wire === 'text') return sql;
    if (native === 'inet' && wire === 'text') return `abbrev(${sql})`;
    return `${sql}::${wire}`;
  },
  limited: (select, rows) => `${select} LIMIT ${rows}`,

  async inspect(connection, table) {
    const [found] = await connection.run(
      `SELECT c.relkind, (SELECT string_agg(k.confdeltype::text, '') FROM pg_catalog.pg_constraint k
                          WHERE k.confrelid = c.oid AND k.conrelid <> c.oid)
       FROM pg_catalog.pg_class c WHERE c.oid = ${relationOf(table)}`,
    );
    if (!found) return undefined;
    const [kind, rules] = found;
    const isView = kind === 'v' || kind === 'm';
    // COPY cannot fill a view, so its rows are staged like those of a table without transactions.
    return {
      isView,
      isTransactional: !isView,
      isReferenced: rules !== null,
      cascades: /[cnd]/.test(rules ?? ''),
      isCopyable: false,
    };
  },
  uniqueIndexes: (table) =>
    `SELECT i.indexrelid, a.attname FROM pg_catalog.pg_index i CROSS JOIN generate_series(0, i.indnkeyatts - 1) n
     LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[n]
     WHERE i.indrelid = ${relationOf(table)} AND i.indisunique AND i.indisvalid AND i.indpred IS NULL`,
  tablesLike: ({ qualifiers }, pattern) =>
    `SELECT tablename FROM pg_catalog.pg_tables WHERE tablename LIKE ${text(pattern)}
     AND schemaname = ${qualifiers.length > 0 ? text(qualifiers.at(-1)!) : 'current_schema()'}`,
  tryLock: (name) => `SELECT pg_try_advisory_lock(('x' || md5(${text(name)}))::bit(64)::bigint)::int`,

  begin: 'BEGIN',
  createStage: (table, list, rest) => `CREATE UNLOGGED TABLE ${table} AS SELECT ${list} FROM ${rest}`,
  analyze: (table) => `ANALYZE ${table}`,
  insertClause: 'OVERRIDING SYSTEM VALUE',
  updateFrom: (table, source, columns, condition) =>
    `UPDATE ${table} t SET ${columns.map((column) => `${column} = s.${column}`).join(', ')} FROM ${source} s WHERE ${condition}`,
  replace: (table, fresh, spare) => [
    ...(spare ? [`DROP TABLE ${qualified(postgres, table)}`] : []),
    `ALTER TABLE ${qualified(postgres, fresh)} RENAME TO ${quote(table.name)}`,
  ],
};

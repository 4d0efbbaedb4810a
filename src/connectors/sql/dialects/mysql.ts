/** MySQL and MariaDB. */
import type { DataType } from '../../../core/types.ts';
import { type Dialect, qualified, type TableName, type TypeContext } from '../dialect.ts';
import { connectMysql, MYSQL_PACKAGES, quote, text } from '../drivers/mysql.ts';

const COLUMN_TYPES: Partial<Record<DataType['kind'], string>> = {
  boolean: 'BIT(1)',
  tinyint: 'TINYINT',
  smallint: 'SMALLINT',
  int: 'INTEGER',
  bigint: 'BIGINT',
  float: 'FLOAT',
  double: 'DOUBLE',
  string: 'LONGTEXT CHARACTER SET utf8mb4',
  binary: 'LONGBLOB',
  date: 'DATE',
  timestamp_ntz: 'DATETIME(6)',
};

function columnType(type: DataType, { zone, origin }: TypeContext): string | undefined {
  if (type.kind === 'decimal') return type.sql();
  if (type.kind !== 'timestamp') return COLUMN_TYPES[type.kind];
  // TIMESTAMP spans only 1970 to 2038, so DATETIME is taken wherever a wall clock loses nothing.
  const isWallClock = zone.fixedOffset === 0 || origin === 'datetime' || origin === 'time';
  return isWallClock ? 'DATETIME(6)' : 'TIMESTAMP(6)';
}

const schemaOf = ({ qualifiers }: TableName): string => (qualifiers.length > 0 ? text(qualifiers[0]) : 'DATABASE()');

/** The catalog compares names without regard to case, even on a server that tells tables apart by it. */
function names(table: TableName, schemaColumn: string, tableColumn: string): string {
  const exact = `(@@lower_case_table_names > 0 OR CAST(${tableColumn} AS BINARY) = CAST(${text(table.name)} AS BINARY))`;
  return `(${schemaColumn} = ${schemaOf(table)} AND ${tableColumn} = ${text(table.name)} AND ${exact})`;
}

export const mysql: Dialect = {
  packages: MYSQL_PACKAGES,
  hasTransactionalDdl: false,
  connect: connectMysql,
  isDisconnection: (error) => 'fatal' in error || error.code === 'ER_CONNECTION_KILLED',

  quote,
  text,
  moment: (value) => `'${value}'`,
  utf8: { column: (sql) => `CAST(CONVERT(${sql} USING utf8mb4) AS BINARY)`, literal: (hex) => `x'${hex}'` },
  columnType,
  selected(sql, { native, type }) {
    // A FLOAT is printed with six digits, and it has more.
    if (native === 'float' && type.kind !== 'string') return `${sql} + 0e0`;
    if (native === 'bit' && type.kind !== 'binary') return `${sql} + 0`;
    if (native === 'year' && type.kind === 'date') return `IF(${sql} = 0, '0000-00-00', CONCAT(${sql}, '-01-01'))`;
    if (native === 'time' && type.kind.startsWith('timestamp'))
      return `ADDTIME(TIMESTAMP '1970-01-01 00:00:00', ${sql})`;
    return sql;
  },
  limited: (select, rows) => `${select} LIMIT ${rows}`,

  async inspect(connection, table) {
    const [found] = await connection.run(
      `SELECT table_type, (SELECT transactions FROM information_schema.engines e WHERE e.engine = t.engine)
       FROM information_schema.tables t WHERE ${names(table, 'table_schema', 'table_name')}`,
    );
    if (!found) return undefined;
    const isChild = names(table, 'constraint_schema', 'table_name');
    const keys = await connection.run(
      `SELECT ${isChild}, delete_rule FROM information_schema.referential_constraints
       WHERE ${isChild} OR ${names(table, 'unique_constraint_schema', 'referenced_table_name')}`,
    );
    const triggers = await connection.run(
      `SELECT 1 FROM information_schema.triggers WHERE ${names(table, 'event_object_schema', 'event_object_table')}`,
    );
    const rules = keys.filter(([isOwn]) => isOwn === '0').map(([, rule]) => rule!);
    return {
      isView: found[0] === 'VIEW',
      isTransactional: found[1] === 'YES',
      isReferenced: rules.length > 0,
      cascades: rules.some((rule) => /CASCADE|SET/.test(rule)),
      isCopyable: found[0] === 'BASE TABLE' && keys.length + triggers.length === 0,
    };
  },
  uniqueIndexes: (table) =>
    `SELECT index_name, IF(sub_part IS NULL, column_name, NULL) FROM information_schema.statistics
     WHERE non_unique = 0 AND ${names(table, 'table_schema', 'table_name')}`,
  tablesLike: (table, pattern) =>
    `SELECT table_name FROM information_schema.tables WHERE table_schema = ${schemaOf(table)} AND table_name LIKE ${text(pattern)}`,
  tryLock: (name) => `SELECT GET_LOCK(${text(name)}, 0)`,

  begin: 'START TRANSACTION',
  createStage: (table, list, rest) => `CREATE TABLE ${table} AS SELECT ${list} FROM ${rest}`,
  createLike: (table, model) => `CREATE TABLE ${table} LIKE ${model}`,
  updateFrom: (table, source, columns, condition) =>
    `UPDATE ${source} s STRAIGHT_JOIN ${table} t ON ${condition} SET ${columns.map((column) => `t.${column} = s.${column}`).join(', ')}`,
  replace(table, fresh, spare) {
    const moves = [...(spare ? [[table, spare]] : []), [fresh, table]];
    return [`RENAME TABLE ${moves.map((move) => move.map((name) => qualified(mysql, name)).join(' TO ')).join(', ')}`];
  },
};

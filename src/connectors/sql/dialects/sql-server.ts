/** SQL Server 2016 and later. It follows Microsoft's reference, and has not met a real server. */
import { type Dialect, qualified, type TableName } from '../dialect.ts';
import { columnType, connectSqlServer, quote, SQL_SERVER_PACKAGES, text } from '../drivers/sql-server.ts';

const objectOf = (table: TableName): string => `OBJECT_ID(${text(qualified(sqlServer, table))})`;

/** The system schema of the table's database. */
const sys = ({ qualifiers }: TableName): string => (qualifiers.length > 1 ? `${quote(qualifiers.at(-2)!)}.sys` : 'sys');

export const sqlServer: Dialect = {
  packages: SQL_SERVER_PACKAGES,
  hasTransactionalDdl: true,
  connect: connectSqlServer,
  isDisconnection: ({ code = '' }) => /^(ESOCKET|ECLOSE|EINVALIDSTATE)$/.test(code),

  quote,
  text,
  moment: (value, { type }) => `CAST('${value}' AS ${type.kind === 'date' ? 'DATE' : 'DATETIME2(6)'})`,
  columnType,
  selected(sql, { native, type }) {
    if (type.kind === 'binary') return `CAST(${sql} AS VARBINARY(MAX))`;
    // The driver gives these exactly, and the server would print only six digits.
    if (native === 'float' || native === 'real') return sql;
    if (type.kind !== 'string' && native === 'time') return `'1970-01-01 ' + CONVERT(VARCHAR(16), ${sql}, 121)`;
    if (type.kind !== 'string' && native === 'datetimeoffset') {
      return `CONVERT(VARCHAR(27), CAST(SWITCHOFFSET(${sql}, '+00:00') AS DATETIME2(7)), 121)`;
    }
    if (/date|time/.test(native)) return `CONVERT(VARCHAR(34), ${sql}, 121)`;
    if (/money/.test(native)) return `CONVERT(VARCHAR(24), ${sql}, 2)`;
    if (/^(bit|\w*int|decimal|numeric)$/.test(native)) return `CAST(${sql} AS VARCHAR(41))`;
    return /char$/.test(native) ? sql : `CAST(${sql} AS NVARCHAR(MAX))`;
  },
  limited: (select, rows) => select.replace('SELECT', `SELECT TOP (${rows})`),

  async inspect(connection, table) {
    const [found] = await connection.run(
      `SELECT RTRIM(o.type), (SELECT MAX(k.delete_referential_action) FROM ${sys(table)}.foreign_keys k
                              WHERE k.referenced_object_id = o.object_id AND k.parent_object_id <> o.object_id)
       FROM ${sys(table)}.objects o WHERE o.object_id = ${objectOf(table)}`,
    );
    if (!found) return undefined;
    const [kind, rule] = found;
    return {
      isView: kind === 'V',
      isTransactional: true,
      isReferenced: rule !== null,
      cascades: Number(rule) > 0,
      isCopyable: false,
    };
  },
  uniqueIndexes: (table) =>
    `SELECT i.index_id, c.name FROM ${sys(table)}.indexes i
     JOIN ${sys(table)}.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal > 0
     JOIN ${sys(table)}.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
     WHERE i.object_id = ${objectOf(table)} AND i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0`,
  // A lock is local to the session's database, so the tables of another one are left alone.
  tablesLike: ({ qualifiers }, pattern) =>
    `SELECT name FROM sys.tables WHERE name LIKE ${text(pattern)} AND ${qualifiers.length} < 2
     AND schema_id = SCHEMA_ID(${qualifiers.slice(-1).map(text)})`,
  tryLock: (name) =>
    `DECLARE @result INT;
     EXEC @result = sp_getapplock @Resource = ${text(name)}, @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = 0;
     SELECT CASE WHEN @result >= 0 THEN 1 ELSE 0 END`,

  begin: 'BEGIN TRANSACTION',
  createStage: (table, list, rest) => `SELECT ${list} INTO ${table} FROM ${rest}`,
  updateFrom: (table, source, columns, condition) =>
    `UPDATE t SET ${columns.map((column) => `${column} = s.${column}`).join(', ')} FROM ${table} t JOIN ${source} s ON ${condition}`,
  replace: (table, fresh, spare) => [
    ...(spare ? [`DROP TABLE ${qualified(sqlServer, table)}`] : []),
    `EXEC ${sys(table)}.sp_rename ${text(qualified(sqlServer, { ...fresh, qualifiers: fresh.qualifiers.slice(-1) }))}, ${text(table.name)}`,
  ],
};

/**
 * A connection through `tedious`. It would make doubles of decimals and milliseconds of times, so values travel as
 * text: converted by the server on the way out, and as one JSON parameter for many rows on the way in.
 */
import { Readable } from 'node:stream';
import type { Connection as Client, Request } from 'tedious';
import type { Batch } from '../../../core/batch/batch.ts';
import { datumsOf } from '../../../core/batch/read.ts';
import { splitBatch } from '../../../core/batch/reshape.ts';
import { notImplemented } from '../../../core/errors.ts';
import * as T from '../../../core/types.ts';
import { optionalPackage } from '../../../engine/connector-package.ts';
import { SourceOptions } from '../../../engine/options.ts';
import { BatchBuilder } from '../../vector-builder.ts';
import type { Address } from '../address.ts';
import type { Column, Connection, Transfer } from '../dialect.ts';
import { textDecoder } from '../text-decoders.ts';
import { valueText } from '../value-text.ts';

type Driver = typeof import('tedious');
type Cells = readonly { readonly value: unknown }[];

export const SQL_SERVER_PACKAGES = ['tedious'];

export const quote = (name: string): string => `[${name.replaceAll(']', ']]')}]`;

/** A backslash before a line break would join the lines, so the literal is cut there. */
export const text = (value: string): string => `N'${value.replaceAll("'", "''").replace(/\\(?=[\r\n])/g, "\\' + N'")}'`;

const COLUMN_TYPES: Partial<Record<T.TypeKind, string>> = {
  boolean: 'BIT',
  tinyint: 'SMALLINT',
  smallint: 'SMALLINT',
  int: 'INT',
  bigint: 'BIGINT',
  float: 'REAL',
  double: 'FLOAT',
  string: 'NVARCHAR(MAX)',
  binary: 'VARBINARY(MAX)',
  date: 'DATE',
  timestamp: 'DATETIMEOFFSET(6)',
  timestamp_ntz: 'DATETIME2(6)',
};

export function columnType(type: T.DataType): string | undefined {
  return type.kind === 'decimal' ? type.sql() : COLUMN_TYPES[type.kind];
}

/** The first pattern that matches a type's name decides. The others are read as text. */
const TYPES: readonly (readonly [RegExp, T.DataType])[] = [
  [/^bit$/, T.BOOLEAN],
  [/^(tiny|small)int$/, T.SMALLINT],
  [/^int$/, T.INT],
  [/^bigint$/, T.BIGINT],
  [/^real$/, T.FLOAT],
  [/^float$/, T.DOUBLE],
  [/^date$/, T.DATE],
  [/^((var)?binary|image|timestamp|geometry|geography)$/, T.BINARY],
  [/time/, T.TIMESTAMP],
];
/** Times finer than a microsecond are cut when they are read, so they compare otherwise in the database. */
const COMPARABLE = /^(\w*int|decimal|numeric|float|date|n?varchar)$/;

/** From a row of `dm_exec_describe_first_result_set`. */
export function columnOf([name, declared, size, precision, scale]: readonly (string | null)[]): Column {
  const native = declared!.replace(/\(.*/, '').toLowerCase();
  const type = /decimal|numeric|money/.test(native)
    ? new T.DecimalType(Number(precision), Number(scale))
    : (TYPES.find(([pattern]) => pattern.test(native))?.[1] ?? T.STRING);
  const isComparable = COMPARABLE.test(native) || (/^datetime(2|offset)$/.test(native) && Number(scale) <= 6);
  return { name: name ?? '', type, native, size: Number(size), isInstant: native === 'datetimeoffset', isComparable };
}

/** Inserts the rows of `@rows`, a JSON array of arrays of text. */
export function insertJson(table: string, { columns, schema }: Pick<Transfer, 'columns' | 'schema'>): string {
  const values = schema.fields.map(({ dataType }, i) => {
    if (dataType.kind === 'void') return 'NULL';
    if (dataType.kind === 'binary') return `CONVERT(VARBINARY(MAX), c${i}, 2)`;
    return `CAST(c${i} AS ${dataType.kind.startsWith('timestamp') ? 'DATETIME2(6)' : columnType(dataType)})`;
  });
  const fields = columns.map((_, i) => `c${i} NVARCHAR(MAX) '$[${i}]'`);
  const names = columns.map(({ name }) => quote(name));
  return `INSERT INTO ${table} (${names.join(', ')}) SELECT ${values.join(', ')} FROM OPENJSON(@rows) WITH (${fields.join(', ')})`;
}

class SqlServerConnection implements Connection {
  readonly #driver: Driver;
  readonly #client: Client;
  readonly #batchSize: number;

  constructor(driver: Driver, client: Client, batchSize: number) {
    this.#driver = driver;
    this.#client = client;
    this.#batchSize = batchSize;
  }

  /** A plain batch, since a transaction may not outlive the procedure call that carries parameters. */
  run(sql: string): Promise<(string | null)[][]> {
    return new Promise((resolve, reject) => {
      const rows: (string | null)[][] = [];
      const request = this.#request(sql, (error) => (error ? reject(error) : resolve(rows)));
      request.on('row', (cells: Cells) => rows.push(cells.map(({ value }) => (value === null ? null : String(value)))));
      this.#client.execSqlBatch(request);
    });
  }

  async describe(select: string): Promise<Column[]> {
    const rows = await this.run(
      `SELECT name, COALESCE(system_type_name, user_type_name), max_length, [precision], scale, error_message
       FROM sys.dm_exec_describe_first_result_set(${text(select)}, NULL, 0) ORDER BY column_ordinal`,
    );
    if (rows[0]?.[5]) throw new Error(rows[0][5]);
    return rows.map(columnOf);
  }

  read(select: string, { columns, schema, zone }: Transfer): AsyncIterable<Batch> {
    const builder = new BatchBuilder(schema);
    const decoders = columns.map((column) => textDecoder(column, zone));
    const batches = new Readable({ objectMode: true, highWaterMark: 4, read: () => request.resume() });
    const request = this.#request(select, (error) => {
      if (error) return void batches.destroy(error);
      if (builder.length > 0) batches.push(builder.take());
      batches.push(null);
    });
    request.on('row', (cells: Cells) => {
      if (batches.destroyed) return;
      try {
        let size = 0;
        for (const [i, decode] of decoders.entries()) {
          const { value } = cells[i];
          const bytes = value === null || Buffer.isBuffer(value) ? value : Buffer.from(String(value));
          if (bytes) decode(builder.columns[i], bytes, 0, bytes.length);
          else builder.columns[i].null();
          size += bytes?.length ?? 0;
        }
        if (builder.endRow(size) && !batches.push(builder.take())) request.pause();
      } catch (error) {
        batches.destroy(error as Error);
      }
    });
    this.#client.execSqlBatch(request);
    return batches;
  }

  async load(table: string, transfer: Transfer, batches: AsyncIterable<Batch>): Promise<void> {
    const { columns, schema } = transfer;
    const sql = insertJson(table, transfer);
    for await (const whole of batches) {
      for (const batch of splitBatch(whole, this.#batchSize)) {
        const rows = datumsOf(batch).map((row) =>
          row.map((value, i) =>
            value === null ? null : valueText(value, schema.fields[i].dataType, columns[i], transfer),
          ),
        );
        await new Promise<void>((resolve, reject) => {
          const request = this.#request(sql, (error) => (error ? reject(error) : resolve()));
          request.addParameter('rows', this.#driver.TYPES.NVarChar, JSON.stringify(rows), { length: Infinity });
          this.#client.execSql(request);
        });
      }
    }
  }

  async close(): Promise<void> {
    this.#client.close();
  }

  #request(sql: string, done: (error?: Error) => void): Request {
    return new this.#driver.Request(sql, (error) =>
      done(error instanceof AggregateError ? error.errors[0] : (error ?? undefined)),
    );
  }
}

export async function connectSqlServer({ host, port, properties }: Address): Promise<Connection> {
  const driver = await optionalPackage('SQL Server', SQL_SERVER_PACKAGES, () => import('tedious'));
  const options = new SourceOptions(properties);
  const { user: userName, password, database, instancename: instanceName, accesstoken: token } = properties;
  if (
    options.flag('integratedSecurity') ||
    !/^(SqlPassword|NotSpecified)$/i.test(options.text('authentication') ?? 'SqlPassword')
  ) {
    throw notImplemented('Signing in to SQL Server by anything but a password or an accessToken');
  }
  const encrypt = options.choice('encrypt', ['true', 'false', 'strict']) ?? 'true';
  const client = new driver.Connection({
    server: host,
    authentication: token
      ? { type: 'azure-active-directory-access-token', options: { token } }
      : { type: 'default', options: { userName, password } },
    options: {
      ...(instanceName ? { instanceName } : { port }),
      database,
      encrypt: encrypt === 'strict' ? encrypt : encrypt === 'true',
      trustServerCertificate: options.flag('trustServerCertificate') ?? false,
      appName: options.text('applicationName') ?? 'faisca',
      connectTimeout: 1000 * (options.integer('loginTimeout') ?? 30),
      requestTimeout: 1000 * (options.integer('queryTimeout') ?? 0),
      abortTransactionOnError: true,
    },
  });
  // A failure also reaches the statement that it concerns.
  client.on('error', () => {});
  await new Promise<void>((resolve, reject) => client.connect((error) => (error ? reject(error) : resolve())));
  return new SqlServerConnection(driver, client, options.count('batchsize') ?? 10_000);
}

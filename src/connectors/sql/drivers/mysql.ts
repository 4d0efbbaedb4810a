/** A connection through `mysql2`. Rows are decoded from its packets, and written by LOAD DATA. */
import { Readable } from 'node:stream';
import type { Connection as Client, FieldPacket, QueryOptions, ResultSetHeader } from 'mysql2';
import type { Batch } from '../../../core/batch/batch.ts';
import { datumsOf } from '../../../core/batch/read.ts';
import type { Datum } from '../../../core/datum.ts';
import * as T from '../../../core/types.ts';
import { optionalPackage } from '../../../engine/connector-package.ts';
import { SourceOptions } from '../../../engine/options.ts';
import { BatchBuilder } from '../../vector-builder.ts';
import { type Address, connectWithTls, type TlsMode } from '../address.ts';
import { ByteWriter } from '../byte-writer.ts';
import type { Column, Connection, Transfer } from '../dialect.ts';
import { writeTabSeparated } from '../tab-separated.ts';
import { type Decoder, textDecoder, type ZeroDates } from '../text-decoders.ts';
import { valueText } from '../value-text.ts';
import { boundedDecimal } from './decimals.ts';

export const MYSQL_PACKAGES = ['mysql2'];

export const quote = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

/** It means the same with and without NO_BACKSLASH_ESCAPES. */
export function text(value: string): string {
  return /^[ -[\]-~]*$/.test(value)
    ? `'${value.replaceAll("'", "''")}'`
    : `_utf8mb4 x'${Buffer.from(value).toString('hex')}'`;
}

/** By the protocol's number: the name, the type, and the type where it is unsigned. Those not listed hold text or bytes. */
const FIELD_TYPES: Readonly<Record<number, readonly [string, T.DataType, T.DataType?]>> = {
  1: ['tinyint', T.TINYINT, T.SMALLINT],
  2: ['smallint', T.SMALLINT, T.INT],
  3: ['int', T.INT, T.BIGINT],
  4: ['float', T.FLOAT, T.DOUBLE],
  5: ['double', T.DOUBLE],
  6: ['null', T.VOID],
  7: ['timestamp', T.TIMESTAMP],
  8: ['bigint', T.BIGINT, new T.DecimalType(20, 0)],
  9: ['mediumint', T.INT],
  10: ['date', T.DATE],
  11: ['time', T.TIMESTAMP],
  12: ['datetime', T.TIMESTAMP],
  13: ['year', T.DATE],
  16: ['bit', T.BINARY],
  245: ['json', T.STRING],
};
const DECIMAL_FIELD = 246;
const UNSIGNED_FLAG = 32;
const BINARY_CHARSET = 63;
const COMPARABLE = /^(\w*int|double|text|date|datetime|timestamp)$/;

/** Packets stay below any server's limit, and a statement is long enough for its round trip not to count. */
const PACKET_BYTES = 1 << 16;
const LOAD_BYTES = 4 << 20;
const INSERT_CHARACTERS = 1 << 20;

const SESSION = `SET time_zone = '+00:00', sql_notes = 0, net_write_timeout = 3600, autocommit = 1,
  sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')`;

interface Packet {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly end: number;
  isEOF(): boolean;
}

/** A state of the driver's query: it takes a packet, and gives the next state. */
type State = (packet: Packet, client: Client) => State | null;

/** Each field of a text row follows its length, for which 251 stands for null and 252 to 254 for longer forms. */
function decodeRow({ buffer, offset }: Packet, decoders: readonly Decoder[], { columns }: BatchBuilder): void {
  let at = offset;
  for (let i = 0; i < decoders.length; i++) {
    let length = buffer[at++];
    if (length === 251) {
      columns[i].null();
      continue;
    }
    if (length > 251) {
      const width = length === 254 ? 8 : length - 250;
      length = buffer.readUIntLE(at, Math.min(width, 6));
      at += width;
    }
    decoders[i](columns[i], buffer, at, at + length);
    at += length;
  }
}

/** Turns the text of a value into what the column takes, where the server would not. */
function converted(sql: string, type: T.DataType, { native }: Column): string {
  if (type.kind === 'binary') return `UNHEX(${sql})`;
  if (native === 'bit' && type.kind !== 'string') return `CAST(${sql} AS UNSIGNED)`;
  if (native === 'year' && type.kind === 'date') return `YEAR(${sql})`;
  if (native === 'time' && type.kind.startsWith('timestamp')) return `TIMEDIFF(${sql}, '1970-01-01 00:00:00')`;
  return sql;
}

function zeroDatesOf(options: SourceOptions): ZeroDates {
  const choice = options.choice('zeroDateTimeBehavior', ['exception', 'round', 'convertToNull', 'CONVERT_TO_NULL']);
  return choice === undefined || choice === 'exception' ? 'exception' : choice === 'round' ? 'round' : 'null';
}

class MysqlConnection implements Connection {
  readonly #client: Client;
  readonly #options: SourceOptions;
  readonly #timeout?: number;
  /** The driver tells a statement nothing when its connection is destroyed. */
  readonly #waiting = new Set<(error: Error) => void>();

  constructor(client: Client, options: SourceOptions) {
    this.#client = client;
    this.#options = options;
    this.#timeout = 1000 * (options.integer('queryTimeout') ?? 0) || undefined;
  }

  async run(sql: string): Promise<(string | null)[][]> {
    const [rows] = await this.#query({ sql, rowsAsArray: true, typeCast: (field) => field.string('utf8') });
    return Array.isArray(rows) ? rows : [];
  }

  async describe(sql: string): Promise<Column[]> {
    return (await this.#query({ sql, rowsAsArray: true }))[1].map((field) => this.#columnOf(field));
  }

  read(sql: string, { columns, schema, zone }: Transfer): AsyncIterable<Batch> {
    const client = this.#client;
    const builder = new BatchBuilder(schema);
    const decoders = columns.map((column) => textDecoder(column, zone, zeroDatesOf(this.#options)));
    const batches = new Readable({ objectMode: true, highWaterMark: 4, read: () => client.resume() });
    const fail = (error: Error): void => void batches.destroy(error);
    this.#waiting.add(fail);
    const query = client.query({ sql, timeout: this.#timeout, rowsAsArray: true }, (error) => {
      this.#waiting.delete(fail);
      if (error) return fail(error);
      if (builder.length > 0) batches.push(builder.take());
      batches.push(null);
    }) as unknown as { row: State };
    const atEnd = query.row;
    // Taking over the state that reads rows spares the driver an array and a value for each field.
    query.row = (packet) => {
      if (packet.isEOF()) return atEnd.call(query, packet, client);
      if (batches.destroyed) return query.row;
      try {
        decodeRow(packet, decoders, builder);
        if (builder.endRow(packet.end - packet.offset) && !batches.push(builder.take())) client.pause();
      } catch (error) {
        fail(error as Error);
      }
      return query.row;
    };
    return batches;
  }

  async load(table: string, transfer: Transfer, batches: AsyncIterable<Batch>): Promise<void> {
    const [[isAllowed]] = await this.run('SELECT @@local_infile');
    const mayLoad = isAllowed === '1' && this.#options.flag('allowLoadLocalInfile') !== false;
    if (!mayLoad) return this.#insert(table, transfer, batches);
    const out = new ByteWriter();
    let loading: Promise<void> | undefined;
    let rows = 0;
    // The next rows are encoded while the server loads these.
    const flush = async (): Promise<void> => {
      await loading;
      loading = this.#loadData(table, transfer, out.take(), rows);
      loading.catch(() => {});
      rows = 0;
    };
    for await (const batch of batches) {
      writeTabSeparated(out, batch, transfer.columns, transfer);
      rows += batch.length;
      if (out.length >= LOAD_BYTES) await flush();
    }
    if (rows > 0) await flush();
    await loading;
  }

  async close(): Promise<void> {
    const isBusy = this.#waiting.size > 0;
    for (const fail of this.#waiting) fail(new Error('The connection was closed.'));
    if (!isBusy) await new Promise((resolve) => this.#client.end(resolve));
    // Its own `destroy` only half closes the socket, which a server that is sending rows does not notice.
    (this.#client as Client & { stream: Readable }).stream.destroy();
  }

  async #loadData(table: string, { columns, schema }: Transfer, data: Buffer, rows: number): Promise<void> {
    const values = columns.map((column, i) => converted(`@v${i}`, schema.fields[i].dataType, column));
    const isPlain = (i: number): boolean => values[i] === `@v${i}`;
    const targets = columns.map(({ name }, i) => (isPlain(i) ? quote(name) : `@v${i}`));
    const assignments = columns
      .flatMap(({ name }, i) => (isPlain(i) ? [] : `${quote(name)} = ${values[i]}`))
      .join(', ');
    const sql = `LOAD DATA LOCAL INFILE 'rows' INTO TABLE ${table} CHARACTER SET utf8mb4
      FIELDS TERMINATED BY x'09' ESCAPED BY x'5c' LINES TERMINATED BY x'0a' (${targets.join(', ')})
      ${assignments && `SET ${assignments}`}`;
    const packets = Array.from({ length: Math.ceil(data.length / PACKET_BYTES) }, (_, i) =>
      data.subarray(i * PACKET_BYTES, (i + 1) * PACKET_BYTES),
    );
    const [result] = await this.#query({ sql, infileStreamFactory: () => Readable.from(packets) });
    const { warningStatus, affectedRows } = result as ResultSetHeader;
    if (warningStatus === 0 && affectedRows === rows) return;
    // A local load skips duplicates and cuts values to fit, with no more than a warning.
    const [warning] = await this.run('SHOW WARNINGS LIMIT 1');
    throw new Error(warning?.[2]?.replace(/ at row \d+$/, '') ?? `Only ${affectedRows} of ${rows} rows were loaded.`);
  }

  /** For a server that refuses LOAD DATA LOCAL, as MySQL 8 does unless it is told otherwise. */
  async #insert(table: string, transfer: Transfer, batches: AsyncIterable<Batch>): Promise<void> {
    const { columns, schema } = transfer;
    const batchSize = this.#options.count('batchsize') ?? 10_000;
    const literal = (value: Datum, i: number): string => {
      const { dataType } = schema.fields[i];
      return value === null
        ? 'NULL'
        : converted(text(valueText(value, dataType, columns[i], transfer)), dataType, columns[i]);
    };
    let tuples: string[] = [];
    let characters = 0;
    const flush = async (): Promise<void> => {
      await this.#query({ sql: `INSERT INTO ${table} (${columns.map(({ name }) => quote(name))}) VALUES ${tuples}` });
      [tuples, characters] = [[], 0];
    };
    for await (const batch of batches) {
      for (const row of datumsOf(batch)) {
        const tuple = `(${row.map(literal)})`;
        characters += tuple.length;
        if (tuples.push(tuple) >= batchSize || characters >= INSERT_CHARACTERS) await flush();
      }
    }
    if (tuples.length > 0) await flush();
  }

  #query(options: QueryOptions): Promise<[unknown, FieldPacket[]]> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      this.#client.query({ ...options, timeout: this.#timeout }, (error, result, fields) => {
        this.#waiting.delete(reject);
        if (error) reject(error);
        else resolve([result, fields]);
      });
    });
  }

  #columnOf({ name, columnType, columnLength: size = 0, decimals, flags, characterSet }: FieldPacket): Column {
    const isUnsigned = (Number(flags) & UNSIGNED_FLAG) !== 0;
    if (columnType === DECIMAL_FIELD) {
      const type = boundedDecimal(size - (decimals > 0 ? 1 : 0) - (isUnsigned ? 0 : 1), decimals);
      return { name, native: 'decimal', size, type, isComparable: true };
    }
    const [native, signed, unsigned = signed] =
      FIELD_TYPES[columnType!] ?? (characterSet === BINARY_CHARSET ? ['binary', T.BINARY] : ['text', T.STRING]);
    const column = { name, native, size, isComparable: false };
    // TINYINT(1) can hold 2, so it is a boolean only on request.
    const isFlag = size === 1 && (native === 'bit' || (native === 'tinyint' && this.#options.flag('tinyInt1isBit')));
    if (isFlag) return { ...column, type: T.BOOLEAN };
    if (native === 'year' && this.#options.flag('yearIsDateType') === false) return { ...column, type: T.SMALLINT };
    const hidesZeros = /date|timestamp/.test(native) && zeroDatesOf(this.#options) !== 'exception';
    return {
      ...column,
      type: isUnsigned ? unsigned : signed,
      isInstant: native === 'timestamp',
      isComparable: COMPARABLE.test(native) && !hidesZeros,
    };
  }
}

/** What the older properties of Connector/J ask for. */
function usualTlsMode(options: SourceOptions): TlsMode {
  if (options.flag('useSSL') === false) return 'disable';
  if (options.flag('verifyServerCertificate')) return 'verify-ca';
  return options.flag('useSSL') || options.flag('requireSSL') || options.text('ssl') ? 'require' : 'prefer';
}

export async function connectMysql(address: Address): Promise<Connection> {
  const { default: driver } = await optionalPackage('MySQL and MariaDB', MYSQL_PACKAGES, () => import('mysql2'));
  const { host, port, properties } = address;
  const { user, password, database } = properties;
  const options = new SourceOptions(properties);
  const client = await connectWithTls(
    address,
    usualTlsMode(options),
    (tls) =>
      new Promise<Client>((resolve, reject) => {
        const ssl = tls && { ...tls, verifyIdentity: tls.checksHost };
        const connectTimeout = options.integer('connectTimeout') ?? 30_000;
        const made = driver.createConnection({
          host,
          port,
          user,
          password,
          database,
          ssl,
          connectTimeout,
          charset: 'UTF8MB4_GENERAL_CI',
        });
        // A failure also reaches the statement that it concerns.
        made.on('error', () => {});
        made.connect((error) => (error ? reject(error) : resolve(made)));
      }),
    (error) => error.code === 'HANDSHAKE_NO_SSL_SUPPORT',
  );
  const connection = new MysqlConnection(client, options);
  try {
    await connection.run(SESSION);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

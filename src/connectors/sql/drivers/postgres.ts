/** A connection through `pg`. Rows go both ways by COPY. */
import { pipeline } from 'node:stream/promises';
import type { Client, FieldDef, QueryArrayResult } from 'pg';
import type { Batch } from '../../../core/batch/batch.ts';
import * as T from '../../../core/types.ts';
import { optionalPackage } from '../../../engine/connector-package.ts';
import { SourceOptions } from '../../../engine/options.ts';
import { type Address, connectWithTls } from '../address.ts';
import { ByteWriter } from '../byte-writer.ts';
import type { Column, Connection, Transfer } from '../dialect.ts';
import { writeTabSeparated } from '../tab-separated.ts';
import { ANY_DECIMAL, boundedDecimal } from './decimals.ts';
import { decodeCopy } from './postgres-binary.ts';

type CopyStreams = typeof import('pg-copy-streams');

export const POSTGRES_PACKAGES = ['pg', 'pg-copy-streams'];

export const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** It means the same whatever `standard_conforming_strings` says. */
export const text = (value: string): string => `E'${value.replace(/['\\]/g, '$&$&')}'`;

/** As in Spark, the types that are not listed are read as text. */
const TYPES = new Map<string, T.DataType>([
  ['bool', T.BOOLEAN],
  ['int2', T.SMALLINT],
  ['int4', T.INT],
  ['int8', T.BIGINT],
  ['oid', T.BIGINT],
  ['float4', T.FLOAT],
  ['float8', T.DOUBLE],
  ['bytea', T.BINARY],
  ['date', T.DATE],
  ['time', T.TIMESTAMP],
  ['timetz', T.TIMESTAMP],
  ['timestamp', T.TIMESTAMP],
  ['timestamptz', T.TIMESTAMP],
]);
const COMPARABLE = /^(bool|int[248]|float8|numeric|text|varchar|date|timestamp(tz)?)$/;
const CHUNK_BYTES = 1 << 18;

function scalarType(native: string, modifier: number): T.DataType {
  if (native === 'bit') return modifier === 1 ? T.BOOLEAN : T.BINARY;
  if (native !== 'numeric') return TYPES.get(native) ?? T.STRING;
  // The modifier packs the precision and an 11-bit signed scale.
  return modifier < 0 ? ANY_DECIMAL : boundedDecimal((modifier - 4) >> 16, ((modifier - 4) << 21) >> 21);
}

function columnOf(
  { name, dataTypeModifier: size, tableID }: FieldDef,
  typeName: string,
  element: string | null,
  dimensions: number,
): Column {
  const isText = element !== null && /^(bit|time|timetz)$/.test(element);
  let type = isText ? T.STRING : scalarType(element ?? typeName, size);
  if (element !== null) for (let depth = Math.max(1, dimensions); depth > 0; depth--) type = new T.ArrayType(type);
  const rounds = type === ANY_DECIMAL && tableID === 0;
  const isInstant = /^time(stamp)?tz$/.test(element ?? typeName);
  return { name, type, native: typeName, size, isInstant, rounds, isComparable: COMPARABLE.test(typeName) && !rounds };
}

class PostgresConnection implements Connection {
  readonly #client: Client;
  readonly #copy: CopyStreams;

  constructor(client: Client, copy: CopyStreams) {
    this.#client = client;
    this.#copy = copy;
  }

  async run(sql: string): Promise<(string | null)[][]> {
    return (await this.#query(sql)).rows;
  }

  async describe(select: string): Promise<Column[]> {
    const { fields } = await this.#query(select);
    if (fields.length === 0) return [];
    const list = fields.map(
      ({ dataTypeID, tableID, columnID }, i) => `(${i}, ${dataTypeID}::oid, ${tableID >>> 0}::oid, ${columnID})`,
    );
    const types = await this.run(
      `SELECT t.typname, e.typname, a.attndims FROM (VALUES ${list}) f (position, type, relation, number)
       JOIN pg_catalog.pg_type t ON t.oid = f.type
       LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND e.typarray = t.oid
       LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = f.relation AND a.attnum = f.number ORDER BY f.position`,
    );
    return fields.map((field, i) => columnOf(field, types[i][0]!, types[i][1], Number(types[i][2])));
  }

  read(select: string, transfer: Transfer): AsyncIterable<Batch> {
    const stream = this.#client.query(this.#copy.to(`COPY (${select}) TO STDOUT (FORMAT binary)`));
    // Closing the connection fails a stream that the reader has left.
    return decodeCopy(
      stream.on('error', () => {}),
      transfer,
    );
  }

  async load(table: string, { columns, zone }: Transfer, batches: AsyncIterable<Batch>): Promise<void> {
    async function* chunks(): AsyncIterable<Buffer> {
      const out = new ByteWriter();
      for await (const batch of batches) {
        writeTabSeparated(out, batch, columns, { zone, utcMark: '+00', hexMark: '\\x' });
        if (out.length >= CHUNK_BYTES) yield out.take();
      }
      if (out.length > 0) yield out.take();
    }
    const copy = this.#copy.from(`COPY ${table} (${columns.map(({ name }) => quote(name))}) FROM STDIN`);
    await pipeline(
      chunks(),
      this.#client.query(copy).on('error', () => {}),
    );
  }

  close(): Promise<void> {
    return this.#client.end();
  }

  async #query(sql: string): Promise<QueryArrayResult> {
    const types = { getTypeParser: () => (value: string) => value };
    return [await this.#client.query({ text: sql, rowMode: 'array', types })].flat().at(-1)!;
  }
}

export async function connectPostgres(address: Address): Promise<Connection> {
  const load = () => Promise.all([import('pg'), import('pg-copy-streams')]);
  const [{ default: driver }, { default: copy }] = await optionalPackage('PostgreSQL', POSTGRES_PACKAGES, load);
  const { host, port, properties } = address;
  const { user, password, database, currentschema } = properties;
  const options = new SourceOptions(properties);
  const searchPath = currentschema && `-c search_path=${currentschema.replace(/[\s\\]/g, '\\$&')}`;
  const settings = {
    ...{ host, port, user, password, database },
    options: [options.text('options'), searchPath].filter(Boolean).join(' ') || undefined,
    application_name: options.text('ApplicationName', 'application_name') ?? 'faisca',
    connectionTimeoutMillis: 1000 * (options.integer('connectTimeout') ?? 30),
    statement_timeout: 1000 * (options.integer('queryTimeout') ?? 0),
    keepAlive: true,
  };
  const client = await connectWithTls(
    address,
    /^(true)?$/i.test(options.text('ssl') ?? 'false') ? 'verify-full' : 'prefer',
    async (tls) => {
      const ssl = tls ? { ...tls, ...(!tls.checksHost && { checkServerIdentity: () => undefined }) } : false;
      // A failure also reaches the statement that it concerns.
      const made = new driver.Client({ ...settings, ssl }).on('error', () => {});
      await made.connect().catch((error) => made.end().then(() => Promise.reject(error)));
      return made;
    },
    (error) => /does not support SSL/.test(error.message),
  );
  return new PostgresConnection(client, copy);
}

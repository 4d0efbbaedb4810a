/** SQL that reads a stored column as a Spark type. Where the types agree it is the bare column, so that filters reach the file. */

import { SparkError } from '../../../core/errors.ts';
import { isIntegral, isTimestamp } from '../../../core/type-traits.ts';
import { type DataType, quoteName, type StructField, type TypeKind } from '../../../core/types.ts';
import { FIELD_ID } from '../../../engine/table-format.ts';
import { type Environment, sameName } from '../../../functions/environment.ts';
import type { SqlHost } from '../../../functions/sql/context.ts';
import { sqlLiteral, sqlStruct, sqlType } from '../../../functions/sql/dialect.ts';
import { mapElements, mapEntries, unlessNull } from '../sql.ts';
import { leafType, type StoredField, type StoredType } from './stored-type.ts';

/** The changes of type that lose nothing, which Spark too makes as it reads. */
const READABLE_AS: Partial<Record<TypeKind, readonly TypeKind[]>> = {
  tinyint: ['smallint', 'int', 'bigint', 'double'],
  smallint: ['tinyint', 'int', 'bigint', 'double'],
  int: ['tinyint', 'smallint', 'bigint', 'double', 'yearMonth'],
  bigint: ['dayTime'],
  float: ['double'],
  string: ['binary'],
  binary: ['string'],
  date: ['timestamp_ntz'],
  timestamp: ['timestamp_ntz'],
  timestamp_ntz: ['timestamp'],
};

function isReadable(from: DataType, to: DataType): boolean {
  if (to.kind !== 'decimal') return from.kind === to.kind || (READABLE_AS[from.kind]?.includes(to.kind) ?? false);
  const wholeDigits = to.precision - to.scale;
  if (from.kind === 'decimal') return to.scale >= from.scale && wholeDigits >= from.precision - from.scale;
  return isIntegral(from) && wholeDigits >= (from.kind === 'bigint' ? 20 : 10);
}

export class ColumnReader {
  readonly #path: string;
  readonly #host: SqlHost;
  readonly #env: Environment;
  readonly #namesById: ReadonlyMap<number, string>;
  #lambdas = 0;

  constructor(path: string, namesById: ReadonlyMap<number, string>, host: SqlHost, env: Environment) {
    this.#path = path;
    this.#namesById = namesById;
    this.#host = host;
    this.#env = env;
  }

  /** The position of the stored field of that name, or of that id where it has one, or -1. */
  position(stored: readonly StoredField[], { name, metadata }: StructField): number {
    const id = metadata?.[FIELD_ID];
    if (typeof id === 'number') {
      if (this.#namesById.size > 0) return stored.findIndex((field) => field.name === this.#namesById.get(id));
      throw new SparkError(
        'FAILED_READ_FILE.NO_HINT',
        `The table finds its columns by id, and ${this.#path} has no ids.`,
      );
    }
    const exact = stored.findIndex((field) => field.name === name);
    return exact >= 0 ? exact : stored.findIndex((field) => sameName(field.name, name, this.#env));
  }

  /** `sqlAt` gives the stored field at a position. A field that the file lacks is null. */
  field(stored: readonly StoredField[], field: StructField, sqlAt: (position: number) => string): string {
    const { name, dataType } = field;
    const at = this.position(stored, field);
    return at < 0 ? sqlLiteral(null, dataType) : this.#read(sqlAt(at), stored[at].type, dataType, name);
  }

  #read(sql: string, stored: StoredType, type: DataType, name: string): string {
    const inner = (from: StoredType, to: DataType) => (part: string) => this.#read(part, from, to, name);
    if (type.kind === 'void' || (stored.kind === 'leaf' && stored.sql === '"NULL"')) return sqlLiteral(null, type);
    if (stored.kind === 'leaf') return this.#leaf(sql, stored.sql, type, name);
    if (stored.kind === 'array' && type.kind === 'array') {
      return mapElements(sql, `e${this.#lambdas++}`, inner(stored.element, type.elementType));
    }
    if (stored.kind === 'map' && type.kind === 'map') {
      return mapEntries(
        sql,
        `e${this.#lambdas++}`,
        inner(stored.key, type.keyType),
        inner(stored.value, type.valueType),
      );
    }
    if (stored.kind === 'struct' && type.kind === 'struct') {
      const sqlAt = (position: number): string => `struct_extract_at(${sql}, ${position + 1})`;
      return unlessNull(sql, sqlStruct(type.fields.map((field) => this.field(stored.fields, field, sqlAt))));
    }
    if (stored.kind === 'struct' && type.kind === 'variant') return this.#variant(sql);
    throw this.#mismatch(name, stored.kind, type);
  }

  #variant(parts: string): string {
    return unlessNull(parts, sqlStruct(['value', 'metadata'].map((part) => `struct_extract(${parts}, '${part}')`)));
  }

  #leaf(sql: string, stored: string, type: DataType, name: string): string {
    const from = leafType(stored);
    if (!from || !isReadable(from, type)) throw this.#mismatch(name, from?.simpleString() ?? stored, type);
    if (stored === 'INT96' || stored === sqlType(type)) return sql;
    if (stored === 'VARIANT')
      return unlessNull(
        sql,
        this.#variant(`CAST(variant_to_parquet_variant(${sql}) AS STRUCT(metadata BLOB, value BLOB))`),
      );
    if (stored.endsWith('_NS')) {
      const problem = `The column ${quoteName(name)} of ${this.#path} has nanoseconds, and a timestamp ends at microseconds.`;
      const fail = this.#host.raise(() => new SparkError('PARQUET_TYPE_ILLEGAL', problem));
      return `CASE WHEN epoch_ns(${sql}) % 1000 <> 0 THEN ${fail} ELSE make_timestamp(epoch_ns(${sql}) // 1000) END`;
    }
    if (isTimestamp(from)) return `make_timestamp(epoch_us(${sql}))`;
    if (type.kind === 'binary') return `encode(CAST(${sql} AS VARCHAR))`;
    return from.kind === 'binary' ? `decode(${sql})` : `CAST(${sql} AS ${sqlType(type)})`;
  }

  #mismatch(name: string, stored: string, type: DataType): SparkError {
    const message = `The column ${quoteName(name)} is stored as ${stored} in ${this.#path}, and cannot be read as ${type}.`;
    return new SparkError('FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH', message);
  }
}

/** The types of a Parquet file, as DuckDB reads them and as Spark names them. */
import { SparkError } from '../../../core/errors.ts';
import * as T from '../../../core/types.ts';

export interface StoredField {
  readonly name: string;
  readonly type: StoredType;
}

export type StoredType =
  /** `sql` is DuckDB's type, but for `INT96`, which it reads as a TIMESTAMP. */
  | { readonly kind: 'leaf'; readonly sql: string }
  | { readonly kind: 'array'; readonly element: StoredType }
  | { readonly kind: 'map'; readonly key: StoredType; readonly value: StoredType }
  | { readonly kind: 'struct'; readonly fields: readonly StoredField[] };

const NAME = /"((?:[^"]|"")*)" |([^\s"]+) /y;
const LEAF = /DECIMAL\(\d+,\d+\)|"NULL"|\w[\w ]*(?:\('[^']*'\))?/y;

/** Parses the name of one of DuckDB's types. `isInt96` tells, in turn, for each TIMESTAMP in it. */
export function parseStoredType(text: string, isInt96: () => boolean): StoredType {
  let at = 0;
  const take = (token: string): boolean => {
    const found = text.startsWith(token, at);
    if (found) at += token.length;
    return found;
  };
  const match = (pattern: RegExp): RegExpExecArray => {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (!found) throw new SparkError('PARQUET_TYPE_NOT_RECOGNIZED', 'A Parquet file has a column of an unknown type.');
    at = pattern.lastIndex;
    return found;
  };
  const field = (): StoredField => {
    const [, quoted, plain] = match(NAME);
    return { name: plain ?? quoted.replaceAll('""', '"'), type: type() };
  };
  const list = <Item>(item: () => Item): Item[] => {
    const items = [item()];
    while (take(', ')) items.push(item());
    take(')');
    return items;
  };
  const base = (): StoredType => {
    if (take('STRUCT(')) return { kind: 'struct', fields: list(field) };
    if (take('MAP(')) {
      const [key, value] = list(type);
      return { kind: 'map', key, value };
    }
    const [sql] = match(LEAF);
    return { kind: 'leaf', sql: sql === 'TIMESTAMP' && isInt96() ? 'INT96' : sql };
  };
  const type = (): StoredType => {
    let parsed = base();
    while (take('[]')) parsed = { kind: 'array', element: parsed };
    return parsed;
  };
  return type();
}

const LEAF_TYPES: Readonly<Record<string, T.DataType>> = {
  '"NULL"': T.VOID,
  BOOLEAN: T.BOOLEAN,
  TINYINT: T.TINYINT,
  SMALLINT: T.SMALLINT,
  INTEGER: T.INT,
  BIGINT: T.BIGINT,
  UTINYINT: T.SMALLINT,
  USMALLINT: T.INT,
  UINTEGER: T.BIGINT,
  UBIGINT: new T.DecimalType(20, 0),
  FLOAT: T.FLOAT,
  DOUBLE: T.DOUBLE,
  VARCHAR: T.STRING,
  JSON: T.STRING,
  UUID: T.STRING,
  BLOB: T.BINARY,
  DATE: T.DATE,
  INT96: T.TIMESTAMP,
  'TIMESTAMP WITH TIME ZONE': T.TIMESTAMP,
  TIMESTAMPTZ_NS: T.TIMESTAMP,
  TIMESTAMP: T.TIMESTAMP_NTZ,
  TIMESTAMP_NS: T.TIMESTAMP_NTZ,
  VARIANT: T.VARIANT,
};

export function leafType(sql: string): T.DataType | undefined {
  const decimal = /^DECIMAL\((\d+),(\d+)\)$/.exec(sql);
  return decimal ? new T.DecimalType(Number(decimal[1]), Number(decimal[2])) : LEAF_TYPES[sql];
}

/** A type or field in the JSON schema that Spark leaves in a footer. It knows what Parquet's types do not. */
export interface SparkHint {
  readonly name?: string;
  readonly type?: SparkHint | string;
  readonly metadata?: T.Metadata;
  readonly fields?: readonly SparkHint[];
  readonly elementType?: SparkHint | string;
  readonly keyType?: SparkHint | string;
  readonly valueType?: SparkHint | string;
}

export interface TypeReading {
  readonly path: string;
  readonly parseType: (text: string) => T.DataType;
  /** Applies the settings that read one type as another. */
  readonly adjust: (type: T.DataType) => T.DataType;
}

export function sparkType(
  stored: StoredType,
  hint: SparkHint | string | undefined,
  how: TypeReading,
  name = '',
): T.DataType {
  const parts = typeof hint === 'object' ? hint : undefined;
  switch (stored.kind) {
    case 'array':
      return new T.ArrayType(sparkType(stored.element, parts?.elementType, how, name));
    case 'map':
      return new T.MapType(
        sparkType(stored.key, parts?.keyType, how, name),
        sparkType(stored.value, parts?.valueType, how, name),
      );
    case 'struct': {
      if (hint === 'variant') return T.VARIANT;
      const hints = new Map(parts?.fields?.map((field) => [field.name, field]));
      const field = ({ name, type }: StoredField): T.StructField =>
        new T.StructField(name, sparkType(type, hints.get(name)?.type, how, name), true, hints.get(name)?.metadata);
      return new T.StructType(stored.fields.map(field));
    }
  }
  if (typeof hint === 'string' && /^(interval \w|void$)/.test(hint)) return how.parseType(hint);
  const type = leafType(stored.sql);
  if (type) return hint === undefined ? how.adjust(type) : type;
  const problem = `The column ${T.quoteName(name)} of ${how.path} has the type ${stored.sql}, which Spark lacks.`;
  throw new SparkError('PARQUET_TYPE_NOT_SUPPORTED', `${problem} Give a schema that leaves it out.`);
}

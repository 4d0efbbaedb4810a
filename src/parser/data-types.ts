/** Data types and DDL schemas. */
import { notImplemented } from '../core/errors.ts';
import * as T from '../core/types.ts';
import type { Cursor } from './cursor.ts';
import { FIELD_KEYS, intervalType } from './interval-literals.ts';
import type { Token } from './lexer.ts';
import { decimalType, integerValue, stringValue } from './literals.ts';
import { isName, name, qualifiedName } from './names.ts';

const PLAIN_TYPES = new Map<string, T.DataType>(
  Object.entries({
    BOOLEAN: T.BOOLEAN,
    TINYINT: T.TINYINT,
    BYTE: T.TINYINT,
    SMALLINT: T.SMALLINT,
    SHORT: T.SMALLINT,
    INT: T.INT,
    INTEGER: T.INT,
    BIGINT: T.BIGINT,
    LONG: T.BIGINT,
    FLOAT: T.FLOAT,
    REAL: T.FLOAT,
    DOUBLE: T.DOUBLE,
    DATE: T.DATE,
    TIMESTAMP_LTZ: T.TIMESTAMP,
    TIMESTAMP_NTZ: T.TIMESTAMP_NTZ,
    BINARY: T.BINARY,
    VOID: T.VOID,
    VARIANT: T.VARIANT,
  }),
);

/** Takes `COLLATE name`, where it is the default collation. */
export function acceptCollation(cursor: Cursor): boolean {
  if (!cursor.at('COLLATE') || !isName(cursor.peek(1))) return false;
  const origin = cursor.origin(cursor.next());
  const collation = qualifiedName(cursor).at(-1)!.toUpperCase();
  if (collation !== 'UTF8_BINARY') throw notImplemented(`The collation ${collation}`, origin);
  return true;
}

/** The lexer reads the `>>` of `array<array<int>>` as one token, so this takes a single character of it. */
function closeAngle(cursor: Cursor): void {
  const token = cursor.peek();
  if (token.key.length > 1 && token.key[0] === '>') {
    token.key = token.text = token.key.slice(1);
    token.offset++;
  } else cursor.expect('>');
}

function field(cursor: Cursor, inStruct: boolean): T.StructField {
  const fieldName = name(cursor);
  if (inStruct) cursor.accept(':');
  const type = dataType(cursor);
  const nullable = !cursor.accept('NOT', 'NULL');
  const metadata = cursor.accept('COMMENT') ? { comment: stringValue(cursor) } : undefined;
  return new T.StructField(fieldName, type, nullable, metadata);
}

/** `name type [NOT NULL] [COMMENT text]`. */
export function columnDefinition(cursor: Cursor): T.StructField {
  return field(cursor, false);
}

function nestedType(cursor: Cursor, token: Token): T.DataType {
  if (token.key === 'STRUCT' && (cursor.accept('<>') || cursor.accept('<', '>'))) return new T.StructType();
  if (!cursor.accept('<')) {
    const example = { ARRAY: 'ARRAY<INT>', MAP: 'MAP<STRING, INT>', STRUCT: 'STRUCT<id: INT>' }[token.key];
    const message = `${token.key} needs its inner types, as in ${example}.`;
    throw cursor.error(`INCOMPLETE_TYPE_DEFINITION.${token.key}`, message, token);
  }
  let type: T.DataType;
  if (token.key === 'STRUCT') type = new T.StructType(cursor.list(() => field(cursor, true)));
  else if (token.key === 'ARRAY') type = new T.ArrayType(dataType(cursor));
  else {
    const key = dataType(cursor);
    cursor.expect(',');
    type = new T.MapType(key, dataType(cursor));
  }
  closeAngle(cursor);
  return type;
}

function decimal(cursor: Cursor, token: Token): T.DataType {
  if (!cursor.accept('(')) return new T.DecimalType();
  const precision = integerValue(cursor);
  const scale = cursor.accept(',') ? integerValue(cursor) : 0;
  cursor.expect(')');
  return decimalType(cursor, precision, scale, token);
}

function limitedString(cursor: Cursor, token: Token): T.DataType {
  if (!cursor.at('(')) {
    throw cursor.error('DATATYPE_MISSING_SIZE', `${token.key} needs a length, as in ${token.key}(10).`, token);
  }
  const length = cursor.inParentheses(integerValue);
  return new T.StringType({ kind: token.key === 'VARCHAR' ? 'varchar' : 'char', length });
}

export function dataType(cursor: Cursor): T.DataType {
  if (!isName(cursor.peek())) throw cursor.unexpected('a data type');
  const token = cursor.next();
  switch (token.key) {
    case 'STRING':
      acceptCollation(cursor);
      return T.STRING;
    case 'CHAR':
    case 'CHARACTER':
    case 'VARCHAR':
      return limitedString(cursor, token);
    case 'DECIMAL':
    case 'DEC':
    case 'NUMERIC':
      return decimal(cursor, token);
    case 'TIMESTAMP':
      return cursor.accept('WITHOUT', 'TIME', 'ZONE') ? T.TIMESTAMP_NTZ : T.TIMESTAMP;
    case 'INTERVAL': {
      const from = cursor.acceptOne(...FIELD_KEYS);
      if (!from) return T.CALENDAR_INTERVAL;
      return intervalType(cursor, from, cursor.accept('TO') ? cursor.expectOne(...FIELD_KEYS) : undefined);
    }
    case 'ARRAY':
    case 'MAP':
    case 'STRUCT':
      return cursor.nested(() => nestedType(cursor, token));
    case 'TIME':
    case 'GEOMETRY':
    case 'GEOGRAPHY':
      throw notImplemented(`The type ${token.key}`, cursor.origin(token));
  }
  const sized = cursor.at('(') && cursor.peek(1).kind === 'number';
  const type = PLAIN_TYPES.get(token.key);
  if (type && !sized) return type;
  if (sized) cursor.listInParentheses(integerValue);
  throw cursor.error('UNSUPPORTED_DATATYPE', `${cursor.sourceFrom(token)} is not a data type.`, token);
}

/** The type as a query sees it: CHAR and VARCHAR are plain strings outside the columns of a table. */
export function withoutLengthLimits<Type extends T.DataType>(type: Type): Type;
export function withoutLengthLimits(type: T.DataType): T.DataType {
  switch (type.kind) {
    case 'string':
      return T.STRING;
    case 'array':
      return new T.ArrayType(withoutLengthLimits(type.elementType), type.containsNull);
    case 'map':
      return new T.MapType(
        withoutLengthLimits(type.keyType),
        withoutLengthLimits(type.valueType),
        type.valueContainsNull,
      );
    case 'struct':
      return new T.StructType(
        type.fields.map((f) => new T.StructField(f.name, withoutLengthLimits(f.dataType), f.nullable, f.metadata)),
      );
    default:
      return type;
  }
}

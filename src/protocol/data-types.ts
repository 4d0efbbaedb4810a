/** Spark's data types as Spark Connect messages. */
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { notImplemented } from '../core/errors.ts';
import * as T from '../core/types.ts';
import { DataTypeSchema, type DataType as TypeMessage } from './generated/types_pb.ts';

const PLAIN_TYPES = {
  null: T.VOID,
  boolean: T.BOOLEAN,
  byte: T.TINYINT,
  short: T.SMALLINT,
  integer: T.INT,
  long: T.BIGINT,
  float: T.FLOAT,
  double: T.DOUBLE,
  binary: T.BINARY,
  date: T.DATE,
  timestamp: T.TIMESTAMP,
  timestampNtz: T.TIMESTAMP_NTZ,
  calendarInterval: T.CALENDAR_INTERVAL,
  variant: T.VARIANT,
} as const;

type PlainCase = keyof typeof PLAIN_TYPES;
const PLAIN_CASES = new Map<T.TypeKind, PlainCase>(
  Object.entries(PLAIN_TYPES).map(([name, type]) => [type.kind, name as PlainCase]),
);

function kindOf(type: T.DataType): MessageInitShape<typeof DataTypeSchema>['kind'] {
  switch (type.kind) {
    case 'string':
      if (!type.limit) return { case: 'string', value: { collation: 'UTF8_BINARY' } };
      return { case: type.limit.kind === 'char' ? 'char' : 'varChar', value: { length: type.limit.length } };
    case 'decimal':
      return { case: 'decimal', value: { precision: type.precision, scale: type.scale } };
    case 'yearMonth':
      return { case: 'yearMonthInterval', value: { startField: type.startField, endField: type.endField } };
    case 'dayTime':
      return { case: 'dayTimeInterval', value: { startField: type.startField, endField: type.endField } };
    case 'array':
      return { case: 'array', value: { elementType: encodeType(type.elementType), containsNull: type.containsNull } };
    case 'map': {
      const [keyType, valueType] = [type.keyType, type.valueType].map(encodeType);
      return { case: 'map', value: { keyType, valueType, valueContainsNull: type.valueContainsNull } };
    }
    case 'struct': {
      const fields = type.fields.map(({ name, dataType, nullable, metadata }) => {
        return { name, dataType: encodeType(dataType), nullable, metadata: metadata && JSON.stringify(metadata) };
      });
      return { case: 'struct', value: { fields } };
    }
    default:
      return { case: PLAIN_CASES.get(type.kind)!, value: {} };
  }
}

export function encodeType(type: T.DataType): TypeMessage {
  return create(DataTypeSchema, { kind: kindOf(type) });
}

/** A user-defined type becomes the type that stores it. `parse` reads a type that was sent as DDL. */
export function decodeType(message: TypeMessage | undefined, parse?: (ddl: string) => T.DataType): T.DataType {
  const kind = message?.kind ?? { case: undefined };
  const decode = (child: TypeMessage | undefined): T.DataType => decodeType(child, parse);
  switch (kind.case) {
    case 'string':
      return T.STRING;
    case 'char':
    case 'varChar':
      return new T.StringType({ kind: kind.case === 'char' ? 'char' : 'varchar', length: kind.value.length });
    case 'decimal':
      return new T.DecimalType(kind.value.precision, kind.value.scale);
    case 'yearMonthInterval':
      return new T.YearMonthIntervalType(kind.value.startField, kind.value.endField);
    case 'dayTimeInterval':
      return new T.DayTimeIntervalType(kind.value.startField, kind.value.endField);
    case 'array':
      return new T.ArrayType(decode(kind.value.elementType), kind.value.containsNull);
    case 'map':
      return new T.MapType(decode(kind.value.keyType), decode(kind.value.valueType), kind.value.valueContainsNull);
    case 'struct':
      return new T.StructType(
        kind.value.fields.map(
          ({ name, dataType, nullable, metadata }) =>
            new T.StructField(name, decode(dataType), nullable, metadata ? JSON.parse(metadata) : undefined),
        ),
      );
    case 'udt':
      return decode(kind.value.sqlType);
    case 'unparsed':
      if (parse) return parse(kind.value.dataTypeString);
      throw notImplemented(`The unparsed type ${kind.value.dataTypeString}`);
    case 'time':
    case 'geometry':
    case 'geography':
    case undefined:
      throw notImplemented(`The type ${kind.case ?? 'that the peer sent'}`);
    default:
      return PLAIN_TYPES[kind.case];
  }
}

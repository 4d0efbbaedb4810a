/** Values as Spark Connect literals. */
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import type { Datum } from '../core/datum.ts';
import { notImplemented } from '../core/errors.ts';
import * as T from '../core/types.ts';
import { Decimal } from '../core/values/decimal.ts';
import { decodeType, encodeType } from './data-types.ts';
import { Expression_LiteralSchema, type Expression_Literal as LiteralMessage } from './generated/expressions_pb.ts';

type Content = MessageInitShape<typeof Expression_LiteralSchema>['literalType'];

/** The types whose datum is the literal's value as it stands. */
const SCALARS = {
  boolean: T.BOOLEAN,
  byte: T.TINYINT,
  short: T.SMALLINT,
  integer: T.INT,
  long: T.BIGINT,
  float: T.FLOAT,
  double: T.DOUBLE,
  string: T.STRING,
  binary: T.BINARY,
  date: T.DATE,
  timestamp: T.TIMESTAMP,
  timestampNtz: T.TIMESTAMP_NTZ,
  yearMonthInterval: T.YEAR_MONTH,
  dayTimeInterval: T.DAY_TIME,
} as const;
const SCALAR_CASES = new Map<T.TypeKind, string>(Object.entries(SCALARS).map(([name, type]) => [type.kind, name]));

/** Spark 4.0 reads the types of a collection from the fields that 4.1 has deprecated, and 4.1 still reads those. */
function contentOf(value: Datum, type: T.DataType): Content {
  if (value === null) return { case: 'null', value: encodeType(type) };
  const items = value as readonly Datum[];
  switch (type.kind) {
    case 'decimal': {
      const { precision, scale } = type;
      return { case: 'decimal', value: { value: new Decimal(value as bigint, scale).toString(), precision, scale } };
    }
    case 'interval': {
      const [months, days, microseconds] = value as [number, number, bigint];
      return { case: 'calendarInterval', value: { months, days, microseconds } };
    }
    case 'array': {
      const elements = items.map((item) => encodeLiteral(item, type.elementType));
      return { case: 'array', value: { elementType: encodeType(type.elementType), elements } };
    }
    case 'map': {
      const entries = value as readonly (readonly Datum[])[];
      const [keyType, valueType] = [type.keyType, type.valueType].map(encodeType);
      const keys = entries.map(([key]) => encodeLiteral(key, type.keyType));
      const values = entries.map(([, item]) => encodeLiteral(item, type.valueType));
      return { case: 'map', value: { keyType, valueType, keys, values } };
    }
    case 'struct': {
      const elements = type.fields.map((field, index) => encodeLiteral(items[index], field.dataType));
      return { case: 'struct', value: { structType: encodeType(type), elements } };
    }
    case 'variant':
      throw notImplemented('A variant literal on a cluster (use parse_json)');
    default:
      return { case: SCALAR_CASES.get(type.kind), value } as Content;
  }
}

export function encodeLiteral(value: Datum, type: T.DataType): LiteralMessage {
  return create(Expression_LiteralSchema, { literalType: contentOf(value, type) });
}

export interface TypedDatum {
  readonly type: T.DataType;
  readonly value: Datum;
}

/** `expected` is the type that an enclosing collection gives to this element. */
export function decodeLiteral({ literalType: content, dataType }: LiteralMessage, expected?: T.DataType): TypedDatum {
  const declared = expected ?? (dataType && decodeType(dataType));
  const datum = (literal: LiteralMessage, type: T.DataType): Datum => decodeLiteral(literal, type).value;
  switch (content.case) {
    case 'null':
      return { type: declared ?? (content.value.kind.case ? decodeType(content.value) : T.VOID), value: null };
    case 'decimal': {
      const exact = new Decimal(content.value.value);
      const scale = Math.max(content.value.scale ?? 0, exact.scale);
      const precision = Math.max(content.value.precision ?? 0, exact.precision, scale);
      const type = declared?.kind === 'decimal' ? declared : new T.DecimalType(precision, scale);
      return { type, value: exact.round(type.scale).unscaled };
    }
    case 'calendarInterval':
      return {
        type: T.CALENDAR_INTERVAL,
        value: [content.value.months, content.value.days, content.value.microseconds],
      };
    case 'array': {
      const type = (declared as T.ArrayType) ?? new T.ArrayType(decodeType(content.value.elementType));
      return { type, value: content.value.elements.map((element) => datum(element, type.elementType)) };
    }
    case 'map': {
      const { keys, values, keyType, valueType } = content.value;
      const type = (declared as T.MapType) ?? new T.MapType(decodeType(keyType), decodeType(valueType));
      return { type, value: keys.map((key, i) => [datum(key, type.keyType), datum(values[i], type.valueType)]) };
    }
    case 'struct': {
      const type = (declared ?? decodeType(content.value.structType)) as T.StructType;
      return { type, value: content.value.elements.map((element, i) => datum(element, type.fields[i].dataType)) };
    }
    case 'specializedArray':
    case 'time':
    case undefined:
      throw notImplemented(`A literal of the kind ${content.case}`);
    default:
      return { type: declared ?? SCALARS[content.case], value: content.value };
  }
}

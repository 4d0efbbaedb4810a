/** Reads Spark's JSON schema format: the inverse of `DataType.jsonValue`. */
import { notImplemented, SparkError } from './errors.ts';
import * as T from './types.ts';

function intervalTypes(units: readonly string[], make: (start: number, end: number) => T.DataType): T.DataType[] {
  return units.flatMap((_, start) => units.slice(start).map((_, span) => make(start, start + span)));
}

const BY_NAME = new Map<string, T.DataType>([
  ...[
    ...[T.VOID, T.BOOLEAN, T.TINYINT, T.SMALLINT, T.INT, T.BIGINT, T.FLOAT, T.DOUBLE, T.STRING, T.BINARY],
    ...[T.DATE, T.TIMESTAMP, T.TIMESTAMP_NTZ, T.CALENDAR_INTERVAL, T.VARIANT],
    ...intervalTypes(T.YEAR_MONTH_UNITS, (start, end) => new T.YearMonthIntervalType(start, end)),
    ...intervalTypes(T.DAY_TIME_UNITS, (start, end) => new T.DayTimeIntervalType(start, end)),
  ].map((type) => [type.typeName(), type] as const),
  ['null', T.VOID],
  ['timestamp_ltz', T.TIMESTAMP],
  ['decimal', new T.DecimalType()],
]);

function invalid(json: unknown): SparkError {
  return new SparkError('INVALID_JSON_DATA_TYPE', `${JSON.stringify(json)} does not describe a data type.`);
}

function namedType(name: string): T.DataType {
  const known = BY_NAME.get(name);
  if (known) return known;
  const decimal = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name);
  if (decimal) return new T.DecimalType(Number(decimal[1]), Number(decimal[2]));
  const limited = /^(char|varchar)\(\s*(\d+)\s*\)$/.exec(name);
  if (limited) return new T.StringType({ kind: limited[1] as T.LengthLimit['kind'], length: Number(limited[2]) });
  if (/^(time\b|geometry|geography|string collate)/.test(name)) throw notImplemented(`The type ${name}`);
  throw invalid(name);
}

function fieldFromJson(json: unknown): T.StructField {
  const { name, type, nullable, metadata } = Object(json);
  if (typeof name !== 'string') throw invalid(json);
  if (metadata?.__COLLATIONS) throw notImplemented(`The collation of the column ${T.quoteName(name)}`);
  return new T.StructField(name, typeFromJson(type), nullable !== false, metadata ?? undefined);
}

/** The type that a parsed JSON value describes, such as `"integer"` or `{ type: 'array', elementType: 'long' }`. */
export function typeFromJson(json: unknown): T.DataType {
  if (typeof json === 'string') return namedType(json);
  const node = Object(json);
  switch (node.type) {
    case 'array':
      return new T.ArrayType(typeFromJson(node.elementType), node.containsNull !== false);
    case 'map':
      return new T.MapType(typeFromJson(node.keyType), typeFromJson(node.valueType), node.valueContainsNull !== false);
    case 'struct':
      if (!Array.isArray(node.fields)) throw invalid(json);
      return new T.StructType(node.fields.map(fieldFromJson));
    case 'udt':
      return typeFromJson(node.sqlType);
    default:
      throw invalid(json);
  }
}

/** Spark's data types. Each is an immutable class tagged by `kind`, so a `switch` over `DataType` is exhaustive. */

export type Metadata = Readonly<Record<string, unknown>>;

abstract class BaseType {
  abstract readonly kind: string;

  /** The type as Spark spells it in a schema, such as `array<int>`. */
  simpleString(): string {
    return this.kind;
  }

  /** The name that `printSchema` shows, such as `integer`. */
  typeName(): string {
    return LONG_NAMES[this.kind] ?? this.simpleString();
  }

  /** The type as SQL and error messages spell it, such as `ARRAY<INT>`. */
  sql(): string {
    return this.simpleString().toUpperCase();
  }

  /** The type in Spark's JSON schema format. */
  jsonValue(): unknown {
    return this.typeName();
  }

  json(): string {
    return JSON.stringify(this.jsonValue());
  }

  toString(): string {
    return this.simpleString();
  }
}

const LONG_NAMES: Readonly<Record<string, string>> = {
  tinyint: 'byte',
  smallint: 'short',
  int: 'integer',
  bigint: 'long',
  array: 'array',
  map: 'map',
};

/** The type of a bare `NULL`. */
export class NullType extends BaseType {
  readonly kind = 'void';
}

/** `true` or `false`. */
export class BooleanType extends BaseType {
  readonly kind = 'boolean';
}

/** An 8-bit integer. */
export class ByteType extends BaseType {
  readonly kind = 'tinyint';
}

/** A 16-bit integer. */
export class ShortType extends BaseType {
  readonly kind = 'smallint';
}

/** A 32-bit integer. */
export class IntegerType extends BaseType {
  readonly kind = 'int';
}

/** A 64-bit integer. */
export class LongType extends BaseType {
  readonly kind = 'bigint';
}

/** A 32-bit floating-point number. */
export class FloatType extends BaseType {
  readonly kind = 'float';
}

/** A 64-bit floating-point number. */
export class DoubleType extends BaseType {
  readonly kind = 'double';
}

/** Bytes. */
export class BinaryType extends BaseType {
  readonly kind = 'binary';
}

/** A day of the proleptic Gregorian calendar. */
export class DateType extends BaseType {
  readonly kind = 'date';
}

/** An instant to the microsecond, shown in the session's time zone. */
export class TimestampType extends BaseType {
  readonly kind = 'timestamp';
}

/** A wall-clock time to the microsecond, with no time zone. */
export class TimestampNTZType extends BaseType {
  readonly kind = 'timestamp_ntz';
}

/** Months, days and microseconds, as `make_interval` gives them. */
export class CalendarIntervalType extends BaseType {
  readonly kind = 'interval';
}

/** A semi-structured value, as `parse_json` gives it. */
export class VariantType extends BaseType {
  readonly kind = 'variant';
}

/** `CHAR(n)` or `VARCHAR(n)`. It constrains the columns of a table; in a query every string is a plain one. */
export interface LengthLimit {
  readonly kind: 'char' | 'varchar';
  readonly length: number;
}

/** Unicode text. */
export class StringType extends BaseType {
  readonly kind = 'string';
  readonly limit?: LengthLimit;

  constructor(limit?: LengthLimit) {
    super();
    this.limit = limit;
  }

  override simpleString(): string {
    return this.limit ? `${this.limit.kind}(${this.limit.length})` : 'string';
  }
}

export const MAX_PRECISION = 38;

/** An exact number: `new DecimalType(10, 2)` has ten digits, two of them after the point. */
export class DecimalType extends BaseType {
  readonly kind = 'decimal';
  readonly precision: number;
  readonly scale: number;

  constructor(precision = 10, scale = 0) {
    super();
    this.precision = precision;
    this.scale = scale;
  }

  override simpleString(): string {
    return `decimal(${this.precision},${this.scale})`;
  }
}

export const YEAR_MONTH_UNITS = ['year', 'month'] as const;
export const DAY_TIME_UNITS = ['day', 'hour', 'minute', 'second'] as const;

function intervalName(units: readonly string[], start: number, end: number): string {
  return start === end ? `interval ${units[start]}` : `interval ${units[start]} to ${units[end]}`;
}

/** A number of months. The fields are 0 for year and 1 for month. */
export class YearMonthIntervalType extends BaseType {
  readonly kind = 'yearMonth';
  readonly startField: number;
  readonly endField: number;

  constructor(startField?: number, endField?: number) {
    super();
    this.startField = startField ?? 0;
    this.endField = endField ?? startField ?? 1;
  }

  override simpleString(): string {
    return intervalName(YEAR_MONTH_UNITS, this.startField, this.endField);
  }
}

/** A number of microseconds. The fields run from 0 for day to 3 for second. */
export class DayTimeIntervalType extends BaseType {
  readonly kind = 'dayTime';
  readonly startField: number;
  readonly endField: number;

  constructor(startField?: number, endField?: number) {
    super();
    this.startField = startField ?? 0;
    this.endField = endField ?? startField ?? 3;
  }

  override simpleString(): string {
    return intervalName(DAY_TIME_UNITS, this.startField, this.endField);
  }
}

/** A list: `new ArrayType(new IntegerType())`. */
export class ArrayType extends BaseType {
  readonly kind = 'array';
  readonly elementType: DataType;
  readonly containsNull: boolean;

  constructor(elementType: DataType, containsNull = true) {
    super();
    this.elementType = elementType;
    this.containsNull = containsNull;
  }

  override simpleString(): string {
    return `array<${this.elementType.simpleString()}>`;
  }

  override sql(): string {
    return `ARRAY<${this.elementType.sql()}>`;
  }

  override jsonValue(): unknown {
    return { type: 'array', elementType: this.elementType.jsonValue(), containsNull: this.containsNull };
  }
}

/** Distinct, non-null keys with a value each: `new MapType(new StringType(), new IntegerType())`. */
export class MapType extends BaseType {
  readonly kind = 'map';
  readonly keyType: DataType;
  readonly valueType: DataType;
  readonly valueContainsNull: boolean;

  constructor(keyType: DataType, valueType: DataType, valueContainsNull = true) {
    super();
    this.keyType = keyType;
    this.valueType = valueType;
    this.valueContainsNull = valueContainsNull;
  }

  override simpleString(): string {
    return `map<${this.keyType.simpleString()},${this.valueType.simpleString()}>`;
  }

  override sql(): string {
    return `MAP<${this.keyType.sql()}, ${this.valueType.sql()}>`;
  }

  override jsonValue(): unknown {
    const { keyType, valueType, valueContainsNull } = this;
    return { type: 'map', keyType: keyType.jsonValue(), valueType: valueType.jsonValue(), valueContainsNull };
  }
}

/** One column of a schema: `new StructField('id', new LongType(), false)`. */
export class StructField {
  readonly name: string;
  readonly dataType: DataType;
  readonly nullable: boolean;
  declare readonly metadata?: Metadata;

  constructor(name: string, dataType: DataType, nullable = true, metadata?: Metadata) {
    this.name = name;
    this.dataType = dataType;
    this.nullable = nullable;
    if (metadata && Object.keys(metadata).length > 0) this.metadata = metadata;
  }

  /** The field as DDL, such as `id BIGINT NOT NULL`. */
  toDDL(separator = ' '): string {
    return `${quoteIfNeeded(this.name)}${separator}${this.dataType.sql()}${this.nullable ? '' : ' NOT NULL'}`;
  }

  jsonValue(): unknown {
    return { name: this.name, type: this.dataType.jsonValue(), nullable: this.nullable, metadata: this.metadata ?? {} };
  }
}

/** A schema, or the type of a nested record: `new StructType().add('id', new LongType())`. */
export class StructType extends BaseType {
  readonly kind = 'struct';
  readonly fields: readonly StructField[];

  constructor(fields: readonly StructField[] = []) {
    super();
    this.fields = fields;
  }

  /** A copy with one more field. */
  add(name: string, dataType: DataType, nullable = true, metadata?: Metadata): StructType {
    return new StructType([...this.fields, new StructField(name, dataType, nullable, metadata)]);
  }

  fieldNames(): string[] {
    return this.fields.map((field) => field.name);
  }

  /** The schema as a DDL string, such as `id BIGINT,name STRING`. */
  toDDL(): string {
    return this.fields.map((field) => field.toDDL()).join(',');
  }

  override typeName(): string {
    return isVectorType(this) ? 'vector' : 'struct';
  }

  override simpleString(): string {
    if (isVectorType(this)) return 'vector';
    return `struct<${this.fields.map((field) => `${field.name}:${field.dataType.simpleString()}`).join(',')}>`;
  }

  override sql(): string {
    return `STRUCT<${this.fields.map((field) => field.toDDL(': ')).join(', ')}>`;
  }

  override jsonValue(): unknown {
    return { type: 'struct', fields: this.fields.map((field) => field.jsonValue()) };
  }
}

export type DataType =
  | NullType
  | BooleanType
  | ByteType
  | ShortType
  | IntegerType
  | LongType
  | FloatType
  | DoubleType
  | DecimalType
  | StringType
  | BinaryType
  | DateType
  | TimestampType
  | TimestampNTZType
  | YearMonthIntervalType
  | DayTimeIntervalType
  | CalendarIntervalType
  | VariantType
  | ArrayType
  | MapType
  | StructType;

export type TypeKind = DataType['kind'];

export const VOID = new NullType();
export const BOOLEAN = new BooleanType();
export const TINYINT = new ByteType();
export const SMALLINT = new ShortType();
export const INT = new IntegerType();
export const BIGINT = new LongType();
export const FLOAT = new FloatType();
export const DOUBLE = new DoubleType();
export const STRING = new StringType();
export const BINARY = new BinaryType();
export const DATE = new DateType();
export const TIMESTAMP = new TimestampType();
export const TIMESTAMP_NTZ = new TimestampNTZType();
export const YEAR_MONTH = new YearMonthIntervalType();
export const DAY_TIME = new DayTimeIntervalType();
export const CALENDAR_INTERVAL = new CalendarIntervalType();
export const VARIANT = new VariantType();

/** The type of a column of dense and sparse vectors: `new StructType().add('features', new VectorUDT())`. */
export class VectorUDT extends StructType {
  constructor() {
    super([
      new StructField('type', TINYINT),
      new StructField('size', INT),
      new StructField('indices', new ArrayType(INT)),
      new StructField('values', new ArrayType(DOUBLE)),
    ]);
  }
}

export const VECTOR: StructType = new VectorUDT();

/** A vector is known by its fields, so it stays one through files, Arrow and a cluster, which see only the struct. */
export function isVectorType(type: DataType): boolean {
  if (type.kind !== 'struct' || type.fields.length !== VECTOR.fields.length) return false;
  return VECTOR.fields.every(
    ({ name, dataType }, i) => type.fields[i].name === name && type.fields[i].dataType.sql() === dataType.sql(),
  );
}

/** A name in backticks, as Spark's SQL and messages quote it. */
export function quoteName(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

export function quoteIfNeeded(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : quoteName(name);
}

/** Questions about data types that Spark's rules ask again and again. */
import { ArrayType, type DataType, MapType, StructField, StructType } from './types.ts';

export function isIntegral({ kind }: DataType): boolean {
  return kind === 'int' || kind === 'bigint' || kind === 'smallint' || kind === 'tinyint';
}

export function isFloating({ kind }: DataType): boolean {
  return kind === 'double' || kind === 'float';
}

export function isNumeric(type: DataType): boolean {
  return isIntegral(type) || isFloating(type) || type.kind === 'decimal';
}

export function isTimestamp({ kind }: DataType): boolean {
  return kind === 'timestamp' || kind === 'timestamp_ntz';
}

export function isDatetime(type: DataType): boolean {
  return type.kind === 'date' || isTimestamp(type);
}

export function isAnsiInterval({ kind }: DataType): boolean {
  return kind === 'yearMonth' || kind === 'dayTime';
}

export function isNested({ kind }: DataType): boolean {
  return kind === 'array' || kind === 'map' || kind === 'struct';
}

/** Spark's AtomicType: everything but void, the calendar interval and the nested types. */
export function isAtomic(type: DataType): boolean {
  return type.kind !== 'void' && type.kind !== 'interval' && !isNested(type);
}

export function childTypes(type: DataType): DataType[] {
  if (type.kind === 'array') return [type.elementType];
  if (type.kind === 'map') return [type.keyType, type.valueType];
  return type.kind === 'struct' ? type.fields.map((field) => field.dataType) : [];
}

/** Whether the type, or any type inside it, passes the test. */
export function containsType(type: DataType, test: (type: DataType) => boolean): boolean {
  return test(type) || childTypes(type).some((child) => containsType(child, test));
}

export function isOrderable(type: DataType): boolean {
  return !containsType(type, ({ kind }) => kind === 'map' || kind === 'variant' || kind === 'interval');
}

/** Equality that ignores nullability, metadata and the case of field names. */
export function sameType(a: DataType, b: DataType): boolean {
  return a === b || (a.kind === b.kind && a.simpleString().toLowerCase() === b.simpleString().toLowerCase());
}

/** The type with nulls allowed at every level, as files and tables give it. */
export function asNullable<T extends DataType>(type: T): T;
export function asNullable(type: DataType): DataType {
  switch (type.kind) {
    case 'array':
      return new ArrayType(asNullable(type.elementType));
    case 'map':
      return new MapType(asNullable(type.keyType), asNullable(type.valueType));
    case 'struct':
      return new StructType(type.fields.map((f) => new StructField(f.name, asNullable(f.dataType), true, f.metadata)));
    default:
      return type;
  }
}

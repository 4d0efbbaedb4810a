/** The `sqlType`s of the dialect, as objects of DuckDB's C API. */
import duckdb, { type LogicalType } from '@duckdb/node-bindings';
import { layoutOf } from '../../core/batch/layout.ts';
import { BOOLEAN, type DataType, type DecimalType, type StructType, type TypeKind } from '../../core/types.ts';
import { fieldName } from '../../functions/sql/dialect.ts';

const { Type } = duckdb;

const TYPE_IDS: Readonly<Record<TypeKind, duckdb.Type>> = {
  void: Type.INTEGER,
  boolean: Type.BOOLEAN,
  tinyint: Type.TINYINT,
  smallint: Type.SMALLINT,
  int: Type.INTEGER,
  bigint: Type.BIGINT,
  float: Type.FLOAT,
  double: Type.DOUBLE,
  decimal: Type.DECIMAL,
  string: Type.VARCHAR,
  binary: Type.BLOB,
  date: Type.DATE,
  timestamp: Type.TIMESTAMP,
  timestamp_ntz: Type.TIMESTAMP,
  yearMonth: Type.INTEGER,
  dayTime: Type.BIGINT,
  interval: Type.STRUCT,
  variant: Type.STRUCT,
  array: Type.LIST,
  map: Type.MAP,
  struct: Type.STRUCT,
};

/** The rows that one vector of a chunk holds. */
export const CHUNK_ROWS = duckdb.vector_size();

/** The size of a string's entry: its length, then up to 12 bytes of it, or else 4 bytes and a pointer. */
export const ENTRY_BYTES = 16;
export const INLINE_BYTES = 12;

/** DuckDB stores a decimal in the narrowest integer that holds its digits. */
export function decimalBytes({ precision }: DecimalType): 2 | 4 | 8 | 16 {
  if (precision <= 9) return precision <= 4 ? 2 : 4;
  return precision <= 18 ? 8 : 16;
}

/** The types of the fields that DuckDB holds for a struct or a table, neither of which can be empty. */
export function storedFields(type: DataType): readonly DataType[] {
  const layout = layoutOf(type);
  return layout.layout === 'struct' && layout.fields.length > 0 ? layout.fields : [BOOLEAN];
}

export function logicalType(type: DataType): LogicalType {
  const id = TYPE_IDS[type.kind];
  if (type.kind === 'decimal') return duckdb.create_decimal_type(type.precision, type.scale);
  if (type.kind === 'array') return duckdb.create_list_type(logicalType(type.elementType));
  if (type.kind === 'map') return duckdb.create_map_type(logicalType(type.keyType), logicalType(type.valueType));
  if (id !== Type.STRUCT) return duckdb.create_logical_type(id);
  const fields = storedFields(type);
  return duckdb.create_struct_type(fields.map(logicalType), [...fields.keys()].map(fieldName));
}

function holds(actual: LogicalType, type: DataType): boolean {
  const id = duckdb.get_type_id(actual);
  if (id !== TYPE_IDS[type.kind]) return type.kind === 'void' && id === Type.SQLNULL;
  switch (type.kind) {
    case 'decimal':
      return duckdb.decimal_width(actual) === type.precision && duckdb.decimal_scale(actual) === type.scale;
    case 'array':
      return holds(duckdb.list_type_child_type(actual), type.elementType);
    case 'map':
      return (
        holds(duckdb.map_type_key_type(actual), type.keyType) &&
        holds(duckdb.map_type_value_type(actual), type.valueType)
      );
  }
  if (id !== Type.STRUCT) return true;
  const fields = storedFields(type);
  return (
    duckdb.struct_type_child_count(actual) === fields.length &&
    fields.every((field, i) => holds(duckdb.struct_type_child_type(actual, i), field))
  );
}

/** The first field whose column has another type. Vectors are read as raw memory, so none may be read unchecked. */
export function mismatchedColumn(result: duckdb.Result, { fields }: StructType): number {
  const count = duckdb.column_count(result);
  return fields.findIndex((field, i) => i >= count || !holds(duckdb.column_logical_type(result, i), field.dataType));
}

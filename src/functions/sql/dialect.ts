/** How Spark's types and values are written in DuckDB's SQL. */
import type { Datum } from '../../core/datum.ts';
import type { DataType, DecimalType } from '../../core/types.ts';

/** Struct fields go by position, since Spark's names may be empty, repeated or differ only in case. */
export function fieldName(index: number): string {
  return `f${index}`;
}

/**
 * The DuckDB type that holds a Spark type. Every lowered expression has exactly this type. A timestamp is held in
 * UTC with no zone, so that nothing depends on DuckDB's own time zone. DuckDB has no empty struct, hence its filler.
 */
export function sqlType(type: DataType): string {
  switch (type.kind) {
    case 'void':
    case 'int':
    case 'yearMonth':
      return 'INTEGER';
    case 'dayTime':
      return 'BIGINT';
    case 'string':
      return 'VARCHAR';
    case 'binary':
      return 'BLOB';
    case 'timestamp_ntz':
      return 'TIMESTAMP';
    case 'interval':
      return 'STRUCT(f0 INTEGER, f1 INTEGER, f2 BIGINT)';
    case 'variant':
      return 'STRUCT(f0 BLOB, f1 BLOB)';
    case 'array':
      return `${sqlType(type.elementType)}[]`;
    case 'map':
      return `MAP(${sqlType(type.keyType)}, ${sqlType(type.valueType)})`;
    case 'struct':
      return `STRUCT(${type.fields.map((f, i) => `${fieldName(i)} ${sqlType(f.dataType)}`).join(', ') || 'f0 BOOLEAN'})`;
    default:
      return type.sql();
  }
}

export function sqlString(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted;
}

/** A struct of these fields. */
export function sqlStruct(fields: readonly string[]): string {
  return `struct_pack(${fields.map((field, i) => `${fieldName(i)} := ${field}`).join(', ') || 'f0 := false'})`;
}

export function sqlField(struct: string, index: number): string {
  return `struct_extract(${struct}, '${fieldName(index)}')`;
}

function decimalDigits(unscaled: bigint, { scale }: DecimalType): string {
  const digits = (unscaled < 0n ? -unscaled : unscaled).toString().padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, point)}.${digits.slice(point)}`;
}

function sqlBytes(bytes: Datum): string {
  return `unhex('${Buffer.from(bytes as Uint8Array).toString('hex')}')`;
}

export function sqlLiteral(value: Datum, type: DataType): string {
  const typed = (sql: string): string => `CAST(${sql} AS ${sqlType(type)})`;
  // DuckDB parses this form twice as fast. It is kept to numbers, which nothing subscripts.
  const numeric = (sql: string): string => (sql.startsWith('-') ? typed(sql) : `${sql}::${sqlType(type)}`);
  if (value === null) return typed('NULL');
  const parts = value as readonly Datum[];
  switch (type.kind) {
    case 'boolean':
      return String(value);
    case 'int':
      return (value as number) >= 0 ? String(value) : typed(String(value));
    case 'string':
      return typed(sqlString(value as string));
    case 'binary':
      return sqlBytes(value);
    case 'float':
    case 'double':
      return numeric(Object.is(value, -0) ? "'-0.0'" : `'${value}'`);
    case 'decimal':
      return numeric(`'${decimalDigits(value as bigint, type)}'`);
    case 'date':
      return `(DATE '1970-01-01' + CAST(${value} AS INTEGER))`;
    case 'timestamp':
    case 'timestamp_ntz':
      return `make_timestamp(CAST(${value} AS BIGINT))`;
    case 'interval':
      return typed(sqlStruct(parts.map(String)));
    case 'variant':
      return sqlStruct(parts.map(sqlBytes));
    case 'array':
      return typed(`[${parts.map((element) => sqlLiteral(element, type.elementType)).join(', ')}]`);
    case 'map': {
      const side = (index: number, of: DataType): string =>
        (parts as Datum[][]).map((entry) => sqlLiteral(entry[index], of)).join(', ');
      return typed(`map([${side(0, type.keyType)}], [${side(1, type.valueType)}])`);
    }
    case 'struct':
      return sqlStruct(type.fields.map((field, i) => sqlLiteral(parts[i], field.dataType)));
    default:
      return numeric(String(value));
  }
}

/** The table that holds a frame's rows. */
import type { Zone } from '../../core/datetime/index.ts';
import { SparkError } from '../../core/errors.ts';
import { isIntegral, isNumeric, isTimestamp } from '../../core/type-traits.ts';
import { type DataType, quoteName, type StructField, type StructType } from '../../core/types.ts';
import type { SourceOptions } from '../../engine/options.ts';
import { parseDataType } from '../../parser/index.ts';
import type { Column, Dialect } from './dialect.ts';
import { findColumn, requireColumn } from './names.ts';

export function columnTypeOf({ name, dataType, metadata }: StructField, dialect: Dialect, zone: Zone): string {
  const type = dialect.columnType(dataType, { zone, origin: metadata?.jdbcClientType });
  if (type) return type;
  const message = `The database has no type for the column ${quoteName(name)}, which is ${dataType.sql()}. Convert it, as with to_json or cast.`;
  throw new SparkError('UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE', message);
}

const DECLARATION = /\s*(`(?:[^`]|``)+`|[^\s`,]+)\s+([a-z][\w ]*(?:\(\s*\w+\s*(?:,\s*\d+\s*)?\)[\w ]*)?)\s*(?:,|$)/giy;
/** Spark's spellings, which no database shares. */
const SPARK_TYPE = /^(string|long|short|byte|binary|double|float|boolean|timestamp(_ntz|_ltz)?)$/i;

/** The types of `createTableColumnTypes`, by the frame's names. Beside Spark's types, it takes the database's. */
export function declaredTypes(
  schema: StructType,
  options: SourceOptions,
  dialect: Dialect,
  zone: Zone,
): Map<string, string> {
  const text = options.text('createTableColumnTypes')?.trim() ?? '';
  const declarations = [...text.matchAll(DECLARATION)];
  if (declarations.map(([whole]) => whole).join('') !== text) {
    options.invalid('createTableColumnTypes', "a list such as 'name VARCHAR(64), price DECIMAL(10,2)'");
  }
  return new Map(
    declarations.map(([, name, written]) => {
      const type = written.trim();
      const translated = SPARK_TYPE.test(type) ? dialect.columnType(parseDataType(type), { zone }) : undefined;
      return [requireColumn(schema.fields, name, 'in the frame').name, translated ?? type];
    }),
  );
}

/** What follows the name in CREATE TABLE. */
export function tableDefinition(schema: StructType, options: SourceOptions, dialect: Dialect, zone: Zone): string {
  const declared = declaredTypes(schema, options, dialect, zone);
  const columns = schema.fields.map((field) => {
    const type = declared.get(field.name) ?? columnTypeOf(field, dialect, zone);
    const nullability = /\b(NULL|PRIMARY)\b/i.test(type) ? '' : field.nullable ? ' NULL' : ' NOT NULL';
    return `${dialect.quote(field.name)} ${type}${nullability}`;
  });
  return `(${columns.join(', ')}) ${options.text('createTableOptions') ?? ''}`;
}

/** Whether a column keeps the values of a type as they are. One that is out of its range fails the write. */
function holds(column: DataType, type: DataType): boolean {
  if (type.kind === 'array') return column.kind === 'array' && holds(column.elementType, type.elementType);
  if (type.kind === 'decimal') return column.kind === 'decimal' && column.scale >= type.scale;
  if (isIntegral(type)) return isNumeric(column) && column.kind !== 'float';
  if (isTimestamp(type)) return isTimestamp(column);
  const widened = type.kind === 'float' ? 'double' : type.kind === 'boolean' ? 'tinyint' : type.kind;
  return type.kind === 'void' || column.kind === type.kind || column.kind === widened;
}

type Typed = Pick<StructField, 'name' | 'dataType'>;

/** Whether the table has the frame's columns, in any order, and no others. */
export function hasSameColumns(columns: readonly Column[], fields: readonly Typed[]): boolean {
  const fits = ({ name, dataType }: Typed): boolean => {
    const column = findColumn(columns, name);
    return column !== undefined && holds(column.type, dataType);
  };
  return columns.length === fields.length && fields.every(fits);
}

/** Which rows a table takes, and how its schema may grow to take others. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { asNullable, containsType, isAtomic } from '../../core/type-traits.ts';
import { ArrayType, type DataType, MapType, quoteName, STRING, StructField, StructType } from '../../core/types.ts';
import { parseExpression } from '../../parser/index.ts';
import { alias, call, column, literal } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import { mapFields, withoutDeltaMarks } from './layout.ts';

const WIDENING = [
  ['tinyint', 'smallint', 'int', 'bigint'],
  ['float', 'double'],
];

export function fieldNamed({ fields }: StructType, name: string): StructField | undefined {
  return fields.find((field) => field.name.toLowerCase() === name.toLowerCase());
}

function fits(from: DataType, to: DataType): boolean {
  if (from.kind === 'decimal' && to.kind === 'decimal')
    return from.scale <= to.scale && from.precision - from.scale <= to.precision - to.scale;
  const widens = (order: string[]): boolean =>
    order.includes(from.kind) && order.indexOf(from.kind) < order.indexOf(to.kind);
  return from.kind === 'void' || from.kind === to.kind || WIDENING.some(widens);
}

/** The schema of rows as a table would have it. */
export function tableSchemaOf(rows: StructType): StructType {
  containsType(rows, (type) => {
    const repeated = type.kind === 'struct' && type.fields.find((field) => fieldNamed(type, field.name) !== field);
    if (!repeated) return false;
    throw new SparkError(
      'DELTA_DUPLICATE_COLUMNS_FOUND',
      `Two columns are named ${quoteName(repeated.name)}. Rename one.`,
    );
  });
  return mapFields(asNullable(rows), withoutDeltaMarks);
}

export function checkStorable(schema: StructType): void {
  mapFields(schema, (field) => {
    const name = quoteName(field.name);
    if (/[ ,;{}()\n\t=]/.test(field.name)) {
      const message = `A Delta column's name cannot hold a space, a line break or any of ,;{}()=. Rename ${name}.`;
      throw new SparkError('DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES', message);
    }
    if (containsType(field.dataType, ({ kind }) => kind === 'variant'))
      throw notImplemented(`Writing the variant column ${name} to a Delta table (the feature variantType)`);
    if (!containsType(field.dataType, ({ kind }) => ['void', 'interval', 'yearMonth', 'dayTime'].includes(kind)))
      return field;
    const message = `A Delta table cannot hold the column ${name} of type ${field.dataType.sql()}. Cast it first.`;
    throw new SparkError('DELTA_UNSUPPORTED_DATA_TYPES', message);
  });
}

/** The partition columns under the names that the schema gives them. */
export function partitionNames(schema: StructType, names: readonly string[]): string[] {
  return names.map((name) => {
    const field = fieldNamed(schema, name);
    if (!field) {
      throw new SparkError(
        'DELTA_PARTITION_COLUMN_NOT_FOUND',
        `There is no column ${quoteName(name)} to partition by.`,
      );
    }
    if (isAtomic(field.dataType) && field.dataType.kind !== 'binary') return field.name;
    const message = `The column ${quoteName(name)} of type ${field.dataType.sql()} cannot partition a Delta table.`;
    throw new SparkError('DELTA_INVALID_PARTITION_COLUMN_TYPE', message);
  });
}

/** The table's type, with the fields that only the rows have added where `mayGrow`. */
export function mergedType<T extends DataType>(table: T, rows: T, mayGrow: boolean, path?: string): T;
export function mergedType(table: DataType, rows: DataType, mayGrow: boolean, path = ''): DataType {
  const inner = (own: DataType, other: DataType, at = path): DataType => mergedType(own, other, mayGrow, at);
  if (table.kind === 'array' && rows.kind === 'array')
    return new ArrayType(inner(table.elementType, rows.elementType), table.containsNull);
  if (table.kind === 'map' && rows.kind === 'map')
    return new MapType(
      inner(table.keyType, rows.keyType),
      inner(table.valueType, rows.valueType),
      table.valueContainsNull,
    );
  if (table.kind === 'struct' && rows.kind === 'struct') {
    const pathOf = (name: string): string => (path ? `${path}.` : '') + quoteName(name);
    const added = rows.fields.filter(({ name }) => !fieldNamed(table, name));
    if (added.length > 0 && !mayGrow) {
      const problem = `The Delta table has no column ${added.map(({ name }) => pathOf(name)).join(', ')}.`;
      const advice = 'Set the option mergeSchema to add it, or overwriteSchema with the mode overwrite.';
      throw new SparkError('DELTA_METADATA_MISMATCH', `${problem} ${advice}`);
    }
    const kept = table.fields.map(({ name, dataType, nullable, metadata }) => {
      const given = fieldNamed(rows, name);
      return new StructField(
        name,
        given ? inner(dataType, given.dataType, pathOf(name)) : dataType,
        nullable,
        metadata,
      );
    });
    return new StructType([...kept, ...added]);
  }
  if (fits(rows, table)) return table;
  const problem = `The column ${path} is ${table.sql()} in the Delta table, and ${rows.sql()} in the rows.`;
  throw new SparkError(
    'DELTA_FAILED_TO_MERGE_FIELDS',
    `${problem} Cast it, or overwrite with the option overwriteSchema.`,
  );
}

function cast(child: Expression, type: DataType): Expression {
  return { kind: 'cast', child, type: asNullable(type), mode: 'ansi' };
}

function fieldValues(from: StructType, to: StructType, valueNamed: (name: string) => Expression): Expression[] {
  return to.fields.map(({ name, dataType, metadata }) => {
    const given = fieldNamed(from, name);
    if (given) return converted(valueNamed(given.name), given.dataType, dataType);
    const fallback = metadata?.CURRENT_DEFAULT;
    return typeof fallback === 'string'
      ? cast(parseExpression(fallback), dataType)
      : literal(null, asNullable(dataType));
  });
}

function converted(value: Expression, from: DataType, to: DataType): Expression {
  if (from.simpleString() === to.simpleString()) return value;
  const lambda = (parameters: string[], body: Expression): Expression => ({ kind: 'lambda', parameters, body });
  if (from.kind === 'array' && to.kind === 'array')
    return call('transform', value, lambda(['e'], converted(column('e'), from.elementType, to.elementType)));
  if (from.kind === 'map' && to.kind === 'map') {
    const keys = call('transform_keys', value, lambda(['k', 'v'], converted(column('k'), from.keyType, to.keyType)));
    return call('transform_values', keys, lambda(['k', 'v'], converted(column('v'), from.valueType, to.valueType)));
  }
  if (from.kind !== 'struct' || to.kind !== 'struct') return cast(value, to);
  const values = fieldValues(from, to, (name) => ({ kind: 'extract', child: value, key: literal(name, STRING) }));
  const pairs = to.fields.flatMap(({ name }, i) => [literal(name, STRING), values[i]]);
  return call('when', call('isnotnull', value), call('named_struct', ...pairs));
}

/** The rows with the table's columns, which are matched by name. Those that they lack get their default, or null. */
export function conformed(input: Plan, from: StructType, to: StructType): Plan {
  if (from.simpleString() === to.simpleString()) return input;
  const select = fieldValues(from, to, column).map((value, i) => alias(value, to.fields[i].name));
  return { kind: 'project', input, select };
}

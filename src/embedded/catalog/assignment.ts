/** Spark's ANSI rules for storing a value in a column of a table. */
import { notImplemented, SparkError } from '../../core/errors.ts';
import { isAtomic, isDatetime, isNested, isNumeric } from '../../core/type-traits.ts';
import { type DataType, INT, quoteName, STRING, type StructField, type StructType, VOID } from '../../core/types.ts';
import { membersMatch } from '../../functions/cast/rules.ts';
import { parseExpression, withoutLengthLimits } from '../../parser/index.ts';
import { call, column, literal } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';

/** Nothing is parsed or reinterpreted on the way in: text does not go into a number, nor a number into a boolean. */
export function canStore(from: DataType, to: DataType): boolean {
  if (from.kind === 'void') return true;
  if (isNested(from)) return membersMatch(from, to, (source, target) => canStore(source.type, target.type));
  if (to.kind === 'string') return isAtomic(from) || from.kind === 'interval';
  return from.kind === to.kind || (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}

export function defaultValue({ metadata }: StructField): Expression {
  const text = metadata?.CURRENT_DEFAULT;
  return typeof text === 'string' ? parseExpression(text) : literal(null, VOID);
}

export function castTo(child: Expression, { name, dataType }: StructField): Expression {
  const value: Expression = { kind: 'cast', child, type: withoutLengthLimits(dataType), mode: 'ansi' };
  const limit = dataType.kind === 'string' ? dataType.limit : undefined;
  return limit ? call('varchar_checked', value, literal(limit.length, INT), literal(name, STRING)) : value;
}

function incompatible(reason: string, message: string): SparkError {
  return new SparkError(`INCOMPATIBLE_DATA_FOR_TABLE.${reason}`, message);
}

function namedStruct(value: Expression, from: StructType, to: StructType, path: string): Expression {
  const position = (struct: StructType, name: string): number =>
    struct.fields.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
  const extra = from.fields.find(({ name }) => position(to, name) < 0);
  if (extra) throw incompatible('EXTRA_STRUCT_FIELDS', `The column ${path} has no field ${quoteName(extra.name)}.`);
  const pairs = to.fields.flatMap(({ name, dataType }) => {
    const source = from.fields[position(from, name)];
    if (!source) throw incompatible('CANNOT_FIND_DATA', `There is no value for ${path}.${quoteName(name)}.`);
    const field: Expression = { kind: 'extract', child: value, key: literal(source.name, STRING) };
    return [literal(name, STRING), assignable(field, source.dataType, dataType, `${path}.${quoteName(name)}`, true)];
  });
  return call('when', call('isnotnull', value), call('named_struct', ...pairs));
}

function fieldNames(type: DataType): string {
  if (type.kind === 'array') return `[${fieldNames(type.elementType)}]`;
  if (type.kind === 'map') return `[${fieldNames(type.keyType)},${fieldNames(type.valueType)}]`;
  if (type.kind !== 'struct') return '';
  return `<${type.fields.map((field) => quoteName(field.name.toLowerCase()) + fieldNames(field.dataType))}>`;
}

/** The value in a shape that a cast, which goes by position, turns into `to`. `byName` matches the fields of structs. */
export function assignable(value: Expression, from: DataType, to: DataType, path: string, byName: boolean): Expression {
  if (byName && from.kind === to.kind && fieldNames(from) !== fieldNames(to)) {
    if (from.kind === 'struct' && to.kind === 'struct') return namedStruct(value, from, to, path);
    if (from.kind !== 'array' || to.kind !== 'array')
      throw notImplemented(`Matching fields by name inside the map ${path}`);
    const element = `element ${path}`;
    const body = assignable(column(element), from.elementType, to.elementType, `${path}.element`, true);
    return call('transform', value, { kind: 'lambda', parameters: [element], body });
  }
  if (canStore(from, to)) return value;
  throw incompatible(
    'CANNOT_SAFELY_CAST',
    `The column ${path} is ${to.sql()}, and the value is ${from.sql()}. Cast it first.`,
  );
}

import type { DataType } from '../../core/types.ts';
import { sqlField, sqlStruct } from './dialect.ts';
import type { Emitter } from './emitter.ts';

/** Whether DuckDB orders the type's values otherwise than Spark, which puts a null element or field first. */
export function needsOrderKey(type: DataType): boolean {
  if (type.kind === 'array') return type.containsNull || needsOrderKey(type.elementType);
  return type.kind === 'struct' && type.fields.some((field) => field.nullable || needsOrderKey(field.dataType));
}

/** SQL that DuckDB orders as Spark orders `value`. It is null where the value is. */
export function orderKey(value: string, type: DataType, emit: Emitter): string {
  if (!needsOrderKey(type)) return value;
  const member = (sql: string, of: DataType): string[] => [`(${sql} IS NOT NULL)`, orderKey(sql, of, emit)];
  if (type.kind === 'array') {
    const element = emit.fresh();
    return `list_transform(${value}, lambda ${element}: ${sqlStruct(member(element, type.elementType))})`;
  }
  const fields = type.kind === 'struct' ? type.fields : [];
  return emit.let(value, (struct) => {
    const members = fields.flatMap((field, i) => member(sqlField(struct, i), field.dataType));
    return `(CASE WHEN ${struct} IS NOT NULL THEN ${sqlStruct(members)} END)`;
  });
}

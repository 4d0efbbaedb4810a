import { type DataType, StructType } from '../../core/types.ts';
import { parseDataType, parseSchema, withoutLengthLimits } from '../../parser/index.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import { wrongArgument } from '../dataframe/arguments.ts';
import { stepOf } from './settle.ts';

/** A schema, a DDL string such as `'id int, name string'`, or the promise of either. */
export type SchemaLike = StructType | string | PromiseLike<StructType | string>;

export function isPromiseLike(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

export function structOf(schema: StructType | string): StructType {
  if (typeof schema === 'string') return structOf(parseSchema(schema));
  if (schema instanceof StructType) return withoutLengthLimits(schema) as StructType;
  throw wrongArgument('NOT_STRUCT', 'schema', 'a StructType or a DDL string', schema);
}

export function dataTypeOf(type: DataType | string): DataType {
  if (typeof type === 'string') return parseDataType(type);
  if (typeof type?.simpleString === 'function') return type;
  throw wrongArgument('NOT_DATATYPE_OR_STR', 'dataType', "a data type or its name, such as 'int'", type);
}

/** A step or expression that takes a schema. While that is a promise, a deferred node holds its place. */
export function planWithSchema<Node extends Plan | Expression>(
  schema: SchemaLike,
  build: (schema: StructType) => Node,
): Node {
  if (!isPromiseLike(schema)) return build(structOf(schema));
  return stepOf(Promise.resolve(schema).then((known) => build(structOf(known)) as Plan)) as Plan as Node;
}

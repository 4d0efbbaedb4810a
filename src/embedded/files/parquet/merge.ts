import { SparkError } from '../../../core/errors.ts';
import {
  ArrayType,
  type DataType,
  DecimalType,
  MapType,
  quoteName,
  StructField,
  StructType,
} from '../../../core/types.ts';
import { type Environment, sameName } from '../../../functions/environment.ts';

/** Spark's mergeSchema: fields are added, and no type changes but for a decimal's precision. `path` is the file of `b`. */
export function mergeTypes(a: DataType, b: DataType, path: string, env: Environment, name = ''): DataType {
  const merge = (x: DataType, y: DataType, inner = name): DataType => mergeTypes(x, y, path, env, inner);
  if (a.kind === 'void' || b.kind === 'void') return a.kind === 'void' ? b : a;
  if (a.kind === 'array' && b.kind === 'array') return new ArrayType(merge(a.elementType, b.elementType));
  if (a.kind === 'map' && b.kind === 'map')
    return new MapType(merge(a.keyType, b.keyType), merge(a.valueType, b.valueType));
  if (a.kind === 'struct' && b.kind === 'struct') {
    const twin = (field: StructField, other: StructType): StructField | undefined =>
      other.fields.find((each) => sameName(each.name, field.name, env));
    const merged = a.fields.map((field) => {
      const other = twin(field, b);
      return other
        ? new StructField(field.name, merge(field.dataType, other.dataType, field.name), true, field.metadata)
        : field;
    });
    return new StructType([...merged, ...b.fields.filter((field) => !twin(field, a))]);
  }
  if (a.kind === 'decimal' && b.kind === 'decimal' && a.scale === b.scale) {
    return new DecimalType(Math.max(a.precision, b.precision), a.scale);
  }
  if (a.simpleString() === b.simpleString()) return a;
  throw new SparkError(
    'CANNOT_MERGE_SCHEMAS',
    `The column ${quoteName(name)} is ${b} in ${path}, but ${a} in an earlier file.`,
  );
}

/** Reading and replacing the parts of structs, arrays and maps. */
import { SparkError } from '../../core/errors.ts';
import { INT, quoteName, STRING, type StructType } from '../../core/types.ts';
import { constant } from '../../functions/constant.ts';
import { type Environment, sameName } from '../../functions/environment.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import type { Typed } from '../../functions/typed.ts';

export type Field = readonly [name: string, value: Typed];

function structWithin({ type }: Typed): StructType | undefined {
  if (type.kind === 'struct') return type;
  return type.kind === 'array' && type.elementType.kind === 'struct' ? type.elementType : undefined;
}

export function fieldPosition(type: StructType, name: string, env: Environment): number {
  const positions = type.fields.flatMap((field, i) => (sameName(field.name, name, env) ? [i] : []));
  if (positions.length === 1) return positions[0];
  if (positions.length > 1) {
    throw new SparkError('AMBIGUOUS_REFERENCE_TO_FIELDS', `${positions.length} fields are named ${quoteName(name)}.`);
  }
  const known = type.fieldNames().map(quoteName).join(', ');
  throw new SparkError('FIELD_NOT_FOUND', `There is no field ${quoteName(name)} among ${known}.`);
}

function fieldAt(value: Typed, position: number, name: string, env: Environment): Typed {
  return { ...resolveFunction('get_field', [value, constant(position, INT)], env), text: `${value.text}.${name}` };
}

/** `value[key]`. */
export function extractValue(value: Typed, key: Typed, env: Environment): Typed {
  const struct = structWithin(value);
  if (struct && key.kind === 'constant' && typeof key.value === 'string') {
    return fieldAt(value, fieldPosition(struct, key.value, env), key.value, env);
  }
  if (value.type.kind === 'array' || value.type.kind === 'map') return resolveFunction('get_item', [value, key], env);
  if (struct)
    throw new SparkError('INVALID_EXTRACT_FIELD_TYPE', `A field's name must be a string literal, not "${key.text}".`);
  const message = `Nothing can be taken out of "${value.text}": it is "${value.type.sql()}", not a struct, an array or a map.`;
  throw new SparkError('INVALID_EXTRACT_BASE_FIELD_TYPE', message);
}

/** `value.name`. */
export function extractField(value: Typed, name: string, env: Environment): Typed {
  return extractValue(value, constant(name, STRING), env);
}

export function fieldsOf(struct: Typed, env: Environment): Field[] {
  if (struct.type.kind === 'struct')
    return struct.type.fields.map(({ name }, i) => [name, fieldAt(struct, i, name, env)]);
  const message = `"${struct.text}" has the type "${struct.type.sql()}", where a struct is needed.`;
  throw new SparkError('DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE', message);
}

export function structOf(fields: readonly Field[], env: Environment): Typed {
  return resolveFunction(
    'named_struct',
    fields.flatMap(([name, value]) => [constant(name, STRING), value]),
    env,
  );
}

/** A struct of these fields in place of `original`, and null where that is. */
export function rebuildStruct(original: Typed, fields: readonly Field[], env: Environment): Typed {
  const struct = structOf(fields, env);
  if (!original.nullable) return struct;
  return resolveFunction('if', [resolveFunction('isnull', [original], env), constant(null, struct.type), struct], env);
}

/** Sets the field at a path, or without a value drops it. */
export function updateField(struct: Typed, path: readonly string[], value: Typed | undefined, env: Environment): Typed {
  const [name, ...deeper] = path;
  const fields = fieldsOf(struct, env);
  const next = deeper.length > 0 ? updateField(extractField(struct, name, env), deeper, value, env) : value;
  const isTarget = ([candidate]: Field): boolean => sameName(candidate, name, env);
  const updated = fields.flatMap((field): Field[] => (isTarget(field) ? (next ? [[name, next]] : []) : [field]));
  if (next && !fields.some(isTarget)) updated.push([name, next]);
  if (updated.length === 0) {
    throw new SparkError('DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS', `"${struct.text}" would be left with no field.`);
  }
  const text = `update_fields(${struct.text}, ${next ? `WithField(${next.text})` : 'dropfield()'})`;
  return { ...rebuildStruct(struct, updated, env), text };
}

/** Arrays made of values and of other arrays. */
import { ArrayType, type DataType, INT, StructField, StructType } from '../../core/types.ts';
import { ANY, ANY_ARRAY, exactly } from '../coercion/type-class.ts';
import { type Definition, rest, type Scalar, scalar } from '../definition.ts';
import { sqlStruct, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { mapList, once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';
import { arrayType, elementType, ONLY_ARRAY } from './element-type.ts';

const MOST_ELEMENTS = 2 ** 31 - 16;

/** A branch of a CASE that fails where an array would be longer than Spark allows. */
export function whenTooLong(length: string, emit: Emitter): string {
  const message = (count: string): string => `An array cannot hold ${count} elements: the limit is ${MOST_ELEMENTS}.`;
  return `WHEN ${length} > ${MOST_ELEMENTS} THEN ${emit.fail('COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER', message, length)}`;
}

export function sqlList(elements: readonly (string | Operand)[], type: DataType): string {
  return elements.length > 0 ? `list_value(${elements.join(', ')})` : `CAST([] AS ${sqlType(type)}[])`;
}

/** Combines the elements that have the same position. The shorter lists count as filled up with nulls. */
export function zipLists(lists: readonly Operand[], emit: Emitter, combine: (elements: string[]) => string): string {
  return onceEach(emit, lists, (...names) => {
    const zipped = mapList(emit, `list_zip(${names.join(', ')})`, (tuple) =>
      combine(names.map((_, i) => `struct_extract_at(${tuple}, ${i + 1})`)),
    );
    return unlessNull(lists, zipped, names);
  });
}

export const construct: readonly Definition[] = [
  scalar({
    name: 'array',
    doc: 'An array of these values.',
    args: { cols: rest(ANY) },
    resolve(args, call): Scalar {
      const { type, values } = call.unify(args);
      return {
        returns: new ArrayType(
          type,
          values.some((value) => value.nullable),
        ),
        nullable: false,
        operands: values,
        sql: (elements) => sqlList(elements, type),
      };
    },
  }),
  scalar({
    name: 'array_repeat',
    doc: 'An array that holds a value `count` times.',
    args: { col: ANY, count: exactly(INT) },
    returns: ([value]) => new ArrayType(value.type, value.nullable),
    nullable: ([, count]) => count.nullable,
    sql: ([value, count], emit) =>
      once(emit, count, (n) => `(CASE ${whenTooLong(n, emit)} ELSE repeat(list_value(${value}), ${n}) END)`),
  }),
  scalar({
    name: 'flatten',
    doc: 'The elements of an array of arrays, as one array.',
    args: { col: ONLY_ARRAY },
    resolve([arrays], call): Scalar {
      const { elementType: inner, containsNull } = arrayType(arrays);
      if (inner.kind !== 'array') throw call.mismatch('UNEXPECTED_INPUT_TYPE', 'an array of arrays is needed');
      return {
        returns: inner,
        nullable: arrays.nullable || containsNull,
        sql: ([lists], emit) =>
          containsNull
            ? once(emit, lists, (all) => `(CASE WHEN list_count(${all}) = len(${all}) THEN flatten(${all}) END)`)
            : `flatten(${lists})`,
      };
    },
  }),
  scalar({
    name: 'arrays_zip',
    doc: 'An array of structs, each with the elements that the arrays have at one position.',
    args: { cols: rest(exactly(ANY_ARRAY)) },
    resolve(arrays) {
      const struct = new StructType(
        arrays.map((array, i) => new StructField(array.label ?? `${i}`, elementType(array))),
      );
      return {
        returns: new ArrayType(struct, false),
        sql: (lists, emit) => (lists.length > 0 ? zipLists(lists, emit, sqlStruct) : sqlList([], struct)),
      };
    },
  }),
];

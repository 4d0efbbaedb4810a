/** Arrays as sets. Each result keeps the order in which its elements first appear. */
import { isFloating } from '../../core/type-traits.ts';
import { ArrayType, BOOLEAN, type DataType } from '../../core/types.ts';
import { ANY, ANY_ARRAY, exactly } from '../coercion/type-class.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlStruct } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { filterList, mapList, once, onceEach } from '../sql/lambda.ts';
import { alike, arrayType, elementType, requireOrderable } from './element-type.ts';
import { holdsNullSql } from './search.ts';

/** Up to this length, searching the list for each element is quicker than sorting it. */
const LONGEST_SEARCHED = 200;

/** What tells elements apart. To Spark's sets, -0.0 is not 0.0. */
function identities(list: string, type: DataType, emit: Emitter): string {
  return isFloating(type) ? mapList(emit, list, (x) => sqlStruct([x, `(${x} = 0 AND signbit(${x}))`])) : list;
}

function firstPositions(keys: string, emit: Emitter): string {
  const sorted = `list_sort(${mapList(emit, keys, (key, at) => sqlStruct([key, at]))})`;
  return once(emit, sorted, (pairs) => {
    const previous = (at: string): string => sqlField(`list_extract(${pairs}, ${at} - 1)`, 0);
    const firsts = filterList(
      emit,
      pairs,
      (pair, at) => `${at} = 1 OR ${sqlField(pair, 0)} IS DISTINCT FROM ${previous(at)}`,
    );
    return `list_sort(${mapList(emit, firsts, (pair) => sqlField(pair, 1))})`;
  });
}

/** The elements that appear for the first time, and not among the first `skipped`. */
export function distinctSql(elements: string | Operand, type: DataType, emit: Emitter, skipped = '0'): string {
  return once(emit, elements, (list) =>
    once(emit, identities(list, type, emit), (keys) => {
      const key = (x: string, at: string): string => (keys === list ? x : `list_extract(${keys}, ${at})`);
      const searched = filterList(
        emit,
        list,
        (x, at) => `${at} > ${skipped} AND list_position(${keys}, ${key(x, at)}) = ${at}`,
      );
      const sorted = `list_select(${list}, ${filterList(emit, firstPositions(keys, emit), (at) => `${at} > ${skipped}`)})`;
      return `(CASE WHEN len(${list}) > ${LONGEST_SEARCHED} THEN ${sorted} ELSE ${searched} END)`;
    }),
  );
}

type SetSql = (left: string, right: string, type: DataType, emit: Emitter) => string;

const exceptSql: SetSql = (left, right, type, emit) =>
  distinctSql(`(${right} || ${left})`, type, emit, `len(${right})`);

const intersectSql: SetSql = (left, right, type, emit) => {
  const general = once(emit, exceptSql(left, right, type, emit), (only) => exceptSql(left, only, type, emit));
  if (isFloating(type)) return general;
  const searched = filterList(
    emit,
    left,
    (x, at) => `list_position(${right}, ${x}) > 0 AND list_position(${left}, ${x}) = ${at}`,
  );
  return `(CASE WHEN len(${left}) + len(${right}) <= ${LONGEST_SEARCHED} THEN ${searched} ELSE ${general} END)`;
};

function setOperation(
  name: string,
  doc: string,
  holdsNull: (left: boolean, right: boolean) => boolean,
  sql: SetSql,
): Definition {
  return scalar({
    name,
    doc,
    args: { col1: ANY, col2: ANY },
    resolve([left, right], call): Scalar {
      const { element, operands } = alike(left, right, call);
      return {
        returns: new ArrayType(element, holdsNull(arrayType(left).containsNull, arrayType(right).containsNull)),
        operands,
        sql: (lists, emit) => onceEach(emit, lists, (a, b) => sql(a, b, element, emit)),
      };
    },
  });
}

export const sets: readonly Definition[] = [
  scalar({
    name: 'array_distinct',
    doc: 'The array without repeated elements.',
    args: { col: exactly(ANY_ARRAY) },
    resolve([array], call): Scalar {
      requireOrderable(elementType(array), call);
      return { returns: array.type, sql: ([list], emit) => distinctSql(list, elementType(array), emit) };
    },
  }),
  setOperation(
    'array_union',
    'The distinct elements that are in either array.',
    (left, right) => left || right,
    (left, right, type, emit) => distinctSql(`(${left} || ${right})`, type, emit),
  ),
  setOperation(
    'array_except',
    'The distinct elements of the first array that are not in the second.',
    (left) => left,
    exceptSql,
  ),
  setOperation(
    'array_intersect',
    'The distinct elements that are in both arrays.',
    (left, right) => left && right,
    intersectSql,
  ),
  scalar({
    name: 'arrays_overlap',
    doc: 'Whether two arrays share an element; null where they do not but one holds a null.',
    args: { a1: ANY, a2: ANY },
    resolve([left, right], call): Scalar {
      const { element, operands } = alike(left, right, call);
      const present = (list: string, emit: Emitter): string =>
        isFloating(element)
          ? identities(
              filterList(emit, list, (x) => `${x} IS NOT NULL`),
              element,
              emit,
            )
          : list;
      return {
        returns: BOOLEAN,
        nullable: operands.some((array) => array.nullable || arrayType(array).containsNull),
        operands,
        sql: (lists, emit) =>
          onceEach(emit, lists, (a, b) => {
            const unknown = `len(${a}) > 0 AND len(${b}) > 0 AND (${holdsNullSql(a)} OR ${holdsNullSql(b)}) AND NULL`;
            return `(list_has_any(${present(a, emit)}, ${present(b, emit)}) OR (${unknown}))`;
          }),
      };
    },
  }),
];

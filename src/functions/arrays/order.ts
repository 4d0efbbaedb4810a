/** Arrays put in order, and their extremes. */
import { BOOLEAN, type DataType } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY_ARRAY, exactly, LAMBDA } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import { elementOf } from '../lambdas/over-arrays.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { filterList, mapList, once } from '../sql/lambda.ts';
import { needsOrderKey, orderKey } from '../sql/ordering.ts';
import type { Typed } from '../typed.ts';
import { elementType, ONLY_ARRAY, requireOrderable } from './element-type.ts';

function sortSql(array: Operand, direction: 'ASC' | 'DESC', nulls: 'FIRST' | 'LAST', emit: Emitter): string {
  const type = elementType(array);
  const order = `'${direction}', 'NULLS ${nulls}'`;
  if (!needsOrderKey(type)) return `list_sort(${array}, ${order})`;
  return once(emit, array, (list) => {
    const keys = mapList(emit, list, (element) => orderKey(element, type, emit));
    return `list_select(${list}, list_grade_up(${keys}, ${order}))`;
  });
}

/**
 * DuckDB cannot sort by a comparator, so each element counts those that come before it. As in Java's sort, the later
 * of two is the comparator's first argument, and goes first only on a negative answer.
 */
function sortByComparatorSql([array, comparator]: readonly Operand[], emit: Emitter): string {
  const failure = emit.fail('COMPARATOR_RETURNS_NULL', 'The comparator of array_sort gave null instead of a number.');
  const swaps = (later: string, earlier: string): string =>
    `coalesce(${comparator.invoke(later, earlier)}, ${failure}) < 0`;
  return once(emit, array, (list) => {
    const ranks = mapList(emit, list, (x, i) => {
      const precedes = (y: string, j: string): string =>
        `CASE WHEN ${j} > ${i} THEN ${swaps(y, x)} WHEN ${j} < ${i} THEN NOT (${swaps(x, y)}) END`;
      return `len(${filterList(emit, list, precedes)})`;
    });
    return `list_select(${list}, list_grade_up(${ranks}))`;
  });
}

function defaultComparatorText(): string {
  const x = 'namedlambdavariable()';
  const cases = [
    [`(${x} IS NULL) AND (${x} IS NULL)`, 0],
    [`${x} IS NULL`, 1],
    [`${x} IS NULL`, -1],
    [`${x} < ${x}`, -1],
    [`${x} > ${x}`, 1],
  ];
  return `lambdafunction(${cases.reduceRight((otherwise, [test, value]) => `(IF((${test}), ${value}, ${otherwise}))`, '0')}, ${x}, ${x})`;
}

function arraySort([array, comparator]: readonly Typed[], call: Call): Scalar {
  const common = { returns: array.type, nullable: array.nullable };
  if (!comparator) {
    requireOrderable(elementType(array), call);
    const text = `${call.name}(${array.text}, ${defaultComparatorText()})`;
    return { ...common, text, sql: ([list], emit) => sortSql(list, 'ASC', 'LAST', emit) };
  }
  const lambda = call.bind(comparator, [elementOf(array), elementOf(array)]);
  if (lambda.type.kind === 'int') return { ...common, operands: [array, lambda], sql: sortByComparatorSql };
  throw call.mismatch('UNEXPECTED_RETURN_TYPE', `the comparator must give "INT", not "${lambda.type.sql()}"`);
}

function extreme(end: 'min' | 'max', doc: string): Definition {
  return scalar({
    name: `array_${end}`,
    doc,
    args: { col: ANY_ARRAY },
    resolve([array], call): Scalar {
      const returns: DataType = elementType(array);
      requireOrderable(returns, call);
      return {
        returns,
        nullable: true,
        sql: ([list], emit) =>
          needsOrderKey(returns)
            ? `list_extract(${sortSql(list, end === 'min' ? 'ASC' : 'DESC', 'LAST', emit)}, 1)`
            : `list_${end}(${list})`,
      };
    },
  });
}

export const order: readonly Definition[] = [
  extreme('min', 'The least element that is not null.'),
  extreme('max', 'The greatest element that is not null.'),
  scalar({
    name: 'sort_array',
    doc: 'The array in ascending order with nulls first, or in the reverse of that.',
    args: { col: exactly(ANY_ARRAY), asc: optional(exactly(BOOLEAN), constant(true, BOOLEAN)) },
    resolve([array, asc], call): Scalar {
      requireOrderable(elementType(array), call);
      const ascending = call.constant(asc);
      return {
        returns: array.type,
        sql([list], emit) {
          if (ascending === null) return emit.literal(null, array.type).sql;
          return ascending ? sortSql(list, 'ASC', 'FIRST', emit) : sortSql(list, 'DESC', 'LAST', emit);
        },
      };
    },
  }),
  scalar({
    name: 'array_sort',
    doc: 'The array in ascending order with nulls last, or in the order of a comparator that gives -1, 0 or 1.',
    args: { col: ONLY_ARRAY, comparator: optional(LAMBDA) },
    resolve: arraySort,
  }),
];

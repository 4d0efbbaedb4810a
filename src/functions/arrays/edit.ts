/** Arrays with elements added or taken away. */
import { asNullable } from '../../core/type-traits.ts';
import { ArrayType, INT } from '../../core/types.ts';
import { ANY, ANY_ARRAY } from '../coercion/type-class.ts';
import { type Definition, literalArg, type Scalar, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { filterList, once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';
import { asIndex, indexOfZero } from './access.ts';
import { whenTooLong } from './construct.ts';
import { elementType, ONLY_ARRAY, requireOrderable, withElement } from './element-type.ts';

function addingOne(name: string, doc: string, join: (list: Operand, one: string) => string): Definition {
  return scalar({
    name,
    doc,
    args: { col: ONLY_ARRAY, value: literalArg(ANY) },
    resolve([array, value], call): Scalar {
      const operands = withElement(array, value, call);
      return {
        returns: asNullable(operands[0].type),
        nullable: array.nullable,
        operands,
        sql: ([list, element]) => join(list, `list_value(${element})`),
      };
    },
  });
}

/** A position beyond either end stretches the array with nulls. */
function insertSql([array, position, value]: readonly Operand[], emit: Emitter): string {
  const nulls = (count: string): string => `repeat(list_value(${emit.literal(null, value.type)}), ${count})`;
  return onceEach(emit, [array, `CAST(${position} AS BIGINT)`], (list, at) =>
    once(emit, `(CASE WHEN ${at} < 0 THEN len(${list}) + ${at} + 1 ELSE ${at} - 1 END)`, (before) => {
      const head = `list_slice(${list}, 1, greatest(${before}, 0)) || ${nulls(`${before} - len(${list})`)}`;
      const tail = `${nulls(`-${before}`)} || list_slice(${list}, greatest(${before}, 0) + 1, len(${list}))`;
      return `(CASE WHEN ${list} IS NULL THEN NULL WHEN ${at} = 0 THEN ${indexOfZero(emit)} ${whenTooLong(`abs(${at})`, emit)}
        ELSE ${head} || list_value(${value}) || ${tail} END)`;
    }),
  );
}

function sliceSql(operands: readonly Operand[], emit: Emitter): string {
  const [from, count] = operands.slice(1).map(({ traits }) => traits.value as number);
  if (from > 0 && count > 0) return `list_slice(${operands[0]}, ${from}, ${from + count - 1})`;
  return onceEach(emit, operands, (list, start, length) => {
    const zero = emit.fail(
      'INVALID_PARAMETER_VALUE.START',
      'A slice starts at 1 or later, or at -1 or earlier, not at 0.',
    );
    const negative = emit.fail('INVALID_PARAMETER_VALUE.LENGTH', (n) => `A slice cannot have the length ${n}.`, length);
    const skipped = `(CASE WHEN ${start} < 0 THEN len(${list}) + ${start} ELSE ${start} - 1 END)`;
    const slice = once(
      emit,
      skipped,
      (n) => `list_slice(${list}, greatest(${n}, 0) + 1, CASE WHEN ${n} < 0 THEN 0 ELSE ${n} + ${length} END)`,
    );
    const checked = `(CASE WHEN ${start} = 0 THEN ${zero} WHEN ${length} < 0 THEN ${negative} ELSE ${slice} END)`;
    return unlessNull(operands, checked, [list, start, length]);
  });
}

export const edits: readonly Definition[] = [
  addingOne('array_append', 'The array with a value added at its end.', (list, one) => `(${list} || ${one})`),
  addingOne('array_prepend', 'The array with a value added at its start.', (list, one) => `(${one} || ${list})`),
  scalar({
    name: 'array_insert',
    doc: 'The array with a value inserted at a position that counts from 1, or back from -1.',
    args: { arr: ANY, pos: ANY, value: literalArg(ANY) },
    resolve([array, position, value], call): Scalar {
      const [list, element] = withElement(array, value, call);
      return {
        returns: asNullable(list.type),
        nullable: array.nullable || position.nullable,
        operands: [list, asIndex(position, call), element],
        sql: insertSql,
      };
    },
  }),
  scalar({
    name: 'array_remove',
    doc: 'The array without the elements that equal a value.',
    args: { col: ANY, element: literalArg(ANY) },
    resolve([array, element], call): Scalar {
      const operands = withElement(array, element, call);
      requireOrderable(operands[1].type, call);
      return {
        returns: operands[0].type,
        operands,
        sql: ([list, value], emit) =>
          once(emit, value, (v) =>
            unlessNull(
              [value],
              filterList(emit, list, (x) => `${x} IS DISTINCT FROM ${v}`),
              [v],
            ),
          ),
      };
    },
  }),
  scalar({
    name: 'array_compact',
    doc: 'The array without its nulls.',
    args: { col: ANY_ARRAY },
    returns: ([array]) => new ArrayType(elementType(array), false),
    sql: ([list], emit) => filterList(emit, list, (element) => `${element} IS NOT NULL`),
  }),
  scalar({
    name: 'slice',
    doc: 'The `length` elements from `start`, which counts from 1, or back from -1.',
    args: { x: ANY_ARRAY, start: INT, length: INT },
    returns: ([array]) => array.type,
    sql: sliceSql,
  }),
];

/** The higher-order functions of arrays. */
import { childTypes } from '../../core/type-traits.ts';
import { ArrayType, BOOLEAN, type DataType, INT } from '../../core/types.ts';
import { zipLists } from '../arrays/construct.ts';
import { arrayType, elementType, ONLY_ARRAY } from '../arrays/element-type.ts';

import type { Call } from '../call.ts';
import { ANY, LAMBDA } from '../coercion/type-class.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { filterList, foldList, mapList, once } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';
import type { Lambda, Typed } from '../typed.ts';

const INDEX = { type: INT, nullable: false };

export function elementOf(array: Typed): { type: DataType; nullable: boolean } {
  return { type: elementType(array), nullable: arrayType(array).containsNull };
}

export function predicate(lambda: Lambda, call: Call): Typed {
  if (lambda.type.kind === 'boolean' || lambda.type.kind === 'void') return call.cast(lambda, BOOLEAN);
  throw call.mismatch('UNEXPECTED_INPUT_TYPE', `the function must give "BOOLEAN", not "${lambda.type.sql()}"`);
}

/** Runs a lambda of an element, and perhaps of its index, over a list. */
function over(each: typeof mapList, lambda: Lambda): (operands: readonly Operand[], emit: Emitter) => string {
  return ([list, f], emit) =>
    lambda.parameters.length > 1
      ? each(emit, list, (element, position) => f.invoke(element, `CAST(${position} - 1 AS INTEGER)`))
      : each(emit, list, (element) => f.invoke(element));
}

/** `exists` and `forall`: one `decisive` answer settles it, and later elements are not tried. */
function quantifier(name: string, doc: string, decisive: boolean): Definition {
  return scalar({
    name,
    doc,
    args: { col: ONLY_ARRAY, f: LAMBDA },
    resolve([array, f], call): Scalar {
      const lambda = call.bind(f, [elementOf(array)]);
      return {
        returns: BOOLEAN,
        operands: [array, predicate(lambda, call)],
        sql: ([list, test], emit) =>
          foldList(
            emit,
            list,
            String(!decisive),
            (sofar, element) =>
              `CASE WHEN ${sofar} = ${decisive} THEN ${decisive} ELSE ${sofar} ${decisive ? 'OR' : 'AND'} ${test.invoke(element)} END`,
          ),
      };
    },
  });
}

/** Whether the types are the same but for the names of fields. */
function sameShape(a: DataType, b: DataType): boolean {
  const [left, right] = [childTypes(a), childTypes(b)];
  if (a.kind !== b.kind || left.length !== right.length) return false;
  return left.length === 0 ? a.simpleString() === b.simpleString() : left.every((type, i) => sameShape(type, right[i]));
}

function aggregate([array, zero, merge, finish]: readonly Typed[], call: Call): Scalar {
  const state = { type: zero.type, nullable: true };
  const bound = call.bind(merge, [state, elementOf(array)]);
  const step = bound.type.kind === 'void' ? call.cast(bound, zero.type) : bound;
  if (!sameShape(step.type, zero.type)) {
    const detail = `the merge function gives "${step.type.sql()}", but the initial value is "${zero.type.sql()}"`;
    throw call.mismatch('UNEXPECTED_INPUT_TYPE', detail);
  }
  const identity: Typed = { ...zero, kind: 'unboundLambda', parameterNames: ['id'], resolveBody: ([value]) => value };
  const last = call.bind(finish ?? identity, [state]);
  const operands = [array, zero, step, last];
  return {
    returns: last.type,
    nullable: array.nullable || last.nullable,
    text: call.text(operands),
    operands,
    sql: ([elements, initial, f, g], emit) =>
      once(emit, elements, (list) => {
        const folded = foldList(emit, list, initial, (sum, element) => f.invoke(sum, element));
        return unlessNull(
          [elements],
          once(emit, folded, (sum) => g.invoke(sum)),
          [list],
        );
      }),
  };
}

export const overArrays: readonly Definition[] = [
  scalar({
    name: 'transform',
    doc: 'The results of a function of each element, and perhaps of its index.',
    args: { col: ONLY_ARRAY, f: LAMBDA },
    resolve([array, f], call): Scalar {
      const lambda = call.bind(f, [elementOf(array), INDEX], 1);
      const returns = new ArrayType(lambda.type, lambda.nullable);
      return { returns, nullable: array.nullable, operands: [array, lambda], sql: over(mapList, lambda) };
    },
  }),
  scalar({
    name: 'filter',
    doc: 'The elements for which a function of the element, and perhaps of its index, is true.',
    args: { col: ONLY_ARRAY, f: LAMBDA },
    resolve([array, f], call): Scalar {
      const lambda = call.bind(f, [elementOf(array), INDEX], 1);
      const operands = [array, predicate(lambda, call)];
      return { returns: array.type, nullable: array.nullable, operands, sql: over(filterList, lambda) };
    },
  }),
  quantifier('exists', 'Whether a function is true for some element.', true),
  quantifier('forall', 'Whether a function is true for every element.', false),
  scalar({
    name: 'aggregate',
    aliases: ['reduce'],
    doc: 'The elements merged one by one into an initial value, and that passed through `finish`.',
    args: { col: ONLY_ARRAY, initialValue: ANY, merge: LAMBDA, finish: optional(LAMBDA) },
    resolve: aggregate,
  }),
  scalar({
    name: 'zip_with',
    doc: 'The results of a function of the elements that two arrays have at each position.',
    args: { left: ONLY_ARRAY, right: ONLY_ARRAY, f: LAMBDA },
    resolve([left, right, f], call): Scalar {
      const lambda = call.bind(
        f,
        [left, right].map((array) => ({ type: elementType(array), nullable: true })),
      );
      return {
        returns: new ArrayType(lambda.type, lambda.nullable),
        nullable: left.nullable || right.nullable,
        operands: [left, right, lambda],
        sql: ([a, b, combine], emit) => zipLists([a, b], emit, (elements) => combine.invoke(...elements)),
      };
    },
  }),
];

/** Functions that replace nulls, or make them. */
import { DOUBLE, FLOAT, INT } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, rest, type Scalar, scalar } from '../definition.ts';
import type { Typed } from '../typed.ts';

function firstNotNull(args: readonly Typed[], call: Call): Scalar {
  const { type, values } = call.unify(args);
  return {
    returns: type,
    operands: values,
    nullable: values.every((value) => value.nullable),
    sql: (operands) => `coalesce(${operands.join(', ')})`,
  };
}

function nullWhereEqual(value: Typed, other: Typed, call: Call): Scalar {
  // This checks the types. The comparison is no operand, since nested calls would then double the tree at each level.
  call.fn('=', value, other);
  return {
    returns: value.type,
    nullable: true,
    operands: [value, other],
    sql: ([a, b], emit) => `(CASE WHEN ${emit.call('=', a, b)} THEN NULL ELSE ${a} END)`,
  };
}

export const nullHandling: readonly Definition[] = [
  scalar({
    name: 'coalesce',
    doc: 'The first of the values that is not null.',
    args: { col: ANY, cols: rest(ANY) },
    resolve: firstNotNull,
  }),
  scalar({
    name: 'nvl',
    aliases: ['ifnull'],
    doc: 'The first value, or the second where that is null.',
    args: { col1: ANY, col2: ANY },
    resolve: firstNotNull,
  }),
  scalar({
    name: 'nvl2',
    doc: 'The second value where the first is not null, and the third where it is.',
    args: { col1: ANY, col2: ANY, col3: ANY },
    resolve: ([tested, present, absent], call) => call.fn('if', call.fn('isnotnull', tested), present, absent),
  }),
  scalar({
    name: 'nullif',
    doc: 'The first value, or null where it equals the second.',
    args: { col1: ANY, col2: ANY },
    resolve: ([value, other], call) => nullWhereEqual(value, other, call),
  }),
  scalar({
    name: 'nullifzero',
    doc: 'The value, or null where it is zero.',
    args: { col: ANY },
    resolve: ([value], call) => nullWhereEqual(value, constant(0, INT), call),
  }),
  scalar({
    name: 'zeroifnull',
    doc: 'The value, or zero where it is null.',
    args: { col: ANY },
    resolve: ([value], call) => firstNotNull([value, constant(0, INT)], call),
  }),
  scalar({
    name: 'nanvl',
    doc: 'The first number, or the second where that is NaN.',
    args: { col1: [DOUBLE, FLOAT], col2: [DOUBLE, FLOAT] },
    resolve: (args, call) => {
      const { type, values } = call.unify(call.written[1].type.kind === 'void' ? [args[0], call.written[1]] : args);
      return { returns: type, operands: values, sql: ([a, b]) => `(CASE WHEN isnan(${a}) THEN ${b} ELSE ${a} END)` };
    },
  }),
];

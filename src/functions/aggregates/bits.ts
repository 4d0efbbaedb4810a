/** Aggregates of truth values and of bits. */
import { BOOLEAN } from '../../core/types.ts';
import { exactly, INTEGRAL } from '../coercion/type-class.ts';
import { aggregate, type Definition } from '../definition.ts';

function logical(name: string, aliases: string[], doc: string): Definition {
  return aggregate({
    name,
    aliases,
    doc,
    args: { col: BOOLEAN },
    returns: BOOLEAN,
    sql: (values, emit) => emit.aggregate(name, values),
  });
}

function bitwise(operation: string): Definition {
  const name = `bit_${operation}`;
  return aggregate({
    name,
    doc: `The bitwise ${operation.toUpperCase()} of the integers.`,
    args: { col: exactly(INTEGRAL) },
    returns: ([value]) => value.type,
    sql: (values, emit) => emit.aggregate(name, values),
  });
}

export const bits: readonly Definition[] = [
  logical('bool_and', ['every'], 'Whether every value is true.'),
  logical('bool_or', ['some', 'any'], 'Whether any value is true.'),
  ...['and', 'or', 'xor'].map(bitwise),
];

/** Questions about the elements of an array. */
import { booleanSetting } from '../../core/settings.ts';
import { BIGINT, BOOLEAN, INT } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, ANY_ARRAY, ANY_MAP, exactly } from '../coercion/type-class.ts';
import { tightestType, widerTypeWithoutStrings } from '../coercion/widen.ts';
import { type Definition, literalArg, type Scalar, scalar } from '../definition.ts';
import { once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';
import type { Typed } from '../typed.ts';
import { arrayType, ONLY_ARRAY, requireOrderable, withElement } from './element-type.ts';

const SIZE_OF_NULL = booleanSetting('spark.sql.legacy.sizeOfNull', 'true');

export function holdsNullSql(list: string): string {
  return `list_position(${list}, NULL) IS NOT NULL`;
}

function sought([array, value]: readonly Typed[], call: Call, widen = tightestType): [Typed, Typed] {
  if (array.type.kind === 'void' || value.type.kind === 'void')
    throw call.mismatch('NULL_TYPE', 'it takes no untyped NULL');
  const operands = withElement(call.coerce(array, ONLY_ARRAY), value, call, widen);
  requireOrderable(operands[1].type, call);
  return operands;
}

export const search: readonly Definition[] = [
  scalar({
    name: 'size',
    aliases: ['cardinality'],
    doc: 'The number of elements of an array or entries of a map.',
    args: { col: exactly([ANY_ARRAY, ANY_MAP]) },
    resolve([collection], { env }): Scalar {
      const minusOne = !env.ansi && env.settings.read(SIZE_OF_NULL);
      return {
        returns: INT,
        nullable: collection.nullable && !minusOne,
        sql([value]) {
          const size = `CAST(${collection.type.kind === 'map' ? 'cardinality' : 'len'}(${value}) AS INTEGER)`;
          return minusOne ? `coalesce(${size}, -1)` : size;
        },
      };
    },
  }),
  scalar({
    name: 'array_size',
    doc: 'The number of elements of an array.',
    args: { col: ANY_ARRAY },
    returns: INT,
    sql: ([list]) => `CAST(len(${list}) AS INTEGER)`,
  }),
  scalar({
    name: 'array_contains',
    doc: 'Whether an array holds a value; null where it does not but holds a null.',
    args: { col: ANY, value: literalArg(ANY) },
    resolve(args, call): Scalar {
      const operands = sought(args, call, widerTypeWithoutStrings);
      const { containsNull } = arrayType(operands[0]);
      return {
        returns: BOOLEAN,
        nullable: containsNull || operands.some((operand) => operand.nullable),
        operands,
        sql: ([array, value], emit) =>
          containsNull
            ? once(emit, array, (list) => `(list_contains(${list}, ${value}) OR (${holdsNullSql(list)} AND NULL))`)
            : `list_contains(${array}, ${value})`,
      };
    },
  }),
  scalar({
    name: 'array_position',
    doc: 'The position of the first element equal to a value, counting from 1, or 0.',
    args: { col: ANY, value: literalArg(ANY) },
    resolve: (args, call) => ({
      returns: BIGINT,
      operands: sought(args, call),
      sql: (operands, emit) =>
        onceEach(emit, operands, (list, value) =>
          unlessNull(operands, `CAST(coalesce(list_position(${list}, ${value}), 0) AS BIGINT)`, [list, value]),
        ),
    }),
  }),
];

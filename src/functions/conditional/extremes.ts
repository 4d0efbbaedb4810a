import { isOrderable } from '../../core/type-traits.ts';
import { ANY } from '../coercion/type-class.ts';
import { widerTypeWithoutStrings } from '../coercion/widen.ts';
import { type Definition, rest, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlStruct } from '../sql/dialect.ts';
import { needsOrderKey, orderKey } from '../sql/ordering.ts';

function extreme(name: 'greatest' | 'least'): Definition {
  return scalar({
    name,
    doc: `The ${name} of the values, skipping nulls.`,
    args: { col1: ANY, col2: ANY, cols: rest(ANY) },
    resolve: (args, call): Scalar => {
      const { type, values } = call.unify(args, widerTypeWithoutStrings);
      if (!isOrderable(type)) throw call.mismatch('INVALID_ORDERING_TYPE', `the type "${type.sql()}" has no order`);
      return {
        returns: type,
        operands: values,
        nullable: values.every((value) => value.nullable),
        sql: (operands, emit) => {
          if (!needsOrderKey(type)) return `${name}(${operands.join(', ')})`;
          const keyed = operands.map(
            ({ sql }) => `CASE WHEN ${sql} IS NOT NULL THEN ${sqlStruct([orderKey(sql, type, emit), sql])} END`,
          );
          return sqlField(`${name}(${keyed.join(', ')})`, 1);
        },
      };
    },
  });
}

export const extremes: readonly Definition[] = [extreme('greatest'), extreme('least')];

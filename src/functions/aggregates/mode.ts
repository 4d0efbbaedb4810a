import { SparkError } from '../../core/errors.ts';
import type { Call } from '../call.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Aggregate, aggregate, type Definition, optional } from '../definition.ts';
import { isFoldable, type Typed } from '../typed.ts';
import { orderBySql, refuseDistinct, soleKey, withinGroupError } from './within-group.ts';

/** Of equally frequent values, DuckDB takes the one that it meets first. */
function orderedMode(value: Typed, descending: boolean): Aggregate {
  return {
    returns: value.type,
    operands: [value],
    variant: String(descending),
    // Spark prints the order by which the greatest wins, which is the opposite of the one written.
    text: `mode() WITHIN GROUP (ORDER BY ${value.text}${descending ? '' : ' DESC'})`,
    sql: (values, emit) =>
      emit.aggregate('mode', values, { orderBy: orderBySql(values, [{ value, descending, nullsFirst: false }], emit) }),
  };
}

function isDeterministic(flag: Typed | undefined, call: Call): boolean {
  if (!flag) return false;
  const needed = 'The second argument of `mode` must be a constant true or false.';
  if (!isFoldable(flag)) throw new SparkError('NON_FOLDABLE_ARGUMENT', needed);
  const value = call.constant(flag);
  if (typeof value === 'boolean') return value;
  throw new SparkError(value === null ? 'DATATYPE_MISMATCH.UNEXPECTED_NULL' : 'UNEXPECTED_INPUT_TYPE', needed);
}

export const modes: readonly Definition[] = [
  aggregate({
    name: 'mode',
    doc: 'The most frequent value; with `deterministic`, the least of those that are equally frequent.',
    withinGroup: true,
    args: { col: optional(ANY), deterministic: optional(ANY) },
    resolve: ([col, flag], call): Aggregate => {
      if (!col) {
        const { value, descending } = soleKey(call);
        return orderedMode(value, descending);
      }
      const deterministic = isDeterministic(flag, call);
      refuseDistinct(call);
      if (call.withinGroup.length > 0) {
        throw withinGroupError('WRONG_NUM_ORDERINGS', 'takes either an argument or WITHIN GROUP', call);
      }
      if (deterministic) return orderedMode(col, false);
      return {
        returns: col.type,
        operands: [col],
        text: call.text([col]),
        sql: (values, emit) => emit.aggregate('mode', values),
      };
    },
  }),
];

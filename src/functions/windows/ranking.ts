/** Functions of a row's place in its window. */
import { type DataType, DOUBLE, INT } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Aggregate, aggregate, type Definition, optional, rest } from '../definition.ts';
import type { WindowUse } from '../typed.ts';

function place(name: string, returns: DataType, doc: string, window: WindowUse = 'ranking'): Definition {
  return aggregate({
    name,
    doc,
    window,
    // Spark takes arguments for the ranks, and ignores them.
    args: name.endsWith('rank') ? { ignored: rest(ANY) } : {},
    operands: [],
    returns,
    nullable: false,
    text: `${name.endsWith('rank') ? name.toUpperCase() : name}()`,
    sql: (_, emit) => `CAST(${emit.aggregate(name, [])} AS ${returns.sql()})`,
  });
}

export const ranking: readonly Definition[] = [
  place('row_number', INT, "The row's place in its window, counting from 1."),
  place('rank', INT, 'One more than the number of rows that sort before this one, so that ties leave gaps.'),
  place('dense_rank', INT, 'The rank of the row, where ties leave no gaps.'),
  place('percent_rank', DOUBLE, 'The rank of the row on a scale from 0 to 1.'),
  place('cume_dist', DOUBLE, 'The share of the rows that sort before this one or tie with it.', 'ordered'),
  aggregate({
    name: 'ntile',
    doc: 'Which of `n` nearly equal parts of the window holds the row, counting from 1.',
    window: 'ranking',
    args: { n: optional(ANY, constant(1, INT)) },
    resolve: ([n], call): Aggregate => {
      const parts = call.constant(n) as number | null;
      if (n.type.kind !== 'int') throw call.mismatch('UNEXPECTED_INPUT_TYPE', 'the number of parts must be an INT');
      if (!parts || parts < 0) throw call.mismatch('VALUE_OUT_OF_RANGE', 'the number of parts must be positive');
      return {
        returns: INT,
        nullable: false,
        sql: (_, emit) => `CAST(${emit.aggregate('ntile', [String(parts)])} AS INTEGER)`,
      };
    },
  }),
];

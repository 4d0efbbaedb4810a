import { BIGINT, BOOLEAN } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { aggregate, type Definition, rest } from '../definition.ts';
import { sqlStruct } from '../sql/dialect.ts';

export const counts: readonly Definition[] = [
  aggregate({
    name: 'count',
    doc: 'The number of rows in which none of the values is null.',
    args: { col: ANY, cols: rest(ANY) },
    resolve: (_, { distinct }) => ({
      returns: BIGINT,
      nullable: false,
      sql: (values, emit) => {
        if (!distinct && values.every(({ traits }) => traits.value != null)) return emit.aggregate('count_star', []);
        if (values.length === 1) return emit.aggregate('count', values);
        const filter = `(${values.map((value) => `${value} IS NOT NULL`).join(' AND ')})`;
        return emit.aggregate('count', [sqlStruct(values.map(String))], { filter });
      },
    }),
  }),
  aggregate({
    name: 'count_if',
    doc: 'The number of rows in which the condition is true.',
    args: { col: BOOLEAN },
    returns: BIGINT,
    nullable: false,
    sql: ([condition], emit) => emit.aggregate('count', [`(CASE WHEN ${condition} THEN true END)`]),
  }),
];

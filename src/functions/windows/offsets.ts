/** Functions that read another row of the window. */
import { INT, VOID } from '../../core/types.ts';
import { skipsNulls } from '../aggregates/picks.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Aggregate, aggregate, type Definition, literalArg, optional } from '../definition.ts';

function neighbour(name: 'lag' | 'lead', doc: string): Definition {
  return aggregate({
    name,
    doc,
    window: 'offset',
    ignoreNulls: true,
    args: {
      col: ANY,
      offset: optional(INT, constant(1, INT)),
      default: optional(literalArg(ANY), constant(null, VOID)),
      ignoreNulls: optional(ANY),
    },
    resolve: ([col, offset, fallback, flag], call): Aggregate => {
      const ignoreNulls = skipsNulls(flag, call);
      const rows = (call.constant(offset) as number | null) ?? 0;
      const operands = [col, offset, call.coerce(fallback, col.type)];
      return {
        returns: col.type,
        nullable: col.nullable || operands[2].nullable,
        operands,
        variant: String(ignoreNulls),
        text: call.text(operands),
        sql: ([value, , otherwise], emit) => emit.aggregate(name, [value, String(rows), otherwise], { ignoreNulls }),
      };
    },
  });
}

export const offsets: readonly Definition[] = [
  neighbour('lag', 'The value `offset` rows before this one, or `default` where there is no such row.'),
  neighbour('lead', 'The value `offset` rows after this one, or `default` where there is no such row.'),
  aggregate({
    name: 'nth_value',
    doc: 'The value in the row of the frame at this place, counting from 1.',
    window: 'ordered',
    ignoreNulls: true,
    args: { col: ANY, offset: INT, ignoreNulls: optional(ANY) },
    resolve: ([col, offset, flag], call): Aggregate => {
      const ignoreNulls = skipsNulls(flag, call);
      const place = call.constant(offset) as number | null;
      if (!place || place < 0) throw call.mismatch('VALUE_OUT_OF_RANGE', 'the offset must be positive');
      return {
        returns: col.type,
        operands: [col, offset],
        variant: String(ignoreNulls),
        text: `${call.text([col, offset])}${ignoreNulls ? ' ignore nulls' : ''}`,
        sql: ([value], emit) => emit.aggregate('nth_value', [value, String(place)], { ignoreNulls }),
      };
    },
  }),
];

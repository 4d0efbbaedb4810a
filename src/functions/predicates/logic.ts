/** Three-valued logic, and the tests for null and NaN. */
import { BOOLEAN, DOUBLE, FLOAT } from '../../core/types.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { type Definition, scalar } from '../definition.ts';
import { connectiveSql, mayFail } from './short-circuit.ts';

function connective(name: 'and' | 'or'): Definition {
  const keyword = name === 'and' ? 'AND' : 'OR';
  return scalar({
    name,
    args: { left: ANY, right: ANY },
    resolve: (sides, call) => {
      const [a, b] = sides.map(({ type }) => type);
      const readsText = call.env.ansi && (a.kind === 'boolean' || b.kind === 'boolean');
      if (![a, b].every(({ kind }) => kind === 'boolean' || kind === 'void' || (kind === 'string' && readsText))) {
        const subClass = a.kind === b.kind ? 'BINARY_OP_WRONG_TYPE' : 'BINARY_OP_DIFF_TYPES';
        throw call.mismatch(subClass, `${keyword} needs two truth values, not "${a.sql()}" and "${b.sql()}"`);
      }
      const operands = sides.map((side) => call.cast(side, BOOLEAN));
      return {
        returns: BOOLEAN,
        operands,
        text: `(${sides[0].text} ${keyword} ${sides[1].text})`,
        sql: ([left, right]) => connectiveSql(keyword, left.sql, right.sql, mayFail(operands[1])),
      };
    },
  });
}

function nullTest(name: string, keywords: string, doc?: string): Definition {
  const test = keywords.replace('UNKNOWN', 'NULL');
  return scalar({
    name,
    doc,
    args: { col: keywords.endsWith('UNKNOWN') ? exactly(BOOLEAN) : ANY },
    returns: BOOLEAN,
    nullable: false,
    // Spark keeps the word UNKNOWN only after a literal.
    text: ([value]) => `(${value.text} ${value.kind === 'constant' ? keywords : test})`,
    sql: ([value]) => `(${value} ${test})`,
  });
}

export const logic: readonly Definition[] = [
  connective('and'),
  connective('or'),
  scalar({
    name: 'not',
    aliases: ['!'],
    args: { col: BOOLEAN },
    returns: BOOLEAN,
    text: ([value]) => `(NOT ${value.text})`,
    sql: ([value]) => `(NOT ${value})`,
  }),
  nullTest('isnull', 'IS NULL', 'Whether the value is null.'),
  nullTest('isnotnull', 'IS NOT NULL', 'Whether the value is not null.'),
  nullTest('isunknown', 'IS UNKNOWN'),
  nullTest('isnotunknown', 'IS NOT UNKNOWN'),
  scalar({
    name: 'isnan',
    doc: 'Whether the number is NaN.',
    args: { col: [DOUBLE, FLOAT] },
    returns: BOOLEAN,
    nullable: false,
    sql: ([value]) => `coalesce(isnan(${value}), false)`,
  }),
];

import * as types from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { defaultCastMode, explicitCast } from '../convert.ts';
import { type Definition, scalar } from '../definition.ts';
import { via } from '../resolve.ts';
import { sqlLiteral } from '../sql/dialect.ts';

const TARGETS: Readonly<Record<string, types.DataType>> = {
  boolean: types.BOOLEAN,
  tinyint: types.TINYINT,
  smallint: types.SMALLINT,
  int: types.INT,
  bigint: types.BIGINT,
  float: types.FLOAT,
  double: types.DOUBLE,
  decimal: new types.DecimalType(),
  date: types.DATE,
  timestamp: types.TIMESTAMP,
  binary: types.BINARY,
  string: types.STRING,
};

export const definitions: readonly Definition[] = [
  ...Object.entries(TARGETS).map(([name, type]) =>
    scalar({
      name,
      doc: `The value cast to ${type.sql()}.`,
      args: { col: ANY },
      resolve: ([value], { env }) => ({ ...via(explicitCast(value, type, defaultCastMode(env))), text: value.text }),
    }),
  ),
  // On its way into a VARCHAR column, a string may lose trailing spaces and nothing else.
  scalar({
    name: 'varchar_checked',
    args: { value: types.STRING, limit: types.INT, column: types.STRING },
    returns: types.STRING,
    sql: ([value, limit, column], emit) => {
      const message = `A value of the column ${types.quoteName(String(column.traits.value))} is longer than ${limit.traits.value} characters.`;
      const tooLong = `length(rtrim(${value}, ' ')) > ${limit}`;
      return `(CASE WHEN ${tooLong} THEN ${emit.fail('EXCEED_LIMIT_LENGTH', message)} ELSE substr(${value}, 1, ${limit}) END)`;
    },
  }),
  scalar({
    name: 'typeof',
    doc: "The name of the value's type.",
    args: { col: ANY },
    returns: types.STRING,
    nullable: false,
    sql: ([value]) => sqlLiteral(value.type.simpleString(), types.STRING),
  }),
];

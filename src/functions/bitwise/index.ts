import { isIntegral } from '../../core/type-traits.ts';
import { BIGINT, BOOLEAN, INT, TINYINT } from '../../core/types.ts';
import { ANY, exactly, INTEGRAL } from '../coercion/type-class.ts';
import { promoteString, tightestType } from '../coercion/widen.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once, onceEach } from '../sql/lambda.ts';
import { signedSql, unsignedSql, type Width } from './signedness.ts';

const WIDTHS: Readonly<Record<string, number>> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };

function operator(name: string, sql: (left: Operand, right: Operand) => string): Definition {
  return scalar({
    name,
    args: { left: ANY, right: ANY },
    resolve([left, right], call): Scalar {
      const common =
        tightestType(left.type, right.type, call.env) ??
        (call.env.ansi && promoteString(left.type, right.type, call.env));
      if (!common || (!isIntegral(common) && left.type.kind !== right.type.kind))
        throw call.mismatch(
          'BINARY_OP_DIFF_TYPES',
          `"${left.type.sql()}" and "${right.type.sql()}" do not go together`,
        );
      const type = common.kind === 'void' ? INT : common;
      if (!isIntegral(type)) throw call.mismatch('BINARY_OP_WRONG_TYPE', `integers are needed, not "${type.sql()}"`);
      return {
        returns: type,
        text: `(${left.text} ${name} ${right.text})`,
        operands: [call.cast(left, type), call.cast(right, type)],
        sql: ([a, b]) => `CAST(${sql(a, b)} AS ${sqlType(type)})`,
      };
    },
  });
}

type ShiftSql = (value: Operand, by: string, width: Width, emit: Emitter) => string;

/** As in Java, only the low five or six bits of the distance count. */
function shift(name: string, symbol: string, doc: string, sql: ShiftSql): Definition[] {
  const entry = {
    args: { col: [INT, BIGINT], numBits: INT },
    returns: ([value]) => value.type,
    sql([value, distance], emit) {
      const width = WIDTHS[value.type.kind] as Width;
      return sql(value, `(${distance} & ${width - 1})`, width, emit);
    },
  } satisfies Scalar & Pick<Definition, 'args'>;
  return [
    scalar({ ...entry, name, doc }),
    scalar({ ...entry, name: symbol, text: ([value, distance]) => `(${value.text} ${symbol} ${distance.text})` }),
  ];
}

const shiftLeft: ShiftSql = (value, distance, width, emit) =>
  once(emit, `CAST(${distance} AS UBIGINT)`, (by) => {
    const kept = `(${unsignedSql(value, width, emit)} & (${2n ** BigInt(width) - 1n}::UBIGINT >> ${by}))`;
    return signedSql(`(${kept} << ${by})`, width, emit);
  });

export const definitions: readonly Definition[] = [
  operator('&', (a, b) => `${a} & ${b}`),
  operator('|', (a, b) => `${a} | ${b}`),
  operator('^', (a, b) => `xor(${a}, ${b})`),
  scalar({
    name: '~',
    args: { col: exactly(INTEGRAL) },
    returns: ([value]) => value.type,
    text: ([value]) => `~${value.text}`,
    sql: ([value]) => `(~ ${value})`,
  }),
  ...shift('shiftleft', '<<', 'The bits of an integer, moved left.', shiftLeft),
  ...shift(
    'shiftright',
    '>>',
    'The bits of an integer, moved right and filled up with its sign.',
    (value, by) => `CAST(${value} >> ${by} AS ${sqlType(value.type)})`,
  ),
  ...shift(
    'shiftrightunsigned',
    '>>>',
    'The bits of an integer, moved right and filled up with zeros.',
    (value, by, width, emit) =>
      signedSql(`(${unsignedSql(value, width, emit)} >> CAST(${by} AS UBIGINT))`, width, emit),
  ),
  scalar({
    name: 'bit_count',
    doc: 'The number of ones in an integer, taken as 64 bits.',
    args: { col: exactly([INTEGRAL, BOOLEAN]) },
    returns: INT,
    sql: ([value]) => `CAST(bit_count(CAST(${value} AS BIGINT)) AS INTEGER)`,
  }),
  scalar({
    name: 'bit_get',
    aliases: ['getbit'],
    doc: 'The bit at a position that counts from 0 at the right.',
    args: { col: INTEGRAL, pos: INT },
    returns: TINYINT,
    sql: (operands, emit) =>
      onceEach(emit, operands, (value, at) => {
        const width = WIDTHS[operands[0].type.kind];
        const message = (position: string): string =>
          `There is no bit ${position}: the positions run from 0 to ${width - 1}.`;
        const failure = emit.fail('INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE', message, at);
        return `(CASE WHEN (${at} < 0 OR ${at} >= ${width}) AND ${value} IS NOT NULL THEN ${failure}
          ELSE CAST((${value} >> ${at}) & 1 AS TINYINT) END)`;
      }),
  }),
];

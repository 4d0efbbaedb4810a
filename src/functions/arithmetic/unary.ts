/** Negation and the absolute value. */
import { isAnsiInterval, isIntegral } from '../../core/type-traits.ts';
import { BIGINT, CALENDAR_INTERVAL, type DataType, INT } from '../../core/types.ts';
import { ANY_DAY_TIME, ANY_YEAR_MONTH, NUMERIC } from '../coercion/type-class.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlLiteral, sqlStruct } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { leastOf } from '../sql/integers.ts';
import { unlessNull } from '../sql/nulls.ts';
import type { Typed } from '../typed.ts';

const SIGNED = [NUMERIC, ANY_YEAR_MONTH, ANY_DAY_TIME];
export const NEGATABLE = [...SIGNED, CALENDAR_INTERVAL];

/** `result`, but for the least integer, which has no opposite. With ANSI off it stays as it is. */
function guarded(value: string, type: DataType, result: string, emit: Emitter): string {
  if (!isIntegral(type) && !isAnsiInterval(type)) return result;
  const condition = isAnsiInterval(type) ? 'INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION' : 'ARITHMETIC_OVERFLOW';
  const fails = emit.env.ansi || isAnsiInterval(type);
  const atLeast = fails ? emit.fail(condition, `The least ${type.sql()} has no positive counterpart.`) : value;
  return `(CASE WHEN ${value} = ${sqlLiteral(leastOf(type), type)} THEN ${atLeast} ELSE ${result} END)`;
}

function negatedSql(value: Operand, emit: Emitter): string {
  const negated = (sql: string, type: DataType): string => guarded(sql, type, `(- ${sql})`, emit);
  if (value.type.kind !== 'interval') return negated(value.sql, value.type);
  return unlessNull([value], sqlStruct([INT, INT, BIGINT].map((type, i) => negated(sqlField(value.sql, i), type))));
}

export function negation(value: Typed): Scalar {
  return { returns: value.type, operands: [value], sql: ([operand], emit) => negatedSql(operand, emit) };
}

export function unaryPlus(value: Typed): Scalar {
  return { returns: value.type, operands: [value], text: `(+ ${value.text})`, sql: ([operand]) => operand.sql };
}

export const unary: readonly Definition[] = [
  scalar({
    name: 'negative',
    doc: 'The number or interval with the opposite sign.',
    args: { col: NEGATABLE },
    resolve: ([value]) => negation(value),
  }),
  scalar({
    name: 'positive',
    doc: 'The number or interval as it is.',
    args: { col: NEGATABLE },
    resolve: ([value]) => unaryPlus(value),
  }),
  scalar({
    name: 'abs',
    doc: 'The number or interval without its sign.',
    args: { col: SIGNED },
    returns: ([value]) => value.type,
    sql: ([value], emit) =>
      emit.env.ansi || !isIntegral(value.type)
        ? `abs(${value})`
        : guarded(value.sql, value.type, `abs(${value})`, emit),
  }),
];

/** The arithmetic operators on numbers. */
import { isFloating } from '../../core/type-traits.ts';
import { BIGINT, type DataType } from '../../core/types.ts';
import type { Call } from '../call.ts';
import type { CastMode } from '../cast/index.ts';
import type { Scalar } from '../definition.ts';
import { sqlLiteral, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { bitsOf, widenedSql, wrappedSql } from '../sql/integers.ts';
import { unlessNull } from '../sql/nulls.ts';
import type { ScalarSql, Typed } from '../typed.ts';
import { decimalSql } from './decimal.ts';
import { decimalResult } from './decimal-type.ts';
import { isTotal, numericOperands, type Operator } from './operands.ts';

/** `+`, `-` or `*` on integers. DuckDB checks for overflow by itself, as ANSI mode wants. */
export function integralSql(operator: string, a: string, b: string, type: DataType, mode: CastMode): string {
  if (mode === 'ansi') return `(${a} ${operator} ${b})`;
  const wide = `${widenedSql(a, type)} ${operator} ${b}`;
  return mode === 'try' ? `TRY_CAST(${wide} AS ${sqlType(type)})` : wrappedSql(wide, type);
}

function positiveRemainderSql(rest: string, divisor: Operand): string {
  const { type } = divisor;
  if (isFloating(type)) return `(CASE WHEN ${rest} < 0 THEN (${rest} + ${divisor}) % ${divisor} ELSE ${rest} END)`;
  // Java adds in at least 32 bits, and wraps around where a negative divisor makes that overflow.
  const sum =
    bitsOf(type) < 32
      ? `(${rest} + ${widenedSql(divisor, type)})`
      : integralSql('+', rest, divisor.sql, type, 'legacy');
  const lifted = `CASE WHEN ${divisor} > 0 THEN ${rest} + ${divisor} ELSE CAST(${sum} % ${divisor} AS ${sqlType(type)}) END`;
  return `(CASE WHEN ${rest} < 0 THEN ${lifted} ELSE ${rest} END)`;
}

function primitiveSql(operator: Operator, [a, b]: readonly Operand[], mode: CastMode, harmless: boolean): string {
  const { type } = a;
  // DuckDB fails on the least integer modulo -1, where Java gives 0, and on a constant zero even in a dead branch.
  const modulus =
    isFloating(type) || harmless ? b : `CASE WHEN ${b} BETWEEN -1 AND 0 THEN ${sqlLiteral(1, type)} ELSE ${b} END`;
  switch (operator) {
    case '%':
      return `(${a} % ${modulus})`;
    case 'pmod':
      return positiveRemainderSql(`(${a} % ${modulus})`, b);
    case 'div':
      if (type.kind === 'yearMonth') return `(${widenedSql(a, type)} // ${b})`;
      if (mode === 'ansi' || harmless) return `(${a} // ${b})`;
      return `(CASE WHEN ${b} = -1 THEN ${integralSql('*', a.sql, b.sql, type, mode)} ELSE ${a} // ${b} END)`;
    default:
      return isFloating(type) ? `(${a} ${operator} ${b})` : integralSql(operator, a.sql, b.sql, type, mode);
  }
}

function zeroDivisorSql(operator: Operator, dividend: Operand, type: DataType, mode: CastMode, emit: Emitter): string {
  if (mode !== 'ansi') return sqlLiteral(null, type);
  const [condition, lenient] =
    operator === '%' || operator === 'pmod' ? ['REMAINDER_BY_ZERO', 'try_mod'] : ['DIVIDE_BY_ZERO', 'try_divide'];
  return unlessNull([dividend], emit.fail(condition, `The divisor is zero. Use ${lenient} to get NULL instead.`));
}

/** Whether the divisor is a literal that needs no guard. */
function isHarmless(divisor: Typed): boolean {
  if (divisor.kind !== 'constant' || typeof divisor.value === 'string') return false;
  return Number(divisor.value) !== 0 && Number(divisor.value) !== -1;
}

/** An operator on numbers, strings or nulls. */
export function numericArithmetic(operator: Operator, left: Typed, right: Typed, call: Call, mode: CastMode): Scalar {
  const operands = numericOperands(operator, [left, right], call, mode);
  const [a, b] = operands.map(({ type }) => type);
  const decimal = a.kind === 'decimal' && b.kind === 'decimal' && decimalResult(operator, a, b, call.env);
  const returns = operator === 'div' ? BIGINT : decimal || a;
  const divides = !isTotal(operator);
  const harmless = isHarmless(right);
  const sql: ScalarSql = (sides, emit) => {
    const result = decimal
      ? decimalSql(operator, sides, decimal, mode, emit)
      : primitiveSql(operator, sides, mode, harmless);
    if (!divides || harmless) return result;
    return `(CASE WHEN ${sides[1]} = 0 THEN ${zeroDivisorSql(operator, sides[0], returns, mode, emit)} ELSE ${result} END)`;
  };
  const gainsNull = divides || mode === 'try' || (decimal !== false && mode === 'legacy');
  return { returns, operands, sql, nullable: gainsNull || operands.some((side) => side.nullable) };
}

/**
 * Exact decimal arithmetic. It is DuckDB's own wherever 38 digits hold the exact result. Where the types leave that
 * open, the rows whose values are small enough stay native, and the others go to JavaScript.
 */
import { BIGINT, DecimalType, MAX_PRECISION } from '../../core/types.ts';
import { type CastMode, wholeDigits } from '../cast/rules.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { nativeOrJs } from '../sql/fallback.ts';
import { once } from '../sql/lambda.ts';
import { exactOperation } from './decimal-exact.ts';
import { type DecimalOperand, NARROW_PRECISION, within } from './decimal-operand.ts';
import { dividesIn64Bits, quotientSql, scaled } from './decimal-quotient.ts';
import { idealDigits } from './decimal-type.ts';
import { isTotal, type Operator } from './operands.ts';

/** DuckDB multiplies two 64-bit decimals in 64 bits, and fails where that overflows. */
function product(left: string, right: string, a: DecimalType, b: DecimalType): string {
  const widens = a.precision + b.precision > NARROW_PRECISION && Math.max(a.precision, b.precision) <= NARROW_PRECISION;
  return `(${widens ? `CAST(${left} AS DECIMAL(${NARROW_PRECISION + 1},${a.scale}))` : left} * ${right})`;
}

function boundedProduct(a: DecimalOperand, b: DecimalOperand): string | undefined {
  const room = MAX_PRECISION - a.type.scale - b.type.scale;
  if (room < 2) return undefined;
  const leftWhole = Math.min(wholeDigits(a.type), Math.max(room - wholeDigits(b.type), room >> 1));
  const rightWhole = Math.min(wholeDigits(b.type), room - leftWhole);
  const left = new DecimalType(leftWhole + a.type.scale, a.type.scale);
  const right = new DecimalType(rightWhole + b.type.scale, b.type.scale);
  return product(within(a, left.precision), within(b, right.precision), left, right);
}

function remainder(operator: Operator, left: string, right: string): string {
  if (operator === '%') return `(${left} % ${right})`;
  // DuckDB evaluates a constant WHEN even in a dead branch, so this one must not divide by zero.
  const rest = `${left} % nullif(${right}, 0)`;
  return `(CASE WHEN ${rest} < 0 THEN (${rest} + ${right}) % ${right} ELSE ${rest} END)`;
}

/** At up to this scale, the digits of most results fit a double. */
const ESTIMATED_SCALE = 8;

/** A product or quotient by doubles. It is null where their error could change the last digit. */
function estimatedSql(operator: Operator, a: DecimalOperand, b: DecimalOperand, scale: number, emit: Emitter): string {
  const digits = once(emit, `CAST(${a} AS DOUBLE) ${operator} CAST(${b} AS DOUBLE) * 1e${scale}`, (x) => {
    const clearOfTie = `abs(${x} - floor(${x}) - 0.5e0) > abs(${x}) * 1e-15`;
    return `CASE WHEN ${clearOfTie} THEN TRY_CAST(${x} AS BIGINT) END`;
  });
  return scaled(digits, NARROW_PRECISION, scale);
}

/** SQL whose value is exact or null, and that never fails. */
function boundedSql(
  operator: Operator,
  a: DecimalOperand,
  b: DecimalOperand,
  result: DecimalType,
  emit: Emitter,
): string | undefined {
  const rounds = operator === '/' || (operator === '*' && result.scale < a.type.scale + b.type.scale);
  if (rounds && result.scale <= ESTIMATED_SCALE && !(operator === '/' && dividesIn64Bits(a, b, result.scale))) {
    return estimatedSql(operator, a, b, result.scale, emit);
  }
  if (operator === '*') return boundedProduct(a, b);
  if (operator === '/' || operator === 'div') return quotientSql(a, b, result.scale, operator === '/', emit);
  const scale = Math.max(a.type.scale, b.type.scale);
  const precision = Math.min(Math.max(wholeDigits(a.type), wholeDigits(b.type)) + scale, MAX_PRECISION - 1);
  if (scale > precision) return undefined;
  const [left, right] = [within(a, precision, scale), within(b, precision, scale)];
  return operator === '+' || operator === '-' ? `(${left} ${operator} ${right})` : remainder(operator, left, right);
}

/** DuckDB's operator, where it rounds nothing and fails only where Spark does. */
function checkedSql(
  operator: Operator,
  a: DecimalOperand,
  b: DecimalOperand,
  result: DecimalType,
  mode: CastMode,
): string | undefined {
  if (!isTotal(operator)) return undefined;
  const [whole, scale] = idealDigits(operator, a.type, b.type);
  const cannotOverflow = whole + scale <= MAX_PRECISION;
  if (scale !== result.scale || !(cannotOverflow || mode === 'ansi')) return undefined;
  if (operator === '*') return product(a.sql, b.sql, a.type, b.type);
  return cannotOverflow || a.type.scale === b.type.scale ? `(${a} ${operator} ${b})` : undefined;
}

/** An operator on two decimals, of which a divisor is not zero. `div` gives a bigint. */
export function decimalSql(
  operator: Operator,
  operands: readonly Operand[],
  result: DecimalType,
  mode: CastMode,
  emit: Emitter,
): string {
  const [a, b] = operands as readonly DecimalOperand[];
  const checked = checkedSql(operator, a, b, result, mode);
  if (checked) return `CAST(${checked} AS ${result.sql()})`;
  const returns = operator === 'div' ? BIGINT : result;
  const exact = exactOperation(operator, a.type, b.type, result, mode);
  const bounded = boundedSql(operator, a, b, result, emit);
  return nativeOrJs(bounded && `TRY_CAST(${bounded} AS ${returns.sql()})`, operands, returns, exact, emit);
}

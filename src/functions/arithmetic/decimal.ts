/**
 * Exact decimal arithmetic. It is DuckDB's own wherever 38 digits hold the exact result. Where the types leave that
 * open, the rows whose values are small enough stay native, and the others go to JavaScript.
 */
import { SparkError } from '../../core/errors.ts';
import { BIGINT, DecimalType, MAX_PRECISION } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { decimalDatum } from '../cast/exact.ts';
import { type CastMode, wholeDigits } from '../cast/rules.ts';
import { sqlLiteral } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { nativeOrJs } from '../sql/fallback.ts';
import { integralDatum } from '../sql/integers.ts';
import { idealDigits } from './decimal-type.ts';
import { isTotal, type Operator } from './operands.ts';

/** The most digits that DuckDB holds in 64 bits. */
export const NARROW_PRECISION = 18;

type Side = Operand & { readonly type: DecimalType };

function exactResult(operator: Operator, a: Decimal, b: Decimal, scale: number): Decimal {
  if (operator === '+') return a.plus(b);
  if (operator === '-') return a.minus(b);
  if (operator === '*') return a.multiply(b);
  if (operator === '/') return a.divide(b, scale);
  const common = Math.max(a.scale, b.scale);
  const [x, y] = [a.round(common).unscaled, b.round(common).unscaled];
  if (operator === 'div') return new Decimal(x / y);
  return new Decimal(operator === 'pmod' && x % y < 0n ? ((x % y) + y) % y : x % y, common);
}

export function decimalOverflow(value: Decimal | string, type: DecimalType): SparkError {
  return new SparkError(
    'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
    `${value} has too many digits for ${type.sql()}.`,
  );
}

/** The value with at most `precision` digits, or null where it has more. */
function within(value: Side, precision: number, scale = value.type.scale): string {
  const holdsAll = precision - scale >= wholeDigits(value.type);
  if (holdsAll && scale === value.type.scale) return value.sql;
  return `${holdsAll ? 'CAST' : 'TRY_CAST'}(${value} AS DECIMAL(${precision},${scale}))`;
}

/** DuckDB multiplies two 64-bit decimals in 64 bits, and fails where that overflows. */
function product(left: string, right: string, a: DecimalType, b: DecimalType): string {
  const widens = a.precision + b.precision > NARROW_PRECISION && Math.max(a.precision, b.precision) <= NARROW_PRECISION;
  return `(${widens ? `CAST(${left} AS DECIMAL(${NARROW_PRECISION + 1},${a.scale}))` : left} * ${right})`;
}

function boundedProduct(a: Side, b: Side): string | undefined {
  const room = MAX_PRECISION - a.type.scale - b.type.scale;
  if (room < 2) return undefined;
  const leftWhole = Math.min(wholeDigits(a.type), Math.max(room - wholeDigits(b.type), room >> 1));
  const rightWhole = Math.min(wholeDigits(b.type), room - leftWhole);
  const left = new DecimalType(leftWhole + a.type.scale, a.type.scale);
  const right = new DecimalType(rightWhole + b.type.scale, b.type.scale);
  return product(within(a, left.precision), within(b, right.precision), left, right);
}

/** The digits of a decimal as an integer. Past 38 digits, scaling it up would overflow, so it goes through text. */
function unscaled(sql: string, precision: number, scale: number, integer: string): string {
  if (scale === 0) return `CAST(${sql} AS ${integer})`;
  if (precision + scale >= MAX_PRECISION) return `CAST(replace(CAST(${sql} AS VARCHAR), '.', '') AS ${integer})`;
  const digits = precision + scale > NARROW_PRECISION ? MAX_PRECISION : NARROW_PRECISION;
  return `CAST(CAST(${sql} AS DECIMAL(${digits},${scale})) * CAST(${10n ** BigInt(scale)} AS DECIMAL(${scale + 1},0)) AS ${integer})`;
}

/** The quotient, cut off after `scale` digits. It is null where the scaled dividend has more than 38 digits. */
function quotient(a: Side, b: Side, scale: number): string | undefined {
  const shift = scale - a.type.scale + b.type.scale;
  const precision = Math.min(a.type.precision, MAX_PRECISION - shift);
  if (shift < 0 || scale > MAX_PRECISION || precision < Math.max(a.type.scale, 1)) return undefined;
  const narrow = Math.max(precision + shift, b.type.precision, scale + 1) <= NARROW_PRECISION;
  const integer = narrow ? 'BIGINT' : 'HUGEINT';
  const dividend = `${unscaled(within(a, precision), precision, a.type.scale, integer)} * ${10n ** BigInt(shift)}`;
  const digits = `(${dividend} // ${unscaled(b.sql, b.type.precision, b.type.scale, integer)})`;
  const whole = `CAST(${digits} AS DECIMAL(${narrow ? NARROW_PRECISION : MAX_PRECISION},0))`;
  return scale === 0 ? whole : `(${whole} * ${sqlLiteral(1n, new DecimalType(scale, scale))})`;
}

function remainder(operator: Operator, left: string, right: string): string {
  if (operator === '%') return `(${left} % ${right})`;
  // DuckDB evaluates a constant WHEN even in a dead branch, so this one must not divide by zero.
  const rest = `${left} % nullif(${right}, 0)`;
  return `(CASE WHEN ${rest} < 0 THEN (${rest} + ${right}) % ${right} ELSE ${rest} END)`;
}

/** SQL whose value is exact or null, and that never fails. */
function boundedSql(operator: Operator, a: Side, b: Side, result: DecimalType): string | undefined {
  if (operator === '*') return boundedProduct(a, b);
  // One digit more than the result has is enough to round halves away from zero.
  if (operator === '/') return quotient(a, b, result.scale + 1);
  if (operator === 'div') return quotient(a, b, 0);
  const scale = Math.max(a.type.scale, b.type.scale);
  const precision = Math.min(Math.max(wholeDigits(a.type), wholeDigits(b.type)) + scale, MAX_PRECISION - 1);
  if (scale > precision) return undefined;
  const [left, right] = [within(a, precision, scale), within(b, precision, scale)];
  return operator === '+' || operator === '-' ? `(${left} ${operator} ${right})` : remainder(operator, left, right);
}

/** DuckDB's operator, where it rounds nothing and fails only where Spark does. */
function checkedSql(operator: Operator, a: Side, b: Side, result: DecimalType, mode: CastMode): string | undefined {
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
  const [a, b] = operands as readonly Side[];
  const checked = checkedSql(operator, a, b, result, mode);
  if (checked) return `CAST(${checked} AS ${result.sql()})`;
  const returns = operator === 'div' ? BIGINT : result;
  const exact = (x: bigint, y: bigint): bigint | number | null => {
    if (y === 0n && !isTotal(operator)) return null;
    const value = exactResult(operator, new Decimal(x, a.type.scale), new Decimal(y, b.type.scale), result.scale);
    const datum = decimalDatum(value, result);
    if (datum !== undefined) return operator === 'div' ? integralDatum(datum, BIGINT) : datum;
    if (mode === 'ansi') throw decimalOverflow(value, result);
    return null;
  };
  const bounded = boundedSql(operator, a, b, result);
  return nativeOrJs(bounded && `TRY_CAST(${bounded} AS ${returns.sql()})`, operands, returns, exact, emit);
}

/**
 * The quotient of two decimals, which DuckDB only has with halves rounded to even. Its division of 128-bit integers
 * goes bit by bit, and so does each cast that drops digits of a wide decimal. Both are avoided here.
 */
import { DecimalType, MAX_PRECISION } from '../../core/types.ts';
import { sqlLiteral } from '../sql/dialect.ts';
import type { Emitter } from '../sql/emitter.ts';
import { once, onceEach } from '../sql/lambda.ts';
import { type DecimalOperand, NARROW_PRECISION, within } from './decimal-operand.ts';

/** A double holds every integer of this many digits, with room for the error of scaling it. */
const DOUBLE_DIGITS = 15;
/** Two estimates of 53 bits each pin a quotient down up to here. */
const GREATEST_ESTIMATED = 1e29;

function narrowUnscaled(value: DecimalOperand, precision: number): string {
  const { scale } = value.type;
  return `CAST(CAST(${within(value, precision)} AS DOUBLE) * 1e${scale} AS BIGINT)`;
}

/** The digits of a decimal as a 128-bit integer, or null where they are more than `precision`. */
function unscaled(value: DecimalOperand, precision: number): string {
  const { scale } = value.type;
  if (scale === 0) return `CAST(${within(value, precision)} AS HUGEINT)`;
  const byText = `CAST(replace(CAST(${within(value, precision)} AS VARCHAR), '.', '') AS HUGEINT)`;
  if (scale > DOUBLE_DIGITS) return byText;
  const byDouble = `CAST(${narrowUnscaled(value, Math.min(precision, DOUBLE_DIGITS))} AS HUGEINT)`;
  return precision <= DOUBLE_DIGITS ? byDouble : `coalesce(${byDouble}, ${byText})`;
}

/** Estimates the quotient as a double, then its error likewise, and settles the last unit by the exact remainder. */
function wideQuotient(dividend: string, divisor: string, rounds: boolean, emit: Emitter): string {
  const floored = (n: string, d: string): string => {
    const ratio = (of: string): string => `CAST(${of} AS DOUBLE) / CAST(${d} AS DOUBLE)`;
    const estimate = `CASE WHEN ${ratio(n)} < ${GREATEST_ESTIMATED} THEN CAST(${ratio(n)} AS HUGEINT) END`;
    return once(emit, estimate, (rough) => {
      const error = `(${n} - ${rough} * ${d})`;
      const fine = `TRY_CAST(${ratio(error)} AS BIGINT)`;
      return `${rough} + ${fine} - CAST(${error} < ${fine} * ${d} AS BIGINT)`;
    });
  };
  return onceEach(emit, [dividend, divisor], (n, d) => {
    const size = onceEach(emit, [rounds ? `abs(${n}) + (abs(${d}) >> 1)` : `abs(${n})`, `abs(${d})`], floored);
    return `sign(${n}) * sign(${d}) * ${size}`;
  });
}

/** An integer as the digits of a decimal. */
export function scaled(digits: string, precision: number, scale: number): string {
  const whole = `CAST(${digits} AS DECIMAL(${precision},0))`;
  return scale === 0 ? whole : `(${whole} * ${sqlLiteral(1n, new DecimalType(scale, scale))})`;
}

/** Whether the dividend, scaled up for one more digit than `scale`, always fits. */
export function dividesIn64Bits({ type: a }: DecimalOperand, { type: b }: DecimalOperand, scale: number): boolean {
  const digits = a.precision - a.scale + b.scale + scale + 1;
  return Math.max(a.precision, b.precision) <= DOUBLE_DIGITS && digits < NARROW_PRECISION;
}

/**
 * The quotient at `scale`, with halves rounded away from zero or else cut off. It may have one more digit, for a cast
 * to round away. It is null where the numbers are too large for this, and the divisor must not be zero.
 */
export function quotientSql(
  a: DecimalOperand,
  b: DecimalOperand,
  scale: number,
  rounds: boolean,
  emit: Emitter,
): string | undefined {
  const shift = scale - a.type.scale + b.type.scale;
  if (shift < 0) return undefined;
  if (dividesIn64Bits(a, b, scale)) {
    const extra = Number(rounds);
    const [dividend, divisor] = [a, b].map((side) => narrowUnscaled(side, side.type.precision));
    return scaled(`${dividend} * ${10n ** BigInt(shift + extra)} // ${divisor}`, NARROW_PRECISION, scale + extra);
  }
  const precision = Math.min(a.type.precision, MAX_PRECISION - 1 - shift);
  if (precision < Math.max(a.type.scale, 1)) return undefined;
  const dividend = `${unscaled(a, precision)} * ${10n ** BigInt(shift)}`;
  return scaled(wideQuotient(dividend, unscaled(b, b.type.precision), rounds, emit), MAX_PRECISION, scale);
}

/** Decimal arithmetic on unscaled values in JavaScript, for what 38 digits cannot hold on the way. */
import { SparkError } from '../../core/errors.ts';
import { BIGINT, type DecimalType } from '../../core/types.ts';
import { Decimal, divideHalfUp } from '../../core/values/decimal.ts';
import type { CastMode } from '../cast/index.ts';
import { integralDatum } from '../sql/integers.ts';
import { isTotal, type Operator } from './operands.ts';

type Operation = (x: bigint, y: bigint) => bigint;

function power(digits: number): bigint {
  return 10n ** BigInt(Math.max(digits, 0));
}

export function decimalOverflow(value: Decimal, type: DecimalType): SparkError {
  return new SparkError(
    'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
    `${value} has too many digits for ${type.sql()}.`,
  );
}

/** These take both sides at one scale. */
const ALIGNED: Readonly<Record<Exclude<Operator, '*' | '/'>, Operation>> = {
  '+': (x, y) => x + y,
  '-': (x, y) => x - y,
  '%': (x, y) => x % y,
  pmod: (x, y) => (x % y < 0n ? ((x % y) + y) % y : x % y),
  div: (x, y) => x / y,
};

function atScale(operator: Operator, a: DecimalType, b: DecimalType, scale: number): Operation {
  if (operator === '/') {
    const [up, down] = [power(scale + b.scale - a.scale), power(a.scale - b.scale - scale)];
    return (x, y) => divideHalfUp(x * up, y * down);
  }
  const exactScale = operator === '*' ? a.scale + b.scale : Math.max(a.scale, b.scale);
  const dropped = power(operator === 'div' ? 0 : exactScale - scale);
  const half = dropped / 2n;
  const round = (value: bigint): bigint => (value < 0n ? value - half : value + half) / dropped;
  if (operator === '*') return (x, y) => round(x * y);
  const [left, right, combine] = [power(exactScale - a.scale), power(exactScale - b.scale), ALIGNED[operator]];
  return (x, y) => round(combine(x * left, y * right));
}

export function exactOperation(
  operator: Operator,
  a: DecimalType,
  b: DecimalType,
  result: DecimalType,
  mode: CastMode,
) {
  const operation = atScale(operator, a, b, result.scale);
  const [least, greatest] = [1n - power(result.precision), power(result.precision) - 1n];
  return (x: bigint, y: bigint): bigint | number | null => {
    if (y === 0n && !isTotal(operator)) return null;
    const value = operation(x, y);
    if (value >= least && value <= greatest) return operator === 'div' ? integralDatum(value, BIGINT) : value;
    if (mode === 'ansi') throw decimalOverflow(new Decimal(value, result.scale), result);
    return null;
  };
}

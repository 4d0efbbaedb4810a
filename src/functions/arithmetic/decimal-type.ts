/** The result types of decimal arithmetic. */
import { booleanSetting } from '../../core/settings.ts';
import { DecimalType, MAX_PRECISION } from '../../core/types.ts';
import { wholeDigits } from '../cast/rules.ts';
import type { Environment } from '../environment.ts';
import type { Operator } from './operands.ts';

const ALLOW_PRECISION_LOSS = booleanSetting('spark.sql.decimalOperations.allowPrecisionLoss', 'true');
const LEAST_KEPT_SCALE = 6;

export function boundedDecimal(precision: number, scale: number): DecimalType {
  return new DecimalType(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));
}

/** The digits before and after the point that Spark would like to have, were there no limit. */
export function idealDigits(operator: Operator, a: DecimalType, b: DecimalType): [whole: number, scale: number] {
  const scale = Math.max(a.scale, b.scale);
  switch (operator) {
    case '+':
    case '-':
      return [Math.max(wholeDigits(a), wholeDigits(b)) + 1, scale];
    case '*':
      return [wholeDigits(a) + wholeDigits(b) + 1, a.scale + b.scale];
    case '/':
      return [wholeDigits(a) + b.scale, Math.max(LEAST_KEPT_SCALE, a.scale + b.precision + 1)];
    case 'div':
      return [Math.max(wholeDigits(a) + b.scale, 1), 0];
    default:
      return [Math.min(wholeDigits(a), wholeDigits(b)), scale];
  }
}

export function decimalResult(operator: Operator, a: DecimalType, b: DecimalType, env: Environment): DecimalType {
  const [whole, scale] = idealDigits(operator, a, b);
  if (whole + scale <= MAX_PRECISION) return new DecimalType(whole + scale, scale);
  if (env.settings.read(ALLOW_PRECISION_LOSS)) {
    return new DecimalType(MAX_PRECISION, Math.max(MAX_PRECISION - whole, Math.min(scale, LEAST_KEPT_SCALE)));
  }
  if (operator !== '/') return boundedDecimal(whole + scale, scale);
  const fraction = Math.min(scale, MAX_PRECISION);
  const excess = Math.min(whole, MAX_PRECISION) + fraction - MAX_PRECISION;
  return new DecimalType(MAX_PRECISION, excess > 0 ? fraction - Math.floor(excess / 2) - 1 : fraction);
}

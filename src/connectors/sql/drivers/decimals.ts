import { DecimalType, MAX_PRECISION } from '../../../core/types.ts';

const USUAL_SCALE = 18;

/** For a number that has no limit. */
export const ANY_DECIMAL = new DecimalType(MAX_PRECISION, USUAL_SCALE);

/** The nearest type that Spark has. A value that it cannot hold is an error when it is read. */
export function boundedDecimal(precision: number, scale: number): DecimalType {
  const digits = Math.max(precision - Math.min(scale, 0), scale, 1);
  if (digits <= MAX_PRECISION) return new DecimalType(digits, Math.max(scale, 0));
  return new DecimalType(MAX_PRECISION, Math.max(0, Math.min(scale, USUAL_SCALE)));
}

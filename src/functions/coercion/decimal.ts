import { type DataType, DecimalType, MAX_PRECISION } from '../../core/types.ts';

const DIGITS: Partial<Record<DataType['kind'], DecimalType>> = {
  tinyint: new DecimalType(3, 0),
  smallint: new DecimalType(5, 0),
  int: new DecimalType(10, 0),
  bigint: new DecimalType(20, 0),
  float: new DecimalType(14, 7),
  double: new DecimalType(30, 15),
};

/** The decimal that Spark takes for a numeric type. */
export function decimalFor(type: DataType): DecimalType {
  return type.kind === 'decimal' ? type : DIGITS[type.kind]!;
}

/** A decimal that holds both. Past 38 digits, those after the point give way. */
export function widerDecimal(a: DecimalType, b: DecimalType): DecimalType {
  const whole = Math.max(a.precision - a.scale, b.precision - b.scale);
  const scale = Math.min(Math.max(a.scale, b.scale), MAX_PRECISION - whole);
  return new DecimalType(whole + scale, scale);
}

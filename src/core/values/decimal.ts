import { SparkError } from '../errors.ts';

/** What the methods of `Decimal` take. A number stands for its shortest decimal spelling, so `0.1` is exactly 0.1. */
export type DecimalLike = Decimal | string | number | bigint;

const DECIMAL_TEXT = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;

function power(digits: number): bigint {
  return 10n ** BigInt(digits);
}

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

/** The quotient, with halves rounded away from zero. */
export function divideHalfUp(dividend: bigint, divisor: bigint): bigint {
  const quotient = (magnitude(dividend) * 2n + magnitude(divisor)) / (magnitude(divisor) * 2n);
  return dividend < 0n === divisor < 0n ? quotient : -quotient;
}

function parse(text: string): [unscaled: bigint, scale: number] {
  const match = DECIMAL_TEXT.exec(text.trim());
  if (!match) throw new SparkError('CAST_INVALID_INPUT', `'${text}' is not a decimal number.`);
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  return [BigInt(sign + whole + fraction), fraction.length - Number(exponent)];
}

/**
 * An exact decimal number: `unscaled` divided by ten to the power of `scale`. Deep equality compares both, so it tells
 * 1.5 from 1.50; `equals` does not. Operators such as `>` and `+` throw, since they would work on text.
 *
 * @example
 * new Decimal('19.99').multiply(3).plus('0.03').toString(); // '60.00'
 */
export class Decimal {
  readonly unscaled: bigint;
  readonly scale: number;

  constructor(value: string | number);
  constructor(unscaled: bigint, scale?: number);
  constructor(value: string | number | bigint, scale = 0) {
    let unscaled = value as bigint;
    if (typeof value !== 'bigint') [unscaled, scale] = parse(String(value));
    this.unscaled = scale < 0 ? unscaled * power(-scale) : unscaled;
    this.scale = Math.max(scale, 0);
  }

  static from(value: DecimalLike): Decimal {
    if (typeof value === 'bigint') return new Decimal(value);
    return value instanceof Decimal ? value : new Decimal(value);
  }

  /** The number of digits that a decimal type needs for this value. */
  get precision(): number {
    return Math.max(magnitude(this.unscaled).toString().length, this.scale);
  }

  /** The value with exactly `scale` digits after the point, halves rounded away from zero. */
  round(scale = 0): Decimal {
    if (scale === this.scale) return this;
    const shift = scale - this.scale;
    return new Decimal(shift > 0 ? this.unscaled * power(shift) : divideHalfUp(this.unscaled, power(-shift)), scale);
  }

  plus(other: DecimalLike): Decimal {
    const addend = Decimal.from(other);
    const scale = Math.max(this.scale, addend.scale);
    return new Decimal(this.round(scale).unscaled + addend.round(scale).unscaled, scale);
  }

  minus(other: DecimalLike): Decimal {
    return this.plus(Decimal.from(other).negate());
  }

  multiply(other: DecimalLike): Decimal {
    const factor = Decimal.from(other);
    return new Decimal(this.unscaled * factor.unscaled, this.scale + factor.scale);
  }

  /** The quotient, rounded to `scale` digits after the point. */
  divide(other: DecimalLike, scale = Math.max(this.scale, 18)): Decimal {
    const divisor = Decimal.from(other);
    if (divisor.unscaled === 0n) throw new SparkError('DIVIDE_BY_ZERO', `${this} cannot be divided by zero.`);
    const shift = scale + divisor.scale - this.scale;
    const dividend = this.unscaled * power(Math.max(shift, 0));
    return new Decimal(divideHalfUp(dividend, divisor.unscaled * power(Math.max(-shift, 0))), scale);
  }

  negate(): Decimal {
    return new Decimal(-this.unscaled, this.scale);
  }

  abs(): Decimal {
    return this.unscaled < 0n ? this.negate() : this;
  }

  /** Negative, zero or positive as this value is less than, equal to or greater than the other. */
  compare(other: DecimalLike): -1 | 0 | 1 {
    const { unscaled } = this.minus(other);
    if (unscaled === 0n) return 0;
    return unscaled < 0n ? -1 : 1;
  }

  equals(other: DecimalLike): boolean {
    return this.compare(other) === 0;
  }

  /** The nearest floating-point number. */
  toNumber(): number {
    return Number(this.toString());
  }

  /** Every digit, with no exponent. */
  toString(): string {
    if (this.scale === 0) return this.unscaled.toString();
    const digits = String(magnitude(this.unscaled)).padStart(this.scale + 1, '0');
    return `${this.unscaled < 0n ? '-' : ''}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }

  toJSON(): string {
    return this.toString();
  }

  [Symbol.toPrimitive](hint: string): string {
    if (hint === 'string') return this.toString();
    const advice = 'Use its methods (compare, plus, multiply, …), or toNumber() where rounding does no harm.';
    throw new SparkError('DECIMAL_AS_PRIMITIVE', `JavaScript's operators do not work on a Decimal. ${advice}`);
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `Decimal(${this})`;
  }
}

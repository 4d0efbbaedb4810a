import type { DecimalType } from '../core/types.ts';
import { divideHalfUp } from '../core/values/decimal.ts';

/** The unscaled value of a number in this type, or nothing where digits would be lost. */
export function unscaledOf(text: string, { precision, scale }: DecimalType, rounds = false): bigint | undefined {
  const match = /^([-+]?\d*)(?:\.(\d*))?(?:e([-+]?\d{1,4}))?$/i.exec(text);
  const [, whole = '', fraction = '', exponent = '0'] = match ?? [];
  if (!/\d/.test(whole + fraction)) return undefined;
  const digits = BigInt(whole + fraction);
  const shift = scale - fraction.length + Number(exponent);
  const factor = 10n ** BigInt(Math.abs(shift));
  if (shift < 0 && !rounds && digits % factor !== 0n) return undefined;
  const unscaled = shift < 0 ? divideHalfUp(digits, factor) : digits * factor;
  return (unscaled < 0n ? -unscaled : unscaled) < 10n ** BigInt(precision) ? unscaled : undefined;
}

/** All digits, with no exponent. */
export function decimalText(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? `.${digits.slice(point)}` : ''}`;
}

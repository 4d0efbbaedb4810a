/** Java's `DecimalFormat` patterns, such as `#,##0.00;(#)`, as `format_number` takes them. */
import { SparkError } from '../../core/errors.ts';
import { formatDouble } from '../../core/text/index.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { roundDecimal } from './rounding.ts';

type Affixes = readonly [prefix: string, suffix: string];

export interface DecimalPattern {
  readonly positive: Affixes;
  readonly negative: Affixes;
  readonly multiplier: number;
  readonly groupSize: number;
  readonly leastWhole: number;
  /** The places before the point, which only matter with an exponent. */
  readonly mostWhole: number;
  readonly leastFraction: number;
  readonly mostFraction: number;
  readonly alwaysPoint: boolean;
  readonly exponentDigits: number;
}

const AFFIX = "((?:'[^']*'|[^'#0,.;])*)";
const SUBPATTERN = `${AFFIX}([#0,.]*)(?:E(0+))?${AFFIX}`;
const PATTERN = new RegExp(`^${SUBPATTERN}(?:;${SUBPATTERN})?$`);
const LONGEST_PATTERN = 1000;

function affixText(affix: string): string {
  return affix.replace(/(?:'[^']*')+|¤+/g, (part) => {
    if (part[0] === '¤') return part.length > 1 ? 'USD' : '$';
    return part === "''" ? "'" : part.slice(1, -1).replaceAll("''", "'");
  });
}

export function parseDecimalPattern(text: string): DecimalPattern {
  const match = text.length <= LONGEST_PATTERN ? PATTERN.exec(text) : null;
  const [whole, fraction, ...extra] = match?.[2].split('.') ?? [];
  if (!match || extra.length > 0 || !/^[#,]*(?:0[0,]*)?(?<!,)$/.test(whole) || !/^0*#*$/.test(fraction ?? '')) {
    throw new SparkError(
      'INVALID_PARAMETER_VALUE.PATTERN',
      `The number pattern '${text}' of format_number is malformed.`,
    );
  }
  const [, prefix, digits, exponent = '', suffix, negativePrefix, , , negativeSuffix] = match;
  const positive: Affixes = [affixText(prefix), affixText(suffix)];
  const differs =
    negativePrefix !== undefined && (negativePrefix !== prefix || negativeSuffix !== suffix) && !text.endsWith(';');
  const symbols = (prefix + suffix).replace(/'[^']*'/g, '');
  const zeros = (part = ''): number => part.replace(/[^0]/g, '').length;
  // With a point and no zero, Java takes the digit next to the point for one.
  const implied = fraction !== undefined && zeros(digits) === 0 && digits.includes('#');
  return {
    positive,
    negative: differs ? [affixText(negativePrefix), affixText(negativeSuffix)] : [`-${positive[0]}`, positive[1]],
    multiplier: symbols.includes('%') ? 100 : symbols.includes('‰') ? 1000 : 1,
    groupSize: whole.includes(',') ? whole.length - whole.lastIndexOf(',') - 1 : 0,
    leastWhole: zeros(whole) + Number(implied && whole !== ''),
    mostWhole: whole.replaceAll(',', '').length,
    leastFraction: zeros(fraction) + Number(implied && whole === ''),
    mostFraction: fraction?.length ?? 0,
    alwaysPoint: fraction === '' || (fraction !== undefined && whole === ''),
    exponentDigits: exponent.length,
  };
}

function rounded(number: Decimal, double: number | undefined, scale: number): Decimal {
  const nearest = roundDecimal(number, scale, 'halfEven');
  const [below, above] = [roundDecimal(number, scale, 'floor'), roundDecimal(number, scale, 'ceil')];
  if (double === undefined || below.equals(above) || !number.multiply(2).equals(below.plus(above))) return nearest;
  // The printed digits of a double may be a tie where its binary value is not.
  return [below, nearest, above][new Decimal(double.toExponential(100)).compare(number) + 1];
}

function layOut(number: Decimal, pattern: DecimalPattern, leastWhole: number, groupSize: number): string {
  const [before, after = ''] = number.toString().split('.');
  const fraction = after.replace(/0+$/, '').padEnd(pattern.leastFraction, '0');
  const whole = before.replace(/^0+/, '').padStart(fraction ? leastWhole : Math.max(leastWhole, 1), '0');
  const grouped = groupSize > 0 ? whole.replace(new RegExp(`\\B(?=(?:\\d{${groupSize}})+$)`, 'g'), ',') : whole;
  return `${grouped}${fraction || pattern.alwaysPoint ? '.' : ''}${fraction}`;
}

function scientific(size: Decimal, double: number | undefined, pattern: DecimalPattern): string {
  const { leastWhole, mostWhole, mostFraction, exponentDigits } = pattern;
  const magnitude = ({ unscaled, scale }: Decimal): number => String(unscaled).length - scale;
  const number = rounded(size, double, mostWhole + mostFraction - magnitude(size));
  const engineering = mostWhole > 1 && mostWhole > leastWhole;
  const shift = engineering
    ? Math.floor((magnitude(number) - 1) / mostWhole) * mostWhole
    : magnitude(number) - leastWhole;
  const exponent = number.unscaled === 0n ? 0 : shift;
  const mantissa = layOut(
    new Decimal(number.unscaled, number.scale + exponent),
    pattern,
    engineering ? 1 : leastWhole,
    0,
  );
  return `${mantissa}E${exponent < 0 ? '-' : ''}${String(Math.abs(exponent)).padStart(exponentDigits, '0')}`;
}

export function formatByPattern(value: Decimal | number, pattern: DecimalPattern): string {
  if (Number.isNaN(value)) return 'NaN';
  const isDouble = typeof value === 'number';
  const negative = isDouble ? value < 0 || Object.is(value, -0) : value.unscaled < 0n;
  const [prefix, suffix] = negative ? pattern.negative : pattern.positive;
  const double = isDouble ? Math.abs(value) * pattern.multiplier : undefined;
  if (double === Number.POSITIVE_INFINITY) return `${prefix}∞${suffix}`;
  const size = isDouble ? new Decimal(formatDouble(double!)) : value.abs().multiply(pattern.multiplier);
  const digits =
    pattern.exponentDigits > 0
      ? scientific(size, double, pattern)
      : layOut(rounded(size, double, pattern.mostFraction), pattern, pattern.leastWhole, pattern.groupSize);
  return `${prefix}${digits}${suffix}`;
}

/** Reads numbers and truth values from text by Spark's rules. Malformed text gives `undefined`. */

/** Spark drops white space and control characters at both ends. Java's own parsers keep DEL. */
function trim(text: string, dropsDelete: boolean): string {
  const blank = (i: number): boolean => text.charCodeAt(i) <= 0x20 || (dropsDelete && text.charCodeAt(i) === 0x7f);
  let [start, end] = [0, text.length];
  while (start < end && blank(start)) start++;
  while (end > start && blank(end - 1)) end--;
  return text.slice(start, end);
}

export const TRUE_WORDS = ['t', 'true', 'y', 'yes', '1'];
export const FALSE_WORDS = ['f', 'false', 'n', 'no', '0'];

export function parseBoolean(text: string): boolean | undefined {
  const word = trim(text, true).toLowerCase();
  if (TRUE_WORDS.includes(word)) return true;
  return FALSE_WORDS.includes(word) ? false : undefined;
}

/** With ANSI off, Spark drops a fraction, and takes a lone point for zero. */
export function parseInteger(text: string, dropsFraction: boolean): bigint | undefined {
  const match = /^([+-]?)(?=.)0*(\d{0,19})(\.\d*)?$/.exec(trim(text, true));
  if (!match || (match[3] && !dropsFraction)) return undefined;
  return BigInt(`${match[1]}0${match[2]}`);
}

const DECIMAL_FLOAT = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)[df]?$/i;
const HEX_FLOAT = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[df]?$/i;

export function parseDouble(written: string): number | undefined {
  const text = trim(written, false);
  const decimal = DECIMAL_FLOAT.exec(text);
  if (decimal) return Number(decimal[1]);
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === '-' ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  if (/^nan$/i.test(text) || /^[+-]NaN$/.test(text)) return Number.NaN;
  const hex = HEX_FLOAT.exec(text);
  if (!hex) return undefined;
  const [, sign, whole, fraction = '', exponent] = hex;
  const significand = Number(BigInt(`0x${whole}${fraction}`)) / 16 ** fraction.length;
  return (sign === '-' ? -1 : 1) * (significand && significand * 2 ** Number(exponent));
}

/** `digits` has no leading zero, and `scale` may be negative or huge. */
export interface DecimalText {
  readonly negative: boolean;
  readonly digits: string;
  readonly scale: number;
}

export function parseDecimal(text: string): DecimalText | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(trim(text, false));
  if (!match) return undefined;
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  const scale = fraction.length - Number(exponent);
  if (Math.abs(scale) >= 2 ** 31) return undefined;
  return { negative: sign === '-', digits: (whole + fraction).replace(/^0+(?=.)/, ''), scale };
}

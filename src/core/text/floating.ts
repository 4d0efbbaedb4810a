/** Floats and doubles as Java 17, on which Spark 4 runs, prints them. */

interface Format {
  readonly significandBits: number;
  readonly leastExponent: number;
}

const BINARY64: Format = { significandBits: 53, leastExponent: -1074 };
const BINARY32: Format = { significandBits: 24, leastExponent: -149 };

/** Significant digits, and the power of ten that the first stands for. */
type Digits = [digits: string, exponent: number];

const scratch = new DataView(new ArrayBuffer(8));

function binaryExponent(value: number): number {
  scratch.setFloat64(0, value);
  return (scratch.getUint16(0) >>> 4) - 1023;
}

function splitExponential(text: string): Digits {
  const [mantissa, exponent] = text.split('e');
  return [mantissa.replace('.', ''), Number(exponent)];
}

function shortestFloat(value: number): string {
  for (let fractionDigits = 5; ; fractionDigits++) {
    const candidate = Number(value.toExponential(fractionDigits));
    if (Math.fround(candidate) === value) return candidate.toExponential();
  }
}

/** Java prints a whole number below 2^63 in full, but for the digits that lie well within its rounding error. */
function wholeDigits(value: number, noiseBits: number): Digits {
  const unit = 10n ** BigInt(noiseBits > 1 ? String(2 ** noiseBits).length - 1 : 0);
  const text = String(((BigInt(value) + unit / 2n) / unit) * unit);
  return [text, text.length - 1];
}

/** Steele and White's digit loop, with Java's margins: open at both ends, and halved around a power of two. */
function generatedDigits(value: number, format: Format): Digits {
  const ulpExponent = Math.max(binaryExponent(value) - format.significandBits + 1, format.leastExponent);
  const significand = BigInt(value / 2 ** ulpExponent);
  const exponent = splitExponential(value.toExponential(20))[1];
  const scale = (twos: number, tens: number): bigint => (10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0));
  const unit = 4n * scale(-ulpExponent, exponent);
  let margin = ((significand & (significand - 1n)) === 0n ? 1n : 2n) * scale(ulpExponent, -exponent);
  let rest = 4n * significand * scale(ulpExponent, -exponent);
  let digits = 0n;
  for (let count = 1; ; count++, rest *= 10n, margin *= 10n) {
    digits = digits * 10n + rest / unit;
    rest %= unit;
    const [low, high] = [rest < margin, rest + margin > unit];
    if (count < 2 || !(low || high)) continue;
    const nearerAbove = rest * 2n > unit || (rest * 2n === unit && digits % 2n === 1n);
    const text = String(high && (!low || nearerAbove) ? digits + 1n : digits);
    return [text, exponent + text.length - count];
  }
}

function digitsOf(value: number, format: Format): Digits {
  const exponent = binaryExponent(value);
  const { significandBits, leastExponent } = format;
  if (Number.isInteger(value) && exponent < 63) return wholeDigits(value, exponent - significandBits - 1);
  // A float with few bits after the point may lie midway between two texts, and Java then takes the even one.
  const mayBeMidway = format === BINARY32 && Number.isInteger(value * 8192);
  if (mayBeMidway || exponent >= 63 || value === 2 ** exponent || exponent < leastExponent + significandBits) {
    return generatedDigits(value, format);
  }
  return splitExponential(format === BINARY32 ? shortestFloat(value) : value.toExponential());
}

function print(value: number, format: Format): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const [padded, exponent] = digitsOf(Math.abs(value), format);
  const digits = padded.replace(/0+$/, '');
  const sign = value < 0 ? '-' : '';
  if (exponent < -3 || exponent >= 7) return `${sign}${digits[0]}.${digits.slice(1) || '0'}E${exponent}`;
  if (exponent < 0) return `${sign}0.${'0'.repeat(-exponent - 1)}${digits}`;
  return `${sign}${digits.slice(0, exponent + 1).padEnd(exponent + 1, '0')}.${digits.slice(exponent + 1) || '0'}`;
}

/** Java's `Double.toString`: `1.0`, `0.001`, `1.0E7`. */
export function formatDouble(value: number): string {
  const size = Math.abs(value);
  if (!(size >= 1e-3 && size < 1e7)) return print(value, BINARY64);
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Java's `Float.toString`. */
export function formatFloat(value: number): string {
  return print(Math.fround(value), BINARY32);
}

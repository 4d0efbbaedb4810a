import { SparkError } from '../errors.ts';

/**
 * A timestamp. Where it has digits below the millisecond, they are in the own property `microsecond` (1 to 999).
 * Otherwise it is a plain `Date`.
 */
export type PreciseDate = Date & { microsecond?: number };

export const MILLIS_PER_DAY = 86_400_000;

const MAX_DATE_MILLIS = 8.64e15;

export function dateOfMillis(millis: number, microsecond = 0): PreciseDate {
  if (Math.abs(millis) > MAX_DATE_MILLIS) {
    const message = 'The value lies outside the years that a JavaScript Date can hold. Cast it to a string.';
    throw new SparkError('DATETIME_OVERFLOW', message);
  }
  const date: PreciseDate = new Date(millis);
  if (microsecond !== 0) date.microsecond = microsecond;
  return date;
}

/**
 * The timestamp that lies this many microseconds after 1970-01-01T00:00:00Z.
 *
 * @example
 * dateOfMicros(1_500n).microsecond; // 500
 */
export function dateOfMicros(micros: bigint | number): PreciseDate {
  if (typeof micros === 'number') {
    const microsecond = ((micros % 1000) + 1000) % 1000;
    return dateOfMillis((micros - microsecond) / 1000, microsecond);
  }
  const microsecond = ((micros % 1000n) + 1000n) % 1000n;
  return dateOfMillis(Number((micros - microsecond) / 1000n), Number(microsecond));
}

/**
 * The microseconds since 1970-01-01T00:00:00Z.
 *
 * @example
 * microsOfDate(new Date(1)); // 1000n
 */
export function microsOfDate(date: PreciseDate): bigint {
  const micros = BigInt(date.getTime()) * 1000n;
  return date.microsecond ? micros + BigInt(date.microsecond) : micros;
}

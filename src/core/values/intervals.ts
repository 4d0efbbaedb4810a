import { Decimal } from './decimal.ts';

const MICROS_PER_MINUTE = 60_000_000n;
const MICROS_PER_HOUR = 60n * MICROS_PER_MINUTE;

function part(amount: number | bigint | string, unit: string): string {
  return Number(amount) === 0 ? '' : `${amount}${unit}`;
}

function isoDuration(months: number, days: number, micros: bigint): string {
  const seconds = new Decimal(micros % MICROS_PER_MINUTE, 6).toString().replace(/\.?0+$/, '');
  const minutes = (micros % MICROS_PER_HOUR) / MICROS_PER_MINUTE;
  const time = part(micros / MICROS_PER_HOUR, 'H') + part(minutes, 'M') + part(seconds, 'S');
  const date = part(Math.trunc(months / 12), 'Y') + part(months % 12, 'M') + part(days, 'D');
  return date || time ? `P${date}${time && `T${time}`}` : 'PT0S';
}

/**
 * A value of a year-month interval type. Its text is an ISO 8601 duration.
 *
 * @example
 * new YearMonthInterval(14).toString(); // 'P1Y2M'
 */
export class YearMonthInterval {
  readonly months: number;

  constructor(months: number) {
    this.months = months;
  }

  toString(): string {
    return isoDuration(this.months, 0, 0n);
  }

  toJSON(): string {
    return this.toString();
  }
}

/**
 * A value of a day-time interval type. Its text is an ISO 8601 duration.
 *
 * @example
 * new DayTimeInterval(90_000_000n).toString(); // 'PT1M30S'
 */
export class DayTimeInterval {
  readonly microseconds: bigint;

  constructor(microseconds: bigint | number) {
    this.microseconds = BigInt(microseconds);
  }

  toString(): string {
    return isoDuration(0, 0, this.microseconds);
  }

  toJSON(): string {
    return this.toString();
  }
}

/**
 * Months, days and microseconds, as `make_interval` gives them. Its text is an ISO 8601 duration.
 *
 * @example
 * new CalendarInterval(1, 2, 0n).toString(); // 'P1M2D'
 */
export class CalendarInterval {
  readonly months: number;
  readonly days: number;
  readonly microseconds: bigint;

  constructor(months: number, days: number, microseconds: bigint | number) {
    this.months = months;
    this.days = days;
    this.microseconds = BigInt(microseconds);
  }

  toString(): string {
    return isoDuration(this.months, this.days, this.microseconds);
  }

  toJSON(): string {
    return this.toString();
  }
}

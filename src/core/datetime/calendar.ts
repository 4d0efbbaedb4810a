/** The proleptic Gregorian calendar, over days since 1970-01-01. It covers more years than a JavaScript `Date`. */

export const SECONDS_PER_DAY = 86_400;
export const MICROS_PER_SECOND = 1_000_000;
export const MICROS_PER_MINUTE = 60_000_000;
export const MICROS_PER_HOUR = 3_600_000_000;
export const MICROS_PER_DAY = 86_400_000_000;

export const DAYS_PER_400_YEARS = 146_097;
const MARCH_OF_YEAR_ZERO = -719_468;

export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export function floorMod(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}

export function isLeapYear(year: number): boolean {
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

export function daysInMonth(year: number, month: number): number {
  if (month === 2) return isLeapYear(year) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

export function isValidDate(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
}

/** Counting years from March puts the leap day last, and makes the lengths of the months regular. */
function daysBeforeMarchOf(year: number): number {
  return year * 365 + Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
}

export function daysOf(year: number, month: number, day: number): number {
  const sinceMarch = Math.floor((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5);
  return MARCH_OF_YEAR_ZERO + daysBeforeMarchOf(month > 2 ? year : year - 1) + sinceMarch + day - 1;
}

export function civilOf(days: number): CivilDate {
  const count = days - MARCH_OF_YEAR_ZERO;
  let year = Math.floor(((count + 2) * 400) / DAYS_PER_400_YEARS);
  if (daysBeforeMarchOf(year) > count) year--;
  const sinceMarch = count - daysBeforeMarchOf(year);
  const index = Math.floor((5 * sinceMarch + 2) / 153);
  const day = sinceMarch - Math.floor((153 * index + 2) / 5) + 1;
  return index < 10 ? { year, month: index + 3, day } : { year: year + 1, month: index - 9, day };
}

/** 0 for Monday to 6 for Sunday. */
export function weekdayOf(days: number): number {
  return floorMod(days + 3, 7);
}

/** A day that the target month lacks becomes that month's last. */
export function addMonths(days: number, months: number): number {
  const { year, month, day } = civilOf(days);
  const total = year * 12 + month - 1 + months;
  const [newYear, newMonth] = [Math.floor(total / 12), floorMod(total, 12) + 1];
  return daysOf(newYear, newMonth, Math.min(day, daysInMonth(newYear, newMonth)));
}

/** A reading of a clock: the day, and the microseconds since its midnight. Plain numbers are quicker than a bigint. */
export interface WallClock {
  readonly days: number;
  readonly micros: number;
}

const BIG_DAY = BigInt(MICROS_PER_DAY);

/** Carries whole days out of `micros`. */
export function wallClock(days: number, micros: number): WallClock {
  const carried = Math.floor(micros / MICROS_PER_DAY);
  return { days: days + carried, micros: micros - carried * MICROS_PER_DAY };
}

export function splitMicros(micros: bigint): WallClock {
  const near = Number(micros);
  return Math.abs(near) < 2 ** 52 ? wallClock(0, near) : wallClock(Number(micros / BIG_DAY), Number(micros % BIG_DAY));
}

export function joinMicros(days: number, micros: number): bigint {
  return Math.abs(days) < 100_000 ? BigInt(days * MICROS_PER_DAY + micros) : BigInt(days) * BIG_DAY + BigInt(micros);
}

export function epochSecondOf({ days, micros }: WallClock): number {
  return days * SECONDS_PER_DAY + Math.floor(micros / MICROS_PER_SECOND);
}

export function fitsLong(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

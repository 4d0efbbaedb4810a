/** Dates and timestamps to and from text, as Spark's casts have it. */
import { civilOf, daysOf, fitsLong, isValidDate, joinMicros, MICROS_PER_SECOND, type WallClock } from './calendar.ts';
import { twoDigits } from './offset.ts';
import { findZone, type Zone, zoneOf } from './zone.ts';

/** At least four digits. A longer year has a sign. */
export function formatYear(year: number): string {
  if (year > 9999) return `+${year}`;
  return year > 999 ? `${year}` : `${year < 0 ? '-' : ''}${String(Math.abs(year)).padStart(4, '0')}`;
}

/** `.5` for half a second, and nothing for none. */
export function formatFraction(micros: number): string {
  return micros === 0 ? '' : `.${String(micros).padStart(6, '0').replace(/0+$/, '')}`;
}

export function formatDate(days: number): string {
  const { year, month, day } = civilOf(days);
  return `${formatYear(year)}-${twoDigits(month)}-${twoDigits(day)}`;
}

/** `zone` is `'UTC'` for a timestamp without one. */
export function formatTimestamp(instant: bigint, zone: string | Zone): string {
  const { days, micros } = zoneOf(zone).clockAt(instant);
  const second = Math.floor(micros / MICROS_PER_SECOND);
  const time = `${twoDigits(Math.floor(second / 3600))}:${twoDigits(Math.floor(second / 60) % 60)}:${twoDigits(second % 60)}`;
  return `${formatDate(days)} ${time}${formatFraction(micros % MICROS_PER_SECOND)}`;
}

const isPadding = (code: number): boolean => code <= 0x20 || code === 0x7f;

function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && isPadding(text.charCodeAt(start))) start++;
  while (end > start && isPadding(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

function daysOfParts(year: string, month = '1', day = '1'): number | null {
  return isValidDate(+year, +month, +day) ? daysOf(+year, +month, +day) : null;
}

const DATE_TEXT = /^([+-]?\d{4,7})(?:$|-(\d\d?)(?:$|-(\d\d?)(?:$|[ T])))/;

/** Reads `yyyy[-m[-d[ anything]]]`. */
export function parseDate(text: string): number | null {
  const match = DATE_TEXT.exec(trim(text));
  const days = match && daysOfParts(match[1], match[2], match[3]);
  return days !== null && (days | 0) === days ? days : null;
}

const DATE_PART = /^([+-]?\d{4,6})(?:$|-(\d\d?)(?:$|-(\d\d?)(?:$|[ T](?=\d))))/;
const TIME_PART = /(\d\d?)(?:$|:(\d\d?)(?:$|:(\d\d?)(?!\d)(?:\.(\d*))?(.*)$))/sy;

export interface TimestampParts {
  /** Missing where the text is only a time of day. */
  readonly days: number | undefined;
  readonly micros: number;
  readonly zone: Zone | undefined;
}

/** Reads a date, a time or both. A zone may only follow the seconds. */
export function parseTimestampParts(written: string): TimestampParts | null {
  const text = trim(written);
  const date = DATE_PART.exec(text);
  const days = date ? daysOfParts(date[1], date[2], date[3]) : undefined;
  if (days === null) return null;
  if (date?.[0].length === text.length) return { days, micros: 0, zone: undefined };
  TIME_PART.lastIndex = date ? date[0].length : Number(written.startsWith('T'));
  if (TIME_PART.lastIndex === 0 && !text.includes(':')) return null;
  const time = TIME_PART.exec(text);
  if (!time) return null;
  const [, hour, minute = '0', second = '0', fraction, zoneId] = time;
  const zone = zoneId ? findZone(trim(zoneId)) : undefined;
  if (zone === null || +hour > 23 || +minute > 59 || +second > 59) return null;
  const micro = fraction ? +fraction.slice(0, 6).padEnd(6, '0') : 0;
  return { days, micros: (+hour * 3600 + +minute * 60 + +second) * MICROS_PER_SECOND + micro, zone };
}

function inRange(micros: bigint): bigint | null {
  return fitsLong(micros) ? micros : null;
}

/** `sessionZone` applies where the text names none. A bare time of day is today's. */
export function parseTimestamp(text: string, sessionZone: string | Zone): bigint | null {
  const parts = parseTimestampParts(text);
  if (!parts) return null;
  const zone = parts.zone ?? zoneOf(sessionZone);
  const clock: WallClock = { days: parts.days ?? zone.clockAt(BigInt(Date.now()) * 1000n).days, micros: parts.micros };
  return inRange(zone.instantOf(clock));
}

/** A zone in the text is ignored, or with `allowZone` off makes the text invalid. */
export function parseTimestampNtz(text: string, allowZone = true): bigint | null {
  const parts = parseTimestampParts(text);
  if (parts?.days === undefined || (parts.zone && !allowZone)) return null;
  return inRange(joinMicros(parts.days, parts.micros));
}

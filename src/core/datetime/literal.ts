/** `DATE '…'` and `TIMESTAMP '…'`, with the special words that only a constant may be. */
import { SparkError } from '../errors.ts';
import { DATE, type DataType, TIMESTAMP, TIMESTAMP_NTZ } from '../types.ts';
import { joinMicros } from './calendar.ts';
import { parseDate, parseTimestamp, parseTimestampNtz } from './text.ts';
import { findZone, zoneOf } from './zone.ts';

const DAYS_FROM_TODAY = new Map([
  ['yesterday', -1],
  ['today', 0],
  ['tomorrow', 1],
]);

/** The value of `epoch`, `now`, `today`, `yesterday` or `tomorrow`. A zone after the word is allowed and ignored. */
export function specialDatetime(text: string, type: DataType, zoneId: string, now: bigint): number | bigint | null {
  const match = /^(epoch|now|today|yesterday|tomorrow)(?![a-z])[ \t]*(.*)$/i.exec(text.trim());
  if (!match) return null;
  const word = match[1].toLowerCase();
  if (match[2] && (word === 'now' || !findZone(match[2]))) return null;
  if (word === 'epoch') return type.kind === 'date' ? 0 : 0n;
  const zone = zoneOf(zoneId);
  const days = zone.clockAt(now).days + (DAYS_FROM_TODAY.get(word) ?? 0);
  if (type.kind === 'date') return days;
  if (type.kind === 'timestamp') return word === 'now' ? now : zone.startOfDay(days);
  return word === 'now' ? zone.toLocal(now) : joinMicros(days, 0);
}

/** Spark's cast of text to a date or either timestamp, or null. */
export function parseDatetime(text: string, type: DataType, zone: string): number | bigint | null {
  if (type.kind === 'date') return parseDate(text);
  return type.kind === 'timestamp' ? parseTimestamp(text, zone) : parseTimestampNtz(text);
}

const LITERAL_TYPES = { date: DATE, timestamp: TIMESTAMP, timestamp_ltz: TIMESTAMP, timestamp_ntz: TIMESTAMP_NTZ };

export function datetimeLiteral(
  keyword: keyof typeof LITERAL_TYPES,
  text: string,
  zone: string,
  now: bigint,
): { type: DataType; value: number | bigint } {
  const type = LITERAL_TYPES[keyword];
  const value = specialDatetime(text, type, zone, now) ?? parseDatetime(text, type, zone);
  if (value !== null) return { type, value };
  throw new SparkError('INVALID_TYPED_LITERAL', `'${text}' is not a valid ${keyword.toUpperCase()} literal.`);
}

/** Values that JSON and CSV both hold as text. Each reader gives `undefined` for text that is not of its type. */
import { datetimeParser, parseDate, parseTimestamp, parseTimestampNtz } from '../datetime/index.ts';
import type { Datum } from '../datum.ts';
import { SparkError } from '../errors.ts';
import { parseCalendarInterval, parseDayTimeInterval, parseYearMonthInterval } from '../intervals/parse.ts';
import type { DataType, DecimalType } from '../types.ts';
import { Decimal } from '../values/decimal.ts';
import type { RecordOptions } from './options.ts';

export type TextReader = (text: string) => Datum | undefined;

const INTEGER_BITS: Readonly<Record<string, number>> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };

/** The `Datum` of a whole number in an integral type that can hold it. */
function fitInteger(value: bigint, { kind }: DataType): Datum | undefined {
  if (BigInt.asIntN(INTEGER_BITS[kind], value) !== value) return undefined;
  return kind === 'bigint' ? value : Number(value);
}

export function readInteger(text: string, type: DataType): Datum | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  return type.kind === 'int' && text.length < 10 ? Number(text) | 0 : fitInteger(BigInt(text), type);
}

export function isDecimalText(text: string): boolean {
  return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,4})?$/i.test(text);
}

/** Rounds to the type's scale. Commas between the digits are ignored. */
export function readDecimal(written: string, { precision, scale }: DecimalType): bigint | undefined {
  const text = written.replaceAll(',', '');
  const rounded = isDecimalText(text) ? new Decimal(text).round(scale) : undefined;
  return rounded && rounded.precision <= precision ? rounded.unscaled : undefined;
}

/** As Java reads a double: with blanks around it, and perhaps a `d` or `f` after it. */
export function readDouble(written: string): number | undefined {
  const text = written.trim();
  if (/^[+-]?(?:NaN|Infinity)$/.test(text)) return Number(text);
  return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?[df]?$/i.test(text) ? Number.parseFloat(text) : undefined;
}

/** Without a pattern, or with `enableDateTimeParsingFallback`, what a cast can read is read. */
export function datetimeReader(type: DataType, options: RecordOptions): TextReader {
  const pattern = options.pattern(type);
  const zoneless = type.kind === 'timestamp_ntz';
  const byPattern = pattern === undefined ? undefined : datetimeParser(pattern, type, options.zone, !zoneless);
  if (zoneless) return (text) => (byPattern ? byPattern(text) : parseTimestampNtz(text, false)) ?? undefined;
  const byCast = (text: string): Datum => (type.kind === 'date' ? parseDate(text) : parseTimestamp(text, options.zone));
  const fallsBack = options.flag('enableDateTimeParsingFallback', !byPattern);
  return (text) => (byPattern ?? byCast)(text) ?? (fallsBack ? byCast(text.replaceAll('GMT', '')) : null) ?? undefined;
}

export function intervalReader(type: DataType): TextReader {
  return (text) => {
    try {
      if (type.kind === 'yearMonth') return parseYearMonthInterval(text, type);
      return type.kind === 'dayTime' ? parseDayTimeInterval(text, type) : parseCalendarInterval(text);
    } catch (error) {
      if (!(error instanceof SparkError)) throw error;
      return type.kind === 'interval' ? null : undefined;
    }
  };
}

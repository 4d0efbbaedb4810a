/** Prints dates and timestamps by a pattern. */
import { SparkError } from '../errors.ts';
import type { DataType } from '../types.ts';
import {
  type CivilDate,
  civilOf,
  daysOf,
  epochSecondOf,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  splitMicros,
  type WallClock,
  wallClock,
  weekdayOf,
} from './calendar.ts';
import { formatOffset } from './offset.ts';
import { type FieldToken, fieldsOf, type PatternToken, readPattern, wordsOf } from './pattern.ts';
import { UTC, type Zone, zoneOf } from './zone.ts';
import { zoneNamer } from './zone-names.ts';

type Printer = (date: CivilDate, clock: WallClock, offset: number) => string;
type NumberField = (date: CivilDate, clock: WallClock) => number;

const MODIFIED_JULIAN_EPOCH = 40_587;

const hourOf = ({ micros }: WallClock): number => Math.floor(micros / MICROS_PER_HOUR);
const quarter: NumberField = ({ month }) => Math.ceil(month / 3);

const NUMBERS: Readonly<Record<string, NumberField>> = {
  G: ({ year }) => Number(year > 0),
  M: ({ month }) => month,
  L: ({ month }) => month,
  Q: quarter,
  q: quarter,
  d: ({ day }) => day,
  D: ({ year }, { days }) => days - daysOf(year, 1, 0),
  E: (_, { days }) => weekdayOf(days),
  F: ({ day }) => ((day - 1) % 7) + 1,
  g: (_, { days }) => days + MODIFIED_JULIAN_EPOCH,
  a: (_, clock) => Number(hourOf(clock) >= 12),
  H: (_, clock) => hourOf(clock),
  k: (_, clock) => hourOf(clock) || 24,
  K: (_, clock) => hourOf(clock) % 12,
  h: (_, clock) => hourOf(clock) % 12 || 12,
  m: (_, { micros }) => Math.floor(micros / MICROS_PER_MINUTE) % 60,
  s: (_, { micros }) => Math.floor(micros / MICROS_PER_SECOND) % 60,
};

function padded(value: number, width: number): string {
  return value < 0 ? `-${padded(-value, width)}` : String(value).padStart(width, '0');
}

function yearPrinter(count: number, ofEra: boolean): Printer {
  return (date) => {
    const year = ofEra && date.year < 1 ? 1 - date.year : date.year;
    if (count === 2) return padded(Math.abs(year) % 100, 2);
    return count >= 4 && year >= 10 ** count ? `+${year}` : padded(year, count);
  };
}

/** An offset as the letters `X`, `x`, `Z` and `O` print it. */
export function printOffset({ letter, count }: FieldToken, offset: number): string {
  const full = formatOffset(offset);
  if (letter === 'O' || (letter === 'Z' && count === 4)) {
    if (offset === 0) return 'GMT';
    return `GMT${count === 4 ? full : full.replace(/^(.)0/, '$1').replace(/:00$/, '')}`;
  }
  const style = letter === 'Z' && count < 4 ? 2 : count;
  const shown = style >= 4 ? full : full.slice(0, 6);
  if (!/[1-9]/.test(shown) && (letter === 'X' || (letter === 'Z' && count === 5))) return 'Z';
  if (style === 1) return shown.replace(/:00$/, '').replace(':', '');
  return style % 2 === 0 ? shown.replaceAll(':', '') : shown;
}

function fieldPrinter(token: FieldToken, zone: Zone, ofEra: boolean): Printer {
  const { letter, count } = token;
  if (letter === 'y') return yearPrinter(count, ofEra);
  if (letter === 'V') return () => zone.id;
  if (letter === 'S') return (_, { micros }) => `${padded(micros % MICROS_PER_SECOND, 6)}000`.slice(0, count);
  if (letter === 'z' || letter === 'v') {
    const name = zoneNamer(zone, count === 4, letter === 'v');
    return (_, clock, offset) => name(epochSecondOf(clock) - offset);
  }
  const field = NUMBERS[letter];
  if (!field) {
    const printed = new Map<number, string>();
    return (_date, _clock, offset) =>
      printed.get(offset) ?? printed.set(offset, printOffset(token, offset)).get(offset)!;
  }
  const words = wordsOf(token);
  const first = 'MLQq'.includes(letter) ? 1 : 0;
  return words
    ? (date, clock) => words[field(date, clock) - first]
    : (date, clock) => padded(field(date, clock), count);
}

const MISSING_FIELDS: Partial<Record<DataType['kind'], RegExp>> = {
  date: /[aHkKhmsSVvzOXxZ]/,
  timestamp_ntz: /[VvzOXxZ]/,
};

/** The tokens that print for a value of this type: an optional section does where the type has all its fields. */
export function printedTokens(pattern: string, type: DataType): Exclude<PatternToken, { kind: 'optional' }>[] {
  const lacks = (token: PatternToken): boolean =>
    token.kind === 'field' && MISSING_FIELDS[type.kind]?.test(token.letter) === true;
  const flatten = (tokens: readonly PatternToken[]): ReturnType<typeof printedTokens> =>
    tokens.flatMap((token) => {
      if (token.kind !== 'optional') return [token];
      return token.tokens.some(lacks) ? [] : flatten(token.tokens);
    });
  const tokens = flatten(readPattern(pattern, { parsing: false, zoneless: type.kind === 'timestamp_ntz' }));
  if (!tokens.some(lacks)) return tokens;
  const message = `The datetime pattern '${pattern}' has a field that a ${type.sql()} does not.`;
  throw new SparkError('INVALID_DATETIME_PATTERN.WITH_SUGGESTION', message);
}

/** Compiles a pattern for values of a date or timestamp type. Only a timestamp is shown in `sessionZone`. */
export function datetimeFormatter(
  pattern: string,
  type: DataType,
  sessionZone: string | Zone,
): (value: number | bigint) => string {
  const zone = type.kind === 'timestamp' ? zoneOf(sessionZone) : UTC;
  const tokens = printedTokens(pattern, type);
  const ofEra = fieldsOf(tokens).some(({ letter }) => letter === 'G');
  const printers = tokens.map((token) => (token.kind === 'literal' ? token.text : fieldPrinter(token, zone, ofEra)));
  return (value) => {
    const utc = typeof value === 'number' ? { days: value, micros: 0 } : splitMicros(value);
    const offset = zone.offsetAt(epochSecondOf(utc));
    const clock = wallClock(utc.days, utc.micros + offset * MICROS_PER_SECOND);
    const date = civilOf(clock.days);
    let text = '';
    for (const printer of printers) text += typeof printer === 'string' ? printer : printer(date, clock, offset);
    return text;
  };
}

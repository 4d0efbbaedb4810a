/** Reads dates and timestamps by a pattern, as strictly as Java's formatter does, and like it without regard to case. */
import { notImplemented } from '../errors.ts';
import type { DataType } from '../types.ts';
import { fitsLong, joinMicros, MICROS_PER_SECOND } from './calendar.ts';
import { noFields, type ParsedFields, resolveFields, type Slot, slotWriter } from './parsed-fields.ts';
import { type FieldToken, fieldsOf, type PatternToken, readPattern, wordsOf } from './pattern.ts';
import { findZone, UTC, type Zone, zoneOf } from './zone.ts';
import { zoneNames } from './zone-names.ts';

/** Reads from `at` and gives the position after, or `NO_MATCH`. */
type Step = (text: string, at: number, fields: ParsedFields) => number;

const NO_MATCH = -1;
const ANY_WIDTH = 19;
const [PLUS, MINUS, ZERO] = [0x2b, 0x2d, 0x30];

function digitsAt(text: string, at: number, most: number): number {
  let count = 0;
  while (count < most && at + count < text.length && (text.charCodeAt(at + count) - ZERO) >>> 0 < 10) count++;
  return count;
}

function numberAt(text: string, at: number, length: number): number {
  let value = 0;
  for (let i = at; i < at + length; i++) value = value * 10 + text.charCodeAt(i) - ZERO;
  return value;
}

function matchesAt(text: string, at: number, word: string): boolean {
  return text.startsWith(word, at) || text.slice(at, at + word.length).toLowerCase() === word.toLowerCase();
}

function slotOf({ letter }: FieldToken): Slot {
  return letter === 'L' ? 'M' : (letter as Slot);
}

/** The digits of a field that always has the same number of them. */
function fixedWidth(token: PatternToken | undefined): number | undefined {
  if (token?.kind !== 'field') return undefined;
  const { letter, count } = token;
  const fixed =
    letter === 'D' ? count === 3 : letter === 'S' ? count === 1 : count === 2 && /[yMLdHkKhms]/.test(letter);
  return fixed ? count : undefined;
}

/** `reserved` digits are left for the fixed-width fields that follow with nothing between, as in `yyyyMMdd`. */
function numberStep(token: FieldToken, reserved: number): Step {
  const { letter, count } = token;
  const write = slotWriter(slotOf(token));
  const most = fixedWidth(token) ?? (letter === 'D' && count === 2 ? 3 : ANY_WIDTH);
  const base = letter === 'y' && count === 2 ? 2000 : 0;
  // A year of four or more letters has a plus sign exactly when it has more digits than letters.
  const marksExcess = letter === 'y' && count >= 4;
  return (text, at, fields) => {
    const sign = text.charCodeAt(at);
    const signed = (sign === MINUS && most === ANY_WIDTH) || (sign === PLUS && marksExcess);
    const start = signed ? at + 1 : at;
    const available = digitsAt(text, start, most + reserved);
    const length = Math.max(count, available - reserved);
    if (available < count || (marksExcess && sign !== MINUS && signed !== length > count)) return NO_MATCH;
    const value = numberAt(text, start, length);
    if (sign === MINUS && value === 0) return NO_MATCH;
    return write(fields, sign === MINUS ? -value : base + value) ? start + length : NO_MATCH;
  };
}

function fractionStep(most: number): Step {
  const write = slotWriter('S');
  return (text, at, fields) => {
    const length = digitsAt(text, at, most);
    return length > 0 && write(fields, numberAt(text, at, length) * 10 ** (9 - length)) ? at + length : NO_MATCH;
  };
}

function wordStep(token: FieldToken, words: readonly string[]): Step {
  const write = slotWriter(slotOf(token));
  const first = slotOf(token) === 'M' ? 1 : 0;
  return (text, at, fields) => {
    const index = words.findIndex((word) => matchesAt(text, at, word));
    return index >= 0 && write(fields, index + first) ? at + words[index].length : NO_MATCH;
  };
}

const OFFSET_STYLES = [
  '(\\d\\d)([0-5]\\d)?',
  '(\\d\\d)([0-5]\\d)',
  '(\\d\\d):([0-5]\\d)',
  '(\\d\\d)([0-5]\\d)([0-5]\\d)?',
  '(\\d\\d):([0-5]\\d)(?::([0-5]\\d))?',
];

function offsetSyntax({ letter, count }: FieldToken): string {
  if (letter === 'O' && count === 1) return 'GMT(?:([+-])(\\d\\d?)(?::(\\d\\d)(?::(\\d\\d))?)?)?';
  if (letter !== 'x' && letter !== 'X' && count === 4) return `GMT(?:([+-])${OFFSET_STYLES[4]})?`;
  const signed = `([+-])${OFFSET_STYLES[letter === 'Z' && count < 4 ? 1 : count - 1]}`;
  // Java first tries the text that it prints for no offset, and stops there.
  if (letter === 'x') return `\\+00${count === 1 ? '' : count % 2 === 0 ? '00' : ':00'}|${signed}`;
  return letter === 'X' || (letter === 'Z' && count === 5) ? `Z|${signed}` : signed;
}

function offsetStep(token: FieldToken): Step {
  const syntax = new RegExp(offsetSyntax(token), 'iy');
  const write = slotWriter('X');
  return (text, at, fields) => {
    syntax.lastIndex = at;
    const match = syntax.exec(text);
    if (!match) return NO_MATCH;
    const size = Number(match[2] ?? 0) * 3600 + Number(match[3] ?? 0) * 60 + Number(match[4] ?? 0);
    return write(fields, match[1] === '-' ? 0 - size : size) ? syntax.lastIndex : NO_MATCH;
  };
}

const ZONE_ID = /(?:UTC?|GMT)?[+-]\d\d:\d\d(?::\d\d)?|[A-Z]\w*(?:\/\w+(?:[+-]\w+)*)+|[A-Z][A-Z\d]*/iy;

function zoneStep({ letter, count }: FieldToken): Step {
  const names = (letter === 'V' ? [] : zoneNames()).map(({ region, short, long }) => [
    count === 4 ? long : short,
    region,
  ]);
  return (text, at, fields) => {
    ZONE_ID.lastIndex = at;
    const id = ZONE_ID.exec(text)?.[0].replace(/^(?:utc?|gmt|z)\b/i, (word) => word.toUpperCase()) ?? '';
    // Several zones share these, and which of them Spark takes depends on its Java.
    if (letter !== 'V' && /^[BI]ST$/i.test(id)) throw notImplemented(`Reading the ambiguous zone name ${id}`);
    const [name, region] = names.find(([word]) => word.length >= id.length && matchesAt(text, at, word)) ?? [id, id];
    const isShortId = name === region && /^(?!UTC|GMT|UCT|[CEMW]ET)[A-Z]{3}$/.test(id);
    fields.zone = (isShortId ? null : findZone(region)) ?? undefined;
    return fields.zone ? at + name.length : NO_MATCH;
  };
}

function optionalStep(section: Step): Step {
  return (text, at, fields) => {
    const tried = { ...fields };
    const end = section(text, at, tried);
    if (end === NO_MATCH) return at;
    Object.assign(fields, tried);
    return end;
  };
}

function stepOf(token: PatternToken, index: number, tokens: readonly PatternToken[]): Step {
  if (token.kind === 'optional') return optionalStep(sequence(token.tokens));
  if (token.kind === 'literal')
    return (text, at) => (matchesAt(text, at, token.text) ? at + token.text.length : NO_MATCH);
  if (token.letter === 'S') return fractionStep(token.count);
  if ('XxZO'.includes(token.letter)) return offsetStep(token);
  if ('Vvz'.includes(token.letter)) return zoneStep(token);
  const words = wordsOf(token);
  if (words) return wordStep(token, words);
  let reserved = 0;
  for (let next = index + 1; fixedWidth(tokens[next]); next++) reserved += fixedWidth(tokens[next])!;
  return numberStep(token, fixedWidth(token) ? 0 : reserved);
}

function sequence(tokens: readonly PatternToken[]): Step {
  const steps = tokens.map(stepOf);
  return (text, start, fields) => {
    let at = start;
    for (let i = 0; i < steps.length && at !== NO_MATCH; i++) at = steps[i](text, at, fields);
    return at;
  };
}

/**
 * Compiles a pattern to a function that gives the date or timestamp in a text, or null where the text does not fit.
 * A type without a zone ignores one in the text; with `allowZone` off, such a text does not fit.
 */
export function datetimeParser(
  pattern: string,
  type: DataType,
  sessionZone: string | Zone,
  allowZone = true,
): (text: string) => number | bigint | null {
  const tokens = readPattern(pattern, { parsing: true, zoneless: type.kind === 'timestamp_ntz' });
  const ofEra = fieldsOf(tokens).some(({ letter }) => letter === 'G');
  const read = sequence(tokens);
  const zoned = type.kind === 'timestamp';
  const fallbackZone = zoned ? zoneOf(sessionZone) : UTC;
  return (text) => {
    const fields = noFields();
    const clock = read(text, 0, fields) === text.length ? resolveFields(fields, ofEra) : undefined;
    if (!clock || (!allowZone && (fields.zone || fields.X !== undefined))) return null;
    if (type.kind === 'date') return (clock.days | 0) === clock.days ? clock.days : null;
    const micros =
      zoned && !fields.zone && fields.X !== undefined
        ? joinMicros(clock.days, clock.micros - fields.X * MICROS_PER_SECOND)
        : ((zoned && fields.zone) || fallbackZone).instantOf(clock);
    return fitsLong(micros) ? micros : null;
  };
}

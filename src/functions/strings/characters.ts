/** Functions that go through a text character by character. */
import { BIGINT, BOOLEAN, INT, STRING } from '../../core/types.ts';
import { ANY_ARRAY, exactly } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, type Parameter, type Scalar, scalar } from '../definition.ts';
import type { Operand } from '../sql/emitter.ts';
import { once, onceEach } from '../sql/lambda.ts';
import { isAsciiSql, mostlyNative } from './ascii.ts';
import { lengthSql, TEXT_OR_BYTES } from './substring.ts';

function bytesSql(value: Operand): string {
  return `${value.type.kind === 'binary' ? 'octet_length' : 'strlen'}(${value})`;
}

function levenshtein(left: string, right: string): number {
  const others = [...right];
  const row = Array.from({ length: others.length + 1 }, (_, j) => j);
  for (const char of left) {
    let diagonal = row[0]++;
    for (let j = 1; j < row.length; j++) {
      const replaced = diagonal + (char === others[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = Math.min(replaced, diagonal + 1, row[j - 1] + 1);
    }
  }
  return row[others.length];
}

/** The digit for each letter from A to Z. A vowel (0) parts two equal digits, while H and W (-) do not. */
const SOUNDS = '0123012-02245501262301-202';

function soundex(text: string): string {
  const soundAt = (i: number): string | undefined => SOUNDS[(text.charCodeAt(i) | 0x20) - 0x61];
  let last = text && soundAt(0);
  if (!last) return text;
  let code = text[0].toUpperCase();
  for (let i = 1; i < text.length && code.length < 4; i++) {
    const sound = soundAt(i) ?? '0';
    if (sound === '-') continue;
    if (sound !== '0' && sound !== last) code += sound;
    last = sound;
  }
  return code.padEnd(4, '0');
}

/** Unicode keeps each script's digits together, from zero to nine. */
function digitValue(code: number): number {
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCharCode(zero - 1))) zero--;
  return code - zero;
}

function passesLuhn(text: string): boolean {
  if (!/^\p{Nd}+$/u.test(text) || /[\ud800-\udfff]/.test(text)) return false;
  let sum = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(text.length - 1 - i);
    const weighted = (code < 0x80 ? code - 0x30 : digitValue(code)) * (1 + (i % 2));
    sum += weighted > 9 ? weighted - 9 : weighted;
  }
  return sum % 10 === 0;
}

/** Like Spark, it goes by UTF-16 units, so that a character beyond them is two of the other kind. */
function masker([upper, lower, digit, other]: readonly (string | null)[]): (text: string) => string {
  const maskOf = (unit: string): string => {
    if (/\p{Lu}/u.test(unit)) return upper ?? unit;
    if (/\p{Ll}/u.test(unit)) return lower ?? unit;
    return (/\p{Nd}/u.test(unit) ? digit : other) ?? unit;
  };
  const ascii = Array.from({ length: 0x80 }, (_, code) => maskOf(String.fromCharCode(code)));
  return (text) => {
    let masked = '';
    for (let i = 0; i < text.length; i++) masked += ascii[text.charCodeAt(i)] ?? maskOf(text[i]);
    return masked;
  };
}

function maskCharacter(fallback: string | null): Parameter {
  return optional(exactly(STRING), constant(fallback, STRING));
}

export const characters: readonly Definition[] = [
  scalar({
    name: 'length',
    aliases: ['len', 'char_length', 'character_length'],
    doc: 'The number of characters of a text, or of bytes of a binary.',
    args: { col: TEXT_OR_BYTES },
    returns: INT,
    sql: ([value]) => `CAST(${lengthSql(value, value.type.kind === 'binary')} AS INTEGER)`,
  }),
  scalar({
    name: 'octet_length',
    doc: 'The number of bytes of a text or binary.',
    args: { col: TEXT_OR_BYTES },
    returns: INT,
    sql: ([value]) => `CAST(${bytesSql(value)} AS INTEGER)`,
  }),
  scalar({
    name: 'bit_length',
    doc: 'The number of bits of a text or binary.',
    args: { col: TEXT_OR_BYTES },
    returns: INT,
    sql: ([value]) => `CAST(${bytesSql(value)} * 8 AS INTEGER)`,
  }),
  scalar({
    name: 'ascii',
    doc: 'The code point of the first character, or 0.',
    args: { col: STRING },
    returns: INT,
    sql: ([text]) => `ascii(${text})`,
  }),
  scalar({
    name: 'char',
    aliases: ['chr'],
    doc: 'The character whose code is the number modulo 256, or nothing for a negative number.',
    args: { col: BIGINT },
    returns: STRING,
    sql: ([code], emit) =>
      once(emit, code, (n) => `(CASE WHEN ${n} < 0 THEN '' ELSE chr(CAST(${n} & 255 AS INTEGER)) END)`),
  }),
  scalar({
    name: 'reverse',
    doc: 'The characters of a text, or the elements of an array, last first.',
    args: { col: [STRING, ANY_ARRAY] },
    returns: ([value]) => value.type,
    // DuckDB would keep a letter and its accents together.
    sql: ([value], emit) =>
      value.type.kind === 'array'
        ? `list_reverse(${value})`
        : mostlyNative(value, emit, { native: (s) => `reverse(${s})`, js: (s: string) => [...s].reverse().join('') }),
  }),
  scalar({
    name: 'quote',
    doc: 'The text in single quotes, with a backslash before each of its own.',
    args: { col: STRING },
    returns: STRING,
    nullable: true,
    sql: ([text]) => `('''' || replace(${text}, '''', '\\''') || '''')`,
  }),
  scalar({
    name: 'levenshtein',
    doc: 'The edit distance between two texts, or -1 where it is above the threshold.',
    args: { left: STRING, right: STRING, threshold: optional(INT) },
    returns: INT,
    sql([left, right, threshold], emit) {
      const distance = onceEach(emit, [left, right], (a, b) => {
        const exact = emit.js([emit.operand(a, STRING), emit.operand(b, STRING)], INT, levenshtein);
        return `(CASE WHEN ${isAsciiSql(a)} AND ${isAsciiSql(b)} THEN CAST(levenshtein(${a}, ${b}) AS INTEGER) ELSE ${exact} END)`;
      });
      if (!threshold) return distance;
      return onceEach(
        emit,
        [distance, threshold],
        (d, most) => `(CASE WHEN ${d} <= ${most} THEN ${d} WHEN ${d} > ${most} THEN -1 END)`,
      );
    },
  }),
  scalar({ name: 'soundex', doc: 'The Soundex code of a name.', args: { col: STRING }, returns: STRING, js: soundex }),
  scalar({
    name: 'luhn_check',
    doc: 'Whether a string of digits has a right Luhn check digit, as card numbers do.',
    args: { col: STRING },
    returns: BOOLEAN,
    nullable: true,
    js: passesLuhn,
  }),
  scalar({
    name: 'mask',
    doc: 'The text with one character for all its capitals, small letters, digits and others. Null keeps a kind as it is.',
    named: true,
    args: {
      str: exactly(STRING),
      upperChar: maskCharacter('X'),
      lowerChar: maskCharacter('x'),
      digitChar: maskCharacter('n'),
      otherChar: maskCharacter(null),
    },
    resolve([text, ...given], call): Scalar {
      const masks = given.map((mask) => call.constant(mask) as string | null);
      if (masks.some((mask) => mask !== null && [...mask].length !== 1)) {
        throw call.mismatch('INPUT_SIZE_NOT_ONE', 'each mask must be a single character');
      }
      return { returns: STRING, nullable: true, operands: [text], variant: JSON.stringify(masks), js: masker(masks) };
    },
  }),
];

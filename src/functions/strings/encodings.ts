/** Text to bytes and back. */
import { SparkError } from '../../core/errors.ts';
import { booleanSetting } from '../../core/settings.ts';
import { BINARY, BOOLEAN, type DataType, STRING } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, rest, type Scalar, scalar } from '../definition.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import type { Typed } from '../typed.ts';
import { mostlyNative } from './ascii.ts';
import { asBuffer, decodeText, encodeText } from './charsets.ts';
import { TEXT_OR_BYTES } from './substring.ts';

const CHUNK_BASE64 = booleanSetting('spark.sql.chunkBase64String.enabled', 'true');
const MIME_LINE = 76;
const BASE64_DIGIT = '[A-Za-z0-9+/]';
const CANONICAL_BASE64 = `(?:${BASE64_DIGIT}{4})*(?:${BASE64_DIGIT}{2}==|${BASE64_DIGIT}{3}=)?`;

function isUtf8({ traits }: Operand): boolean {
  return typeof traits.value === 'string' && traits.value.toLowerCase() === 'utf-8';
}

/** As in MIME, what is no digit is skipped. The padding may be left out, but not be wrong. */
function fromBase64(text: string): Uint8Array | null {
  const [, digits, padding] = /^([^=]*)(.*)$/.exec(text.replace(/[^A-Za-z0-9+/=]/g, ''))!;
  const missing = (4 - (digits.length % 4)) % 4;
  const padded = padding === '' || (missing > 0 && /^=+$/.test(padding) && (missing === 1 || text.includes('==')));
  return missing < 3 && padded ? Buffer.from(digits, 'base64') : null;
}

function base64Sql(text: Operand, emit: Emitter, js: (text: string) => Uint8Array | null): string {
  const when = (s: string): string => `regexp_full_match(${s}, '${CANONICAL_BASE64}')`;
  return mostlyNative(text, emit, { when, native: (s) => `from_base64(${s})`, js, returns: BINARY });
}

function strictBase64(text: string): Uint8Array | null {
  const compact = text.replace(/^[^=]*/, (digits) => digits.replace(/\s/g, ''));
  const valid = /^[A-Za-z0-9+/]*$/.test(compact) || new RegExp(`^${CANONICAL_BASE64}$`).test(compact);
  return valid ? fromBase64(compact) : null;
}

const READERS = new Map<string, (text: Operand, emit: Emitter) => string>([
  ['hex', (text, emit) => emit.call('unhex', text).sql],
  ['base64', (text, emit) => base64Sql(text, emit, strictBase64)],
  ['utf-8', (text) => `encode(${text})`],
  ['utf8', (text) => `encode(${text})`],
]);

function toBinary([value, format]: readonly Typed[], call: Call, strict: boolean): Scalar {
  const name = format ? (call.constant(format) as string | null)?.toLowerCase() : 'hex';
  const read = READERS.get(name ?? '');
  if (!read && strict && name !== undefined) {
    throw call.mismatch('INVALID_ARG_VALUE', `the format must be 'hex', 'utf-8', 'utf8' or 'base64', not '${name}'`);
  }
  const message = (text: string): string => `'${text}' is not valid ${name}. \`try_to_binary\` gives null instead.`;
  const sql = ([text]: readonly Operand[], emit: Emitter): string => {
    if (!read) return emit.literal(null, BINARY).sql;
    if (!strict) return read(text, emit);
    return once(emit, text, (s) => {
      const failure = emit.fail('CONVERSION_INVALID_INPUT', message, s);
      return `coalesce(${read(emit.operand(s, STRING), emit)}, CASE WHEN ${s} IS NOT NULL THEN ${failure} END)`;
    });
  };
  return { returns: BINARY, nullable: true, operands: [value], variant: name, sql };
}

/** `decode(value, search, result, …, default)`, which has only its name in common with the other. */
function decodeCases([value, ...cases]: readonly Typed[], call: Call): Typed {
  const isSearch = (i: number): boolean => i % 2 === 0 && i + 1 < cases.length;
  const branches = cases.map((arg, i) => (isSearch(i) ? call.fn('<=>', value, arg) : arg));
  return call.fn('when', ...branches, ...(cases.length % 2 === 0 ? [constant(null, STRING)] : []));
}

/** A string here is always valid UTF-8, so only a binary can fail these checks. */
function utf8Check(
  name: string,
  doc: string,
  returns: DataType,
  sql: (decoded: string, bytes: string, emit: Emitter) => string,
): Definition {
  return scalar({
    name,
    doc,
    args: { str: TEXT_OR_BYTES },
    returns,
    nullable: true,
    sql: ([value], emit) =>
      once(emit, value, (v) =>
        value.type.kind === 'binary' ? sql(`try(decode(${v}))`, v, emit) : sql(v, `encode(${v})`, emit),
      ),
  });
}

export const encodings: readonly Definition[] = [
  scalar({
    name: 'encode',
    doc: 'The bytes of a text in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.',
    args: { col: STRING, charset: literalArg(STRING) },
    returns: BINARY,
    nullable: true,
    sql: ([text, charset], emit) =>
      isUtf8(charset) ? `encode(${text})` : emit.js([text, charset], BINARY, encodeText),
  }),
  scalar({
    name: 'decode',
    doc: 'The text that bytes spell in a character set; or, given more arguments, the result that goes with a value.',
    args: { col: ANY, charset: literalArg(ANY), cases: rest(ANY) },
    resolve(args, call): Scalar | Typed {
      if (args.length > 2) return decodeCases(args, call);
      const sql = ([binary, charset]: readonly Operand[], emit: Emitter): string =>
        once(emit, binary, (bytes) => {
          const exact = emit.js([emit.operand(bytes, BINARY), charset], STRING, decodeText);
          return isUtf8(charset) ? `coalesce(try(decode(${bytes})), ${exact})` : exact;
        });
      return {
        returns: STRING,
        nullable: true,
        operands: [call.coerce(args[0], BINARY), call.coerce(args[1], STRING)],
        sql,
      };
    },
  }),
  scalar({
    name: 'base64',
    doc: `The bytes in Base64, in lines of ${MIME_LINE} characters.`,
    args: { col: BINARY },
    returns: STRING,
    sql([bytes], emit) {
      if (!emit.env.settings.read(CHUNK_BASE64)) return `base64(${bytes})`;
      return once(emit, `base64(${bytes})`, (text) => {
        const lines = `concat_ws(chr(13) || chr(10), regexp_extract_all(${text}, '.{1,${MIME_LINE}}'))`;
        return `(CASE WHEN strlen(${text}) > ${MIME_LINE} THEN ${lines} ELSE ${text} END)`;
      });
    },
  }),
  scalar({
    name: 'unbase64',
    doc: 'The bytes that a text in Base64 stands for.',
    args: { col: STRING },
    returns: BINARY,
    sql: ([text], emit) =>
      base64Sql(text, emit, (value) => {
        const bytes = fromBase64(value);
        if (bytes) return bytes;
        throw new SparkError('CONVERSION_INVALID_INPUT', `'${value}' is not valid Base64: its last group is broken.`);
      }),
  }),
  scalar({
    name: 'to_binary',
    doc: "The bytes that a text stands for in the format 'hex', which is the default, 'base64' or 'utf-8'.",
    args: { col: STRING, format: optional(STRING) },
    resolve: (args, call) => toBinary(args, call, true),
  }),
  scalar({
    name: 'try_to_binary',
    doc: 'As `to_binary`, but null where that fails.',
    args: { col: STRING, format: optional(STRING) },
    resolve: (args, call) => toBinary(args, call, false),
  }),
  utf8Check(
    'is_valid_utf8',
    'Whether a value is valid UTF-8.',
    BOOLEAN,
    (decoded, bytes) => `(CASE WHEN ${bytes} IS NOT NULL THEN ${decoded} IS NOT NULL END)`,
  ),
  utf8Check('try_validate_utf8', 'The value as text if it is valid UTF-8, or null.', STRING, (decoded) => decoded),
  utf8Check(
    'validate_utf8',
    'The value as text. It fails unless that is valid UTF-8.',
    STRING,
    (decoded, bytes, emit) => {
      const failure = emit.fail(
        'INVALID_UTF8_STRING',
        (hex) => `The bytes ${hex} are not valid UTF-8.`,
        `hex(${bytes})`,
      );
      return `coalesce(${decoded}, CASE WHEN ${bytes} IS NOT NULL THEN ${failure} END)`;
    },
  ),
  utf8Check(
    'make_valid_utf8',
    'The value as text, with U+FFFD for what is not valid UTF-8.',
    STRING,
    (decoded, bytes, emit) =>
      `coalesce(${decoded}, ${emit.js([emit.operand(bytes, BINARY)], STRING, (value) => asBuffer(value).toString())})`,
  ),
];

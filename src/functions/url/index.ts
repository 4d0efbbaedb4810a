import { SparkError } from '../../core/errors.ts';
import { STRING } from '../../core/types.ts';
import { exactly } from '../coercion/type-class.ts';
import { type Definition, optional, scalar } from '../definition.ts';
import { matcherFor } from '../regex/matcher.ts';
import { sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { mostlyNative } from '../strings/ascii.ts';
import { parseUri, type Uri } from './uri.ts';

const PARTS = new Map<string, (uri: Uri) => string | undefined>([
  ['HOST', (uri) => uri.host],
  ['PATH', (uri) => uri.path],
  ['QUERY', (uri) => uri.query],
  ['REF', (uri) => uri.fragment],
  ['PROTOCOL', (uri) => uri.scheme],
  ['FILE', ({ path, query }) => (query === undefined ? path : `${path}?${query}`)],
  ['AUTHORITY', (uri) => uri.authority],
  ['USERINFO', (uri) => uri.userInfo],
]);

function urlPart(strict: boolean, url: string, part: string, key?: string): string | null {
  if (key !== undefined && part !== 'QUERY') return null;
  const uri = parseUri(url);
  if (!uri && strict)
    throw new SparkError('INVALID_URL', `'${url}' is not a valid URL. \`try_parse_url\` gives null instead.`);
  const value = (uri && PARTS.get(part)?.(uri)) ?? null;
  if (value === null || key === undefined) return value;
  // Spark takes the key for a regular expression.
  return matcherFor(`(&|^)${key}=([^&]*)`).first(value)?.group(2) ?? null;
}

const PLAIN_CHARACTER = "(?:[\\w!~*'().:@&=+$,;/?-]|%[0-9a-fA-F]{2})";
/** The usual URL: a scheme, a host's name, no port, and nothing beyond ASCII. Plain searches find its parts. */
const PLAIN_URL = `[a-z]+://(?:[a-z0-9]+(?:-+[a-z0-9]+)*\\.)*[a-z]+(?:/${PLAIN_CHARACTER}*(?:#${PLAIN_CHARACTER}*)?)?`;

function before(text: string, mark: string): string {
  return `string_split(${text}, '${mark}')[1]`;
}

function after(text: string, mark: string): string {
  return `substring(${text}, nullif(instr(${text}, '${mark}'), 0) + 1)`;
}

const PLAIN_PARTS = new Map<unknown, (url: string) => string>([
  ['HOST', (url) => `string_split(${url}, '/')[3]`],
  ['PROTOCOL', (url) => before(url, ':')],
  ['PATH', (url) => `regexp_extract(${url}, '^[^/]*//[^/]*([^?#]*)', 1)`],
  ['QUERY', (url) => after(before(url, '#'), '?')],
  ['REF', (url) => after(url, '#')],
]);

function parseUrlSql(operands: readonly Operand[], emit: Emitter, strict: boolean): string {
  const [part, key] = operands.slice(1).map(({ traits }) => traits.value as string);
  const plain = PLAIN_PARTS.get(part);
  if (!plain || (operands.length > 2 && !(part === 'QUERY' && /^\w+$/.test(key ?? '')))) {
    return emit.js(operands, STRING, (url, name, wanted) => urlPart(strict, url, name, wanted));
  }
  return mostlyNative(operands[0], emit, {
    when: (url) => `regexp_full_match(${url}, ${sqlString(PLAIN_URL)})`,
    native: (url) => (key ? before(`string_split('&' || ${plain(url)}, '&${key}=')[2]`, '&') : plain(url)),
    js: (url: string) => urlPart(strict, url, part, key),
  });
}

function decodeUrl(text: string, strict: boolean): string | null {
  if (!/%(?![\da-f]{2})/i.test(text)) {
    return text
      .replaceAll('+', ' ')
      .replace(/(?:%..)+/g, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  }
  if (!strict) return null;
  throw new SparkError('CANNOT_DECODE_URL', `'${text}' has a \`%\` without two hexadecimal digits after it.`);
}

function urlDecoder(name: string, doc: string, strict: boolean): Definition {
  return scalar({
    name,
    doc,
    args: { str: STRING },
    returns: STRING,
    nullable: true,
    sql: ([text], emit) =>
      mostlyNative(text, emit, {
        when: (s) => `regexp_full_match(${s}, '(?:[^%]|%[0-7][0-9a-fA-F])*')`,
        native: (s) => `url_decode(replace(${s}, '+', ' '))`,
        js: (s: string) => decodeUrl(s, strict),
      }),
  });
}

const TEXT = exactly(STRING);
const parsing = { args: { url: TEXT, partToExtract: TEXT, key: optional(TEXT) }, returns: STRING, nullable: true };

export const definitions: readonly Definition[] = [
  scalar({
    name: 'parse_url',
    doc: 'The HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO of a URL, or one key of its query.',
    ...parsing,
    sql: (operands, emit) => parseUrlSql(operands, emit, emit.env.ansi),
  }),
  scalar({
    name: 'try_parse_url',
    doc: 'As `parse_url`, but null for an invalid URL.',
    ...parsing,
    sql: (operands, emit) => parseUrlSql(operands, emit, false),
  }),
  scalar({
    name: 'url_encode',
    doc: 'The text as an HTML form sends it.',
    args: { str: STRING },
    returns: STRING,
    nullable: true,
    sql: ([text]) => `replace(replace(replace(url_encode(${text}), '%20', '+'), '%2A', '*'), '~', '%7E')`,
  }),
  urlDecoder('url_decode', 'The text that `url_encode` was given.', true),
  urlDecoder('try_url_decode', 'As `url_decode`, but null for a broken escape.', false),
];

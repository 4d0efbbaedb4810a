/** Datetime patterns in SQL: DuckDB's `strftime` and `strptime` where they agree with Spark, and JavaScript elsewhere. */
import { MICROS_PER_SECOND } from '../../core/datetime/calendar.ts';
import { printedTokens, printOffset } from '../../core/datetime/formatter.ts';
import { datetimeFormatter, datetimeParser, type Zone } from '../../core/datetime/index.ts';
import { MONTH_NAMES, type PatternToken, readPattern } from '../../core/datetime/pattern.ts';
import { SparkError } from '../../core/errors.ts';
import { type DataType, STRING } from '../../core/types.ts';
import { sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { compiledOnce, literalText, rowSql, where } from '../sql/row-sql.ts';
import { refuseLegacyPatterns } from './settings.ts';
import { hasPlainYear, instantSql, localSql, zoneFor } from './zone-sql.ts';

const HOUR_OF_DAY = '(?:[01]\\d|2[0-3])';

/** A field's specifier, and for those that `strptime` may read, the texts that it reads as Spark does. */
const SPECIFIERS: Readonly<Record<string, readonly [specifier: string, syntax?: string]>> = {
  y: ['%Y', '\\d{4}'],
  yy: ['%y'],
  yyyy: ['%Y', '\\d{4}'],
  M: ['%-m', '\\d\\d?'],
  MM: ['%m', '\\d\\d'],
  MMM: ['%b', `(?:${MONTH_NAMES.map((name) => name.slice(0, 3)).join('|')})`],
  MMMM: ['%B', `(?:${MONTH_NAMES.join('|')})`],
  d: ['%-d', '\\d\\d?'],
  dd: ['%d', '\\d\\d'],
  D: ['%-j'],
  DDD: ['%j'],
  E: ['%a'],
  EE: ['%a'],
  EEE: ['%a'],
  EEEE: ['%A'],
  H: ['%-H', `(?:\\d|${HOUR_OF_DAY})`],
  HH: ['%H', HOUR_OF_DAY],
  h: ['%-I', '(?:0?[1-9]|1[0-2])'],
  hh: ['%I', '(?:0[1-9]|1[0-2])'],
  a: ['%p', '[AP]M'],
  m: ['%-M', '[0-5]?\\d'],
  mm: ['%M', '[0-5]\\d'],
  s: ['%-S', '[0-5]?\\d'],
  ss: ['%S', '[0-5]\\d'],
  SSS: ['%g', '\\d{3}'],
  SSSSSS: ['%f', '\\d{6}'],
};

function specifierOf(token: PatternToken, zone?: Zone): string | undefined {
  if (token.kind === 'optional') return undefined;
  if (token.kind === 'literal') return token.text.replaceAll('%', '%%');
  if (zone?.fixedOffset !== undefined && 'XxZO'.includes(token.letter)) return printOffset(token, zone.fixedOffset);
  return SPECIFIERS[token.letter.repeat(token.count)]?.[0];
}

function joined(parts: readonly (string | undefined)[]): string | undefined {
  return parts.length === 0 || parts.includes(undefined) ? undefined : sqlString(parts.join(''));
}

/** An offset as `XXXXX` prints it, from its seconds. */
function offsetSql(seconds: string): string {
  const size = `make_timestamp(abs(${seconds}) * ${MICROS_PER_SECOND})`;
  const digits = `CASE WHEN ${seconds} % 60 = 0 THEN strftime(${size}, '%H:%M') ELSE strftime(${size}, '%H:%M:%S') END`;
  return `CASE WHEN ${seconds} = 0 THEN 'Z' ELSE CASE WHEN ${seconds} < 0 THEN '-' ELSE '+' END || ${digits} END`;
}

/** SQL that prints a value whose year is plain, where the pattern has such SQL. */
function strftimeSql(value: Operand, pattern: string, zone: Zone, emit: Emitter): string | undefined {
  const tokens = printedTokens(pattern, value.type);
  const last = tokens.at(-1);
  // JSON and CSV end their timestamps so, and in a region that offset varies by row.
  const endsInOffset =
    zone.fixedOffset === undefined && last?.kind === 'field' && last.letter === 'X' && last.count === 5;
  const format = joined((endsInOffset ? tokens.slice(0, -1) : tokens).map((token) => specifierOf(token, zone)));
  if (!format || !endsInOffset) return format && `strftime(${localSql(value, zone)}, ${format})`;
  return once(emit, localSql(value, zone), (local) => {
    const seconds = `((epoch_us(${local}) - epoch_us(${value})) // ${MICROS_PER_SECOND})`;
    return `strftime(${local}, ${format}) || ${offsetSql(seconds)}`;
  });
}

export function formatSql(value: Operand, pattern: Operand, emit: Emitter, shownIn?: Zone): string {
  refuseLegacyPatterns(emit.env);
  const zone = (value.type.kind === 'timestamp' && shownIn) || zoneFor(value.type, emit);
  const formatter = compiledOnce((text) => datetimeFormatter(text, value.type, zone));
  const known = literalText(pattern);
  if (known === undefined) return rowSql(emit, [value, pattern], STRING, (micros, text) => formatter(text)(micros));
  const native = strftimeSql(value, known, zone, emit);
  return rowSql(emit, [value], STRING, formatter(known), native ? where(hasPlainYear(value), native) : undefined);
}

function syntaxOf(token: PatternToken, index: number, tokens: readonly PatternToken[]): string | undefined {
  if (token.kind === 'optional') return undefined;
  if (token.kind === 'literal') return /^[ -/:-~]+$/.test(token.text) ? token.text.replace(/\W/g, '\\$&') : undefined;
  // Where fields touch, only those of a fixed width split the digits in the same places as Java does.
  const touches = [tokens[index - 1], tokens[index + 1]].some((other) => other?.kind === 'field');
  const fixed = token.count === 2 || (token.letter === 'y' && token.count === 4 && tokens[index - 1]?.kind !== 'field');
  return touches && !fixed ? undefined : SPECIFIERS[token.letter.repeat(token.count)]?.[1];
}

/** SQL for the wall-clock time in the text, or null for text that is in any way unusual. */
function strptimeSql(text: Operand, tokens: readonly PatternToken[]): string | undefined {
  const letters = tokens.flatMap((token) => (token.kind === 'field' ? [token.letter] : []));
  const has = (letter: string): boolean => letters.includes(letter);
  const complete =
    has('y') && has('h') === has('a') && !(has('h') && has('H')) && new Set(letters).size === letters.length;
  const [syntax, format] = [joined(tokens.map(syntaxOf)), joined(tokens.map((token) => specifierOf(token)))];
  if (!complete || !syntax || !format) return undefined;
  return `CASE WHEN regexp_full_match(${text}, ${syntax}) THEN try_strptime(${text}, ${format}) END`;
}

/** `lenientName` is the function to suggest where text does not fit. Without it, such text gives null. */
export function parseSql(
  text: Operand,
  pattern: Operand,
  type: DataType,
  lenientName: string | undefined,
  emit: Emitter,
): string {
  refuseLegacyPatterns(emit.env);
  const zone = zoneFor(type, emit);
  const parser = compiledOnce((format) => datetimeParser(format, type, zone));
  const parse = (value: string, format: string): number | bigint | null => {
    const parsed = parser(format)(value);
    if (parsed !== null || !lenientName) return parsed;
    const message = `The text '${value}' does not fit the pattern '${format}'. Use ${lenientName} to get NULL for it.`;
    throw new SparkError('CANNOT_PARSE_TIMESTAMP', message);
  };
  const known = literalText(pattern);
  if (known === undefined) return rowSql(emit, [text, pattern], type, parse);
  const native = strptimeSql(text, readPattern(known, { parsing: true, zoneless: type.kind === 'timestamp_ntz' }));
  const quick = native && (type.kind === 'date' ? `CAST(${native} AS DATE)` : instantSql(native, zone, emit));
  const shortcut = (slow: string): string => (quick ? `coalesce(${quick}, ${slow})` : slow);
  return rowSql(emit, [text], type, (value) => parse(value, known), shortcut);
}

/** Reads Spark's datetime patterns, such as `yyyy-MM-dd'T'HH:mm[:ss]`, and refuses those that Spark refuses. */
import { SparkError } from '../errors.ts';

export interface FieldToken {
  readonly kind: 'field';
  readonly letter: string;
  readonly count: number;
}

export type PatternToken =
  | FieldToken
  | { readonly kind: 'literal'; readonly text: string }
  | { readonly kind: 'optional'; readonly tokens: readonly PatternToken[] };

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const DAY_NAMES = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');

/** The words of a field that is spelled out, by its letter and count. They stand for 0, 1, … or, for months, 1, 2, … */
export function wordsOf({ letter, count }: FieldToken): readonly string[] | undefined {
  const sized = (names: string[]): string[] => (count === 4 ? names : names.map((name) => name.slice(0, 3)));
  if (letter === 'a') return ['AM', 'PM'];
  if (letter === 'G') return count === 4 ? ['Before Christ', 'Anno Domini'] : ['BC', 'AD'];
  if (letter === 'E') return sized(DAY_NAMES);
  if (count < 3) return undefined;
  if (letter === 'M' || letter === 'L') return sized(MONTH_NAMES);
  if (letter !== 'Q' && letter !== 'q') return undefined;
  return count === 4 ? ['1st', '2nd', '3rd', '4th'].map((nth) => `${nth} quarter`) : ['Q1', 'Q2', 'Q3', 'Q4'];
}

export function fieldsOf(tokens: readonly PatternToken[]): FieldToken[] {
  return tokens.flatMap((token) => {
    if (token.kind === 'optional') return fieldsOf(token.tokens);
    return token.kind === 'field' ? [token] : [];
  });
}

const VALID_FIELD =
  /^(?:[aF]|[dhHkKms]{1,2}|D{1,3}|[GMLEQqz]{1,4}|[XxZ]{1,5}|y{1,6}|S{1,9}|g{1,19}|VV|[Ov]|OOOO|vvvv)$/;
const PIECE = /'((?:[^']|'')*)'(?!')|([A-Za-z])\2*|./gs;
const DEEPEST_SECTION = 64;

type Fault = readonly [condition: string, detail: string];

function unquoted(pattern: string): string[] {
  return pattern.split("'").filter((_, index) => index % 2 === 0);
}

function bannedLetters(pattern: string, parsing: boolean): Fault | undefined {
  for (const part of unquoted(pattern)) {
    const weekBased = /[YWwuec]/.exec(part)?.[0];
    if (weekBased) {
      const detail = `'${weekBased}' counts in weeks, which patterns cannot do; use extract`;
      return ['INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN', detail];
    }
    const illegal = (parsing ? /[ABnNpEFqQ]/ : /[ABnNp]/).exec(part)?.[0];
    if (illegal) return ['INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER', `'${illegal}' is not allowed here`];
    const long = /([GMLEQq])\1{4}|y{7}/.exec(part)?.[0];
    if (long) return ['INVALID_DATETIME_PATTERN.LENGTH', `'${long}' has too many letters`];
  }
  return undefined;
}

/** The tokens, or what is wrong with the pattern. */
function tokenize(pattern: string): PatternToken[] | string {
  const open: PatternToken[][] = [[]];
  for (const [piece, quoted, letter] of pattern.matchAll(PIECE)) {
    const tokens = open.at(-1)!;
    if (letter) {
      if (!VALID_FIELD.test(piece)) return `'${piece}' is not a field`;
      tokens.push({ kind: 'field', letter, count: piece.length });
    } else if (piece === '[') {
      if (open.length > DEEPEST_SECTION) return `optional sections nest more than ${DEEPEST_SECTION} deep`;
      open.push([]);
      tokens.push({ kind: 'optional', tokens: open.at(-1)! });
    } else if (piece === ']') {
      if (open.length === 1) return "']' closes no section";
      open.pop();
    } else if (piece === "'") return 'a quote is not closed';
    else if ('{}#'.includes(piece)) return `'${piece}' is reserved; put it in quotes`;
    else tokens.push({ kind: 'literal', text: quoted === undefined ? piece : quoted.replaceAll("''", "'") || "'" });
  }
  return open[0];
}

/** Whether Spark 2 took the pattern, in which case Spark names the change of versions as the cause. */
function wasValidOnce(pattern: string): boolean {
  const closed = pattern.split("'").length % 2 === 1;
  return closed && unquoted(pattern).every((part) => !/(?![GyMdkHmsSEDFwWahKzZYuXL])[A-Za-z]|XXXX/.test(part));
}

export interface PatternUse {
  readonly parsing: boolean;
  /** Spark 2 had no timestamp without a zone, so for that type a bad pattern is never a change of versions. */
  readonly zoneless?: boolean;
}

export function readPattern(pattern: string, { parsing, zoneless }: PatternUse): PatternToken[] {
  const unrecognized = 'INVALID_DATETIME_PATTERN.WITH_SUGGESTION';
  const banned = bannedLetters(pattern, parsing);
  const tokens = banned?.[1] ?? tokenize(pattern);
  if (typeof tokens !== 'string') return tokens;
  const changed = wasValidOnce(pattern)
    ? 'INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION'
    : undefined;
  const condition = zoneless ? unrecognized : (changed ?? banned?.[0] ?? unrecognized);
  throw new SparkError(condition, `The datetime pattern '${pattern}' is invalid: ${tokens}.`);
}

import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { ArrayType, BOOLEAN, type DataType, INT, STRING } from '../../core/types.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, type Parameter, type Scalar, scalar } from '../definition.ts';
import type { RowCallback } from '../sql/context.ts';
import { sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { mapList, once } from '../sql/lambda.ts';
import { likes } from './like.ts';
import { matcherFor } from './matcher.ts';
import { extract, extractAll, replace, split } from './operations.ts';
import { parseRegex } from './parse.ts';
import { type Re2, toRe2 } from './re2.ts';
import { parseReplacement } from './replacement.ts';
import type { RegexSyntax } from './syntax.ts';

/** DuckDB reaches no further group by its number. */
const LAST_GROUP = 9;

interface Constants extends Re2 {
  readonly syntax: RegexSyntax;
  /** The arguments after the pattern. */
  readonly others: readonly Datum[];
  readonly emit: Emitter;
}

/** The SQL for a constant pattern, if RE2 can do the work. */
type Native = (constants: Constants) => { sql: (text: string) => string } | false;

/** An invalid pattern is an error only once a row meets it. */
function trySyntax(pattern: string): RegexSyntax | undefined {
  try {
    return parseRegex(pattern);
  } catch (error) {
    if (error instanceof SparkError) return undefined;
    throw error;
  }
}

/** A function of a text, a pattern and more. JavaScript takes the patterns and the rows that RE2 cannot. */
function withPattern(returns: DataType, run: RowCallback, native: Native): Scalar {
  const sql = (operands: readonly Operand[], emit: Emitter): string => {
    const [subject, ...others] = operands;
    const values = others.map(({ traits }) => traits.value ?? null);
    if (values.includes(null)) return emit.js(operands, returns, run);
    const [pattern, second, third] = values;
    const exact = (text: string): string =>
      emit.js([emit.operand(text, STRING)], returns, (value) => run(value, pattern, second, third));
    const syntax = trySyntax(pattern as string);
    const re2 = syntax && toRe2(syntax);
    const plan = re2 && native({ ...re2, syntax, others: values.slice(1), emit });
    if (!plan) return exact(subject.sql);
    const { guards } = re2;
    if (guards('').length === 0) return plan.sql(subject.sql);
    return once(
      emit,
      subject,
      (s) => `(CASE WHEN NOT (${guards(s).join(' AND ')}) THEN ${exact(s)} ELSE ${plan.sql(s)} END)`,
    );
  };
  return { returns, sql };
}

function hasGroup({ syntax }: Constants, index: Datum): boolean {
  return typeof index === 'number' && index >= 0 && index <= Math.min(syntax.groupCount, LAST_GROUP);
}

const matches = withPattern(
  BOOLEAN,
  (text, pattern) => matcherFor(pattern).first(text) !== null,
  ({ source }) => ({ sql: (s) => `regexp_matches(${s}, ${sqlString(source)})` }),
);

const nativeReplace: Native = (constants) => {
  const { source, literal, others, syntax } = constants;
  const parts = parseReplacement(others[0] as string, syntax);
  if (!parts || others[1] !== 1 || constants.matchesEmpty) return false;
  const groups = parts.filter((part) => typeof part === 'number');
  if (literal && groups.length === 0)
    return { sql: (s) => `replace(${s}, ${sqlString(literal)}, ${sqlString(parts.join(''))})` };
  const rewrite = parts
    .map((part) => (typeof part === 'number' ? `\\${part}` : part.replaceAll('\\', '\\\\')))
    .join('');
  const sql = (s: string): string => `regexp_replace(${s}, ${sqlString(source)}, ${sqlString(rewrite)}, 'g')`;
  return groups.every((group) => hasGroup(constants, group)) && { sql };
};

const nativeExtractAll: Native = (constants) => {
  const { source, others, emit } = constants;
  const sql = (s: string): string => {
    const found = `regexp_extract_all(${s}, ${sqlString(source)}, ${others[0]})`;
    return others[0] === 0 ? found : mapList(emit, found, (group) => `coalesce(${group}, '')`);
  };
  return hasGroup(constants, others[0]) && !constants.matchesEmpty && { sql };
};

const nativeSplit: Native = ({ source, literal, matchesEmpty, looksBack, others, emit }) => {
  const limit = others[0] as number;
  if (!literal) {
    const sql = (s: string): string => `string_split_regex(${s}, ${sqlString(source)})`;
    return limit <= 0 && !matchesEmpty && !looksBack && { sql };
  }
  const pieces = (s: string): string => `string_split(${s}, ${sqlString(literal)})`;
  const joinTail = (all: string): string => {
    const tail = `concat_ws(${sqlString(literal)}, list_slice(${all}, ${limit}, -1))`;
    return `(CASE WHEN len(${all}) > ${limit} THEN list_append(list_slice(${all}, 1, ${limit - 1}), ${tail}) ELSE ${all} END)`;
  };
  return { sql: limit <= 0 ? pieces : (s) => once(emit, pieces(s), joinTail) };
};

const replaceAll = withPattern(STRING, replace, nativeReplace);
const intOr = (fallback: number): Parameter => optional(INT, constant(fallback, INT));

export const definitions: readonly Definition[] = [
  ...likes,
  scalar({
    name: 'rlike',
    aliases: ['regexp', 'regexp_like'],
    doc: "Whether a regular expression in Java's syntax matches anywhere in the text.",
    args: { str: STRING, regexp: STRING },
    resolve: (args, call) => ({ ...matches, text: call.text(args, call.name.toUpperCase()) }),
  }),
  scalar({
    name: 'regexp_extract',
    doc: 'A group of the first match, or the empty string.',
    args: { str: STRING, pattern: literalArg(STRING), idx: intOr(1) },
    ...withPattern(STRING, extract, (constants) => {
      const { source, others } = constants;
      return (
        hasGroup(constants, others[0]) && { sql: (s) => `regexp_extract(${s}, ${sqlString(source)}, ${others[0]})` }
      );
    }),
  }),
  scalar({
    name: 'regexp_extract_all',
    doc: 'A group of each match.',
    args: { str: STRING, regexp: STRING, idx: intOr(1) },
    ...withPattern(new ArrayType(STRING), extractAll, nativeExtractAll),
  }),
  scalar({
    name: 'regexp_replace',
    doc: 'The text with each match replaced. `$1` in the replacement stands for the first group.',
    args: { string: STRING, pattern: literalArg(STRING), replacement: literalArg(STRING), position: intOr(1) },
    resolve(args, call) {
      const position = call.constant(args[3]) as number | null;
      if (position === null || position > 0) return replaceAll;
      throw call.mismatch('VALUE_OUT_OF_RANGE', `the position must be positive, not ${position}`);
    },
  }),
  scalar({
    name: 'regexp_count',
    doc: 'The number of matches.',
    args: { str: STRING, regexp: STRING },
    returns: INT,
    sql: (operands, emit) =>
      `CAST(len(${emit.call('regexp_extract_all', ...operands, emit.literal(0, INT))}) AS INTEGER)`,
  }),
  scalar({
    name: 'regexp_substr',
    doc: 'The first match, or null.',
    args: { str: STRING, regexp: STRING },
    returns: STRING,
    nullable: true,
    sql: (operands, emit) =>
      once(emit, emit.call('regexp_extract', ...operands, emit.literal(0, INT)), (found) => `nullif(${found}, '')`),
  }),
  scalar({
    name: 'regexp_instr',
    doc: 'The position of the first match, counting from 1, or 0.',
    args: { str: STRING, regexp: STRING, idx: intOr(0) },
    ...withPattern(
      INT,
      (text, pattern) => (matcherFor(pattern).first(text)?.start ?? -1) + 1,
      () => false,
    ),
  }),
  scalar({
    name: 'split',
    doc: 'The pieces of the text between the matches; with a positive `limit`, at most that many.',
    args: { str: STRING, pattern: literalArg(STRING), limit: intOr(-1) },
    ...withPattern(new ArrayType(STRING, false), split, nativeSplit),
  }),
];

import { SparkError } from '../../core/errors.ts';
import { BOOLEAN, STRING } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import { sqlString } from '../sql/dialect.ts';
import { once } from '../sql/lambda.ts';
import type { Typed } from '../typed.ts';

/** The pattern with a backslash as its escape, or the error for a misplaced escape. */
function withBackslashes(pattern: string, marker: string): string | SparkError {
  const invalid = (subClass: string, detail: string): SparkError =>
    new SparkError(`INVALID_FORMAT.${subClass}`, `In the pattern '${pattern}', the escape character ${detail}.`);
  let result = '';
  for (let i = 0; i < pattern.length; i++) {
    const escaped = pattern[i] === marker;
    const char = pattern[escaped ? ++i : i];
    if (char === undefined) return invalid('ESC_AT_THE_END', 'cannot come last');
    const wildcard = char === '_' || char === '%';
    if (escaped && !wildcard && char !== marker) return invalid('ESC_IN_THE_MIDDLE', `cannot precede '${char}'`);
    result += char === '\\' || (escaped && wildcard) ? `\\${char}` : char;
  }
  return result;
}

function escapeCharacter(given: Typed | undefined): string {
  if (!given) return '\\';
  if (given.kind === 'constant' && typeof given.value === 'string' && given.value.length === 1) return given.value;
  throw new SparkError('INVALID_ESCAPE_CHAR', `The escape must be a literal of one character, not "${given.text}".`);
}

function like(str: Typed, pattern: Typed, marker: string, call: Call): Scalar {
  const common = { returns: BOOLEAN, operands: [str, pattern], variant: marker };
  const known = call.tryConstant(pattern);
  const fixed = typeof known === 'string' && withBackslashes(known, marker);
  if (typeof fixed === 'string') {
    // DuckDB turns only a LIKE without ESCAPE into a prefix, suffix or substring search.
    return {
      ...common,
      sql: ([text]) => `(${text} LIKE ${sqlString(fixed)}${fixed.includes('\\') ? " ESCAPE '\\'" : ''})`,
    };
  }
  const rewrite = (text: string): string => {
    const result = withBackslashes(text, marker);
    if (result instanceof SparkError) throw result;
    return result;
  };
  return {
    ...common,
    sql: ([text, varying], emit) =>
      once(emit, varying, (p) => {
        const rewritten = emit.js([emit.operand(p, STRING)], STRING, rewrite);
        const escapes = `contains(${p}, ${sqlString(marker)}) AND ${text} IS NOT NULL`;
        return `(CASE WHEN ${escapes} THEN ${text} LIKE ${rewritten} ESCAPE '\\' ELSE ${text} LIKE ${p} END)`;
      }),
  };
}

const args = { str: STRING, pattern: STRING, escapeChar: optional(ANY) };

export const likes: readonly Definition[] = [
  scalar({
    name: 'like',
    doc: 'Whether the text matches a pattern in which `_` is any character and `%` any run of them.',
    args,
    resolve([str, pattern, escapeChar], call) {
      const marker = escapeCharacter(escapeChar);
      const clause = marker === '\\' ? '' : ` ESCAPE '${marker.replace("'", "\\'")}'`;
      return { ...like(str, pattern, marker, call), text: `${str.text} LIKE ${pattern.text}${clause}` };
    },
  }),
  scalar({
    name: 'ilike',
    doc: 'As `like`, without regard to case.',
    args,
    resolve: ([str, pattern, escapeChar], call) => ({
      ...like(call.fn('lower', str), call.fn('lower', pattern), escapeCharacter(escapeChar), call),
      text: call.text([str, pattern]),
    }),
  }),
];

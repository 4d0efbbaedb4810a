/** Upper and lower case. Spark applies Unicode's full mappings, as JavaScript does; DuckDB maps letter for letter. */
import { STRING } from '../../core/types.ts';
import { type Definition, scalar } from '../definition.ts';
import { mapList } from '../sql/lambda.ts';
import { isAsciiSql, mostlyNative } from './ascii.ts';

/** Letters that are newer than DuckDB's tables, as part of a class of RE2. */
const RECENT = 'ƛɤ\\x{1C89}\\x{1C8A}\\x{A7CB}-\\x{A7DC}\\x{10D50}-\\x{10D85}\\x{16EA0}-\\x{16ED3}';

/** `special` are the letters that turn into several, or that depend on their neighbours. */
function caseMapping(
  name: 'upper' | 'lower',
  alias: string,
  special: string,
  js: (text: string) => string,
): Definition {
  return scalar({
    name,
    aliases: [alias],
    doc: `The text in ${name} case.`,
    args: { col: STRING },
    returns: STRING,
    sql: ([text], emit) =>
      mostlyNative(text, emit, {
        when: (s) => `CASE WHEN ${isAsciiSql(s)} THEN true ELSE NOT regexp_matches(${s}, '[${special}${RECENT}]') END`,
        native: (s) => `${name}(${s})`,
        js,
      }),
  });
}

/** The few letters that have a title case of their own. */
function titleCase(letter: string): string {
  const digraph = ['Ǆǅǆ', 'Ǉǈǉ', 'Ǌǋǌ', 'Ǳǲǳ'].find((forms) => forms.includes(letter));
  if (digraph) return digraph[1];
  if (/[\u10d0-\u10ff]/.test(letter)) return letter;
  const [base, ...marks] = letter.normalize('NFD');
  if (marks.includes('\u0345'))
    return (base.toUpperCase() + marks.join('')).normalize('ᾷῇῷ'.includes(letter) ? 'NFD' : 'NFC');
  const [first, ...others] = letter.toUpperCase();
  return letter === 'ŉ' ? letter.toUpperCase() : first + others.join('').toLowerCase();
}

function initcap(text: string): string {
  return text.replace(/[^ ]+/g, (word) => {
    const [first] = word;
    return titleCase(first) + word.toLowerCase().slice(first.toLowerCase().length);
  });
}

export const letterCase: readonly Definition[] = [
  caseMapping('upper', 'ucase', 'ßŉǰΐΰևẖ-ẚ\\x{1F50}-\\x{1FFC}ﬀ-ﬗ', (text) => text.toUpperCase()),
  caseMapping('lower', 'lcase', 'İΣ', (text) => text.toLowerCase()),
  scalar({
    name: 'initcap',
    doc: 'The text with the first letter of each word in upper case and the others in lower case.',
    args: { col: STRING },
    returns: STRING,
    sql: ([text], emit) =>
      mostlyNative(text, emit, {
        native(s) {
          const words = mapList(
            emit,
            `string_split(lower(${s}), ' ')`,
            (w) => `upper(left(${w}, 1)) || substring(${w}, 2)`,
          );
          return `(CASE WHEN ${s} IS NOT NULL THEN concat_ws(' ', ${words}) END)`;
        },
        js: initcap,
      }),
  }),
];

/** Upper and lower case. Spark applies Unicode's full mappings, as JavaScript does; DuckDB maps letter for letter. */
import { STRING } from '../../core/types.ts';
import { type Definition, scalar } from '../definition.ts';
import { mapList } from '../sql/lambda.ts';
import { isAsciiSql, mostlyNative } from './ascii.ts';

/** The letters whose upper case is longer than they are, as a class of RE2. */
const EXPANDING = '[ßŉǰΐΰևẖ-ẚ\\x{1F50}-\\x{1FFC}ﬀ-ﬗ]';

/** The few letters that have a title case of their own. */
function titleCase(letter: string): string {
  const digraph = ['Ǆǅǆ', 'Ǉǈǉ', 'Ǌǋǌ', 'Ǳǲǳ'].find((forms) => forms.includes(letter));
  if (digraph) return digraph[1];
  if (/[\u10d0-\u10ff]/.test(letter)) return letter;
  const [base, ...marks] = letter.normalize('NFD');
  if (marks.includes('\u0345')) return (base.toUpperCase() + marks.join('')).normalize('NFC');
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
  scalar({
    name: 'upper',
    aliases: ['ucase'],
    doc: 'The text in upper case.',
    args: { col: STRING },
    returns: STRING,
    sql: ([text], emit) =>
      mostlyNative(text, emit, {
        when: (s) => `CASE WHEN ${isAsciiSql(s)} THEN true ELSE NOT regexp_matches(${s}, '${EXPANDING}') END`,
        native: (s) => `upper(${s})`,
        js: (s: string) => s.toUpperCase(),
      }),
  }),
  scalar({
    name: 'lower',
    aliases: ['lcase'],
    doc: 'The text in lower case.',
    args: { col: STRING },
    returns: STRING,
    sql: ([text], emit) =>
      mostlyNative(text, emit, {
        when: (s) => `NOT (contains(${s}, 'İ') OR contains(${s}, 'Σ'))`,
        native: (s) => `lower(${s})`,
        js: (s: string) => s.toLowerCase(),
      }),
  }),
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

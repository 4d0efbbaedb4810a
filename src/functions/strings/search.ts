/** Finding and replacing plain text. */
import { BOOLEAN, INT, STRING } from '../../core/types.ts';
import { indexOfZero } from '../arrays/access.ts';
import { ANY } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, type Scalar, scalar } from '../definition.ts';
import { sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';
import { asBuffer } from './charsets.ts';

function containment(
  name: string,
  doc: string,
  native: string,
  inBytes: (whole: Buffer, part: Buffer) => boolean,
): Definition {
  return scalar({
    name,
    doc,
    args: { left: ANY, right: ANY },
    resolve(args, call): Scalar {
      if (args.every(({ type }) => type.kind === 'binary')) {
        return { returns: BOOLEAN, nullable: true, js: (whole, part) => inBytes(asBuffer(whole), asBuffer(part)) };
      }
      const operands = args.map((arg) => call.coerce(arg, STRING));
      return { returns: BOOLEAN, operands, sql: ([whole, part]) => `${native}(${whole}, ${part})` };
    },
  });
}

function locateSql([part, whole, start]: readonly Operand[], emit: Emitter): string {
  if (start.traits.value === 1) return `CAST(instr(${whole}, ${part}) AS INTEGER)`;
  return onceEach(emit, [part, whole, start], (sought, text, from) => {
    const found = `coalesce(nullif(instr(substring(${text}, ${from}), ${sought}), 0) + ${from} - 1, 0)`;
    return `CAST(CASE WHEN ${from} IS NULL THEN 0 WHEN ${sought} IS NULL OR ${text} IS NULL THEN NULL
      WHEN ${from} < 1 THEN 0 WHEN ${sought} = '' THEN 1 ELSE ${found} END AS INTEGER)`;
  });
}

/** Occurrences of the delimiter may overlap. */
function substringIndex(text: string, delimiter: string, count: number): string {
  if (delimiter === '' || count === 0) return '';
  let at = count > 0 ? -1 : text.length;
  for (let left = Math.abs(count); left > 0; left--) {
    if (count > 0) at = text.indexOf(delimiter, at + 1);
    else at = at > 0 ? text.lastIndexOf(delimiter, at - 1) : -1;
    if (at < 0) return text;
  }
  return count > 0 ? text.slice(0, at) : text.slice(at + delimiter.length);
}

function substringIndexSql(operands: readonly Operand[], emit: Emitter): string {
  const [text, delimiter, count] = operands;
  const [mark, n] = [delimiter.traits.value, count.traits.value];
  const overlaps = (s: string): boolean => [...s].some((_, i) => i > 0 && s.startsWith(s.slice(i)));
  if (typeof mark !== 'string' || typeof n !== 'number' || !mark || !n || overlaps(mark))
    return emit.js(operands, STRING, substringIndex);
  if (Math.abs(n) === 1) return `list_extract(string_split(${text}, ${delimiter}), ${n})`;
  return once(emit, `string_split(${text}, ${delimiter})`, (pieces) => {
    const kept = `list_slice(${pieces}, ${n > 0 ? `1, ${n}` : `greatest(len(${pieces}) + ${n + 1}, 1), -1`})`;
    return unlessNull([text], `concat_ws(${delimiter}, ${kept})`, [pieces]);
  });
}

/** Up to this many characters, one `replace` for each is quicker than DuckDB's `translate`. */
const MOST_REPLACES = 8;

function translateSql([text, matching, replace]: readonly Operand[]): string {
  const [from, to] = [matching, replace].map(({ traits }) =>
    typeof traits.value === 'string' ? [...traits.value] : undefined,
  );
  if (!from || !to || from.length > MOST_REPLACES || to.some((char, i) => from.includes(char, i + 1))) {
    return `translate(${text}, ${matching}, ${replace})`;
  }
  const step = (sql: string, char: string, i: number): string =>
    from.indexOf(char) < i ? sql : `replace(${sql}, ${sqlString(char)}, ${sqlString(to[i] ?? '')})`;
  return from.reduce(step, text.sql);
}

const START = optional(INT, constant(1, INT));
const locating = {
  returns: INT,
  nullable: ([part, whole]) => part.nullable || whole.nullable,
  sql: locateSql,
} satisfies Scalar;

export const searches: readonly Definition[] = [
  containment('contains', 'Whether the first text or binary contains the second.', 'contains', (whole, part) =>
    whole.includes(part),
  ),
  containment('startswith', 'Whether the first text or binary starts with the second.', 'prefix', (whole, part) =>
    whole.subarray(0, part.length).equals(part),
  ),
  containment('endswith', 'Whether the first text or binary ends with the second.', 'suffix', (whole, part) =>
    whole.subarray(Math.max(whole.length - part.length, 0)).equals(part),
  ),
  scalar({
    name: 'instr',
    doc: 'The position at which `substr` first occurs, counting from 1, or 0.',
    args: { str: STRING, substr: literalArg(STRING) },
    returns: INT,
    sql: ([text, part]) => `CAST(instr(${text}, ${part}) AS INTEGER)`,
  }),
  scalar({
    name: 'locate',
    doc: 'The position at which `substr` first occurs from `pos` on, counting from 1, or 0.',
    args: { substr: literalArg(STRING), str: STRING, pos: START },
    ...locating,
  }),
  scalar({
    name: 'position',
    doc: 'The position at which `substr` first occurs from `start` on, counting from 1, or 0.',
    args: { substr: STRING, str: STRING, start: START },
    ...locating,
  }),
  scalar({
    name: 'find_in_set',
    doc: 'The position of a text in a list separated by commas, counting from 1, or 0.',
    args: { str: STRING, str_array: STRING },
    returns: INT,
    sql: (operands, emit) =>
      onceEach(emit, operands, (item, items) =>
        unlessNull(operands, `coalesce(list_position(string_split(${items}, ','), ${item}), 0)`, [item, items]),
      ),
  }),
  scalar({
    name: 'replace',
    doc: 'The text with each occurrence of `search` replaced, by default with nothing.',
    args: { src: STRING, search: STRING, replace: optional(STRING, constant('', STRING)) },
    returns: STRING,
    sql: (operands) => `replace(${operands.join(', ')})`,
  }),
  scalar({
    name: 'translate',
    doc: 'The text with each character of `matching` replaced by its counterpart in `replace`, or dropped if it has none.',
    args: { srcCol: STRING, matching: literalArg(STRING), replace: literalArg(STRING) },
    returns: STRING,
    sql: translateSql,
  }),
  scalar({
    name: 'substring_index',
    doc: 'The text before the `count`th delimiter, or for a negative count, after that many from the end.',
    args: { str: STRING, delim: literalArg(STRING), count: INT },
    returns: STRING,
    sql: substringIndexSql,
  }),
  scalar({
    name: 'split_part',
    doc: 'One of the pieces between delimiters, counting from 1, or back from -1; empty if there are too few.',
    args: { src: STRING, delimiter: STRING, partNum: INT },
    returns: STRING,
    nullable: true,
    sql: (operands, emit) =>
      onceEach(emit, operands, (text, mark, n) => {
        const split = `string_split(${text}, ${mark})`;
        const pieces = operands[1].traits.value ? split : `(CASE WHEN ${mark} = '' THEN [${text}] ELSE ${split} END)`;
        const piece = `(CASE WHEN ${n} = 0 THEN ${indexOfZero(emit)} ELSE coalesce(list_extract(${pieces}, ${n}), '') END)`;
        return unlessNull(operands, piece, [text, mark, n]);
      }),
  }),
];

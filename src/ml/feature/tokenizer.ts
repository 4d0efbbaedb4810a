import type { Column } from '../../api/dataframe/column.ts';
import { ArrayType, STRING } from '../../core/types.ts';
import { showValue } from '../../core/values/to-datum.ts';
import { invalidValue } from '../errors.ts';
import { outputOf, STRINGS, wrongKind } from '../pipeline/columns.ts';
import { columnNamed, refusal, sql } from '../pipeline/expressions.ts';
import { ONE_COLUMN } from '../pipeline/params.ts';
import { type Derivation, transformer } from '../pipeline/transformer.ts';

/** Java's `\s`. */
const SPACES = ' \t\n\v\f\r';
const SPACE = new RegExp(`[${SPACES}]`);
const FIX = "Fill it with na.fill(''), or drop such rows with na.drop";

/** As Java splits: each space parts two words, and only empty words at the end are dropped. */
function wordsOf(column: string, text: unknown): string[] {
  if (text === null) throw invalidValue(column, 'holds a null', FIX);
  if (typeof text !== 'string') throw wrongKind(column, showValue(text), STRINGS);
  const words = text.toLowerCase().split(SPACE);
  while (text !== '' && words.at(-1) === '') words.pop();
  return words;
}

function wordsColumn(column: string): Column {
  const text = columnNamed(column);
  const trimmed = sql('rtrim', SPACES, sql('lower', text));
  const cases = [
    [text.isNull(), refusal(column, text, (shown) => `holds ${shown}`, FIX)],
    [text.notEqual('').and(trimmed.equalTo('')), sql('array')],
  ];
  return sql('when', ...cases.flat(), sql('split', trimmed, '\\s'));
}

/**
 * Lowers the case of text, and splits it at white space.
 *
 * @example
 * new Tokenizer({ inputCol: 'text', outputCol: 'words' }).transform(posts);
 */
export class Tokenizer extends transformer(ONE_COLUMN) {
  /** @internal */
  derive(): Derivation[] {
    const input = this.required('inputCol');
    const column = { output: outputOf(this), type: new ArrayType(STRING), inputs: [input], kind: STRINGS };
    return [{ ...column, compute: (text) => wordsOf(input, text), expression: () => wordsColumn(input) }];
  }
}

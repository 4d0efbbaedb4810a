/** What to tell a user whose text is spelt another way than the options say. */
import { isDatetime, isNumeric } from '../../../core/type-traits.ts';
import type { DataType } from '../../../core/types.ts';

const DECIMAL_COMMA = /^[+-]?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+$/;
const OTHER_DATE =
  /^(?:\d\d?([/.-])\d\d?\1(?:\d{4}|\d\d)|\d{4}([/.])\d\d?\2\d\d?|\d\d?[ -][a-z]{3,9}[ -]\d{2,4}|[a-z]{3,9} \d\d?, \d{4})(?:[ T]\d\d?:.*)?$/i;

const COMMA_ADVICE = "If the comma marks the decimals, set the option decimalSeparator to ','.";

function patternAdvice(option: string): string {
  const example = option === 'dateFormat' ? 'dd/MM/yyyy' : 'dd/MM/yyyy HH:mm:ss';
  return `Set the option ${option} to the pattern of the file, such as '${example}'.`;
}

/** For a value that does not fit its type. */
export function adviceOnMisfit(text: string, type: DataType): string | undefined {
  if (isNumeric(type) && DECIMAL_COMMA.test(text)) return COMMA_ADVICE;
  if (text !== text.trim()) return 'The options ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace drop its blanks.';
  if (/^(?:n\/?a|null|none|nan|-|\\N)$/i.test(text))
    return `If it stands for null, set the option nullValue to '${text}'.`;
  if (!isDatetime(type)) return undefined;
  return patternAdvice(
    { date: 'dateFormat', timestamp: 'timestampFormat' }[type.kind as string] ?? 'timestampNTZFormat',
  );
}

/** For the first values of a column that inference has left as text, though they all look like something else. */
export function adviceOnText(texts: readonly string[]): string | undefined {
  if (texts.length === 0) return undefined;
  const fractions = texts.filter((text) => !/^[+-]?\d+$/.test(text));
  if (fractions.length > 0 && fractions.every((text) => DECIMAL_COMMA.test(text))) {
    return `it has numbers such as '${fractions[0]}'. ${COMMA_ADVICE}`;
  }
  if (!texts.every((text) => OTHER_DATE.test(text))) return undefined;
  return `it has dates such as '${texts[0]}'. ${patternAdvice(texts[0].includes(':') ? 'timestampFormat' : 'dateFormat')}`;
}

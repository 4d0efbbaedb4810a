/** What to tell a user whose text is spelt another way than the options say. */
import { isDatetime, isNumeric } from '../../../core/type-traits.ts';
import { type DataType, DOUBLE } from '../../../core/types.ts';

const DECIMAL_COMMA = /^[+-]?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+$/;
const OTHER_DATE =
  /^(?:\d\d?([/.-])\d\d?\1(?:\d{4}|\d\d)|\d{4}([/.])\d\d?\2\d\d?|\d\d?[ -][a-z]{3,9}[ -]\d{2,4}|[a-z]{3,9} \d\d?, \d{4})(?:[ T]\d\d?:.*)?$/i;

const NUMBER = /^[+-]?\d+(?:\.\d+)?$/;
const DRESSED_NUMBER = /^[(+\-\u2212]?\p{Sc}?\s?\d{1,3}(?:[,.\s']?\d{3})*(?:[.,]\d+)?\s?[\p{Sc}%)-]?$/u;
const NULL_WORD = /^(?:#?n\/?a|null|none|nan|-|\?|\\N)$/i;

const COMMA_ADVICE = "If the comma marks the decimals, set the option decimalSeparator to ','.";

function patternAdvice(option: string): string {
  const example = option === 'dateFormat' ? 'dd/MM/yyyy' : 'dd/MM/yyyy HH:mm:ss';
  return `Set the option ${option} to the pattern of the file, such as '${example}'.`;
}

/** For a value that does not fit its type. */
export function adviceOnMisfit(text: string, type: DataType): string | undefined {
  if (isNumeric(type) && DECIMAL_COMMA.test(text)) return COMMA_ADVICE;
  if (text !== text.trim()) return 'The options ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace drop its blanks.';
  if (NULL_WORD.test(text)) return `If it stands for null, set the option nullValue to '${text}'.`;
  if (!isDatetime(type)) return undefined;
  return patternAdvice(
    { date: 'dateFormat', timestamp: 'timestampFormat' }[type.kind as string] ?? 'timestampNTZFormat',
  );
}

function adviceOnStrays(strays: readonly string[], count: number): string | undefined {
  const [stray] = strays;
  if (strays.every((text) => DRESSED_NUMBER.test(text))) {
    const comma =
      strays.find((text) => /,(?:\d\d?|\d{4,})$/.test(text)) ?? (DECIMAL_COMMA.test(stray) ? stray : undefined);
    const advice = comma ? COMMA_ADVICE : 'to_number reads them by a format.';
    return `it has numbers such as '${comma ?? stray}'. ${advice}`;
  }
  if (count - strays.length < 2 || strays.some((text) => text !== stray) || stray.length > 40) return undefined;
  const advice = NULL_WORD.test(stray) ? adviceOnMisfit(stray, DOUBLE) : 'try_cast gives null for such values.';
  return `it has '${stray}' among numbers. ${advice}`;
}

/** For the first values of a column that inference has left as text, though they look like something else. */
export function adviceOnText(texts: readonly string[]): string | undefined {
  const strays = texts.filter((text) => !NUMBER.test(text));
  if (strays.length === 0) return undefined;
  if (!texts.every((text) => OTHER_DATE.test(text))) return adviceOnStrays(strays, texts.length);
  return `it has dates such as '${texts[0]}'. ${patternAdvice(texts[0].includes(':') ? 'timestampFormat' : 'dateFormat')}`;
}

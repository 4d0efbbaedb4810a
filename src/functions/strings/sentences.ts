/** Sentences and words, by the boundaries that Java's `BreakIterator` finds. They differ from those of Unicode. */
import { notImplemented } from '../../core/errors.ts';
import { ArrayType, STRING } from '../../core/types.ts';
import { constant } from '../constant.ts';
import { optional, scalar } from '../definition.ts';

function wordPattern(): RegExp {
  const [kanji, katakana, hiragana, kanaMarks] = [
    '\\u3005\\u4e00-\\u9fa5\\uf900-\\ufa2d',
    'ァ-ヺヽヾ',
    'ぁ-ゔゝゞ',
    '\\u3099-\\u309c・ー',
  ];
  const marks = '[\\p{Mn}\\p{Me}\\p{Cf}]*';
  const letters = `(?:(?![${kanji}${katakana}${hiragana}${kanaMarks}])[\\p{L}\\p{Mc}]${marks})+`;
  const digits = `(?:\\p{N}${marks})+`;
  const word = `${letters}(?:[\\p{Pd}\\p{Pc}‧"'.]${letters})*[।॥]?`;
  const number = `${digits}(?:["',٫.]${digits})*`;
  const numbers = `(?:${number}${word})*(?:${number}[%&¢٪‰‱]?)?`;
  const start = `${word}|(?!¢)[\\p{Sc}#.]|(?=\\p{N})`;
  return new RegExp(
    `(?:${start})${numbers}|[${katakana}${kanaMarks}]+|[${hiragana}${kanaMarks}]+|[${kanji}]+|.`,
    'gsu',
  );
}

function sentencePattern(): RegExp {
  const [space, closing, period, stop] = ['\\t\\r\\f\\n\\u2028\\p{Zs}', '\\p{Pe}\\p{Pf}"\'', '.．', '!?。！？'];
  const opening = `(?:["']|[^\\p{L}\\p{N}\\p{Cf}${space}${closing}${period}${stop},\\u2029])`;
  const afterPeriod = `[${period}][${period}${closing}]*(?:[${space}]+(?=(?!\\p{Ll})\\p{L})|[${space}]{2,}(?=\\p{L})|[${space}]*(?=${opening}+(?:\\p{L}|$)))`;
  const ends = [
    '\\u2029',
    `[।॥][${space}]*`,
    `[${stop}][${stop}${period}${closing}]*[${space}]*\\u2029?`,
    afterPeriod,
    '$',
  ];
  return new RegExp(`(?=.).*?(?:${ends.join('|')})`, 'gsu');
}

let patterns: { sentence: RegExp; word: RegExp } | undefined;

function split(text: string | null, language: string | null): string[][] | null {
  if (text === null) return null;
  if (language?.toLowerCase() === 'th') throw notImplemented('Splitting Thai text into words');
  patterns ??= { sentence: sentencePattern(), word: wordPattern() };
  const { sentence, word } = patterns;
  return (text.match(sentence) ?? []).map((one) => one.match(word)!.filter((token) => /[\p{L}\p{Nd}]/u.test(token[0])));
}

const UNSET = optional(STRING, constant('', STRING));

export const sentences = scalar({
  name: 'sentences',
  doc: 'The sentences of a text, each as an array of its words.',
  args: { string: STRING, language: UNSET, country: UNSET },
  returns: new ArrayType(new ArrayType(STRING, false), false),
  nullable: true,
  js: split,
  nulls: true,
});

/** What Java's `\d`, `\p{Alpha}` and their kin hold. */
import { notImplemented } from '../../core/errors.ts';
import { type CharSet, complement, EVERYTHING, listed, unicodeSet } from './char-set.ts';

export const LINE_ENDS = listed('\n\r\u0085\u2028\u2029');
export const VERTICAL_SPACE = listed('\n-\r\u0085\u2028\u2029');
const HORIZONTAL_SPACE = listed(' \t\u00a0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000');

export const UNICODE_WORD = '[\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}]';

/** Each POSIX class in ASCII, and as the flag `U` or the prefix `Is` widens it. */
const POSIX: Readonly<Record<string, readonly [ascii: string, unicode: string]>> = {
  Lower: ['a-z', '\\p{Lowercase}'],
  Upper: ['A-Z', '\\p{Uppercase}'],
  ASCII: ['\0-\x7f', '\\p{ASCII}'],
  Alpha: ['a-zA-Z', '\\p{Alphabetic}'],
  Digit: ['0-9', '\\p{Nd}'],
  Alnum: ['a-zA-Z0-9', '[\\p{Alphabetic}\\p{Nd}]'],
  Punct: ['!-/:-@[-`{-~', '\\p{P}'],
  Graph: ['!-~', '[^\\p{Z}\\p{Cc}\\p{Cs}\\p{Cn}]'],
  Print: [' -~', '[^\\p{Zl}\\p{Zp}\\p{Cc}\\p{Cs}\\p{Cn}]'],
  Blank: [' \t', '[\\p{Zs}\\t]'],
  Cntrl: ['\0-\x1f\x7f', '\\p{Cc}'],
  XDigit: ['0-9a-fA-F', '[\\p{Nd}\\p{Hex_Digit}]'],
  Space: [' \t-\r', '\\p{White_Space}'],
};

/** By their names in lower case, without `Is` or `java` and without underscores. */
const PROPERTIES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.entries(POSIX).map(([name, [, unicode]]) => [name.toLowerCase(), unicode])),
  alphabetic: '\\p{Alphabetic}',
  ideographic: '\\p{Ideographic}',
  letter: '\\p{L}',
  letterordigit: '[\\p{L}\\p{Nd}]',
  lowercase: '\\p{Lowercase}',
  uppercase: '\\p{Uppercase}',
  titlecase: '\\p{Lt}',
  punctuation: '\\p{P}',
  control: '\\p{Cc}',
  isocontrol: '\\p{Cc}',
  whitespace: '\\p{White_Space}',
  spacechar: '\\p{Z}',
  hexdigit: POSIX.XDigit[1],
  assigned: '\\p{Assigned}',
  defined: '\\p{Assigned}',
  word: UNICODE_WORD,
};

const JAVA_WHITESPACE = '(?![\\u00a0\\u2007\\u202f])[\\p{Z}\\t-\\r\\x1c-\\x1f]';

export interface SetFlags {
  readonly unicode: boolean;
  readonly ignoreCase: boolean;
}

/** The set of an escape such as `\d`, by its letter. */
export function shorthandSet(letter: string, unicode: boolean): CharSet | undefined {
  const posix = ([ascii, wide]: readonly [string, string]): CharSet => (unicode ? unicodeSet(wide) : listed(ascii));
  const sets: Record<string, (() => CharSet) | undefined> = {
    d: () => posix(POSIX.Digit),
    s: () => posix(POSIX.Space),
    w: () => posix(['a-zA-Z0-9_', UNICODE_WORD]),
    h: () => HORIZONTAL_SPACE,
    v: () => VERTICAL_SPACE,
  };
  const set = sets[letter.toLowerCase()]?.();
  return set && (letter === letter.toLowerCase() ? set : complement(set));
}

function scriptClass(name: string): string {
  return `\\p{Script=${name.toLowerCase().replace(/(?<=^|_)./g, (letter) => letter.toUpperCase())}}`;
}

function unicodeClass(name: string): string | undefined {
  const [, prefix = '', rest] = /^(Is|java|(?:sc|script|gc|general_category)=)?(\w*)$/.exec(name) ?? [];
  if (rest === undefined) return undefined;
  if (name === 'javaWhitespace') return JAVA_WHITESPACE;
  if (prefix.startsWith('s')) return scriptClass(rest);
  if (/^(?:[CLMNPSZ][a-z]?|LC)$/.test(rest)) return `\\p{${rest}}`;
  const key = rest.toLowerCase().replaceAll('_', '');
  if (prefix !== 'Is' && prefix !== 'java') return undefined;
  return Object.hasOwn(PROPERTIES, key) ? PROPERTIES[key] : scriptClass(rest);
}

/** The set of `\p{name}`, or nothing where there is no such property. */
export function propertySet(name: string, { unicode, ignoreCase }: SetFlags): CharSet | undefined {
  if (name === 'all') return EVERYTHING;
  if (/^(?:In|blk=|block=|IsEmoji|java\w*(?:Identifier|Mirrored))/.test(name)) {
    throw notImplemented(`The class \\p{${name}} in a regular expression`);
  }
  const posix = Object.hasOwn(POSIX, name) ? POSIX[name] : undefined;
  if (posix && !unicode) return listed(ignoreCase && /Lower|Upper/.test(name) ? POSIX.Alpha[0] : posix[0]);
  const exact = posix?.[1] ?? unicodeClass(name);
  const source = ignoreCase ? exact?.replace(/\{L[lut]\}/, '{LC}').replace(/\{(Low|Upp)ercase\}/, '{Cased}') : exact;
  try {
    return source === undefined ? undefined : unicodeSet(source);
  } catch {
    return undefined;
  }
}

/** The templates of `to_number` and `to_char`, such as `S$9,999.00`. */
import { SparkError } from '../../core/errors.ts';
import type { Decimal } from '../../core/values/decimal.ts';

export interface NumberTemplate {
  readonly text: string;
  /** `S`, `MI` or nothing. */
  readonly leadingSign: string;
  readonly dollar: boolean;
  /** The runs of `0` and `9` between the thousands separators. One that begins with `0` has no optional digit. */
  readonly groups: readonly string[];
  readonly point: boolean;
  readonly scale: number;
  readonly precision: number;
  /** `S`, `MI`, `PR` or nothing. */
  readonly trailingSign: string;
}

const SHAPE = /^(S|MI|)(\$?)([09,]*)(?:(\.)([09]*))?(S|MI|PR|)$/;

/** What can be wrong with a template, in the order in which Spark looks. */
const FAULTS: readonly [subClass: string, pattern: RegExp, detail: string][] = [
  ['EMPTY', /^$/, 'it is empty'],
  ['WRONG_NUM_DIGIT', /^[^09,]*$/, 'it has no 0 or 9'],
  ['CUR_MUST_BEFORE_DIGIT', /^[^$09,]*[09,][^$]*\$/, 'the $ must come before the digits'],
  ['CUR_MUST_BEFORE_DEC', /^[^$.]*\.[^$]*\$/, 'the $ must come before the point'],
  ['CONT_THOUSANDS_SEPS', /^[^.]*?(?:(?<![09]),|,(?![09]))/, 'a thousands separator needs digits on both sides'],
  ['THOUSANDS_SEPS_MUST_BEFORE_DEC', /^[^.]*\..*,/s, 'a thousands separator cannot follow the point'],
  ['WRONG_NUM_TOKEN', /(\.|S|MI|\$|PR).*\1/s, 'a point, sign or $ comes twice'],
];

export function parseTemplate(text: string): NumberTemplate {
  const plain = text.toUpperCase().replaceAll('G', ',').replaceAll('D', '.');
  const fault = FAULTS.find(([, pattern]) => pattern.test(plain));
  const match = SHAPE.exec(plain);
  if (fault || !match) {
    const [subClass, , detail] = fault ?? ['UNEXPECTED_TOKEN', SHAPE, 'its parts are unknown or out of order'];
    throw new SparkError(`INVALID_FORMAT.${subClass}`, `The number format '${text}' is invalid: ${detail}.`);
  }
  const [, leadingSign, dollar, whole, point, fraction = '', trailingSign] = match;
  const groups = whole ? whole.split(',') : [];
  const precision = groups.join('').length + fraction.length;
  return {
    text,
    leadingSign,
    dollar: !!dollar,
    groups,
    point: !!point,
    scale: fraction.length,
    precision,
    trailingSign,
  };
}

const SIGN_PATTERNS: Readonly<Record<string, string>> = { S: '([+-]?)', MI: '(-?)', PR: '(>?)', '': '()' };

function groupsFit(written: readonly string[], groups: readonly string[]): boolean {
  const fitsGroup = (group: string, i: number): boolean => {
    const { length } = written.at(i - groups.length) ?? '';
    return group[0] === '0' ? length === group.length : length <= group.length;
  };
  return written.length <= groups.length && groups.every(fitsGroup);
}

/** A reader of the template's numbers. It gives the unscaled value, or `undefined` for text that does not match. */
export function templateReader(template: NumberTemplate): (text: string) => bigint | undefined {
  const { leadingSign, dollar, groups, point, scale, trailingSign } = template;
  const opening = trailingSign === 'PR' ? '(<?)' : '()';
  const fractionPattern = point ? `(?:\\.${scale > 0 ? '([\\d\\s]*)' : '()'})?` : '()';
  const digits = `${groups.length > 0 ? '([\\d\\s,]*)' : '()'}${fractionPattern}`;
  const pattern = new RegExp(
    `^${opening}${SIGN_PATTERNS[leadingSign]}${dollar ? '\\$' : ''}${digits}${SIGN_PATTERNS[trailingSign]}$`,
  );
  return (text) => {
    const match = pattern.exec(text);
    if (!match) return undefined;
    const [, opened, before, whole, fraction, after] = match.map((part = '') => part.replace(/\s/g, ''));
    const written = groups.length > 0 ? whole.split(',') : [];
    const all = written.join('') + fraction;
    if (!all || fraction.length > scale || !groupsFit(written, groups) || (opened === '<') !== (after === '>')) {
      return undefined;
    }
    const unscaled = BigInt(all + '0'.repeat(scale - fraction.length));
    return (before === '-') !== (after === '-' || after === '>') ? -unscaled : unscaled;
  };
}

/** The digits before the point, laid out in the template's groups, with spaces for those that are left out. */
function groupedDigits(digits: string, groups: readonly string[]): string {
  let text = '';
  let at = 0;
  for (const [i, group] of groups.entries()) {
    if (i > 0) text += /\d$/.test(text) ? ',' : ' ';
    const part = digits.slice(at, at + group.length);
    text += group[0] === '0' ? part.replaceAll(' ', '0') : part;
    at += group.length;
  }
  return text;
}

function signText(kind: string, negative: boolean): string {
  if (kind === 'PR') return negative ? '>' : '  ';
  if (kind === '') return '';
  return negative ? '-' : kind === 'S' ? '+' : ' ';
}

/** The number in the template's layout. One that does not fit prints as `#`s. */
export function formatByTemplate(number: Decimal, template: NumberTemplate): string {
  const { leadingSign, dollar, groups, point, scale, precision, trailingSign } = template;
  const negative = number.unscaled < 0n;
  const [before, after = ''] = number.abs().toString().split('.');
  const [whole, fraction] = [before.replace(/^0+/, ''), after.replace(/0+$/, '')];
  const room = precision - scale;
  const overflows = whole.length > room || fraction.length > scale;
  const signs = `${negative && trailingSign === 'PR' ? '<' : ''}${signText(leadingSign, negative)}`;
  let text = `${signs}${dollar ? '$' : ''}${groupedDigits(overflows ? '#'.repeat(room) : whole.padStart(room), groups)}`;
  // A sign keeps to the digits, so the padding goes before it.
  text = text.replace(/^([<+-]+)( +)/, '$2$1');
  if (point) text = `${text.replace(/ $/, '0')}${scale > 0 ? '.' : ' '}`;
  text += overflows ? '#'.repeat(scale) : fraction.padEnd(scale, '0');
  text = `${text}${signText(trailingSign, negative)}`.replace(/( +)([+>-])$/, trailingSign ? '$2$1' : '$&');
  return ['', '+', '-'].includes(text) ? '0' : text;
}

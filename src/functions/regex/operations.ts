/** Spark's regular expression functions on one row. */
import { SparkError } from '../../core/errors.ts';
import { type Matcher, matcherFor } from './matcher.ts';
import { parseReplacement, type Replacement } from './replacement.ts';
import type { Match } from './syntax.ts';

function groupOf(matcher: Matcher, match: Match, index: number): string {
  const { groupCount } = matcher.syntax;
  if (index >= 0 && index <= groupCount) return match.group(index);
  const message = `There is no group ${index}: the regular expression has the groups 0 to ${groupCount}.`;
  throw new SparkError('INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX', message);
}

export function extract(text: string, pattern: string, index: number): string {
  const matcher = matcherFor(pattern);
  const match = matcher.first(text);
  return match ? groupOf(matcher, match, index) : '';
}

export function extractAll(text: string, pattern: string, index: number): string[] {
  const matcher = matcherFor(pattern);
  const found: string[] = [];
  for (let match = matcher.first(text); match; match = matcher.next(text, match))
    found.push(groupOf(matcher, match, index));
  return found;
}

let last: { matcher: Matcher; text: string; parts: Replacement } | undefined;

function replacementFor(matcher: Matcher, text: string): Replacement {
  if (last?.matcher === matcher && last.text === text) return last.parts;
  const parts = parseReplacement(text, matcher.syntax);
  if (!parts) {
    const message = `The replacement '${text}' refers to no group of the pattern, or has a lone \`$\` or backslash.`;
    throw new SparkError('INVALID_REGEXP_REPLACE', message);
  }
  last = { matcher, text, parts };
  return parts;
}

export function replace(whole: string, pattern: string, replacement: string, position: number): string {
  const matcher = matcherFor(pattern);
  if (position > 1 && position > whole.length) return whole;
  const text = whole.slice(position - 1);
  let result = whole.slice(0, position - 1);
  let copied = 0;
  for (let match = matcher.first(text); match; match = matcher.next(text, match)) {
    result += text.slice(copied, match.start);
    for (const part of replacementFor(matcher, replacement))
      result += typeof part === 'string' ? part : match.group(part);
    copied = match.end;
  }
  return result + text.slice(copied);
}

export function split(text: string, pattern: string, limit: number): string[] {
  const matcher = matcherFor(pattern);
  const pieces: string[] = [];
  let start = 0;
  for (let match = matcher.first(text); match && pieces.length + 1 !== limit; match = matcher.next(text, match)) {
    const { end } = match;
    if (end === 0 || (pattern === '' && end === text.length)) continue;
    pieces.push(text.slice(start, match.start));
    start = end;
  }
  pieces.push(text.slice(start));
  return pieces;
}

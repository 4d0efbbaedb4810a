/** The part of the syntax that RE2 and JavaScript write alike. */
import type { CharSet } from './char-set.ts';
import { matchesEmpty, type RegexNode } from './syntax.ts';

type Common = Extract<RegexNode, { kind: 'set' | 'sequence' | 'choice' | 'repeat' }>;

export interface Dialect {
  /** The letter of the escape for a code point. */
  readonly hex: 'x' | 'u';
  readonly special: (node: Exclude<RegexNode, Common>) => string;
}

export function printSet(set: CharSet, hex: Dialect['hex']): string {
  const point = (code: number): string =>
    /[a-zA-Z0-9 ]/.test(String.fromCodePoint(code)) ? String.fromCodePoint(code) : `\\${hex}{${code.toString(16)}}`;
  if (set.length === 0) return `[^${point(0)}-${point(0x10ffff)}]`;
  if (set.length === 1 && set[0][0] === set[0][1]) return point(set[0][0]);
  return `[${set.map(([first, last]) => (first === last ? point(first) : `${point(first)}-${point(last)}`)).join('')}]`;
}

export function print(node: RegexNode, dialect: Dialect): string {
  switch (node.kind) {
    case 'set':
      return printSet(node.set, dialect.hex);
    case 'sequence':
      return node.parts.map((part) => print(part, dialect)).join('');
    case 'choice':
      return `(?:${node.parts.map((part) => print(part, dialect)).join('|')})`;
    case 'repeat': {
      const { min, max, lazy } = node;
      const body = print(node.body, dialect);
      // JavaScript's `?` would refuse an empty match of the body.
      if (min === 0 && max === 1 && matchesEmpty(node.body)) return lazy ? `(?:|${body})` : `(?:${body}|)`;
      return `(?:${body}){${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;
    }
    default:
      return dialect.special(node);
  }
}

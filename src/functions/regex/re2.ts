/** Java's regular expressions for DuckDB's RE2, where the two are sure to agree. */
import { isAsciiSql } from '../strings/ascii.ts';
import { LINE_ENDS } from './named-sets.ts';
import { type Dialect, print } from './print.ts';
import {
  type Anchor,
  childrenOf,
  literalText,
  matchesEmpty,
  nodesOf,
  type RegexNode,
  type RegexSyntax,
} from './syntax.ts';

export interface Re2 {
  readonly source: string;
  /** The text, where the pattern is nothing but text. */
  readonly literal?: string;
  /** After an empty match, the engines go on from different places. */
  readonly matchesEmpty: boolean;
  /** Whether a match depends on the text before it. */
  readonly looksBack: boolean;
  /** The conditions that a text must meet for the engines to agree on it. */
  readonly guards: (text: string) => string[];
}

const ANCHORS: Partial<Record<Anchor, string>> = {
  start: '^',
  end: '$',
  lastLineEnd: '$',
  boundary: '\\b',
  notBoundary: '\\B',
};

/** RE2 unrolls counted repeats, and refuses a program that grows too large. */
const MOST_REPEATS = 1000;
const MOST_RANGES = 10_000;

function unrolled(node: RegexNode, weigh: (ranges: number) => number, join: (a: number, b: number) => number): number {
  if (node.kind === 'set') return weigh(node.set.length);
  const inner = childrenOf(node).reduce((size, child) => join(size, unrolled(child, weigh, join)), 1);
  return node.kind === 'repeat' ? inner * Math.max(1, node.max === Infinity ? node.min : node.max) : inner;
}

function isShared(node: RegexNode): boolean {
  if (node.kind === 'anchor') return node.anchor in ANCHORS;
  if (node.kind === 'repeat') return node.max <= 1 || !matchesEmpty(node.body);
  return node.kind !== 'look' && node.kind !== 'atomic' && node.kind !== 'reference';
}

const DIALECT: Dialect = {
  hex: 'x',
  special: (node) => (node.kind === 'anchor' ? ANCHORS[node.anchor]! : `(${print(childrenOf(node)[0], DIALECT)})`),
};

export function toRe2({ root }: RegexSyntax): Re2 | undefined {
  const nodes = nodesOf(root);
  const fits =
    unrolled(root, () => 1, Math.max) <= MOST_REPEATS &&
    unrolled(
      root,
      (ranges) => ranges,
      (a, b) => a + b,
    ) <= MOST_RANGES;
  if (!fits || !nodes.every(isShared)) return undefined;
  const uses = (...anchors: Anchor[]): boolean =>
    nodes.some((node) => node.kind === 'anchor' && anchors.includes(node.anchor));
  const lineEnds = LINE_ENDS.flat().join(', ');
  const literal = literalText(root);
  return {
    source: print(root, DIALECT),
    literal: literal && !/\p{Cs}/u.test(literal) ? literal : undefined,
    matchesEmpty: matchesEmpty(root),
    looksBack: uses('start', 'boundary', 'notBoundary'),
    guards: (text) => [
      // Java's `$` also matches before a last line break, and its `\b` knows of letters and marks beyond ASCII.
      ...(uses('lastLineEnd') ? [`unicode(right(${text}, 1)) NOT IN (${lineEnds})`] : []),
      ...(uses('boundary', 'notBoundary') ? [isAsciiSql(text)] : []),
    ],
  };
}

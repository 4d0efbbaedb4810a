/** A parsed regular expression. The flags have been worked into its nodes. */
import type { CharSet } from './char-set.ts';

export type Anchor =
  'start' | 'end' | 'lastLineEnd' | 'lineStart' | 'lineEnd' | 'boundary' | 'notBoundary' | 'previousEnd';

export type RegexNode =
  | { readonly kind: 'set'; readonly set: CharSet }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly RegexNode[] }
  | { readonly kind: 'group'; readonly index: number; readonly body: RegexNode }
  | { readonly kind: 'atomic'; readonly body: RegexNode }
  | { readonly kind: 'look'; readonly opener: '=' | '!' | '<=' | '<!'; readonly body: RegexNode }
  | {
      readonly kind: 'repeat';
      readonly min: number;
      readonly max: number;
      readonly lazy: boolean;
      readonly body: RegexNode;
    }
  | { readonly kind: 'reference'; readonly index: number; readonly ignoreCase?: 'ascii' | 'unicode' }
  | { readonly kind: 'anchor'; readonly anchor: Anchor; readonly flags: string };

export interface RegexSyntax {
  readonly root: RegexNode;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
}

export function childrenOf(node: RegexNode): readonly RegexNode[] {
  if ('parts' in node) return node.parts;
  return 'body' in node ? [node.body] : [];
}

/** The node and all below it. */
export function nodesOf(node: RegexNode): RegexNode[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}

export function matchesEmpty(node: RegexNode): boolean {
  if (node.kind === 'set') return false;
  if (node.kind === 'choice') return node.parts.some(matchesEmpty);
  if (node.kind === 'look' || (node.kind === 'repeat' && node.min === 0)) return true;
  return childrenOf(node).every(matchesEmpty);
}

/** The one text that the node matches, where it is that plain. */
export function literalText(node: RegexNode): string | undefined {
  if (node.kind === 'set') {
    const [only, other] = node.set;
    return only && !other && only[0] === only[1] ? String.fromCodePoint(only[0]) : undefined;
  }
  const parts = node.kind === 'sequence' ? node.parts.map(literalText) : [undefined];
  return parts.includes(undefined) ? undefined : parts.join('');
}

/** Its positions count UTF-16 units. */
export interface Match {
  readonly start: number;
  readonly end: number;
  /** The text of a group, which is empty where the group took no part. */
  readonly group: (index: number) => string;
}

/** Finds the first match that starts at `from` or later. */
export type Search = (text: string, from: number, previousEnd: number) => Match | null;

/** The number of UTF-16 units of the character at a position. */
export function unitsAt(text: string, at: number): number {
  return text.codePointAt(at)! > 0xffff ? 2 : 1;
}

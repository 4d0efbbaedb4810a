/** Java's regular expressions for JavaScript's engine, where the two are sure to agree. */
import { LINE_ENDS, UNICODE_WORD } from './named-sets.ts';
import { type Dialect, print, printSet } from './print.ts';
import { type Anchor, childrenOf, matchesEmpty, nodesOf, type RegexNode, type Search } from './syntax.ts';

/** `previousEnd` has no counterpart. */
export function printAnchor({ anchor, flags }: Extract<RegexNode, { kind: 'anchor' }>): string {
  const unixLines = flags.includes('d');
  const lineEnd = unixLines ? '\\n' : printSet(LINE_ENDS, 'u');
  const notInCrLf = unixLines ? '' : '(?!(?<=\\r)\\n)';
  // A mark counts as part of the word that it sits on.
  const word = flags.includes('U') ? UNICODE_WORD : '(?:[\\p{L}\\p{Nd}_]|\\p{Mn}(?<=[\\p{L}\\p{Nd}]\\p{Mn}+))';
  const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
  return {
    start: '^',
    end: '$',
    lastLineEnd: `${notInCrLf}(?=(?:${unixLines ? '' : '\\r\\n|'}${lineEnd})?$)`,
    lineStart: `${notInCrLf}(?<=^|${lineEnd})(?!$)`,
    lineEnd: `${notInCrLf}(?=${lineEnd}|$)`,
    boundary: `(?:${boundary})`,
    notBoundary: `(?!${boundary})`,
  }[anchor as Exclude<Anchor, 'previousEnd'>];
}

function groupsIn(node: RegexNode): number[] {
  return nodesOf(node).flatMap((inner) => (inner.kind === 'group' ? [inner.index] : []));
}

/** The groups that have matched for sure once the node has. `onReference` hears which had at each reference. */
function certainGroups(
  node: RegexNode,
  before: readonly number[] = [],
  onReference?: (certain: boolean) => void,
): readonly number[] {
  if (node.kind === 'reference') onReference?.(before.includes(node.index));
  if (node.kind === 'sequence')
    return node.parts.reduce((groups, part) => certainGroups(part, groups, onReference), before);
  const [inner = before] = childrenOf(node).map((child) => certainGroups(child, before, onReference));
  if (node.kind === 'group') return [...inner, node.index];
  const skippable = node.kind === 'choice' || (node.kind === 'repeat' && node.min === 0);
  return skippable || (node.kind === 'look' && node.opener.includes('!')) ? before : inner;
}

/** JavaScript clears a loop's groups on each round, refuses an empty round, and reads a look-behind backwards. */
function isShared(node: RegexNode): boolean {
  switch (node.kind) {
    case 'anchor':
      return node.anchor !== 'previousEnd';
    case 'reference':
      return !node.ignoreCase;
    case 'look':
      return (
        !node.opener.startsWith('<') ||
        nodesOf(node).every(({ kind }) => !['group', 'atomic', 'reference'].includes(kind))
      );
    case 'repeat':
      return node.max <= 1 || (!matchesEmpty(node.body) && certainGroups(node.body).length === groupsIn(node).length);
    default:
      return true;
  }
}

export function javaScriptSearch(root: RegexNode): Search | undefined {
  let shared = nodesOf(root).every(isShared);
  // A reference to a group that took no part matches nothing in JavaScript, where it fails in Java.
  certainGroups(root, [], (certain) => {
    shared &&= certain;
  });
  if (!shared) return undefined;
  /** For each of Java's groups, JavaScript's, which also counts those that stand in for atomic groups. */
  const slots = [0];
  let count = 0;
  const dialect: Dialect = {
    hex: 'u',
    special(node) {
      if (node.kind === 'anchor') return printAnchor(node);
      if (node.kind === 'reference') return `(?:\\${slots[node.index]})`;
      if (node.kind === 'look') return `(?${node.opener}${print(node.body, dialect)})`;
      const slot = ++count;
      if (node.kind === 'atomic') return `(?=(${print(node.body, dialect)}))(?:\\${slot})`;
      slots[node.index] = slot;
      return `(${print(node.body, dialect)})`;
    },
  };
  const regex = new RegExp(print(root, dialect), 'gu');
  return (text, from) => {
    regex.lastIndex = from;
    const match = regex.exec(text);
    return match && { start: match.index, end: regex.lastIndex, group: (index) => match[slots[index]] ?? '' };
  };
}

/** Java's regular expressions run by JavaScript's engine. What that would answer differently is refused. */
import { notImplemented } from '../../core/errors.ts';
import { LINE_ENDS, UNICODE_WORD } from './named-sets.ts';
import { parseRegex } from './parse.ts';
import { type Dialect, print, printSet } from './print.ts';
import { childrenOf, matchesEmpty, nodesOf, type RegexNode, type RegexSyntax } from './syntax.ts';

function printAnchor({ anchor, flags }: Extract<RegexNode, { kind: 'anchor' }>): string {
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
  }[anchor];
}

function groupsIn(node: RegexNode): number[] {
  return nodesOf(node).flatMap((inner) => (inner.kind === 'group' ? [inner.index] : []));
}

/**
 * The groups that have matched for sure once the node has. JavaScript lets a reference to any other match nothing,
 * where Java fails.
 */
function certainGroups(node: RegexNode, before: readonly number[]): readonly number[] {
  if (node.kind === 'reference' && (node.ignoreCase || !before.includes(node.index))) {
    throw notImplemented('A back-reference that ignores case, or to a group that may not have matched,');
  }
  if (node.kind === 'sequence') return node.parts.reduce((groups, part) => certainGroups(part, groups), before);
  const [inner = before] = childrenOf(node).map((child) => certainGroups(child, before));
  if (node.kind === 'group') return [...inner, node.index];
  const skippable = node.kind === 'choice' || (node.kind === 'repeat' && node.min === 0);
  return skippable || (node.kind === 'look' && node.opener.includes('!')) ? before : inner;
}

/**
 * The groups, with 0 for the whole match, that JavaScript may fill otherwise: it clears a loop's groups on each
 * round, refuses an empty round, and reads a look-behind backwards.
 */
function doubtfulGroups(root: RegexNode): number[] {
  const hasChoices = (node: RegexNode): boolean => node.kind === 'choice' || (node.kind === 'repeat' && node.lazy);
  const varies = (node: RegexNode): boolean => node.kind === 'repeat' && node.min < node.max;
  return nodesOf(root).flatMap((node) => {
    if (node.kind === 'look') return node.opener === '<=' && nodesOf(node).some(varies) ? groupsIn(node) : [];
    if (node.kind !== 'repeat' || node.max <= 1) return [];
    if (matchesEmpty(node.body)) return nodesOf(node.body).some(hasChoices) ? [0, ...groupsIn(root)] : groupsIn(node);
    const certain = certainGroups(
      node.body,
      groupsIn(root).filter((index) => !groupsIn(node).includes(index)),
    );
    return groupsIn(node).filter((index) => !certain.includes(index));
  });
}

export class Matcher {
  readonly syntax: RegexSyntax;
  private readonly regex: RegExp;
  /** For each of Java's groups, JavaScript's, which also counts those that stand in for atomic groups. */
  private readonly slots = [0];
  private readonly doubtful: ReadonlySet<number>;

  constructor(pattern: string) {
    this.syntax = parseRegex(pattern);
    const { root } = this.syntax;
    certainGroups(root, []);
    this.doubtful = new Set(doubtfulGroups(root));
    this.regex = new RegExp(this.translate(root), 'gu');
  }

  test(text: string): boolean {
    this.regex.lastIndex = 0;
    return this.regex.test(text);
  }

  first(text: string): RegExpExecArray | null {
    return this.from(text, 0);
  }

  /** The match after this one. */
  next(match: RegExpExecArray): RegExpExecArray | null {
    const { input, index } = match;
    return this.from(input, index + (match[0].length || (input.codePointAt(index)! > 0xffff ? 2 : 1)));
  }

  /** The text of a group, which is empty where the group took no part. */
  group(match: RegExpExecArray, index: number): string {
    this.trust(index);
    return match[this.slots[index]] ?? '';
  }

  private from(text: string, index: number): RegExpExecArray | null {
    this.trust(0);
    this.regex.lastIndex = index;
    return this.regex.exec(text);
  }

  private trust(index: number): void {
    if (!this.doubtful.has(index)) return;
    throw notImplemented(`Group ${index} of a regular expression that repeats an optional or empty part`);
  }

  private translate(root: RegexNode): string {
    let count = 0;
    const special: Dialect['special'] = (node) => {
      if (node.kind === 'anchor') return printAnchor(node);
      if (node.kind === 'reference') return `(?:\\${this.slots[node.index]})`;
      if (node.kind === 'look') return `(?${node.opener}${print(node.body, dialect)})`;
      const slot = ++count;
      if (node.kind === 'atomic') return `(?=(${print(node.body, dialect)}))(?:\\${slot})`;
      this.slots[node.index] = slot;
      return `(${print(node.body, dialect)})`;
    };
    const dialect: Dialect = { hex: 'u', special };
    const behind = nodesOf(root).filter((node) => node.kind === 'look' && node.opener.startsWith('<'));
    if (behind.flatMap(nodesOf).some(({ kind }) => kind === 'atomic' || kind === 'reference')) {
      throw notImplemented('An atomic group or a back-reference inside a look-behind');
    }
    return print(root, dialect);
  }
}

const MOST_KEPT = 256;
const kept = new Map<string, Matcher>();

export function matcherFor(pattern: string): Matcher {
  let matcher = kept.get(pattern);
  if (!matcher) {
    if (kept.size >= MOST_KEPT) kept.clear();
    matcher = new Matcher(pattern);
    kept.set(pattern, matcher);
  }
  return matcher;
}

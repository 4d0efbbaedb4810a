/** A plain backtracking matcher with Java's rules, for the few patterns on which the faster engines depart from them. */
import { notImplemented } from '../../core/errors.ts';
import { printAnchor } from './javascript.ts';
import { printSet } from './print.ts';
import { childrenOf, type RegexNode, type RegexSyntax, type Search, unitsAt } from './syntax.ts';

/** Whether the rest of the pattern matches from a position. */
type Rest = (at: number) => boolean;
/** Tries each way in which a node matches from a position, until the rest does too. */
type Step = (at: number, rest: Rest) => boolean;
type NodeOf<Kind> = Extract<RegexNode, { kind: Kind }>;

interface State {
  text: string;
  previousEnd: number;
  groups: (string | undefined)[];
}

/** No match of the node has more UTF-16 units. */
function longest(node: RegexNode): number {
  if (node.kind === 'set') return 2;
  if (node.kind === 'reference') return Infinity;
  const inner = childrenOf(node).reduce((sum, child) => sum + longest(child), 0);
  return node.kind === 'repeat' && inner > 0 && node.max > 0 ? inner * node.max : inner;
}

function leaf(source: string, state: State): Step {
  const regex = new RegExp(source, 'uy');
  return (at, rest) => {
    regex.lastIndex = at;
    return regex.test(state.text) && rest(regex.lastIndex);
  };
}

/** A greedy run of single characters, which needs no stack however long it is. */
function run({ min, max }: NodeOf<'repeat'>, body: Step): Step {
  return (at, rest) => {
    const ends = [at];
    while (ends.length <= max && body(ends.at(-1)!, (end) => ends.push(end) > 0));
    return ends.findLastIndex((end, count) => count >= min && rest(end)) >= 0;
  };
}

/** A round that matches nothing counts, and is the last. */
function loop({ min, max, lazy }: NodeOf<'repeat'>, body: Step): Step {
  const round = (at: number, count: number, rest: Rest): boolean => {
    const again = (): boolean => count < max && body(at, (end) => (end > at ? round(end, count + 1, rest) : rest(end)));
    if (count < min) return again();
    return lazy ? rest(at) || again() : again() || rest(at);
  };
  return (at, rest) => round(at, 0, rest);
}

function look(node: NodeOf<'look'>, body: Step): Step {
  const reach = longest(node.body);
  const behind = (at: number): boolean => {
    for (let start = at; start >= Math.max(at - reach, 0); start--) if (body(start, (end) => end === at)) return true;
    return false;
  };
  const found: Rest = node.opener.startsWith('<') ? behind : (at) => body(at, () => true);
  return (at, rest) => found(at) === node.opener.endsWith('=') && rest(at);
}

function group(index: number, body: Step, state: State): Step {
  return (at, rest) =>
    body(at, (end) => {
      const earlier = state.groups[index];
      state.groups[index] = state.text.slice(at, end);
      if (rest(end)) return true;
      state.groups[index] = earlier;
      return false;
    });
}

function reference({ index, ignoreCase }: NodeOf<'reference'>, state: State): Step {
  const letters = ignoreCase === 'unicode' ? /./gsu : /[a-z]/gi;
  const folded = (text: string): string =>
    ignoreCase ? text.replace(letters, (one) => one.toUpperCase().toLowerCase()) : text;
  return (at, rest) => {
    const wanted = state.groups[index];
    return (
      wanted !== undefined &&
      folded(state.text.slice(at, at + wanted.length)) === folded(wanted) &&
      rest(at + wanted.length)
    );
  };
}

function atomic(body: Step): Step {
  return (at, rest) => {
    const ends: number[] = [];
    return body(at, (end) => ends.push(end) > 0) && rest(ends[0]);
  };
}

function compile(node: RegexNode, state: State): Step {
  const steps = childrenOf(node).map((child) => compile(child, state));
  switch (node.kind) {
    case 'set':
      return leaf(printSet(node.set, 'u'), state);
    case 'anchor':
      return node.anchor === 'previousEnd'
        ? (at, rest) => at === state.previousEnd && rest(at)
        : leaf(printAnchor(node), state);
    case 'sequence':
      return steps.reduceRight<Step>(
        (tail, step) => (at, rest) => step(at, (end) => tail(end, rest)),
        (at, rest) => rest(at),
      );
    case 'choice':
      return (at, rest) => steps.some((step) => step(at, rest));
    case 'repeat':
      return (node.body.kind === 'set' && !node.lazy ? run : loop)(node, steps[0]);
    case 'look':
      return look(node, steps[0]);
    case 'group':
      return group(node.index, steps[0], state);
    case 'atomic':
      return atomic(steps[0]);
    case 'reference':
      return reference(node, state);
  }
}

export function backtrackingSearch({ root }: RegexSyntax): Search {
  const state: State = { text: '', previousEnd: 0, groups: [] };
  const whole = compile({ kind: 'group', index: 0, body: root }, state);
  const matchesAt = (start: number): boolean => {
    try {
      return whole(start, () => true);
    } catch (error) {
      throw error instanceof RangeError
        ? notImplemented('Repeating a group of this regular expression so many times')
        : error;
    }
  };
  return (text, from, previousEnd) => {
    Object.assign(state, { text, previousEnd, groups: [] });
    for (let start = from; start <= text.length; start += unitsAt(text, start)) {
      if (!matchesAt(start)) continue;
      const { groups } = state;
      return { start, end: start + groups[0]!.length, group: (index) => groups[index] ?? '' };
    }
    return null;
  };
}

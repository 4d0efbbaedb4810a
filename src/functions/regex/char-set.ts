/** Sets of code points as sorted ranges. Spelt out like this, a class means the same to every engine. */

export type CharSet = readonly (readonly [first: number, last: number])[];

const LAST = 0x10ffff;
export const EVERYTHING: CharSet = [[0, LAST]];

export function single(point: number): CharSet {
  return [[point, point]];
}

export function union(...sets: CharSet[]): CharSet {
  const merged: [number, number][] = [];
  for (const [first, last] of sets.flat().sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function complement(set: CharSet): CharSet {
  const starts = [0, ...set.map(([, last]) => last + 1)];
  return starts.map((first, i) => [first, (set[i]?.[0] ?? LAST + 1) - 1] as const).filter(([a, b]) => a <= b);
}

export function intersection(a: CharSet, b: CharSet): CharSet {
  return complement(union(complement(a), complement(b)));
}

function has(set: CharSet, point: number): boolean {
  return set.some(([first, last]) => first <= point && point <= last);
}

/** Characters and ranges, as in `a-z_`. */
export function listed(text: string): CharSet {
  const ranges = [...text.matchAll(/(.)(?:-(.))?/gs)];
  return union(ranges.map(([, first, last = first]) => [first.charCodeAt(0), last.charCodeAt(0)]));
}

const scanned = new Map<string, CharSet>();

/** The code points that one of JavaScript's classes holds, such as `\p{Lu}`. */
export function unicodeSet(jsClass: string): CharSet {
  const known = scanned.get(jsClass);
  if (known) return known;
  const pattern = new RegExp(jsClass, 'u');
  const ranges: [number, number][] = [];
  for (let point = 0; point <= LAST; point++) {
    if (!pattern.test(String.fromCodePoint(point))) continue;
    const previous = ranges.at(-1);
    if (previous?.[1] === point - 1) previous[1] = point;
    else ranges.push([point, point]);
  }
  scanned.set(jsClass, ranges);
  return ranges;
}

let caseGroups: number[][] | undefined;

/** Letters are alike to Java where the lower case of their upper case is the same. */
function groupByCase(): number[][] {
  const oneForOne = (from: string, to: string): string => ([...to].length === 1 ? to : from);
  const groups = new Map<string, number[]>();
  for (const [first, last] of unicodeSet('\\p{Changes_When_Casemapped}')) {
    for (let point = first; point <= last; point++) {
      const letter = String.fromCodePoint(point);
      const [key] = oneForOne(letter, letter.toUpperCase()).toLowerCase();
      groups.set(key, [...(groups.get(key) ?? []), point]);
    }
  }
  return [...groups.values()];
}

const ASCII_GROUPS = Array.from({ length: 26 }, (_, i) => [0x41 + i, 0x61 + i]);

/** The set with the other cases of its letters. */
export function withOtherCases(set: CharSet, unicode: boolean): CharSet {
  if (unicode) caseGroups ??= groupByCase();
  const touched = (unicode ? caseGroups! : ASCII_GROUPS).filter((group) => group.some((point) => has(set, point)));
  return union(set, ...touched.flat().map(single));
}

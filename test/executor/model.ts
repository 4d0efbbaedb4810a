// Keys of every kind, and a plain model of what makes two of them one key.
import fc from 'fast-check';

const simpleKey = fc.oneof(
  fc.integer({ min: -3, max: 3 }),
  fc.bigInt({ min: -2n, max: 2n }),
  fc.constantFrom(0.5, -0, NaN, Infinity, 2 ** 40, 2n ** 40n, 2n ** 70n, null, true, false),
  fc.constantFrom(
    '',
    '1',
    'a',
    'a\0',
    'é',
    '日本',
    'eleven-char',
    'twelve-chars',
    'a key of more than twelve characters',
  ),
  fc.integer({ min: 0, max: 2 }).map((day) => new Date(day * 86_400_000)),
);

export const key = fc.oneof(
  { weight: 4, arbitrary: simpleKey },
  { weight: 1, arbitrary: fc.array(simpleKey, { maxLength: 2 }) },
  {
    weight: 1,
    arbitrary: fc.tuple(fc.nat(1), fc.nat(1), fc.boolean()).map(([a, b, swap]) => (swap ? { b, a } : { a, b })),
  },
);

/** Equal for two values exactly where they are one key. */
export function canonical(value): string {
  if (typeof value === 'bigint' || Number.isInteger(value)) return `n${BigInt(value)}`;
  if (value instanceof Date) return `d${value.getTime()}`;
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return String(value);
  return `{${Object.keys(value)
    .sort()
    .map((name) => `${name}:${canonical(value[name])}`)}}`;
}

/** Records as a multiset. */
export function bag(records): string[] {
  return [...records].map(canonical).sort();
}

export function groups(pairs) {
  const found = new Map();
  for (const [key, value] of pairs) {
    if (!found.has(canonical(key))) found.set(canonical(key), [key, []]);
    found.get(canonical(key))[1].push(value);
  }
  return [...found.values()];
}

export function valuesAt(pairs, key) {
  return pairs.filter(([other]) => canonical(other) === canonical(key)).map(([, value]) => value);
}

export function joined(left, right, keepLeft, keepRight) {
  return groups([...left, ...right]).flatMap(([key]) => {
    const [mine, theirs] = [valuesAt(left, key), valuesAt(right, key)];
    if (theirs.length === 0) return keepLeft ? mine.map((value) => [key, [value, null]]) : [];
    if (mine.length === 0) return keepRight ? theirs.map((value) => [key, [null, value]]) : [];
    return mine.flatMap((a) => theirs.map((b) => [key, [a, b]]));
  });
}

/** Compares two lists of rows, in order or as multisets. */

export interface RowDifference<Row> {
  readonly missing: readonly Row[];
  readonly extra: readonly Row[];
}

/** The rows that have no partner on the other side. `same` may allow for rounding. */
export function rowDifference<Row>(
  expected: readonly Row[],
  actual: readonly Row[],
  ordered: boolean,
  same: (expected: Row, actual: Row) => boolean,
): RowDifference<Row> {
  if (ordered) {
    const differs = (_: Row, index: number): boolean =>
      index >= Math.min(expected.length, actual.length) || !same(expected[index], actual[index]);
    return { missing: expected.filter(differs), extra: actual.filter(differs) };
  }
  // Identical rows pair off first, so that the quadratic search is only for those that were rounded or are wrong.
  const unpaired = new Map<string, Row[]>();
  for (const row of actual) {
    const text = JSON.stringify(row);
    if (!unpaired.get(text)?.push(row)) unpaired.set(text, [row]);
  }
  const unmatched = expected.filter((row) => !unpaired.get(JSON.stringify(row))?.pop());
  const extra = [...unpaired.values()].flat();
  const missing = unmatched.filter((row) => {
    const index = extra.findIndex((other) => same(row, other));
    return index < 0 || extra.splice(index, 1).length === 0;
  });
  return { missing, extra };
}

export function isClose(a: number, b: number, relative: number): boolean {
  return Math.abs(a - b) <= relative * Math.max(Math.abs(a), Math.abs(b));
}

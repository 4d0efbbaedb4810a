/** Checks that a peer's answer is ours. */
import { isClose, rowDifference } from '../../conformance/rows.ts';
import type { Answer, Cell } from './workload.ts';

/** Sums of floats depend on the order in which the rows were added. */
const FLOAT_TOLERANCE = 1e-9;

function sameCell(theirs: Cell, ours: Cell, exact: boolean): boolean {
  if (theirs === ours) return true;
  if (theirs === null || ours === null) return false;
  if (typeof theirs === 'number' && typeof ours === 'number') {
    return !(Number.isSafeInteger(theirs) && Number.isSafeInteger(ours)) && isClose(theirs, ours, FLOAT_TOLERANCE);
  }
  if (exact) return false;
  // Where Spark rounds a quotient to a decimal, DuckDB gives a float: they agree to the last place.
  // Sail cuts that place off, and a difference of exactly one unit may come out a little larger in floats.
  const places = /\.(\d+)$/.exec(String(ours))?.[1].length;
  const [a, b] = [Number(theirs), Number(ours)];
  return a === b || (places !== undefined && (Math.abs(a - b) <= 1.001 * 10 ** -places || isClose(a, b, 1e-14)));
}

/** How the answers differ, or undefined where they agree. */
export function disagreement(theirs: Answer, ours: Answer): string | undefined {
  const shown = (value: unknown): string => JSON.stringify(value ?? 'none').slice(0, 400);
  const exact = theirs.columns !== undefined;
  const width = Math.max(theirs.columns?.length ?? 0, ours.columns?.length ?? 0);
  for (let index = 0; exact && index < width; index++) {
    const [expected, got] = [theirs.columns[index], ours.columns?.[index]];
    if (String(expected) !== String(got)) return `its column ${shown(expected)} is our ${shown(got)}`;
  }
  const sameRow = (a: readonly Cell[], b: readonly Cell[]): boolean =>
    a.length === b.length && a.every((value, index) => sameCell(value, b[index], exact));
  const { missing, extra } = rowDifference(theirs.rows, ours.rows, false, sameRow);
  if (missing.length + extra.length === 0) return undefined;
  return `${missing.length} rows only it has, such as ${shown(missing[0])}; ${extra.length} only we have, such as ${shown(extra[0])}`;
}

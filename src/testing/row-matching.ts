/** Pairs up the rows of two results. Only floating-point numbers may differ, and only within a tolerance. */
import type { Datum } from '../core/datum.ts';
import { isFloating } from '../core/type-traits.ts';
import type { DataType, StructType } from '../core/types.ts';

export interface Tolerance {
  readonly rtol: number;
  readonly atol: number;
}

/** A row as text in which each floating-point number is a gap, and the numbers of those gaps. */
interface Fingerprint {
  readonly index: number;
  readonly exact: string;
  readonly numbers: readonly number[];
}

/** The positions of the rows that have no partner on the other side. */
export interface Unmatched {
  readonly actual: number[];
  readonly expected: number[];
}

function exactText(value: Datum, type: DataType, numbers: number[]): string {
  if (value === null) return 'null';
  if (isFloating(type) && Number.isFinite(value)) {
    numbers.push(value as number);
    return '~';
  }
  const parts = value as readonly Datum[];
  switch (type.kind) {
    case 'array':
      return `[${parts.map((element) => exactText(element, type.elementType, numbers))}]`;
    case 'struct':
      return `{${parts.map((field, at) => exactText(field, type.fields[at].dataType, numbers))}}`;
    case 'map': {
      const keyed = (parts as Datum[][]).map(([key, item]) => {
        const inKey: number[] = [];
        return [`${exactText(key, type.keyType, inKey)}${inKey}`, item] as const;
      });
      keyed.sort(([a], [b]) => (a < b ? -1 : 1));
      return `{${keyed.map(([key, item]) => `${key}:${exactText(item, type.valueType, numbers)}`)}}`;
    }
    default:
      return JSON.stringify(value instanceof Uint8Array ? [...value] : String(value));
  }
}

function fingerprints(rows: readonly Datum[][], schema: StructType): Fingerprint[] {
  return rows.map((row, index) => {
    const numbers: number[] = [];
    return { index, exact: exactText(row, schema, numbers), numbers };
  });
}

function isClose(actual: number, expected: number, { rtol, atol }: Tolerance): boolean {
  return Math.abs(actual - expected) <= atol + rtol * Math.abs(expected);
}

function agree(actual: Fingerprint | undefined, expected: Fingerprint | undefined, tolerance: Tolerance): boolean {
  if (!actual || !expected || actual.exact !== expected.exact) return false;
  return actual.numbers.every((number, at) => isClose(number, expected.numbers[at], tolerance));
}

function byContent(a: Fingerprint, b: Fingerprint): number {
  if (a.exact !== b.exact) return a.exact < b.exact ? -1 : 1;
  const at = a.numbers.findIndex((number, index) => number !== b.numbers[index]);
  return at < 0 ? 0 : a.numbers[at] - b.numbers[at];
}

/** Noise in one number can upset the sort order, so a row looks for its partner among all whose first number is near. */
function matchInAnyOrder(actual: Fingerprint[], expected: Fingerprint[], tolerance: Tolerance): Unmatched {
  const free: (Fingerprint | undefined)[] = expected.sort(byContent);
  const passed: number[] = [];
  const extra: number[] = [];
  let start = 0;
  for (const row of actual.sort(byContent)) {
    const isNear = (other: Fingerprint): boolean =>
      other.exact === row.exact && (row.numbers.length === 0 || isClose(row.numbers[0], other.numbers[0], tolerance));
    for (; start < free.length; start++) {
      const other = free[start];
      if (other && (isNear(other) || byContent(other, row) > 0)) break;
      if (other) passed.push(other.index);
    }
    let at = start;
    while (at < free.length && (!free[at] || (isNear(free[at]!) && !agree(row, free[at], tolerance)))) at++;
    if (agree(row, free[at], tolerance)) free[at] = undefined;
    else extra.push(row.index);
  }
  return { actual: extra, expected: [...passed, ...free.slice(start).flatMap((row) => row?.index ?? [])] };
}

export function unmatchedRows(
  schema: StructType,
  [actualRows, expectedRows]: readonly (readonly Datum[][])[],
  tolerance: Tolerance,
  ordered: boolean,
): Unmatched {
  const [actual, expected] = [fingerprints(actualRows, schema), fingerprints(expectedRows, schema)];
  if (!ordered) return matchInAnyOrder(actual, expected, tolerance);
  const differs = (index: number): boolean => !agree(actual[index], expected[index], tolerance);
  return { actual: [...actual.keys()].filter(differs), expected: [...expected.keys()].filter(differs) };
}

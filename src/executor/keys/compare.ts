import type { Decimal } from '../../core/values/decimal.ts';
import { partsOf, RANK, rankOf } from './shape.ts';

/** As in Spark, NaN equals itself and is greater than any other number. */
function compareNumbers(a: number | bigint, b: number | bigint): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function compareLists(a: ArrayLike<unknown>, b: ArrayLike<unknown>): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const order = compareKeys(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

function compareMixed(a: unknown, b: unknown): number {
  const rank = rankOf(a);
  const difference = rank - rankOf(b);
  if (difference !== 0 || rank <= RANK.null) return difference;
  if (rank === RANK.boolean) return Number(a) - Number(b);
  if (rank === RANK.number) return compareNumbers(a as number, b as number);
  if (rank === RANK.decimal) return (a as Decimal).compare(b as Decimal);
  const [first, second] = [partsOf(a, rank), partsOf(b, rank)];
  if (rank < RANK.map) return compareLists(first, second);
  return compareLists(Array.from(first).sort(compareKeys), Array.from(second).sort(compareKeys));
}

/**
 * A total order over all keys, by value: 0 means that they are one key. Strings compare by UTF-16 code unit, as on
 * the JVM, and arrays element by element.
 */
export function compareKeys(a: unknown, b: unknown): number {
  if (typeof a === 'string' && typeof b === 'string') return a < b ? -1 : a === b ? 0 : 1;
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  return Array.isArray(a) && Array.isArray(b) ? compareLists(a, b) : compareMixed(a, b);
}

import type { FixedVector } from '../core/batch/batch.ts';
import { wordsOf } from '../core/batch/layout.ts';

/** Reads 64-bit values, or with a stride of 2 decimals, as numbers. One that is no safe integer comes as NaN. */
export function safeIntegers({ values }: FixedVector, stride: 1 | 2 = 1): (row: number) => number {
  const words = wordsOf(values);
  return (row) => {
    const at = 2 * stride * row;
    const high = words[at + 1];
    if (stride === 2 && (words[at + 2] !== high >> 31 || words[at + 3] !== high >> 31)) return Number.NaN;
    return Math.abs(high) < 2 ** 21 ? high * 2 ** 32 + (words[at] >>> 0) : Number.NaN;
  };
}

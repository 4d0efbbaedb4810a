/** Bitmaps of 32,768 bits, for counting distinct integers bucket by bucket. */
import { SparkError } from '../../core/errors.ts';
import { ArrayType, BIGINT, BINARY } from '../../core/types.ts';
import { type Expected, exactly } from '../coercion/type-class.ts';
import { aggregate, type Definition, scalar } from '../definition.ts';
import { listSql } from './collections.ts';

const BYTES = 4096;
const BITS = BYTES * 8;

function setBit(bitmap: Uint8Array, position: bigint): void {
  if (position < 0n || position >= BITS) {
    throw new SparkError(
      'INVALID_BITMAP_POSITION',
      `A bitmap has the positions 0 to ${BITS - 1}, and not ${position}.`,
    );
  }
  bitmap[Number(position) >> 3] |= 1 << (Number(position) & 7);
}

function merging(combine: (a: number, b: number) => number): (bitmap: Uint8Array, other: Uint8Array) => void {
  return (bitmap, other) => {
    for (let i = 0; i < BYTES; i++) bitmap[i] = combine(bitmap[i], other[i] ?? 0);
  };
}

function bitmapOf<T>(
  name: string,
  doc: string,
  col: Expected,
  fill: number,
  add: (bitmap: Uint8Array, value: T) => void,
) {
  const build = (values: readonly T[] | null): Uint8Array => {
    const bitmap = new Uint8Array(BYTES).fill(fill);
    for (const value of values ?? []) add(bitmap, value);
    return bitmap;
  };
  return aggregate({
    name,
    doc,
    args: { col },
    returns: BINARY,
    nullable: false,
    sql: ([value], emit) => {
      const values = emit.operand(listSql(value, emit, { distinct: true }), new ArrayType(value.type));
      return emit.js([values], BINARY, build, { nulls: true });
    },
  });
}

export const bitmaps: readonly Definition[] = [
  scalar({
    name: 'bitmap_bucket_number',
    doc: 'The number of the bitmap that holds this integer.',
    args: { col: BIGINT },
    returns: BIGINT,
    sql: ([n]) => `(CASE WHEN ${n} > 0 THEN 1 + (${n} - 1) // ${BITS} ELSE ${n} // ${BITS} END)`,
  }),
  scalar({
    name: 'bitmap_bit_position',
    doc: 'The position of this integer in its bitmap.',
    args: { col: BIGINT },
    returns: BIGINT,
    sql: ([n]) => `(CASE WHEN ${n} > 0 THEN (${n} - 1) % ${BITS} ELSE abs(${n} % ${BITS}) END)`,
  }),
  scalar({
    name: 'bitmap_count',
    doc: 'The number of bits that are set in the bitmap.',
    args: { col: exactly(BINARY) },
    returns: BIGINT,
    // DuckDB has no empty bit string.
    sql: ([bitmap]) => `bit_count(CAST(${bitmap} || unhex('00') AS BIT))`,
  }),
  bitmapOf('bitmap_construct_agg', 'A bitmap with the bits at these positions set.', BIGINT, 0, setBit),
  bitmapOf(
    'bitmap_or_agg',
    'The union of the bitmaps.',
    exactly(BINARY),
    0,
    merging((a, b) => a | b),
  ),
  bitmapOf(
    'bitmap_and_agg',
    'The intersection of the bitmaps.',
    exactly(BINARY),
    0xff,
    merging((a, b) => a & b),
  ),
];

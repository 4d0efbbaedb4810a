import type { StructType } from '../types.ts';

/**
 * A run of rows, by column. The buffers have Arrow's layout, so that they move between DuckDB, the executors and
 * Spark by copying bytes, with no JavaScript value made on the way.
 */
export interface Batch {
  readonly schema: StructType;
  readonly length: number;
  readonly columns: readonly Vector[];
}

/** Bit `i`, least significant first, is set where row `i` is not null. `null` means that no row is null. */
export type Validity = Uint8Array | null;

export type FixedValues =
  Uint8Array | Int8Array | Int16Array | Int32Array | BigInt64Array | Float32Array | Float64Array;

/**
 * Numbers, dates, timestamps and ANSI intervals, as their `Datum`. A boolean, and a void, takes one byte. A decimal
 * takes two elements of a `BigInt64Array`, the low half first.
 */
export interface FixedVector {
  readonly layout: 'fixed';
  readonly validity: Validity;
  readonly values: FixedValues;
}

/** Strings (UTF-8) and binaries. Row `i` spans `offsets[i]` to `offsets[i + 1]`. */
export interface BytesVector {
  readonly layout: 'bytes';
  readonly validity: Validity;
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
}

/** Arrays, and maps as lists of key and value structs. */
export interface ListVector {
  readonly layout: 'list';
  readonly validity: Validity;
  readonly offsets: Int32Array;
  readonly elements: Vector;
}

/** Structs, and the parts of variants and calendar intervals in the order of their `Datum`. */
export interface StructVector {
  readonly layout: 'struct';
  readonly validity: Validity;
  readonly fields: readonly Vector[];
}

export type Vector = FixedVector | BytesVector | ListVector | StructVector;

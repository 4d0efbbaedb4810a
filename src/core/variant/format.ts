/** The constants of the Parquet variant encoding. A value's first byte holds its basic type and six further bits. */
import type { Datum } from '../datum.ts';
import type { DataType } from '../types.ts';

export const VERSION = 1;

export const BASIC = { primitive: 0, shortString: 1, object: 2, array: 3 } as const;

export const PRIMITIVE = {
  null: 0,
  true: 1,
  false: 2,
  int8: 3,
  int16: 4,
  int32: 5,
  int64: 6,
  double: 7,
  decimal4: 8,
  decimal8: 9,
  decimal16: 10,
  date: 11,
  timestamp: 12,
  timestampNtz: 13,
  float: 14,
  binary: 15,
  string: 16,
} as const;

export const LONGEST_SHORT_STRING = 63;

export type VariantDatum = readonly [value: Uint8Array, metadata: Uint8Array];

/** A value that is neither an object nor an array, with the Spark type that it has. */
export interface VariantScalar {
  readonly type: DataType;
  readonly datum: Datum;
}

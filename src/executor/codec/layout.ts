/**
 * The format of a block of records: a version byte, three spare bytes, the length of the header, the header as JSON,
 * and then buffers, each aligned to 8 bytes. Records are stored by column, so that most of the work is copying bytes.
 */

export const FORMAT_VERSION = 1;
export const PREFIX_BYTES = 8;

/** Where a buffer lies after the header, in bytes. */
export type Extent = readonly [start: number, length: number];

export const TYPED_ARRAYS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

export type TypedArrayName = keyof typeof TYPED_ARRAYS | 'Buffer';

/** How one column is stored. `offsets` are 32-bit positions, one more than there are values. */
export type Layout =
  | { readonly kind: 'null' | 'undefined' }
  | { readonly kind: 'boolean' | 'int' | 'double' | 'long'; readonly values: Extent }
  | { readonly kind: 'text'; readonly wide: boolean; readonly offsets: Extent; readonly units: Extent }
  | { readonly kind: 'typed'; readonly type: TypedArrayName; readonly offsets: Extent; readonly bytes: Extent }
  /** Arrays of one length, by position. */
  | { readonly kind: 'tuple'; readonly items: readonly Layout[] }
  | { readonly kind: 'list'; readonly offsets: Extent; readonly elements: Layout }
  /** Plain objects with the same keys. */
  | { readonly kind: 'struct'; readonly names: readonly string[]; readonly fields: readonly Layout[] }
  /** Values that one of the `CONVERSIONS` turns into simpler ones. */
  | { readonly kind: 'converted'; readonly name: string; readonly parts: Layout }
  /** Values of several kinds. Each takes the next value of the member that its tag names. */
  | { readonly kind: 'union'; readonly tags: Extent; readonly members: readonly (readonly [number, Layout])[] }
  /** Whatever else can travel in a closure, such as instances of the user's classes. */
  | { readonly kind: 'captured'; readonly bytes: Extent };

export interface Header {
  readonly count: number;
  readonly layout: Layout;
}

export function aligned(position: number): number {
  return Math.ceil(position / 8) * 8;
}

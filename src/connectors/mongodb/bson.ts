/** Walks BSON where it lies. An element is a type byte, a name that ends in zero, and a value. */
import { internalError } from '../../core/errors.ts';

export const DOUBLE = 1;
export const STRING = 2;
export const DOCUMENT = 3;
export const ARRAY = 4;
export const BINARY = 5;
export const UNDEFINED = 6;
export const OBJECT_ID = 7;
export const BOOLEAN = 8;
export const DATE = 9;
export const NULL = 10;
const REGEX = 11;
export const INT = 16;
export const LONG = 18;
export const DECIMAL = 19;

/** By type: the size of a value, or, where it starts with a length, minus one less what that length leaves out. */
const SIZES = new Int8Array(256);
SIZES.set([0, 8, -5, -1, -1, -6, 0, 12, 1, 8, 0, 0, -17, -5, -5, -1, 4, 8, 8, 16]);

export function int32(bytes: Buffer, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

/** A 64-bit integer, which is exact only if it is safe. */
export function int64(bytes: Buffer, at: number): number {
  return int32(bytes, at + 4) * 2 ** 32 + (int32(bytes, at) >>> 0);
}

/** The position after the zero that ends a name. */
export function pastName(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at]) at++;
  return at + 1;
}

export function pastValue(type: number, bytes: Buffer, at: number): number {
  const size = SIZES[type];
  if (size < 0) return at + int32(bytes, at) - size - 1;
  return type === REGEX ? pastName(bytes, pastName(bytes, at)) : at + size;
}

/** Finds what belongs to a field's name. Documents mostly repeat one order of fields, so that is tried first. */
export class FieldFinder<T> {
  readonly #make: (name: string) => T;
  readonly #recent: { readonly name: Buffer; readonly field: T }[] = [];
  readonly #known = new Map<string, { readonly name: Buffer; readonly field: T }>();

  constructor(make: (name: string) => T) {
    this.#make = make;
  }

  /** The name spans `start` up to `end`, with its zero, and is the document's `position`th. */
  find(position: number, bytes: Buffer, start: number, end: number): T {
    const guess = this.#recent[position];
    if (guess?.name.length === end - start) {
      const { name } = guess;
      let at = start;
      while (at < end && bytes[at] === name[at - start]) at++;
      if (at === end) return guess.field;
    }
    const text = bytes.toString('utf8', start, end - 1);
    if (!this.#known.has(text)) this.#known.set(text, { name: Buffer.from(`${text}\0`), field: this.#make(text) });
    this.#recent[position] = this.#known.get(text)!;
    return this.#recent[position].field;
  }
}

const DECIMAL_BIAS = 6176;

/** The digits of a Decimal128 as a safe integer, or NaN where they are more, or it is no number. */
export function shortCoefficient(bytes: Buffer, at: number): number {
  const top = int32(bytes, at + 12);
  const isShort =
    (top & 0x60000000) !== 0x60000000 &&
    (top & 0x1ffff) === 0 &&
    int32(bytes, at + 8) === 0 &&
    int32(bytes, at + 4) >>> 21 === 0;
  return isShort ? (top < 0 ? -1 : 1) * int64(bytes, at) : Number.NaN;
}

/** The digits after the point of a Decimal128 that has a `shortCoefficient`. */
export function decimalScale(bytes: Buffer, at: number): number {
  return DECIMAL_BIAS - ((int32(bytes, at + 12) >> 17) & 0x3fff);
}

/** The Decimal128 of a safe unscaled value. */
export function shortDecimal(unscaled: number, scale: number): Buffer {
  const bytes = Buffer.allocUnsafe(16);
  bytes.writeInt32LE(Math.abs(unscaled) | 0, 0);
  bytes.writeInt32LE(Math.floor(Math.abs(unscaled) / 2 ** 32), 4);
  bytes.writeInt32LE(0, 8);
  bytes.writeInt32LE(((DECIMAL_BIAS - scale) << 17) | (unscaled < 0 ? 1 << 31 : 0), 12);
  return bytes;
}

/** Documents that lie in one buffer. */
export interface Reply {
  readonly bytes: Buffer;
  readonly starts: readonly number[];
}

function fieldAt(bytes: Buffer, start: number, names: RegExp): number {
  for (let at = start + 4; bytes[at]; ) {
    const value = pastName(bytes, at + 1);
    if (names.test(bytes.toString('latin1', at + 1, value - 1))) return value;
    at = pastValue(bytes[at], bytes, value);
  }
  throw internalError('The reply of MongoDB holds no documents.');
}

/** Finds the documents in the server's answer to `aggregate` or `getMore`. */
export function replyOf(bytes: Buffer): Reply {
  const starts: number[] = [];
  for (let at = fieldAt(bytes, fieldAt(bytes, 0, /^cursor$/), /^(first|next)Batch$/) + 4; bytes[at]; ) {
    at = pastName(bytes, at + 1);
    starts.push(at);
    at += int32(bytes, at);
  }
  return { bytes, starts };
}

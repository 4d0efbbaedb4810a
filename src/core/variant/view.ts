/** Reads the variant encoding in place. */
import type { Datum } from '../datum.ts';
import { notImplemented, SparkError } from '../errors.ts';
import {
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DecimalType,
  DOUBLE,
  FLOAT,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  VOID,
} from '../types.ts';
import { Decimal } from '../values/decimal.ts';
import { BASIC, PRIMITIVE, type VariantDatum, type VariantScalar, VERSION } from './format.ts';

const DEEPEST = 2000;

function malformed(): SparkError {
  return new SparkError('MALFORMED_VARIANT', 'The bytes are not a variant in the Parquet encoding.');
}

function slice(bytes: Uint8Array, at: number, length: number): Buffer {
  if (length < 0 || at + length > bytes.length) throw malformed();
  return Buffer.from(bytes.buffer, bytes.byteOffset + at, length);
}

/** A short ASCII text, such as most keys, is quicker to spell out than to decode. */
function textAt(bytes: Uint8Array, at: number, length: number): string {
  let text = '';
  while (length <= 12 && text.length < length && bytes[at + text.length] < 0x80)
    text += String.fromCharCode(bytes[at + text.length]);
  return text.length === length ? text : slice(bytes, at, length).toString();
}

function unsigned(bytes: Uint8Array, at: number, width: number): number {
  if (at + width > bytes.length) throw malformed();
  let value = 0;
  for (let i = width - 1; i >= 0; i--) value = value * 256 + bytes[at + i];
  return value;
}

function signed(bytes: Uint8Array, at: number, width: number): bigint {
  if (width <= 4) return BigInt((unsigned(bytes, at, width) << (32 - 8 * width)) >> (32 - 8 * width));
  return (signed(bytes, at + 4, width - 4) << 32n) + BigInt(unsigned(bytes, at, 4));
}

/** Spark reads a decimal without the zeros at its end. */
function decimalScalar(stored: bigint, storedScale: number): VariantScalar {
  let [unscaled, scale] = [stored, storedScale];
  for (; scale > 0 && unscaled % 10n === 0n; scale--) unscaled /= 10n;
  return { type: new DecimalType(new Decimal(unscaled, scale).precision, scale), datum: unscaled };
}

export class VariantView {
  readonly #value: Uint8Array;
  readonly #metadata: Uint8Array;
  readonly #at: number;
  readonly #depth: number;
  readonly #basic: number;
  readonly #info: number;

  private constructor(value: Uint8Array, metadata: Uint8Array, at: number, depth: number) {
    if (at >= value.length || depth > DEEPEST) throw malformed();
    this.#value = value;
    this.#metadata = metadata;
    this.#at = at;
    this.#depth = depth;
    this.#basic = value[at] & 3;
    this.#info = value[at] >> 2;
  }

  static of(datum: Datum): VariantView {
    const [value, metadata] = datum as VariantDatum;
    if ((metadata[0] & 0xf) !== VERSION) throw malformed();
    return new VariantView(value, metadata, 0, 0);
  }

  get isObject(): boolean {
    return this.#basic === BASIC.object;
  }

  get isArray(): boolean {
    return this.#basic === BASIC.array;
  }

  /** The number of an object's fields or an array's elements. */
  get size(): number {
    const size = unsigned(this.#value, this.#at + 1, this.#sizeWidth);
    if (size > this.#value.length) throw malformed();
    return size;
  }

  get #sizeWidth(): number {
    return this.#info & (this.isObject ? 16 : 4) ? 4 : 1;
  }

  get #idWidth(): number {
    return this.isObject ? ((this.#info >> 2) & 3) + 1 : 0;
  }

  keyAt(index: number): string {
    const metadata = this.#metadata;
    const id = unsigned(this.#value, this.#at + 1 + this.#sizeWidth + index * this.#idWidth, this.#idWidth);
    const width = (metadata[0] >> 6) + 1;
    const strings = 1 + (unsigned(metadata, 1, width) + 2) * width;
    const start = unsigned(metadata, 1 + (id + 1) * width, width);
    return textAt(metadata, strings + start, unsigned(metadata, 1 + (id + 2) * width, width) - start);
  }

  childAt(index: number): VariantView {
    const { size } = this;
    const width = (this.#info & 3) + 1;
    const offsets = this.#at + 1 + this.#sizeWidth + size * this.#idWidth;
    const at = offsets + (size + 1) * width + unsigned(this.#value, offsets + index * width, width);
    return new VariantView(this.#value, this.#metadata, at, this.#depth + 1);
  }

  /** An object's field or an array's element, where there is one. */
  child(step: string | number): VariantView | undefined {
    if (typeof step === 'number') return this.isArray && step < this.size ? this.childAt(step) : undefined;
    for (let i = 0, size = this.isObject ? this.size : 0; i < size; i++)
      if (this.keyAt(i) === step) return this.childAt(i);
    return undefined;
  }

  /** Maps an object's fields, in the order of their keys, or an array's elements. */
  map<T>(each: (child: VariantView, index: number) => T): T[] {
    const results: T[] = [];
    for (let i = 0, { size } = this; i < size; i++) results.push(each(this.childAt(i), i));
    return results;
  }

  /** The value, unless it is an object or an array. */
  scalar(): VariantScalar | undefined {
    if (this.#basic === BASIC.primitive) return this.#primitive(this.#value, this.#at + 1);
    if (this.#basic !== BASIC.shortString) return undefined;
    return { type: STRING, datum: textAt(this.#value, this.#at + 1, this.#info) };
  }

  #primitive(bytes: Uint8Array, at: number): VariantScalar {
    const info = this.#info;
    const of = (type: DataType, datum: Datum): VariantScalar => ({ type, datum });
    if (info >= PRIMITIVE.int8 && info <= PRIMITIVE.int64)
      return of(BIGINT, signed(bytes, at, 1 << (info - PRIMITIVE.int8)));
    if (info >= PRIMITIVE.decimal4 && info <= PRIMITIVE.decimal16)
      return decimalScalar(signed(bytes, at + 1, 4 << (info - PRIMITIVE.decimal4)), bytes[at]);
    switch (info) {
      case PRIMITIVE.null:
        return of(VOID, null);
      case PRIMITIVE.true:
      case PRIMITIVE.false:
        return of(BOOLEAN, info === PRIMITIVE.true);
      case PRIMITIVE.double:
        return of(DOUBLE, slice(bytes, at, 8).readDoubleLE());
      case PRIMITIVE.float:
        return of(FLOAT, slice(bytes, at, 4).readFloatLE());
      case PRIMITIVE.date:
        return of(DATE, Number(signed(bytes, at, 4)));
      case PRIMITIVE.timestamp:
        return of(TIMESTAMP, signed(bytes, at, 8));
      case PRIMITIVE.timestampNtz:
        return of(TIMESTAMP_NTZ, signed(bytes, at, 8));
      case PRIMITIVE.binary:
        return of(BINARY, slice(bytes, at + 4, unsigned(bytes, at, 4)));
      case PRIMITIVE.string:
        return of(STRING, textAt(bytes, at + 4, unsigned(bytes, at, 4)));
      default:
        throw notImplemented(`A variant's primitive type ${info}`);
    }
  }
}

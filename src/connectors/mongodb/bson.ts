/** Walks BSON where it lies. An element is a type byte, a name that ends in zero, and a value. */
import { type Driver, EXACT_VALUES } from './target.ts';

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

export function decimalTextAt({ Decimal128 }: Driver, bytes: Buffer, at: number): string {
  return new Decimal128(bytes.subarray(at, at + 16)).toString();
}

/** A value as Extended JSON, in the relaxed form but for the numbers that it would round. */
export function jsonAt({ BSON }: Driver, type: number, bytes: Buffer, at: number): string {
  const value = bytes.subarray(at, pastValue(type, bytes, at));
  const document = Buffer.concat([Buffer.of(0, 0, 0, 0, type, 0x76, 0), value, Buffer.of(0)]);
  document.writeInt32LE(document.length);
  const canonical = BSON.EJSON.serialize(BSON.deserialize(document, EXACT_VALUES), { relaxed: false });
  return relaxed(canonical.v);
}

function relaxed(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(relaxed).join(', ')}]`;
  const entries = Object.entries(value);
  const [key, inner] = entries.length === 1 ? entries[0] : [];
  if (/^\$number(Int|Long|Double)$/.test(key ?? '') && Number.isFinite(Number(inner))) return inner;
  if (key === '$date') {
    const text = new Date(Number(inner.$numberLong)).toJSON();
    return /^\d{4}-/.test(text) ? `{"$date": "${text}"}` : JSON.stringify(value);
  }
  return `{${entries.map(([name, each]) => `${JSON.stringify(name)}: ${relaxed(each)}`).join(', ')}}`;
}

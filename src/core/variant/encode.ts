/** Writes the variant encoding. */
import { fitsLong } from '../datetime/calendar.ts';
import type { Datum } from '../datum.ts';
import { SparkError } from '../errors.ts';
import { type Json, JsonNumber } from '../json/tree.ts';
import { type DataType, MAX_PRECISION } from '../types.ts';
import { Decimal } from '../values/decimal.ts';
import { BASIC, LONGEST_SHORT_STRING, PRIMITIVE, type VariantDatum, VERSION } from './format.ts';
import { VariantView } from './view.ts';

const LARGEST = 128 * 1024 * 1024;
const SCRATCH = Buffer.alloc(4096);
/** Up to this many keys, characters or members, a plain loop beats a `Map`, a native call or a sort. */
const FEW = 24;

/** The rows of a column mostly have the same keys, and so the same metadata. */
let latest: { keys: readonly string[]; metadata: Uint8Array } | undefined;

function widthOf(value: number): number {
  return value < 0x100 ? 1 : value < 0x10000 ? 2 : value < 0x1000000 ? 3 : 4;
}

class Encoder {
  #bytes = SCRATCH;
  #end = 0;
  readonly #keys: string[] = [];
  #keyIds: Map<string, number> | undefined;

  finish(): VariantDatum {
    const value = this.#cut();
    const keys = this.#keys;
    if (latest?.keys.length === keys.length && latest.keys.every((key, i) => key === keys[i]))
      return [value, latest.metadata];
    const metadata = this.#metadata(keys);
    if (metadata.length <= SCRATCH.length) latest = { keys, metadata };
    return [value, metadata];
  }

  #metadata(keys: readonly string[]): Uint8Array {
    const lengths = keys.map((key) => Buffer.byteLength(key));
    const total = lengths.reduce((sum, length) => sum + length, 0);
    const width = widthOf(Math.max(total, keys.length));
    this.#integer(VERSION | ((width - 1) << 6), 1);
    this.#integer(keys.length, width);
    let offset = 0;
    for (const length of [0, ...lengths]) {
      offset += length;
      this.#integer(offset, width);
    }
    this.#text(keys.join(''), total);
    return this.#cut();
  }

  json(json: Json): void {
    if (json === null) this.#primitive(PRIMITIVE.null);
    else if (typeof json === 'boolean') this.#primitive(json ? PRIMITIVE.true : PRIMITIVE.false);
    else if (typeof json === 'string') this.#string(json);
    else if (json instanceof JsonNumber) this.#number(json);
    else if (Array.isArray(json)) this.#container(json.length, undefined, (i) => this.json(json[i]));
    else this.#container(json.keys.length, json.keys, (i) => this.json(json.values[i]));
  }

  view(view: VariantView): void {
    const scalar = view.scalar();
    if (scalar) this.datum(scalar.datum, scalar.type);
    else
      this.#container(view.size, view.isObject ? view.map((_, i) => view.keyAt(i)) : undefined, (i) =>
        this.view(view.childAt(i)),
      );
  }

  datum(datum: Datum, type: DataType): void {
    const parts = datum as readonly Datum[];
    const entries = datum as readonly (readonly [string, Datum])[];
    if (datum === null || type.kind === 'boolean' || type.kind === 'string') this.json(datum as Json);
    else if (type.kind === 'variant') this.view(VariantView.of(datum));
    else if (type.kind === 'array')
      this.#container(parts.length, undefined, (i) => this.datum(parts[i], type.elementType));
    else if (type.kind === 'struct')
      this.#container(type.fields.length, type.fieldNames(), (i) => this.datum(parts[i], type.fields[i].dataType));
    else if (type.kind === 'map')
      this.#container(
        entries.length,
        entries.map(([key]) => key),
        (i) => this.datum(entries[i][1], type.valueType),
      );
    else if (datum instanceof Uint8Array) this.#binary(datum);
    else this.#numeric(datum as number | bigint, type);
  }

  #numeric(value: number | bigint, type: DataType): void {
    if (type.kind === 'decimal') this.#decimal(new Decimal(value as bigint, type.scale));
    else if (type.kind === 'double' || type.kind === 'float') this.#floating(value as number, type.kind);
    else if (type.kind === 'date') this.#fixed(PRIMITIVE.date, value, 4);
    else if (type.kind === 'timestamp') this.#fixed(PRIMITIVE.timestamp, value, 8);
    else if (type.kind === 'timestamp_ntz') this.#fixed(PRIMITIVE.timestampNtz, value, 8);
    else this.#whole(value);
  }

  /** A number stays exact unless it has an exponent or more digits than a decimal. */
  #number({ text, whole }: JsonNumber): void {
    if (whole && (text.length < 10 || fitsLong(BigInt(text)))) {
      this.#whole(text.length < 10 ? Number(text) : BigInt(text));
      return;
    }
    if (text.length <= 10 && /^-?\d+\.\d+$/.test(text)) {
      this.#fixed(PRIMITIVE.decimal4, text.length - text.indexOf('.') - 1, 1);
      this.#integer(Number(text.replace('.', '')), 4);
      return;
    }
    const decimal = /^[-\d.]+$/.test(text) ? new Decimal(text) : undefined;
    if (decimal && decimal.precision <= MAX_PRECISION) this.#decimal(decimal);
    else this.#floating(Number(text), 'double');
  }

  #whole(value: number | bigint): void {
    const size = Math.abs(Number(value) + 0.5);
    const step = size < 0x80 ? 0 : size < 0x8000 ? 1 : size < 0x80000000 ? 2 : 3;
    this.#fixed(PRIMITIVE.int8 + step, value, 1 << step);
  }

  #decimal({ unscaled, scale, precision }: Decimal): void {
    const step = precision <= 9 ? 0 : precision <= 18 ? 1 : 2;
    this.#fixed(PRIMITIVE.decimal4 + step, scale, 1);
    this.#integer(unscaled, 4 << step);
  }

  #floating(value: number, kind: 'double' | 'float'): void {
    this.#primitive(PRIMITIVE[kind]);
    const at = this.#reserve(kind === 'double' ? 8 : 4);
    if (kind === 'double') this.#bytes.writeDoubleLE(value, at);
    else this.#bytes.writeFloatLE(value, at);
  }

  #string(text: string): void {
    if (text.length <= FEW && this.#shortAscii(text)) return;
    const length = Buffer.byteLength(text);
    if (length > LONGEST_SHORT_STRING) this.#fixed(PRIMITIVE.string, length, 4);
    else this.#integer((length << 2) | BASIC.shortString, 1);
    this.#text(text, length);
  }

  #shortAscii(text: string): boolean {
    for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return false;
    const at = this.#reserve(text.length + 1);
    this.#bytes[at] = (text.length << 2) | BASIC.shortString;
    for (let i = 0; i < text.length; i++) this.#bytes[at + 1 + i] = text.charCodeAt(i);
    return true;
  }

  #binary(bytes: Uint8Array): void {
    this.#fixed(PRIMITIVE.binary, bytes.length, 4);
    const at = this.#reserve(bytes.length);
    this.#bytes.set(bytes, at);
  }

  /** An object where there are `keys`, or else an array. The header's size is known last, so the data is moved up. */
  #container(size: number, keys: readonly string[] | undefined, write: (index: number) => void): void {
    const start = this.#end;
    const members: { key: string; id: number; offset: number }[] = [];
    for (let i = 0; i < size; i++) {
      members.push({ key: keys?.[i] ?? '', id: keys ? this.#keyId(keys[i]) : 0, offset: this.#end - start });
      write(i);
    }
    if (keys) sortByKey(members);
    const length = this.#end - start;
    const [sizeWidth, width] = [size > 0xff ? 4 : 1, widthOf(length)];
    const idWidth = keys ? widthOf(members.reduce((most, { id }) => Math.max(most, id), 0)) : 0;
    const headerLength = 1 + sizeWidth + size * idWidth + (size + 1) * width;
    this.#reserve(headerLength);
    this.#bytes.copyWithin(start + headerLength, start, start + length);
    this.#end = start;
    const large = Number(sizeWidth === 4);
    const info = (keys ? (large << 4) | ((idWidth - 1) << 2) : large << 2) | (width - 1);
    this.#integer((info << 2) | (keys ? BASIC.object : BASIC.array), 1);
    this.#integer(size, sizeWidth);
    for (const { id } of members) this.#integer(id, idWidth);
    for (const { offset } of members) this.#integer(offset, width);
    this.#integer(length, width);
    this.#end += length;
  }

  #keyId(key: string): number {
    if (this.#keys.length > FEW) this.#keyIds ??= new Map(this.#keys.map((known, id) => [known, id]));
    const id = this.#keyIds ? (this.#keyIds.get(key) ?? -1) : this.#keys.indexOf(key);
    if (id >= 0) return id;
    this.#keyIds?.set(key, this.#keys.length);
    return this.#keys.push(key) - 1;
  }

  #primitive(id: number): void {
    this.#integer(id << 2, 1);
  }

  #fixed(id: number, value: number | bigint, width: number): void {
    this.#primitive(id);
    this.#integer(value, width);
  }

  #integer(value: number | bigint, width: number): void {
    const at = this.#reserve(width);
    if (width <= 4) for (let i = 0, bits = Number(value); i < width; i++) this.#bytes[at + i] = bits >> (8 * i);
    else
      for (let i = 0; i < width; i += 8)
        this.#bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value) >> BigInt(8 * i)), at + i);
  }

  #text(text: string, length: number): void {
    const at = this.#reserve(length);
    this.#bytes.write(text, at);
  }

  /** Makes room at the end, and gives where that begins. */
  #reserve(length: number): number {
    const at = this.#end;
    this.#end += length;
    if (this.#end > LARGEST) throw new SparkError('VARIANT_SIZE_LIMIT', 'A variant cannot be larger than 128 MiB.');
    if (this.#end > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], this.#end * 2);
    return at;
  }

  #cut(): Uint8Array {
    const bytes = Buffer.allocUnsafe(this.#end);
    if (this.#end > 4 * FEW) this.#bytes.copy(bytes, 0, 0, this.#end);
    else for (let i = 0; i < this.#end; i++) bytes[i] = this.#bytes[i];
    this.#end = 0;
    return bytes;
  }
}

function sortByKey(members: { key: string }[]): void {
  if (members.length > FEW) members.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  for (let i = 1; i < members.length; i++) {
    const member = members[i];
    let at = i;
    for (; at > 0 && member.key < members[at - 1].key; at--) members[at] = members[at - 1];
    members[at] = member;
  }
  const repeated = members.find(({ key }, i) => i > 0 && key === members[i - 1].key);
  if (repeated)
    throw new SparkError('VARIANT_DUPLICATE_KEY', `An object of a variant has the key '${repeated.key}' twice.`);
}

function encode(write: (encoder: Encoder) => void): VariantDatum {
  const encoder = new Encoder();
  write(encoder);
  return encoder.finish();
}

/** Gives `undefined` where an object repeats a key. */
export function variantOfJson(json: Json): VariantDatum | undefined {
  try {
    return encode((encoder) => encoder.json(json));
  } catch (error) {
    if (error instanceof SparkError && error.condition === 'VARIANT_DUPLICATE_KEY') return undefined;
    throw error;
  }
}

/** Structs and maps become objects. */
export function variantOfDatum(datum: Datum, type: DataType): VariantDatum {
  return encode((encoder) => encoder.datum(datum, type));
}

/** A part of a variant as a variant of its own. */
export function variantOfView(view: VariantView): VariantDatum {
  return encode((encoder) => encoder.view(view));
}

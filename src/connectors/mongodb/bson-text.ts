/** BSON values as text. */
import { pastValue } from './bson.ts';
import { type Driver, EXACT_VALUES } from './target.ts';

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

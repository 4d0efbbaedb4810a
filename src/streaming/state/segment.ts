/**
 * Keyed state as runs of bytes. Tasks write and read them; the driver and the checkpoint only index and copy them.
 * An entry is the hash of its key (i32), its place among the keys of that hash (i32), the time of its last update
 * (f64), the size of its payload (u32), and the payload, which is empty where the entry removes the key.
 */
import { decodeRecords } from '../../executor/codec/decode.ts';
import { encodeRecords } from '../../executor/codec/encode.ts';
import { withoutCode } from '../packed.ts';

export type Segment = Buffer;

export const [HASH, ORDINAL, TIME, SIZE, PAYLOAD] = [0, 4, 8, 16, 20];
/** The ordinal of a key that the driver has not placed yet. */
export const UNPLACED = -1;

const SEGMENT_BYTES = 1 << 20;
const JSON_DEPTH = 8;
const OPENING_BRACKET = 0x5b;

export function entryEnd(segment: Segment, at: number): number {
  return at + PAYLOAD + segment.readUInt32LE(at + SIZE);
}

/** Whether JSON gives back exactly this value. */
function isJson(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== 'object' || value === null)
    return typeof value === 'string' || typeof value === 'boolean' || value === null;
  const prototype = Object.getPrototypeOf(value);
  if (depth === 0 || (prototype !== Array.prototype && prototype !== Object.prototype)) return false;
  for (const part of Array.isArray(value) ? value : Object.values(value)) if (!isJson(part, depth - 1)) return false;
  return true;
}

/** JSON text where that is exact, since a block of one record is mostly header. */
export function payloadOf(key: unknown, state: unknown, isDurable: boolean): string | Uint8Array {
  const pair = [key, state];
  if (isJson(pair, JSON_DEPTH)) return JSON.stringify(pair);
  return isDurable ? withoutCode(encodeRecords([pair])) : encodeRecords([pair]);
}

export interface StoredEntry {
  readonly hash: number;
  readonly ordinal: number;
  readonly key: unknown;
  readonly state: unknown;
}

export function* entriesOf(segments: Iterable<Segment>): Iterable<StoredEntry> {
  for (const segment of segments) {
    for (let at = 0, end = 0; at < segment.length; at = end) {
      end = entryEnd(segment, at);
      const [key, state] =
        segment[at + PAYLOAD] === OPENING_BRACKET
          ? JSON.parse(segment.toString('utf8', at + PAYLOAD, end))
          : decodeRecords(segment.subarray(at + PAYLOAD, end))[0];
      yield { hash: segment.readInt32LE(at + HASH), ordinal: segment.readInt32LE(at + ORDINAL), key, state };
    }
  }
}

/** Gathers entries into segments of a bounded size. */
export class SegmentWriter {
  readonly #done: Segment[] = [];
  #bytes = Buffer.allocUnsafeSlow(4096);
  #length = 0;

  write({ hash, ordinal }: Pick<StoredEntry, 'hash' | 'ordinal'>, time: number, payload: string | Uint8Array): void {
    const size = Buffer.byteLength(payload);
    const at = this.#claim(PAYLOAD + size);
    const bytes = this.#bytes;
    bytes.writeInt32LE(hash, at + HASH);
    bytes.writeInt32LE(ordinal, at + ORDINAL);
    bytes.writeDoubleLE(time, at + TIME);
    bytes.writeUInt32LE(size, at + SIZE);
    if (typeof payload === 'string') bytes.write(payload, at + PAYLOAD);
    else bytes.set(payload, at + PAYLOAD);
  }

  copy(segment: Segment, at: number): void {
    const end = entryEnd(segment, at);
    const target = this.#claim(end - at);
    segment.copy(this.#bytes, target, at, end);
  }

  finish(): Segment[] {
    if (this.#length > 0) this.#done.push(Buffer.from(this.#bytes.subarray(0, this.#length)));
    this.#length = 0;
    return this.#done;
  }

  #claim(size: number): number {
    if (this.#length + size > SEGMENT_BYTES) this.finish();
    const at = this.#length;
    this.#length += size;
    if (this.#length > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * this.#length);
    return at;
  }
}

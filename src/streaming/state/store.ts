/**
 * The driver's copy of a keyed state: a log of segments, and an index from the hash of a key to its live entry. Both
 * lie outside the JavaScript heap, so that not even garbage collection costs by the number of keys.
 */
import { KeyTable } from '../../executor/keys/table.ts';
import { entryEnd, HASH, ORDINAL, PAYLOAD, type Segment, SegmentWriter, TIME, UNPLACED } from './segment.ts';

const WORD = 2 ** 32;
/** What a segment costs beyond its bytes, mostly as a file of the checkpoint. */
const SEGMENT_COST = 16 << 10;
const LEAST_WASTE = 256 << 10;

export class StateStore {
  readonly #segments: Segment[] = [];
  /** Numbers each hash and ordinal. The ordinals of a hash that it knows have no gaps. */
  readonly #slots = new KeyTable();
  /** For each slot, one more than `segment * WORD + position`, or 0 where it is free. */
  #places = new Float64Array(1024);
  #liveBytes = 0;
  #cost = 0;
  /** Entries lie in the order of their times, and all before this place are dead. */
  #oldest = { segment: 0, at: 0 };

  constructor(segments: Iterable<Segment> = []) {
    for (const segment of segments) this.apply(segment);
  }

  /** Whether most of the log is dead. Rewriting it only then costs a constant amount for each update. */
  get isWasteful(): boolean {
    return this.#cost > 2 * this.#liveBytes + LEAST_WASTE;
  }

  /** Takes over a segment of changes, and writes into it the ordinals of its new keys. */
  apply(segment: Segment): void {
    const base = (this.#segments.push(segment) - 1) * WORD + 1;
    this.#cost += segment.length + SEGMENT_COST;
    for (let at = 0, end = 0; at < segment.length; at = end) {
      end = entryEnd(segment, at);
      const slot = this.#slotFor(segment, at);
      if (this.#places[slot] > 0)
        this.#visit(this.#places[slot], (old, from) => this.#count(from - entryEnd(old, from)));
      const isLive = end > at + PAYLOAD;
      this.#places[slot] = isLive ? base + at : 0;
      if (isLive) this.#count(end - at);
    }
  }

  /** The entries of all keys that have one of these hashes. */
  lookUp(hashes: Iterable<number>): Segment[] {
    const writer = new SegmentWriter();
    const copy = (segment: Segment, at: number): void => writer.copy(segment, at);
    for (const hash of hashes) {
      for (let id = hash, slot = this.#find(id); slot >= 0; id += WORD, slot = this.#find(id)) {
        if (this.#places[slot] > 0) this.#visit(this.#places[slot], copy);
      }
    }
    return writer.finish();
  }

  /** The live entries, oldest first. */
  all(): Segment[] {
    return this.#liveBefore(Infinity, { ...this.#oldest });
  }

  /** The live entries that were last updated before `time`. The caller must remove them. */
  takeExpired(time: number): Segment[] {
    return this.#liveBefore(time, this.#oldest);
  }

  #liveBefore(time: number, cursor: { segment: number; at: number }): Segment[] {
    const writer = new SegmentWriter();
    for (; cursor.segment < this.#segments.length; cursor.segment++, cursor.at = 0) {
      const segment = this.#segments[cursor.segment];
      for (; cursor.at < segment.length; cursor.at = entryEnd(segment, cursor.at)) {
        const { at } = cursor;
        const slot = this.#find(segment.readInt32LE(at + HASH) + segment.readInt32LE(at + ORDINAL) * WORD);
        if (this.#places[slot] !== cursor.segment * WORD + at + 1) continue;
        if (segment.readDoubleLE(at + TIME) >= time) return writer.finish();
        writer.copy(segment, at);
      }
    }
    return writer.finish();
  }

  #find(id: number): number {
    return this.#slots.positionOf(id, false);
  }

  #slotFor(segment: Segment, at: number): number {
    const hash = segment.readInt32LE(at + HASH);
    const wanted = segment.readInt32LE(at + ORDINAL);
    for (let ordinal = 0; ; ordinal++) {
      const slot = this.#slots.positionOf(hash + ordinal * WORD, true);
      if (slot === this.#places.length) {
        const grown = new Float64Array(2 * slot);
        grown.set(this.#places);
        this.#places = grown;
      }
      if (wanted === UNPLACED ? this.#places[slot] > 0 : ordinal < wanted) continue;
      segment.writeInt32LE(ordinal, at + ORDINAL);
      return slot;
    }
  }

  #visit(place: number, visitor: (segment: Segment, at: number) => void): void {
    visitor(this.#segments[Math.floor(place / WORD)], (place % WORD) - 1);
  }

  #count(bytes: number): void {
    this.#liveBytes += bytes;
  }
}

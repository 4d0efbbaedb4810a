import { GrowingColumn } from '../codec/columns.ts';
import { compareKeys } from './compare.ts';
import { hashKey, hashText } from './hash.ts';

const GOLDEN = 0x9e3779b1;
/** V8 makes a slice of at least this length point into its parent string. */
const SHORTEST_SLICE = 13;

/** Open addressing over pairs of a 32-bit tag and a position plus one. A position of 0 marks a free slot. */
class Slots {
  cells = new Int32Array(32);
  shift = 28;
  #used = 0;

  /** Fills a free slot. */
  claim(cell: number, tag: number, position: number): void {
    this.cells[cell] = tag;
    this.cells[cell + 1] = position + 1;
    if (++this.#used * 4 > this.cells.length) this.#grow();
  }

  #grow(): void {
    const old = this.cells;
    const cells = new Int32Array(old.length * 2);
    const shift = --this.shift;
    const mask = cells.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let cell = (Math.imul(old[from], GOLDEN) >>> shift) << 1;
      while (cells[cell + 1] !== 0) cell = (cell + 2) & mask;
      cells[cell] = old[from];
      cells[cell + 1] = old[from + 1];
    }
    this.cells = cells;
  }
}

/**
 * Numbers keys by value, in the order in which they first come. It stands in for a `Map`, which compares objects by
 * identity, holds at most 2^24 entries and is two to three times slower on the wordcount and reduce benchmarks.
 */
export class KeyTable {
  readonly keys = new GrowingColumn();
  /** The tag is the key itself, so a look-up touches one cache line. */
  readonly #integers = new Slots();
  /** The tag is the key's hash. */
  readonly #others = new Slots();

  get slotBytes(): number {
    return this.#integers.cells.byteLength + this.#others.cells.byteLength;
  }

  /** The position of a key. A new one is added at the end if `add` is set, and otherwise gives -1. */
  positionOf(key: unknown, add: boolean): number {
    if (typeof key === 'string') return this.#text(key, add);
    if (typeof key === 'number' && (key | 0) === key) return this.#integer(key | 0, key, add);
    return this.#other(key, add);
  }

  #integer(tag: number, key: number | bigint, add: boolean): number {
    const { cells, shift } = this.#integers;
    let cell = (Math.imul(tag, GOLDEN) >>> shift) << 1;
    for (; cells[cell + 1] !== 0; cell = (cell + 2) & (cells.length - 1)) {
      if (cells[cell] === tag) return cells[cell + 1] - 1;
    }
    return add ? this.#add(this.#integers, cell, tag, key) : -1;
  }

  #text(key: string, add: boolean): number {
    const tag = hashText(key);
    const { cells, shift } = this.#others;
    let cell = (Math.imul(tag, GOLDEN) >>> shift) << 1;
    for (; cells[cell + 1] !== 0; cell = (cell + 2) & (cells.length - 1)) {
      if (cells[cell] === tag && this.keys.at(cells[cell + 1] - 1) === key) return cells[cell + 1] - 1;
    }
    if (!add) return -1;
    // Joining makes a copy, so that a word does not keep alive the whole buffer that it was cut from.
    return this.#add(this.#others, cell, tag, key.length < SHORTEST_SLICE ? key : [key[0], key.slice(1)].join(''));
  }

  #other(key: unknown, add: boolean): number {
    if (typeof key === 'bigint' && BigInt.asIntN(32, key) === key) return this.#integer(Number(key), key, add);
    const tag = hashKey(key);
    const { cells, shift } = this.#others;
    let cell = (Math.imul(tag, GOLDEN) >>> shift) << 1;
    for (; cells[cell + 1] !== 0; cell = (cell + 2) & (cells.length - 1)) {
      if (cells[cell] === tag && compareKeys(this.keys.at(cells[cell + 1] - 1), key) === 0) return cells[cell + 1] - 1;
    }
    return add ? this.#add(this.#others, cell, tag, key) : -1;
  }

  #add(slots: Slots, cell: number, tag: number, key: unknown): number {
    const position = this.keys.length;
    this.keys.push(key);
    slots.claim(cell, tag, position);
    return position;
  }
}

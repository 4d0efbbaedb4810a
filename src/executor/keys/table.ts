import { GrowingColumn } from '../codec/columns.ts';
import { compareKeys } from './compare.ts';
import { hashKey } from './hash.ts';

const GOLDEN = 0x9e3779b1 | 0;
/** Three words hold this many Latin-1 characters and their number. */
const LONGEST_INLINE = 11;
/** V8 makes a slice of at least this length point into its parent string. */
const SHORTEST_SLICE = 13;

function inlineTag(first: number, second: number, third: number): number {
  const tag = (Math.imul(first, 0x85ebca6b) + second) | 0;
  return (Math.imul(tag ^ (tag >>> 15), 0xc2b2ae35) + third) | 0;
}

/**
 * Open addressing. A slot is a position plus one, where 0 marks it as free, and then either one word or three by
 * which its key is recognised.
 */
class Slots {
  cells: Int32Array;
  shift = 28;
  readonly #width: 2 | 4;
  #used = 0;

  constructor(width: 2 | 4) {
    this.#width = width;
    this.cells = new Int32Array(16 * width);
  }

  /** Takes a free slot, whose words have been written. */
  claim(cell: number, position: number): void {
    this.cells[cell] = position + 1;
    if (++this.#used * 2 * this.#width > this.cells.length) this.#grow();
  }

  #grow(): void {
    const old = this.cells;
    const width = this.#width;
    const cells = new Int32Array(old.length * 2);
    const shift = --this.shift;
    for (let from = 0; from < old.length; from += width) {
      if (old[from] === 0) continue;
      const tag = width === 2 ? old[from + 1] : inlineTag(old[from + 1], old[from + 2], old[from + 3]);
      let cell = (Math.imul(tag, GOLDEN) >>> shift) * width;
      while (cells[cell] !== 0) cell = (cell + width) & (cells.length - 1);
      for (let word = 0; word < width; word++) cells[cell + word] = old[from + word];
    }
    this.cells = cells;
  }
}

/**
 * Numbers keys by value, in the order in which they first come. It stands in for a `Map`, which compares objects by
 * identity and holds at most 2^24 entries. The time of the wordcount and reduce benchmarks goes on cache misses, so
 * integers and short strings lie in the slots themselves, and a look-up touches one cache line.
 */
export class KeyTable {
  readonly keys = new GrowingColumn();
  readonly #integers = new Slots(2);
  readonly #words = new Slots(4);
  /** Recognised by their hash, and then compared. */
  readonly #others = new Slots(2);

  get slotBytes(): number {
    return this.#integers.cells.byteLength + this.#words.cells.byteLength + this.#others.cells.byteLength;
  }

  /** The position of a key. A new one is added at the end if `add` is set, and otherwise gives -1. */
  positionOf(key: unknown, add: boolean): number {
    if (typeof key === 'string') return key.length <= LONGEST_INLINE ? this.#word(key, add) : this.#other(key, add);
    if (typeof key === 'number' && (key | 0) === key) return this.#integer(key | 0, key, add);
    if (typeof key === 'bigint' && BigInt.asIntN(32, key) === key) return this.#integer(Number(key), key, add);
    return this.#other(key, add);
  }

  /**
   * Reads the slots of keys that are about to be looked up. Nothing here waits for a read, so the processor has many
   * cache misses under way at once. The result is of no use, except that the reads cannot be optimised away.
   */
  prefetch(integers: Float64Array, count: number): number {
    const { cells, shift } = this.#integers;
    let bits = 0;
    for (let i = 0; i < count; i++) bits |= cells[(Math.imul(integers[i], GOLDEN) >>> shift) << 1];
    return bits;
  }

  #integer(tag: number, key: number | bigint, add: boolean): number {
    const { cells, shift } = this.#integers;
    let cell = (Math.imul(tag, GOLDEN) >>> shift) << 1;
    for (; cells[cell] !== 0; cell = (cell + 2) & (cells.length - 1)) {
      if (cells[cell + 1] === tag) return cells[cell] - 1;
    }
    return add ? this.#add(this.#integers, cell, tag, key) : -1;
  }

  #word(key: string, add: boolean): number {
    let first = 0;
    let second = 0;
    let third = key.length;
    let units = 0;
    for (let i = 0; i < key.length; i++) {
      const unit = key.charCodeAt(i);
      units |= unit;
      if (i < 4) first = (first << 8) | unit;
      else if (i < 8) second = (second << 8) | unit;
      else third |= unit << ((i - 7) << 3);
    }
    if (units > 255) return this.#other(key, add);
    const { cells, shift } = this.#words;
    let cell = (Math.imul(inlineTag(first, second, third), GOLDEN) >>> shift) << 2;
    for (; cells[cell] !== 0; cell = (cell + 4) & (cells.length - 1)) {
      if (cells[cell + 1] === first && cells[cell + 2] === second && cells[cell + 3] === third) return cells[cell] - 1;
    }
    if (!add) return -1;
    cells[cell + 2] = second;
    cells[cell + 3] = third;
    return this.#add(this.#words, cell, first, key);
  }

  #other(key: unknown, add: boolean): number {
    const tag = hashKey(key);
    const { cells, shift } = this.#others;
    let cell = (Math.imul(tag, GOLDEN) >>> shift) << 1;
    for (; cells[cell] !== 0; cell = (cell + 2) & (cells.length - 1)) {
      if (cells[cell + 1] !== tag) continue;
      const known = this.keys.at(cells[cell] - 1);
      if (known === key || compareKeys(known, key) === 0) return cells[cell] - 1;
    }
    if (!add) return -1;
    // Joining makes a copy, so that a key does not keep alive the whole buffer that it was cut from.
    const isSlice = typeof key === 'string' && key.length >= SHORTEST_SLICE;
    return this.#add(this.#others, cell, tag, isSlice ? [key[0], key.slice(1)].join('') : key);
  }

  #add(slots: Slots, cell: number, word: number, key: unknown): number {
    const position = this.keys.length;
    this.keys.push(key);
    slots.cells[cell + 1] = word;
    slots.claim(cell, position);
    return position;
  }
}

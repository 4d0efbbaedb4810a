/** The order of a column of keys. Numbers and strings are sorted by their bits, with no comparisons. */
import { type Column, isNumeric, PackedText } from '../codec/columns.ts';
import { compareKeys } from '../keys/compare.ts';

/**
 * Writes to `words` one 32-bit piece of each key in a range of `order`, such that keys compare as their pieces do,
 * level by level. It tells whether a deeper level can still tell these keys apart.
 */
type ReadWords = (order: Uint32Array, words: Uint32Array, from: number, to: number, level: number) => boolean;

const INSERTION_SORT_LIMIT = 40;

function numberWords(numbers: Float64Array | Int32Array): ReadWords {
  const bits = new DataView(new ArrayBuffer(8));
  return (order, words, from, to, level) => {
    for (let i = from; i < to; i++) {
      const value = numbers[order[i]];
      // Adding zero turns -0 into 0, and every NaN sorts last whatever its bits.
      bits.setFloat64(0, value + 0);
      const word = bits.getUint32(level * 4);
      if (Number.isNaN(value)) words[i] = 0xffffffff;
      else if (value < 0) words[i] = ~word;
      else words[i] = level === 0 ? word | 0x80000000 : word;
    }
    return level === 0;
  };
}

function textWords({ text, offsets, wide }: PackedText): ReadWords {
  const unitsPerWord = wide ? 2 : 4;
  const unitBits = 32 / unitsPerWord;
  return (order, words, from, to, level) => {
    let anyLeft = false;
    for (let i = from; i < to; i++) {
      const start = offsets[order[i]] + level * unitsPerWord;
      const end = offsets[order[i] + 1];
      let word = 0;
      for (let unit = start; unit < start + unitsPerWord; unit++) {
        word = (word << unitBits) | (unit < end ? text.charCodeAt(unit) : 0);
      }
      words[i] = word;
      if (start < end) anyLeft = true;
    }
    if (anyLeft) return true;
    // Strings that are alike when padded with zeros differ only in length.
    for (let i = from; i < to; i++) words[i] = offsets[order[i] + 1] - offsets[order[i]];
    return false;
  };
}

class RadixSorter {
  readonly #order: Uint32Array;
  readonly #words: Uint32Array;
  readonly #spareOrder: Uint32Array;
  readonly #spareWords: Uint32Array;
  readonly #counts = new Uint32Array(256);

  constructor(order: Uint32Array) {
    this.#order = order;
    this.#words = new Uint32Array(order.length);
    this.#spareOrder = new Uint32Array(order.length);
    this.#spareWords = new Uint32Array(order.length);
  }

  sort(read: ReadWords, ascending: boolean): void {
    const words = this.#words;
    const pending = [0, words.length, 0];
    while (pending.length > 0) {
      const level = pending.pop()!;
      const to = pending.pop()!;
      const from = pending.pop()!;
      const deeper = read(this.#order, words, from, to, level);
      if (!ascending) for (let i = from; i < to; i++) words[i] = ~words[i];
      if (to - from <= INSERTION_SORT_LIMIT) this.#insertionSort(from, to);
      else this.#sortByBytes(from, to);
      if (deeper) this.#findTies(from, to, level + 1, pending);
    }
  }

  #findTies(from: number, to: number, level: number, pending: number[]): void {
    const words = this.#words;
    for (let start = from, end = from; start < to; start = end) {
      while (end < to && words[end] === words[start]) end++;
      if (end - start > 1) pending.push(start, end, level);
    }
  }

  #insertionSort(from: number, to: number): void {
    const words = this.#words;
    const order = this.#order;
    for (let i = from + 1; i < to; i++) {
      const word = words[i];
      const position = order[i];
      let j = i;
      for (; j > from && words[j - 1] > word; j--) {
        words[j] = words[j - 1];
        order[j] = order[j - 1];
      }
      words[j] = word;
      order[j] = position;
    }
  }

  #sortByBytes(from: number, to: number): void {
    const words = this.#words;
    let differing = 0;
    for (let i = from + 1; i < to; i++) differing |= words[i] ^ words[from];
    let inSpare = false;
    // Each pass takes the eight bits from the lowest that still differs, so bits that all keys share cost nothing.
    while (differing !== 0) {
      const shift = 31 - Math.clz32(differing & -differing);
      if (inSpare) this.#pass(this.#spareWords, this.#spareOrder, words, this.#order, from, to, shift);
      else this.#pass(words, this.#order, this.#spareWords, this.#spareOrder, from, to, shift);
      inSpare = !inSpare;
      differing &= ~(255 << shift);
    }
    if (!inSpare) return;
    words.set(this.#spareWords.subarray(from, to), from);
    this.#order.set(this.#spareOrder.subarray(from, to), from);
  }

  #pass(
    words: Uint32Array,
    order: Uint32Array,
    nextWords: Uint32Array,
    nextOrder: Uint32Array,
    from: number,
    to: number,
    shift: number,
  ): void {
    const counts = this.#counts.fill(0);
    for (let i = from; i < to; i++) counts[(words[i] >>> shift) & 255]++;
    for (let digit = 0, start = from; digit < 256; digit++) {
      const count = counts[digit];
      counts[digit] = start;
      start += count;
    }
    for (let i = from; i < to; i++) {
      const target = counts[(words[i] >>> shift) & 255]++;
      nextWords[target] = words[i];
      nextOrder[target] = order[i];
    }
  }
}

/** The positions of the keys in sorted order. Equal keys keep their order. */
export function sortedOrder(keys: Column, ascending: boolean): Uint32Array {
  const order = new Uint32Array(keys.length);
  for (let i = 0; i < order.length; i++) order[i] = i;
  if (keys instanceof PackedText) new RadixSorter(order).sort(textWords(keys), ascending);
  else if (isNumeric(keys)) new RadixSorter(order).sort(numberWords(keys), ascending);
  else {
    const sign = ascending ? 1 : -1;
    order.set(Array.from(order).sort((a, b) => sign * compareKeys(keys[a], keys[b])));
  }
  return order;
}

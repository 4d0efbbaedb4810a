/** Columns of values in memory, which keep numbers and short strings off the JavaScript heap where they can. */

/** Many strings as one. String `i` spans `offsets[i]` to `offsets[i + 1]`. */
export class PackedText {
  readonly text: string;
  readonly offsets: Int32Array;
  /** Whether a code unit is above 255. */
  readonly wide: boolean;

  constructor(text: string, offsets: Int32Array, wide: boolean) {
    this.text = text;
    this.offsets = offsets;
    this.wide = wide;
  }

  static of(strings: readonly string[]): PackedText {
    const offsets = new Int32Array(strings.length + 1);
    for (let i = 0; i < strings.length; i++) offsets[i + 1] = offsets[i] + strings[i].length;
    const text = strings.join('');
    return new PackedText(text, offsets, /[\u0100-\uffff]/.test(text));
  }

  get length(): number {
    return this.offsets.length - 1;
  }

  at(index: number): string {
    return this.text.slice(this.offsets[index], this.offsets[index + 1]);
  }
}

export type Values = readonly unknown[] | Float64Array | Int32Array;
export type Column = Values | PackedText;

/** A run of `[key, value]` records. */
export interface PairColumns<Kind extends Column = Column> {
  readonly keys: Kind;
  readonly values: Kind;
}

export function isNumeric(column: Column): column is Float64Array | Int32Array {
  return column instanceof Float64Array || column instanceof Int32Array;
}

export function valuesOf(column: Column): Values {
  if (!(column instanceof PackedText)) return column;
  const strings = new Array<string>(column.length);
  for (let i = 0; i < strings.length; i++) strings[i] = column.at(i);
  return strings;
}

export function allOfType(values: readonly unknown[], type: 'string' | 'number'): boolean {
  for (let i = 0; i < values.length; i++) if (typeof values[i] !== type) return false;
  return true;
}

/** The same values, packed if they are all numbers or all strings. */
export function packed(column: Column): Column {
  if (!Array.isArray(column)) return column;
  if (allOfType(column, 'number')) return new Float64Array(column);
  return allOfType(column, 'string') ? PackedText.of(column) : column;
}

function concatText(columns: readonly PackedText[], length: number): PackedText {
  const offsets = new Int32Array(length + 1);
  let row = 0;
  for (const column of columns) {
    const base = offsets[row];
    for (let i = 1; i < column.offsets.length; i++) offsets[++row] = base + column.offsets[i];
  }
  const wide = columns.some((column) => column.wide);
  return new PackedText(columns.map((column) => column.text).join(''), offsets, wide);
}

export function concatColumns(columns: readonly Column[]): Column {
  if (columns.length === 1) return columns[0];
  const length = columns.reduce((sum, column) => sum + column.length, 0);
  if (columns.every((column) => column instanceof PackedText)) return concatText(columns, length);
  let row = 0;
  if (columns.every(isNumeric)) {
    const numbers = new Float64Array(length);
    for (const column of columns) {
      numbers.set(column, row);
      row += column.length;
    }
    return numbers;
  }
  const all = new Array<unknown>(length);
  for (const column of columns) {
    const values = valuesOf(column);
    for (let i = 0; i < values.length; i++) all[row++] = values[i];
  }
  return all;
}

function gatherNumbers(numbers: Float64Array | Int32Array, positions: Uint32Array): Float64Array {
  const picked = new Float64Array(positions.length);
  for (let i = 0; i < positions.length; i++) picked[i] = numbers[positions[i]];
  return picked;
}

function gatherText({ text, offsets }: PackedText, positions: Uint32Array): string[] {
  // Reading all bounds first lets the processor overlap the cache misses.
  const bounds = new Int32Array(positions.length * 2);
  for (let i = 0; i < positions.length; i++) {
    bounds[2 * i] = offsets[positions[i]];
    bounds[2 * i + 1] = offsets[positions[i] + 1];
  }
  const picked = new Array<string>(positions.length);
  for (let i = 0; i < picked.length; i++) picked[i] = text.slice(bounds[2 * i], bounds[2 * i + 1]);
  return picked;
}

export function gather(column: Column, positions: Uint32Array): Values {
  if (column instanceof PackedText) return gatherText(column, positions);
  if (isNumeric(column)) return gatherNumbers(column, positions);
  const picked = new Array<unknown>(positions.length);
  for (let i = 0; i < picked.length; i++) picked[i] = column[positions[i]];
  return picked;
}

export function zipPairs({ keys, values }: PairColumns<Values>): [unknown, unknown][] {
  const pairs = new Array<[unknown, unknown]>(keys.length);
  for (let i = 0; i < pairs.length; i++) pairs[i] = pair(keys[i], values[i]);
  return pairs;
}

/** The strings fix the array's element kind, or V8 would convert pairs of numbers back and forth. */
function pair(key: unknown, value: unknown): [unknown, unknown] {
  const record: [unknown, unknown] = ['', ''];
  record[0] = key;
  record[1] = value;
  return record;
}

/** A list that holds numbers unboxed until the first value of another type arrives. */
export class GrowingColumn {
  length = 0;
  #numbers: Float64Array = new Float64Array(8);
  #objects: unknown[] | undefined;

  at(index: number): unknown {
    return this.#objects === undefined ? this.#numbers[index] : this.#objects[index];
  }

  set(index: number, value: unknown): void {
    if (this.#objects !== undefined) this.#objects[index] = value;
    else if (typeof value === 'number') this.#numbers[index] = value;
    else this.#box()[index] = value;
  }

  push(value: unknown): void {
    if (this.#objects !== undefined) this.#objects.push(value);
    else if (typeof value !== 'number') this.#box().push(value);
    else {
      if (this.length === this.#numbers.length) this.#grow();
      this.#numbers[this.length] = value;
    }
    this.length++;
  }

  /** A view that holds until the column changes. */
  view(): Values {
    return this.#objects ?? this.#numbers.subarray(0, this.length);
  }

  clear(): void {
    this.#objects = undefined;
    this.length = 0;
  }

  #grow(): void {
    const numbers = new Float64Array(this.length * 2);
    numbers.set(this.#numbers);
    this.#numbers = numbers;
  }

  #box(): unknown[] {
    this.#objects = Array.from(this.#numbers.subarray(0, this.length));
    return this.#objects;
  }
}

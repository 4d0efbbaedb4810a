/**
 * How a graph lies in partitions. Edges stay where they came from, and each vertex has one owning partition. Both sides
 * agree once on an order for the vertices that they share, so values and messages later travel as bare arrays.
 */
import { SparkError } from '../core/errors.ts';
import { KeyTable } from '../executor/keys/table.ts';

/** A whole number from -(2^53 - 1) to 2^53 - 1. */
export type VertexId = number;

/** One value for each vertex or edge of a block. Numbers are packed. */
export type Values<T> = { [position: number]: T; readonly length: number };

/** Values of which only some count: the vertices that got a message, or that are active. */
export interface Slots<T> {
  readonly values: Values<T>;
  readonly present: Uint8Array;
}

/** The edges of one partition. `src` and `dst` are positions in `ids`, which lists the vertices by owner. */
export interface EdgeBlock {
  readonly ids: Float64Array;
  /** Where the vertices of each owner start in `ids`, and where the last end. */
  readonly starts: Int32Array;
  readonly src: Int32Array;
  readonly dst: Int32Array;
}

/** The vertices that one partition owns. */
export interface VertexBlock {
  readonly ids: Float64Array;
  /** For each edge partition, the positions of the vertices that it touches, in its own order. */
  readonly routes: readonly Int32Array[];
}

export function checkedId(id: unknown): VertexId {
  const number = typeof id === 'bigint' ? Number(id) : id;
  if (Number.isSafeInteger(number)) return (number as number) + 0;
  const message = `A vertex id must be a whole number below 2^53, but one is ${String(id)}. Number the vertices with zipWithIndex.`;
  throw new SparkError('INVALID_VERTEX_ID', message);
}

export function ownerOf(id: VertexId, partitions: number): number {
  return Math.abs(id % partitions);
}

export function pack<T>(values: T[]): Values<T> {
  return values.every((value) => typeof value === 'number')
    ? (new Float64Array(values as number[]) as Values<unknown> as Values<T>)
    : values;
}

/** Room for `length` values, packed if all of the `samples` are. */
export function valuesLike<T>(samples: readonly Values<T>[], length: number): Values<T> {
  const packed = samples.every((values) => values instanceof Float64Array);
  return packed ? (new Float64Array(length) as Values<unknown> as Values<T>) : new Array<T>(length).fill(null as T);
}

export function tabulate<T>(length: number, valueAt: (position: number) => T): Values<T> {
  const values = new Array<T>(length);
  for (let i = 0; i < length; i++) values[i] = valueAt(i);
  return pack(values);
}

export function allPresent<T>(values: Values<T>): Slots<T> {
  return { values, present: new Uint8Array(values.length).fill(1) };
}

/** Numbers ids in the order in which they first come. */
export class IdIndex {
  readonly ids: VertexId[] = [];
  readonly #table = new KeyTable();

  add(id: VertexId): number {
    const position = this.#table.positionOf(id, true);
    if (position === this.ids.length) this.ids.push(id);
    return position;
  }

  /** -1 for an id that was never added. */
  find(id: VertexId): number {
    return this.#table.positionOf(id, false);
  }
}

/** `ends` has the source and the destination of each edge in turn, as positions in `index`. */
export function edgeBlock({ ids: found }: IdIndex, ends: Int32Array, owners: number): EdgeBlock {
  const starts = new Int32Array(owners + 1);
  for (const id of found) starts[ownerOf(id, owners) + 1]++;
  for (let owner = 0; owner < owners; owner++) starts[owner + 1] += starts[owner];
  const next = starts.slice();
  const ids = new Float64Array(found.length);
  const moved = new Int32Array(found.length);
  for (let i = 0; i < found.length; i++) {
    moved[i] = next[ownerOf(found[i], owners)]++;
    ids[moved[i]] = found[i];
  }
  const [src, dst] = [new Int32Array(ends.length / 2), new Int32Array(ends.length / 2)];
  for (let edge = 0; edge < src.length; edge++) {
    src[edge] = moved[ends[2 * edge]];
    dst[edge] = moved[ends[2 * edge + 1]];
  }
  return { ids, starts, src, dst };
}

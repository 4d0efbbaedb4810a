/** Fills vectors value by value, so that a connector decodes a wire format with no JavaScript object for each value. */
import type { Batch, Vector } from '../core/batch/batch.ts';
import { type Layout, layoutOf, validityBytes } from '../core/batch/layout.ts';
import type { DataType, StructType } from '../core/types.ts';

const FIRST_CAPACITY = 64;
/** Below this length a loop beats a call of `copy`. */
const SHORT_COPY = 48;
/** Up to this many seconds from 1970, the microseconds are exact as a `number`. */
const SAFE_SECONDS = 9e9;

/** One class serves every type, which keeps the calls in a decoding loop monomorphic. Each method adds one row. */
export class VectorBuilder {
  length = 0;
  /** The elements of a list, or the fields of a struct. They are filled before `endNested`. */
  readonly children: readonly VectorBuilder[];
  readonly #layout: Layout;
  /** The bytes of `#view` for each row. It holds the values, or else the offsets. */
  readonly #width: number;
  #capacity = FIRST_CAPACITY;
  #view: DataView;
  #validity: Uint8Array | null = null;
  #bytes = Buffer.alloc(0);
  #used = 0;

  constructor(type: DataType) {
    const layout = layoutOf(type);
    const nested = layout.layout === 'list' ? [layout.element] : layout.layout === 'struct' ? layout.fields : [];
    this.children = nested.map((child) => new VectorBuilder(child));
    this.#layout = layout;
    this.#width = layout.layout === 'fixed' ? layout.array.BYTES_PER_ELEMENT * layout.stride : 4;
    this.#view = this.#newView();
  }

  null(): void {
    if (this.#layout.layout === 'struct') for (const child of this.children) child.null();
    const row = this.length;
    if (this.#layout.layout === 'fixed') this.#next();
    else this.endNested();
    this.#validity ??= new Uint8Array(validityBytes(this.#capacity)).fill(0xff);
    this.#validity[row >> 3] &= ~(1 << (row & 7));
  }

  /** A boolean, a date, or a safe integer that fits the type: of a decimal, its unscaled value. */
  integer(value: number): void {
    const at = this.#next();
    const view = this.#view;
    const width = this.#width;
    if (width === 1) view.setInt8(at, value);
    else if (width === 2) view.setInt16(at, value, true);
    else view.setInt32(at, value, true);
    if (width >= 8) view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
    if (width === 16 && value < 0) view.setBigInt64(at + 8, -1n, true);
  }

  /** A 64-bit value by its halves. */
  words(low: number, high: number): void {
    const at = this.#next();
    this.#view.setInt32(at, low, true);
    this.#view.setInt32(at + 4, high, true);
  }

  /** A bigint, a timestamp or an unscaled decimal. */
  big(value: bigint): void {
    const at = this.#next();
    this.#view.setBigInt64(at, value, true);
    if (this.#width === 16) this.#view.setBigInt64(at + 8, value >> 64n, true);
  }

  timestamp(seconds: number, micros: number): void {
    if (Math.abs(seconds) < SAFE_SECONDS) this.integer(seconds * 1e6 + micros);
    else this.big(BigInt(seconds) * 1_000_000n + BigInt(micros));
  }

  floating(value: number): void {
    const at = this.#next();
    if (this.#width === 4) this.#view.setFloat32(at, value, true);
    else this.#view.setFloat64(at, value, true);
  }

  bytes(source: Buffer, start: number, end: number): void {
    let used = this.#used;
    if (used + end - start > this.#bytes.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(1024, 2 * used + end - start));
      this.#bytes.copy(larger, 0, 0, used);
      this.#bytes = larger;
    }
    const target = this.#bytes;
    if (end - start < SHORT_COPY) for (let at = start; at < end; at++) target[used++] = source[at];
    else used += source.copy(target, used, start, end);
    this.#used = used;
    const at = this.#next();
    this.#view.setInt32(at + 4, used, true);
  }

  text(value: string): void {
    const bytes = Buffer.from(value);
    this.bytes(bytes, 0, bytes.length);
  }

  endNested(): void {
    const at = this.#next();
    this.#view.setInt32(at + 4, this.#layout.layout === 'list' ? this.children[0].length : this.#used, true);
  }

  /** Hands over the rows so far, and starts again with as much room. */
  take(): Vector {
    const vector = this.#vector();
    this.length = 0;
    this.#view = this.#newView();
    this.#validity = null;
    this.#bytes = Buffer.allocUnsafeSlow(this.#used + (this.#used >> 3));
    this.#used = 0;
    return vector;
  }

  #vector(): Vector {
    const { length, children } = this;
    const layout = this.#layout;
    const { buffer } = this.#view;
    const validity = this.#validity?.subarray(0, validityBytes(length)) ?? null;
    if (layout.layout === 'struct')
      return { layout: 'struct', validity, fields: children.map((child) => child.take()) };
    if (layout.layout === 'fixed') {
      return { layout: 'fixed', validity, values: new layout.array(buffer, 0, length * layout.stride) };
    }
    const offsets = new Int32Array(buffer, 0, length + 1);
    if (layout.layout === 'list') return { layout: 'list', validity, offsets, elements: children[0].take() };
    return { layout: 'bytes', validity, offsets, bytes: this.#bytes.subarray(0, this.#used) };
  }

  #newView(): DataView {
    return new DataView(new ArrayBuffer((this.#capacity + 1) * this.#width));
  }

  /** Adds a row, and gives its place in `#view`, which may be a new one. */
  #next(): number {
    if (this.length === this.#capacity) this.#grow();
    return this.length++ * this.#width;
  }

  #grow(): void {
    const old = new Uint8Array(this.#view.buffer);
    this.#capacity *= 2;
    this.#view = this.#newView();
    new Uint8Array(this.#view.buffer).set(old);
    if (!this.#validity) return;
    const validity = new Uint8Array(validityBytes(this.#capacity)).fill(0xff);
    validity.set(this.#validity);
    this.#validity = validity;
  }
}

const BATCH_ROWS = 8192;
const BATCH_BYTES = 8 << 20;

export class BatchBuilder {
  readonly columns: readonly VectorBuilder[];
  length = 0;
  readonly #schema: StructType;
  #bytes = 0;

  constructor(schema: StructType) {
    this.#schema = schema;
    this.columns = schema.fields.map((field) => new VectorBuilder(field.dataType));
  }

  /** Ends a row that took so many bytes on the wire. Tells whether the batch is full. */
  endRow(bytes: number): boolean {
    this.#bytes += bytes;
    return ++this.length >= BATCH_ROWS || this.#bytes >= BATCH_BYTES;
  }

  take(): Batch {
    const batch = { schema: this.#schema, length: this.length, columns: this.columns.map((column) => column.take()) };
    this.length = 0;
    this.#bytes = 0;
    return batch;
  }
}

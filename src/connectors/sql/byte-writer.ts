import type { FixedVector } from '../../core/batch/batch.ts';
import { wordsOf } from '../../core/batch/layout.ts';

/** A growing buffer for a wire format. A caller may `reserve` room, fill `bytes` itself and move `length`. */
export class ByteWriter {
  bytes = Buffer.allocUnsafeSlow(1 << 16);
  length = 0;

  reserve(count: number): Buffer {
    if (this.length + count > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * this.length + count);
      this.bytes.copy(larger, 0, 0, this.length);
      this.bytes = larger;
    }
    return this.bytes;
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  ascii(text: string): void {
    const bytes = this.reserve(text.length);
    for (let i = 0; i < text.length; i++) bytes[this.length++] = text.charCodeAt(i);
  }

  copy(source: Uint8Array, start = 0, end = source.length): void {
    const bytes = this.reserve(end - start);
    let at = this.length;
    if (end - start < 64) for (let i = start; i < end; i++) bytes[at++] = source[i];
    else bytes.set(source.subarray(start, end), at);
    this.length += end - start;
  }

  /** Hands over what was written. */
  take(): Buffer {
    const written = this.bytes.subarray(0, this.length);
    this.bytes = Buffer.allocUnsafeSlow(this.length + (this.length >> 3));
    this.length = 0;
    return written;
  }
}

/** Reads 64-bit values, or with a stride of 2 decimals, as numbers. One that is no safe integer comes as NaN. */
export function safeIntegers({ values }: FixedVector, stride: 1 | 2 = 1): (row: number) => number {
  const words = wordsOf(values);
  return (row) => {
    const at = 2 * stride * row;
    const high = words[at + 1];
    if (stride === 2 && (words[at + 2] !== high >> 31 || words[at + 3] !== high >> 31)) return Number.NaN;
    return Math.abs(high) < 2 ** 21 ? high * 2 ** 32 + (words[at] >>> 0) : Number.NaN;
  };
}

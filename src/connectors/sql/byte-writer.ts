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

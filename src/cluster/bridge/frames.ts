/** The executor's end of its line to bridge.py. A frame is its kind and its length, four bytes each, and its body. */
import { Socket } from 'node:net';
import { writeFully } from '../../executor/spill.ts';

export const FRAME = { start: 0, batch: 1, end: 2, pull: 3, failure: 4, updates: 5 } as const;

export interface Frame {
  readonly kind: number;
  readonly body: Buffer;
}

const HEADER_BYTES = 8;
const READ_BYTES = 1 << 18;

export class FrameLine {
  readonly #output: number;
  /** The bridge sends a frame only when one is awaited, or to start a task. */
  readonly #arrived: (Frame | undefined)[] = [];
  #wake: (() => void) | undefined;
  #kind: number | undefined;
  #target = Buffer.allocUnsafeSlow(HEADER_BYTES);
  #filled = 0;

  constructor(input: number, output: number) {
    this.#output = output;
    const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
    const onread = { buffer, callback: (count: number) => this.#take(buffer.subarray(0, count)) };
    const socket = new Socket({ fd: input, readable: true, writable: false, onread } as object);
    socket.on('error', () => {}).on('close', () => this.#deliver(undefined));
    socket.resume();
  }

  /** Undefined once the bridge has gone. */
  async receive(): Promise<Frame | undefined> {
    if (this.#arrived.length === 0) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#arrived.shift();
  }

  /** Blocks while the bridge is busy, which is the back-pressure on a task's synchronous loop. */
  send(kind: number, body: Uint8Array = new Uint8Array(0)): void {
    writeFully(this.#output, new Uint8Array(Uint32Array.of(kind, body.length).buffer));
    writeFully(this.#output, body);
  }

  #deliver(frame: Frame | undefined): void {
    this.#arrived.push(frame);
    this.#wake?.();
  }

  #take(bytes: Buffer): boolean {
    for (let offset = 0; offset < bytes.length || this.#filled === this.#target.length; ) {
      const count = bytes.copy(this.#target, this.#filled, offset);
      offset += count;
      this.#filled += count;
      if (this.#filled < this.#target.length) break;
      const [kind, full] = [this.#kind, this.#target];
      this.#kind = kind === undefined ? full.readUInt32LE(0) : undefined;
      this.#target = Buffer.allocUnsafeSlow(kind === undefined ? full.readUInt32LE(4) : HEADER_BYTES);
      this.#filled = 0;
      if (kind !== undefined) this.#deliver({ kind, body: full });
    }
    return true;
  }
}

/** Where a task puts what does not fit in its memory. */
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Block } from './stage.ts';

/** Fills `bytes` from a file, and tells whether the file had that many. */
export function readFully(descriptor: number, bytes: Uint8Array, position: number): boolean {
  for (let done = 0; done < bytes.length; ) {
    const count = readSync(descriptor, bytes, done, bytes.length - done, position + done);
    if (count === 0) return false;
    done += count;
  }
  return true;
}

/** Appends to a file. */
export function writeFully(descriptor: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(descriptor, bytes, done);
}

/** A file with no name, made on first use, so that nothing is left behind however the process ends. */
export class SpillFile {
  size = 0;
  readonly #directory: string;
  #descriptor: number | undefined;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Stores a block, and gives the function that reads it back. */
  append(block: Block): () => Block {
    const descriptor = this.#descriptor ?? this.#open();
    const { length } = block;
    const position = this.size;
    writeFully(descriptor, block);
    this.size += length;
    return () => {
      const bytes = Buffer.allocUnsafeSlow(length);
      readFully(descriptor, bytes, position);
      return bytes;
    };
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #open(): number {
    const path = join(this.#directory, `spill-${randomUUID()}`);
    this.#descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return this.#descriptor;
  }
}

/** A list of blocks that can be read many times. Those past the first `memoryLimit` bytes go to the file. */
export class BlockSpool implements Iterable<Block> {
  readonly #file: SpillFile;
  readonly #blocks: (Block | (() => Block))[] = [];
  #room: number;

  constructor(file: SpillFile, memoryLimit = 0) {
    this.#file = file;
    this.#room = memoryLimit;
  }

  push(block: Block): void {
    this.#room -= block.length;
    this.#blocks.push(this.#room >= 0 ? block : this.#file.append(block));
  }

  *[Symbol.iterator](): Iterator<Block> {
    for (const block of this.#blocks) yield typeof block === 'function' ? block() : block;
  }
}

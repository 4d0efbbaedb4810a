/** Where blocks wait between tasks: a few in messages and the driver's memory, more in a file of the scratch folder. */
import { closeSync, openSync } from 'node:fs';
import { readFully, writeFully } from '../../executor/spill.ts';
import type { Block } from '../../executor/stage.ts';
import { removeFile } from './scratch.ts';

export interface BlockFile {
  readonly path: string;
  /** The position and the length of each block, in turn. */
  readonly extents: readonly number[];
}

export type BlockList = readonly Block[] | BlockFile;

/** What one task wrote. */
export interface Output {
  readonly path?: string;
  readonly bytes: number;
  readonly partitions: ReadonlyMap<number, BlockList>;
}

/** Up to this much stays out of files, so that a small job leaves nothing to clean up. */
const INLINE_BYTES = 16 << 10;

export class OutputWriter {
  readonly #path: string;
  readonly #extents = new Map<number, number[]>();
  #held: [partition: number, block: Block][] = [];
  #bytes = 0;
  #written = 0;
  #descriptor: number | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  write(partition: number, block: Block): void {
    this.#bytes += block.length;
    this.#held.push([partition, block]);
    if (this.#bytes <= INLINE_BYTES) return;
    this.#descriptor ??= openSync(this.#path, 'wx', 0o600);
    for (const [target, held] of this.#held) {
      writeFully(this.#descriptor, held);
      listAt(this.#extents, target).push(this.#written, held.length);
      this.#written += held.length;
    }
    this.#held = [];
  }

  finish(): Output {
    if (this.#descriptor === undefined) {
      const partitions = new Map<number, Block[]>();
      for (const [partition, block] of this.#held) listAt(partitions, partition).push(block);
      return { bytes: this.#bytes, partitions };
    }
    this.#close();
    const path = this.#path;
    const partitions = new Map([...this.#extents].map(([partition, extents]) => [partition, { path, extents }]));
    return { path, bytes: this.#bytes, partitions };
  }

  discard(): void {
    this.#close();
    removeFile(this.#path);
  }

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

function listAt<T>(lists: Map<number, T[]>, key: number): T[] {
  if (!lists.has(key)) lists.set(key, []);
  return lists.get(key)!;
}

/** A file of blocks is gone or cut short, and must be computed again. */
export class LostBlocks extends Error {
  readonly path: string;

  constructor(path: string) {
    super(`The scratch file ${path} is missing or cut short.`);
    this.path = path;
  }
}

function openBlockFile(path: string): number {
  try {
    return openSync(path, 'r');
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT' ? new LostBlocks(path) : error;
  }
}

/** `open` collects the descriptors of reads that were begun and not finished. */
export function* readBlocks(list: BlockList, open?: Set<number>): Iterable<Block> {
  if (!('path' in list)) return yield* list;
  const { path, extents } = list;
  const descriptor = openBlockFile(path);
  open?.add(descriptor);
  try {
    for (let i = 0; i < extents.length; i += 2) {
      const block = Buffer.allocUnsafeSlow(extents[i + 1]);
      if (!readFully(descriptor, block, extents[i])) throw new LostBlocks(path);
      yield block;
    }
  } finally {
    if (!open || open.delete(descriptor)) closeSync(descriptor);
  }
}

export function listBytes(list: BlockList): number {
  if ('path' in list) return list.extents.reduce((sum, value, i) => sum + (i % 2) * value, 0);
  return list.reduce((sum, block) => sum + block.length, 0);
}

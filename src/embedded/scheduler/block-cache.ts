import type { Block } from '../../executor/stage.ts';
import { type BlockFile, listBytes, readBlocks } from './block-files.ts';

/** An executor's memory for persisted partitions. The least recently used give way, and are read again from disk. */
export class BlockCache {
  readonly #capacity: number;
  readonly #entries = new Map<string, readonly Block[]>();
  #bytes = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** The blocks of a file that holds one partition, or nothing if they are more than the cache could hold. */
  get(file: BlockFile): readonly Block[] | undefined {
    const bytes = listBytes(file);
    if (bytes > this.#capacity) return undefined;
    const known = this.#entries.get(file.path);
    this.forget(file.path);
    for (const path of this.#entries.keys()) {
      if (this.#bytes + bytes <= this.#capacity) break;
      this.forget(path);
    }
    const blocks = known ?? [...readBlocks(file)];
    this.#entries.set(file.path, blocks);
    this.#bytes += bytes;
    return blocks;
  }

  forget(path: string): void {
    this.#bytes -= listBytes(this.#entries.get(path) ?? []);
    this.#entries.delete(path);
  }
}

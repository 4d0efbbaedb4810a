import type { Batch } from '../../../core/batch/batch.ts';
import { encodeBatch } from '../../../core/batch/serialize.ts';

/** What a run of bytes in a checkpoint holds: rows added to the state table of this number, or ids removed from it. */
export type Change = readonly [table: number, kind: 'added' | 'removed'];

export interface Changes {
  readonly changes: Change[];
  readonly blobs: Uint8Array[];
}

const PART_BYTES = 32 << 20;

/** Gathers one batch's changes of state. What outgrows a part is written at once, and the rest goes with the commit. */
export class Journal {
  rest: Changes = { changes: [], blobs: [] };
  parts = 0;
  readonly #writePart: (part: number, changes: Changes) => Promise<void>;
  #bytes = 0;

  constructor(writePart: (part: number, changes: Changes) => Promise<void>) {
    this.#writePart = writePart;
  }

  /** Gives the number of rows. */
  async record(change: Change, batches: AsyncIterable<Batch>): Promise<number> {
    let rows = 0;
    for await (const batch of batches) {
      const blob = encodeBatch(batch);
      rows += batch.length;
      this.rest.changes.push(change);
      this.rest.blobs.push(blob);
      this.#bytes += blob.length;
      if (this.#bytes < PART_BYTES) continue;
      const full = this.rest;
      this.#restart();
      await this.#writePart(this.parts++, full);
    }
    return rows;
  }

  /** Forgets what was recorded, for a snapshot to take its place. */
  clear(): void {
    this.#restart();
    this.parts = 0;
  }

  #restart(): void {
    this.rest = { changes: [], blobs: [] };
    this.#bytes = 0;
  }
}

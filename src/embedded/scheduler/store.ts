/** What the driver knows of the blocks that exist. Their files go when their dataset is collected. */
import { statSync } from 'node:fs';
import { Session } from 'node:inspector';
import { publish } from '../../core/events.ts';
import type { Dataset } from '../../engine/job.ts';
import type { Block, BroadcastData } from '../../executor/stage.ts';
import { type BlockList, type Output, OutputWriter } from './block-files.ts';
import { removeFile, type Scratch } from './scratch.ts';

/** The outputs of the tasks of one stage. It must not refer to its dataset, or that would never be collected. */
export class Production {
  readonly outputs = new Map<number, Output>();
  /** The work under way, which a second job waits for instead of doing it again. */
  readonly pending = new Map<number, Promise<unknown>>();
  /** The partitions whose accumulator updates have been merged. */
  readonly counted = new Set<number>();
  /** Set where the monitoring page has been told of it. */
  storedId: number | undefined;

  get bytes(): number {
    return [...this.outputs.values()].reduce((sum, output) => sum + output.bytes, 0);
  }
}

/** A driver that allocates little may never collect garbage by itself, while its executors fill the disk. */
const FILES_PER_COLLECTION = 200;
const BYTES_PER_COLLECTION = 2 ** 30;

function collectGarbage(): void {
  const session = new Session();
  session.connect();
  // Disconnecting from inside the callback would deadlock.
  session.post('HeapProfiler.collectGarbage', () => setImmediate(() => session.disconnect()));
}

export class Store {
  readonly #scratch: Scratch;
  readonly #onRemoved: (paths: string[]) => void;
  readonly #productions = new WeakMap<object, Production>();
  readonly #collected = new FinalizationRegistry<Production>((production) => this.clear(production));
  readonly #owners = new Map<string, { production: Production; task: number; bytes: number }>();
  #newFiles = 0;
  #newBytes = 0;

  constructor(scratch: Scratch, onRemoved: (paths: string[]) => void) {
    this.#scratch = scratch;
    this.#onRemoved = onRemoved;
  }

  productionOf(owner: Dataset | BroadcastData): Production {
    let production = this.#productions.get(owner);
    if (!production) {
      production = new Production();
      this.#productions.set(owner, production);
      this.#collected.register(owner, production);
    }
    return production;
  }

  add(production: Production, task: number, output: Output): void {
    production.outputs.set(task, output);
    if (!output.path) return;
    this.#owners.set(output.path, { production, task, bytes: output.bytes });
    this.#newBytes += output.bytes;
    this.#newFiles++;
  }

  /** Blocks that the driver holds, put where executors can read them. They are written once. */
  share(owner: Dataset | BroadcastData, partition: number, blocks: readonly Block[]): BlockList {
    const production = this.productionOf(owner);
    if (!production.outputs.has(partition)) {
      const writer = new OutputWriter(this.#scratch.newPath('shared'));
      for (const block of blocks) writer.write(partition, block);
      this.add(production, partition, writer.finish());
    }
    return production.outputs.get(partition)!.partitions.get(partition) ?? [];
  }

  /** Forgets the output that a file held, so that it is computed again. Files are seldom lost alone, so all are checked. */
  lose(lostPath: string): void {
    if (!this.#owners.has(lostPath)) return;
    for (const [path, { production, task, bytes }] of this.#owners) {
      if (path !== lostPath && statSync(path, { throwIfNoEntry: false })?.size === bytes) continue;
      production.outputs.delete(task);
      this.#remove([path]);
    }
  }

  clear(production: Production): void {
    const paths = [...production.outputs.values()].flatMap(({ path }) => path ?? []);
    production.outputs.clear();
    production.counted.clear();
    this.#remove(paths);
    if (production.storedId === undefined) return;
    if (paths.length > 0) this.#onRemoved(paths);
    publish('datasetReleased', { datasetId: production.storedId });
    production.storedId = undefined;
  }

  /** Finds the datasets that the program has dropped, if many files were added since the last time. */
  sweep(): void {
    if (this.#newFiles < FILES_PER_COLLECTION && this.#newBytes < BYTES_PER_COLLECTION) return;
    this.#newFiles = 0;
    this.#newBytes = 0;
    collectGarbage();
  }

  #remove(paths: readonly string[]): void {
    for (const path of paths) {
      this.#owners.delete(path);
      removeFile(path);
    }
  }
}

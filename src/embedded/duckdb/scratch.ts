import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function randomName(): string {
  return Math.random().toString(36).slice(2).padEnd(10, '0');
}

/** A private folder under the system's temp folder, made only once something may need it. */
export class Scratch {
  readonly folder = join(tmpdir(), `faisca-${process.pid}-${randomName()}`);
  #made = false;
  #paths = 0;

  get made(): boolean {
    return this.#made;
  }

  make(): void {
    if (this.#made) return;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    // DuckDB makes the folder itself, open to all, if it spills first.
    chmodSync(this.folder, 0o700);
    this.#made = true;
  }

  /** Makes the folder ahead of need. A query that never spills should not fail for want of it. */
  tryToMake(): void {
    try {
      this.make();
    } catch {
      // A spill will report it.
    }
  }

  /** A path in the folder that nothing else uses. */
  newPath(): string {
    this.make();
    return join(this.folder, `file-${this.#paths++}`);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';

export function removeFile(path: string): void {
  rmSync(path, { force: true });
}

export function removeFolder(path: string): void {
  // An executor that is being killed may still add a file.
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

/** A private folder for shuffles, persisted partitions and spills, which goes when the process does. */
export class Scratch {
  readonly directory: string;
  #files = 0;

  constructor(parent: string) {
    mkdirSync(parent, { recursive: true });
    this.directory = mkdtempSync(resolve(parent, 'faisca-rdd-'));
    process.on('exit', this.remove);
  }

  /** A name that has not been used. */
  newPath(purpose: string): string {
    return join(this.directory, `${purpose}-${this.#files++}`);
  }

  /** Makes the folder again, after something such as a cleaner of temp files has removed it. */
  restore(): void {
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
  }

  readonly remove = (): void => {
    process.off('exit', this.remove);
    removeFolder(this.directory);
  };
}

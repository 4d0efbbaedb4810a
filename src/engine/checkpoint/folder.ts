import { mkdir, open, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { CheckpointLock } from './lock.ts';
import { type CheckpointRecord, decodeRecord, encodeRecord } from './record.ts';

function orIfMissing<T>(fallback: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === 'ENOENT') return fallback;
    throw error;
  };
}

/** Makes a file's bytes, or a folder's entries, survive a loss of power. */
export async function flushToDisk(path: string): Promise<void> {
  // Windows cannot flush what is open for reading.
  if (process.platform === 'win32') return;
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

/** Replaces a file whole or not at all. A crash leaves at most a hidden draft, which the next attempt reuses. */
export async function writeAtomically(folder: string, name: string, content: string | Uint8Array): Promise<void> {
  const draft = join(folder, `.${name}.draft`);
  await writeFile(draft, content, { flush: true });
  await rename(draft, join(folder, name));
  await flushToDisk(folder);
}

export function damagedCheckpoint(path: string): SparkError {
  const message = `The checkpoint file ${path} is missing or damaged. Restore it, or start from a new checkpoint.`;
  return new SparkError('STREAMING_CHECKPOINT_DAMAGED', message);
}

/**
 * A locked folder of versioned, checksummed files, each of which is written whole or not at all.
 *
 * @example
 * const checkpoint = CheckpointFolder.open('/var/job');
 * await checkpoint.child('state').write('7', { keys: 2 }, [bytes]);
 * checkpoint.close();
 */
export class CheckpointFolder {
  readonly path: string;
  readonly #lock: CheckpointLock;
  #made?: Promise<unknown>;

  /** Creates the folder if need be. Throws where another job holds it. */
  static open(location: string): CheckpointFolder {
    const path = location.startsWith('file:') ? fileURLToPath(location) : location;
    if (/^\w+:\/\//.test(path)) throw notImplemented('A checkpoint outside the file system');
    try {
      return new CheckpointFolder(resolve(path), new CheckpointLock(resolve(path)));
    } catch (cause) {
      if (cause instanceof SparkError) throw cause;
      const message = `Cannot use ${path} as a checkpoint: ${(cause as Error).message}`;
      throw new SparkError('INVALID_CHECKPOINT_LOCATION', message, { cause });
    }
  }

  private constructor(path: string, lock: CheckpointLock) {
    this.path = path;
    this.#lock = lock;
  }

  /** A folder inside, under the same lock. It is created by its first write. */
  child(...names: string[]): CheckpointFolder {
    return new CheckpointFolder(join(this.path, ...names), this.#lock);
  }

  /** On disk when the promise settles. */
  async write(name: string, value: unknown, blobs: readonly Uint8Array[] = []): Promise<void> {
    this.#lock.check();
    this.#made ??= mkdir(this.path, { recursive: true });
    await this.#made;
    await writeAtomically(this.path, name, Buffer.concat(encodeRecord({ value, blobs })));
  }

  /** Gives `undefined` where the file is missing, torn or damaged. */
  async read<Value>(name: string): Promise<CheckpointRecord<Value> | undefined> {
    const path = join(this.path, name);
    const bytes = await readFile(path).catch(orIfMissing(undefined));
    return bytes && decodeRecord(bytes, path);
  }

  async names(): Promise<string[]> {
    return (await readdir(this.path).catch(orIfMissing([]))).filter((name) => !name.startsWith('.'));
  }

  async remove(name: string): Promise<void> {
    this.#lock.check();
    await rm(join(this.path, name), { force: true, recursive: true });
  }

  /** Lets another job have the whole checkpoint. */
  close(): void {
    this.#lock.release();
  }
}

/** Uploads a write's files to a folder of a store, under a mark that makes them appear together. */
import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { SparkError } from '../../../core/errors.ts';
import type { Settings } from '../../../core/settings.ts';
import { type FileSystem, locationOf, mapFiles, objectStoreOf } from '../../../engine/file-system.ts';
import type { Query } from '../../duckdb/query.ts';
import { alreadyExists, type CommitMode, filesIn, SUCCESS } from '../write/commit.ts';
import { isMark, listFolder, newMark, writeMark } from './marks.ts';

export class StoreCommit {
  readonly id = randomUUID();
  readonly staging: string;
  readonly #store: FileSystem;
  readonly #target: string;
  readonly #mode: CommitMode;

  /** Undefined where the mode says that there is nothing to do. */
  static async begin(
    path: string,
    mode: CommitMode,
    query: Query,
    settings: Settings,
  ): Promise<StoreCommit | undefined> {
    const target = locationOf(path);
    const store = await objectStoreOf(target, { settings, signal: query.signal });
    const commit = new StoreCommit(store, target, mode, query.scratchPath());
    if (mode === 'overwrite' && target.split('/').length <= 3)
      throw new SparkError(
        'INVALID_PATH',
        `Overwriting ${target} would empty the whole bucket. Write to a folder in it.`,
      );
    if (!(await commit.#isWanted())) return undefined;
    await mkdir(commit.staging);
    return commit;
  }

  private constructor(store: FileSystem, target: string, mode: CommitMode, staging: string) {
    this.#store = store;
    this.#target = target;
    this.#mode = mode;
    this.staging = staging;
  }

  async finish(): Promise<void> {
    if (!(await this.#isWanted())) return;
    const [store, target] = [this.#store, this.#target];
    const files = await filesIn(this.staging);
    const added = files.map((file) => `${target}/${file}`);
    const old = await this.#superseded(added);
    const mark = newMark(target);
    await writeMark(store, mark, added);
    await mapFiles(files, (file) => store.moveIn(join(this.staging, file), `${target}/${file}`));
    await writeMark(store, mark, old.files);
    // Older marks go after the files that they hide.
    for (const locations of [old.files, old.marks, [mark]]) await mapFiles(locations, (each) => store.remove(each));
    await store.write(`${target}/${SUCCESS}`, '');
  }

  /** The staging folder goes with the query. */
  async cleanUp(): Promise<void> {}

  async #isWanted(): Promise<boolean> {
    const [target, mode] = [this.#target, this.#mode];
    const isFile = (await this.#store.file(target)) !== undefined;
    if (mode !== 'error' && mode !== 'ignore') {
      if (isFile) throw new SparkError('INVALID_PATH', `Rows are written to a folder, and ${target} is a file.`);
      return true;
    }
    const exists = isFile || (await listFolder(this.#store, target)).committed.length > 0;
    if (exists && mode === 'error') throw alreadyExists(target);
    return !exists;
  }

  async #superseded(added: readonly string[]): Promise<{ files: string[]; marks: string[] }> {
    const isWhole = this.#mode === 'overwrite';
    if (!isWhole && this.#mode !== 'overwritePartitions') return { files: [], marks: [] };
    const folders = new Set(added.map(posix.dirname));
    const all = await this.#store.list(this.#target, { recursive: true });
    const gone = all.filter(({ location }) => isWhole || folders.has(posix.dirname(location)));
    return {
      files: gone.filter((file) => !isMark(file)).map(({ location }) => location),
      marks: gone.filter(isMark).map(({ location }) => location),
    };
  }
}

/** Makes a write appear whole or not at all. The files are written to a hidden folder, and then renamed into place. */
import { mkdirSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { chmod, link, mkdir, readdir, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { SparkError } from '../../../core/errors.ts';
import { ignoreMissing } from '../paths.ts';
import { abandonedMark, backupOf, newMarks, restoreInterrupted } from './journal.ts';

/** `overwritePartitions` keeps the partitions that get no new rows. */
export type CommitMode = 'error' | 'ignore' | 'append' | 'overwrite' | 'overwritePartitions';

export const SUCCESS = '_SUCCESS';
const EVERYTHING = { recursive: true, force: true };

/** The files under a folder, relative to it. */
export async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

async function removeAbandoned(folder: string): Promise<void> {
  for (const name of (await readdir(folder).catch(ignoreMissing)) ?? []) {
    const mark = abandonedMark(name);
    if (!mark) continue;
    const leftovers = mark.pending ? (await filesIn(folder)).filter((file) => basename(file).includes(mark.id)) : [];
    for (const file of [...leftovers.filter((each) => each !== name), name]) await rm(join(folder, file), EVERYTHING);
  }
}

export function alreadyExists(target: string): SparkError {
  return new SparkError(
    'PATH_ALREADY_EXISTS',
    `The path ${target} already exists. Set the mode to overwrite or append.`,
  );
}

function checkTarget(target: string, existing: Stats, mode: CommitMode): void {
  if (mode === 'error') throw alreadyExists(target);
  if (mode !== 'overwrite' && !existing.isDirectory()) {
    throw new SparkError('INVALID_PATH', `Rows can be added only to a folder, and ${target} is a file.`);
  }
  if (!existing.isDirectory() && !existing.isFile())
    throw new SparkError('INVALID_PATH', `${target} is a pipe or device.`);
  if (mode === 'overwrite' && join(process.cwd(), sep).startsWith(join(target, sep))) {
    throw new SparkError(
      'INVALID_PATH',
      `Overwriting ${target} would delete the working directory. Write to a subfolder.`,
    );
  }
}

export class Commit {
  readonly #marks = newMarks();
  readonly #target: string;
  readonly #mode: CommitMode;
  readonly #existing?: Stats;
  /** The folder to write the files to. */
  readonly staging: string;

  /** Undefined where the mode says that there is nothing to do. */
  static async begin(path: string, mode: CommitMode): Promise<Commit | undefined> {
    restoreInterrupted(path);
    const target = (await realpath(path).catch(ignoreMissing)) ?? path;
    const existing = await stat(target).catch(ignoreMissing);
    if (existing && mode === 'ignore') return undefined;
    if (existing) checkTarget(target, existing, mode);
    const commit = new Commit(target, mode, existing);
    await removeAbandoned(dirname(commit.staging));
    await mkdir(commit.staging, { recursive: true });
    // The new data is no more open to others than the old.
    if (existing?.isDirectory()) await chmod(commit.staging, existing.mode);
    return commit;
  }

  private constructor(target: string, mode: CommitMode, existing?: Stats) {
    this.#target = target;
    this.#mode = mode;
    this.#existing = existing;
    this.staging = join(existing && mode === 'append' ? target : dirname(target), this.#marks.staging);
  }

  /** Must be in the name of every file. */
  get id(): string {
    return this.#marks.id;
  }

  async finish(): Promise<void> {
    const files = await filesIn(this.staging);
    await writeFile(join(this.staging, SUCCESS), '');
    if (!this.#existing && this.#create()) return;
    if (this.#mode === 'error') throw alreadyExists(this.#target);
    if (this.#mode === 'append') this.#append(files);
    else if (this.#mode !== 'ignore') await this.#replace(files);
  }

  /** Removes what is left, whether the write finished or not. */
  cleanUp(): Promise<void> {
    return rm(this.staging, EVERYTHING);
  }

  /** False where another writer came first. */
  #create(): boolean {
    try {
      renameSync(this.staging, this.#target);
      return true;
    } catch (error) {
      if (['ENOTEMPTY', 'EEXIST'].includes((error as NodeJS.ErrnoException).code!)) return false;
      throw error;
    }
  }

  #append(files: readonly string[]): void {
    const pending = join(this.#target, this.#marks.pending);
    writeFileSync(pending, '');
    // Should a step fail, the mark stays and keeps the moved files out of sight.
    for (const file of [...files, SUCCESS]) {
      mkdirSync(dirname(join(this.#target, file)), { recursive: true });
      renameSync(join(this.staging, file), join(this.#target, file));
    }
    rmSync(pending);
  }

  async #keepOtherPartitions(files: readonly string[]): Promise<void> {
    const replaced = new Set(files.map(dirname));
    for (const file of await filesIn(this.#target)) {
      const isWorkInProgress = dirname(file) !== '.' && file.startsWith('.');
      if (file === SUCCESS || isWorkInProgress || replaced.has(dirname(file))) continue;
      await mkdir(dirname(join(this.staging, file)), { recursive: true });
      await link(join(this.#target, file), join(this.staging, file));
    }
  }

  async #replace(files: readonly string[]): Promise<void> {
    if (this.#mode === 'overwritePartitions') await this.#keepOtherPartitions(files);
    const backup = backupOf(this.#target);
    // No other work of this process may come between these steps.
    restoreInterrupted(this.#target);
    rmSync(backup, EVERYTHING);
    renameSync(this.#target, backup);
    try {
      renameSync(this.staging, this.#target);
    } finally {
      restoreInterrupted(this.#target);
    }
    renameSync(backup, this.staging);
  }
}

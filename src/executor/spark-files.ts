import { basename, join, resolve } from 'node:path';
import { SparkError } from '../core/errors.ts';

/** On a cluster's executor, the folder into which the files were shipped. */
const DIRECTORY_VARIABLE = 'FAISCA_FILES_DIRECTORY';

const localFiles = new Map<string, string>();

/** Makes files of this machine known by their names. */
export function addLocalFiles(paths: Iterable<string>): void {
  for (const path of paths) localFiles.set(basename(path), resolve(path));
}

export function localFilePaths(): string[] {
  return [...localFiles.values()];
}

/** The paths in the setting `spark.files`. */
export function listedFiles(setting: string | undefined): string[] {
  return setting?.split(',').filter(Boolean) ?? [];
}

/**
 * Finds the files that were given by `--files`, `spark.files` or `sc.addFile`, in a task or on the driver.
 *
 * @example
 * rdd.mapPartitions((words) => check(words, readFileSync(SparkFiles.get('dictionary.txt'), 'utf8')));
 */
export const SparkFiles = {
  get(filename: string): string {
    const directory = process.env[DIRECTORY_VARIABLE];
    const path = directory ? join(directory, filename) : localFiles.get(filename);
    if (path) return path;
    throw new SparkError('PATH_NOT_FOUND', `No file named ${filename} was given by --files or spark.files.`);
  },
};

/** Lists the files that RDDs read, and publishes those that they write. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { Dataset } from '../../engine/job.ts';
import { computed } from '../../engine/job-datasets.ts';
import { operator } from '../../executor/operators/describe.ts';
import type { FileSplit } from '../../executor/operators/files.ts';
import type { Operator } from '../../executor/stage.ts';
import type { Action } from './action.ts';
import { Lineage } from './lineage.ts';

/** The most bytes of text in one partition, as for a block of HDFS. */
const SPLIT_BYTES = 128 << 20;

export function isLocalPath(path: string): boolean {
  return !/^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(path);
}

export function localPath(path: string): string {
  if (!isLocalPath(path)) throw notImplemented(`This operation on a path of the form ${path.split('//')[0]}//`);
  return path.startsWith('file:') ? fileURLToPath(path) : resolve(path);
}

function isHidden(path: string): boolean {
  return /^[._]/.test(basename(path));
}

function matches(pattern: string): string[] {
  const path = localPath(pattern);
  if (existsSync(path)) return [path];
  // A comma inside braces belongs to the glob.
  const parts = pattern.split(/,(?![^{]*})/);
  if (parts.length > 1) return parts.flatMap((part) => matches(part.trim()));
  const glob = pattern.startsWith('file:') ? path : pattern;
  // Loaded here, since most programs have no glob and all of them load this file.
  const { globSync }: typeof import('tinyglobby') = createRequire(import.meta.url)('tinyglobby');
  const found = globSync(glob, { absolute: true, onlyFiles: false, expandDirectories: false });
  if (found.length > 0) return found.filter((file) => !isHidden(file)).sort();
  throw new SparkError('PATH_NOT_FOUND', `Path does not exist: ${path}.`);
}

function filesAt(path: string): FileSplit[] {
  const status = statSync(path);
  if (!status.isDirectory()) return [{ path, start: 0, end: status.size }];
  const children = readdirSync(path).filter((name) => !isHidden(name));
  return children.sort().flatMap((name) => filesAt(join(path, name)));
}

/** The files that a path, a folder, a glob, or a list of them with commas stands for. */
function listFiles(pattern: string): FileSplit[] {
  try {
    return matches(pattern).flatMap(filesAt);
  } catch (cause) {
    if (cause instanceof SparkError) throw cause;
    throw new SparkError('FAILED_READ_FILE.NO_HINT', `Cannot list ${pattern}: ${(cause as Error).message}`, { cause });
  }
}

function totalBytes(splits: readonly FileSplit[]): number {
  return splits.reduce((sum, { start, end }) => sum + end - start, 0);
}

export function textSplits(files: readonly FileSplit[], minPartitions: number): FileSplit[] {
  const bytes = totalBytes(files);
  // A multiple of the minimum, which is by default the number of cores, leaves none idle in the last round.
  const goal = Math.max(1, bytes / (minPartitions * Math.max(1, Math.ceil(bytes / SPLIT_BYTES / minPartitions))));
  return files.flatMap(({ path, end: size }) => {
    if (/\.(bz2|zst|lz4|snappy|deflate)$/.test(path)) throw notImplemented(`Reading the compressed text file ${path}`);
    // As in Hadoop, a last piece of under a tenth joins the others.
    const count = path.endsWith('.gz') ? 1 : Math.max(1, Math.ceil(size / goal - 0.1));
    const at = (index: number): number => Math.floor((size * index) / count);
    return Array.from({ length: count }, (_, index) => ({ path, start: at(index), end: at(index + 1) }));
  });
}

export interface FileSource {
  readonly label: string;
  readonly pattern: string;
  /** Used where the files cannot be listed yet. */
  readonly minPartitions: number;
  split(files: FileSplit[]): FileSplit[];
  count(splits: FileSplit[]): number;
  reader(splits: FileSplit[][]): Operator;
}

/** The files are listed now for the number of partitions, and again by the first action, which reports any fault. */
export function fileLineage({ label, pattern, minPartitions, split, count, reader }: FileSource): Lineage {
  let early: FileSplit[] | undefined;
  try {
    early = split(listFiles(pattern));
  } catch {
    early = undefined;
  }
  const partitions = early ? Math.max(1, count(early)) : minPartitions;
  const lineage = new Lineage(`${label} ${pattern}`, partitions, computed(reader([]), []), {
    bytes: totalBytes(early ?? []),
  });
  return lineage.needs(async () => {
    const groups = Array.from({ length: partitions }, (): FileSplit[] => []);
    split(listFiles(pattern)).forEach((piece, index, all) => {
      groups[Math.floor((index * partitions) / all.length)].push(piece);
    });
    lineage.definition = computed(reader(groups), []);
  });
}

/** Writes one file for each partition, and gives their paths. The folder appears whole or not at all. */
export async function saveFiles(
  action: Action,
  dataset: Dataset,
  path: string,
  format: 'text' | 'gzip' | 'objects',
): Promise<string[]> {
  const target = localPath(path);
  if (existsSync(target)) throw new SparkError('PATH_ALREADY_EXISTS', `Path ${target} already exists.`);
  const directory = join(dirname(target), `.${basename(target)}.${crypto.randomUUID()}`);
  try {
    await mkdir(directory, { recursive: true });
    const names = await action.records<string>(dataset, operator('saveFile', undefined, { directory, format }));
    const present = new Set(await readdir(directory));
    if (!names.every((name) => present.delete(name))) throw new Error('the executors and the driver do not share it');
    // What remains was left by tries that failed.
    await Promise.all([...present].map((name) => rm(join(directory, name))));
    await writeFile(join(directory, '_SUCCESS'), '');
    await rename(directory, target);
    return names.map((name) => join(target, name));
  } catch (cause) {
    await rm(directory, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
    if (cause instanceof SparkError) throw cause;
    throw new SparkError('TASK_WRITE_FAILED', `Cannot write to ${target}: ${(cause as Error).message}.`, { cause });
  }
}

/** From the paths that a user gives to the files of this machine. */

import { type Stats, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { parseTimestamp } from '../../core/datetime/index.ts';
import { SparkError } from '../../core/errors.ts';
import { isInStore, locationOf } from '../../engine/file-system.ts';
import type { DataFile, FormatContext } from './format.ts';
import { braceForms, globPattern, isGlob } from './glob.ts';
import { ignoreMissing, isHidden, localPath } from './paths.ts';
import { cachedFile } from './stores/cache.ts';
import { isUncommitted, restoreInterrupted } from './write/journal.ts';

export interface ListedFile extends DataFile {
  /** The names of the `column=value` folders that it lies in, outermost first. */
  readonly partitionFolders: readonly string[];
}

function describe(path: string, { ino, size, mtimeMs }: Stats): DataFile {
  return { path, size, modifiedMs: mtimeMs, version: `${ino}:${size}:${mtimeMs}:${path}` };
}

/** The same object if the file is unchanged, and undefined if it is gone. */
export function currentState<T extends DataFile>(file: T): T | undefined {
  if (file.source) return file;
  const stats = statSync(file.path, { throwIfNoEntry: false });
  const current = stats && describe(file.path, stats);
  return current?.version === file.version ? file : current && { ...file, ...current };
}

async function expand(pattern: string): Promise<string[]> {
  if (!isGlob(pattern)) return [pattern];
  const parents = await expand(dirname(pattern));
  const name = basename(pattern);
  if (!isGlob(name)) return parents.map((parent) => join(parent, name));
  const matcher = globPattern(name);
  const inParent = async (parent: string): Promise<string[]> => {
    const names = (await readdir(parent).catch(ignoreMissing)) ?? [];
    const wanted = (each: string): boolean => matcher.test(each) && (!isHidden(each) || isHidden(name));
    return names
      .filter(wanted)
      .sort()
      .map((each) => join(parent, each));
  };
  return (await Promise.all(parents.map(inParent))).flat();
}

interface Entry {
  readonly path: string;
  readonly stats: Stats;
}

async function existing(paths: readonly string[]): Promise<Entry[]> {
  const stats = await Promise.all(paths.map((path) => stat(path).catch(ignoreMissing)));
  return paths.flatMap((path, i) => (stats[i] ? [{ path, stats: stats[i] }] : []));
}

/** A path that exists stands for itself, even if it looks like a pattern. */
async function roots(given: string): Promise<Entry[]> {
  const path = localPath(given);
  let found = await existing([path]);
  if (found.length === 0 && restoreInterrupted(path)) found = await existing([path]);
  if (found.length === 0) found = await existing((await Promise.all(braceForms(path).map(expand))).flat());
  if (found.length === 0) throw new SparkError('PATH_NOT_FOUND', `The path ${path} does not exist.`);
  return found;
}

/** The files under a folder. Only `recursive` looks into folders that are not partitions. */
async function filesUnder(entry: Entry, recursive: boolean, outerNames: readonly string[] = []): Promise<Entry[]> {
  if (!entry.stats.isDirectory()) return [entry];
  const names = (await readdir(entry.path).catch(ignoreMissing)) ?? [];
  const around = [...outerNames, ...names.filter(isHidden)];
  const visible = names.filter((name) => !isHidden(name) && !isUncommitted(name, around)).sort();
  const children = await existing(visible.map((name) => join(entry.path, name)));
  const wanted = children.filter(({ path, stats }) => stats.isFile() || recursive || basename(path).includes('='));
  return (await Promise.all(wanted.map((child) => filesUnder(child, recursive, around)))).flat();
}

function fileFilter({ options, env }: FormatContext): (file: DataFile) => boolean {
  const glob = options.text('pathGlobFilter');
  const matcher = glob === undefined ? undefined : globPattern(glob);
  const [after, before] = ['modifiedAfter', 'modifiedBefore'].map((name) => {
    const text = options.text(name);
    if (text === undefined) return undefined;
    return (
      Number(parseTimestamp(text, env.timeZone) ?? options.invalid(name, 'a time such as 2024-01-31T13:00:00')) / 1000
    );
  });
  return ({ path, source, modifiedMs }) =>
    (matcher?.test(basename(source?.location ?? path)) ?? true) &&
    modifiedMs > (after ?? -Infinity) &&
    modifiedMs < (before ?? Infinity);
}

function partitionFolders(path: string, base: string, separator: string = sep): string[] {
  const prefix = base.endsWith(separator) ? base : base + separator;
  if (!path.startsWith(prefix)) {
    throw new SparkError('INVALID_OPTION_VALUE', `The file ${path} does not lie under the basePath ${base}.`);
  }
  return path
    .slice(prefix.length)
    .split(separator)
    .slice(0, -1)
    .filter((name) => name.indexOf('=') > 0);
}

/** The files that the paths name: themselves, those in a folder, or those that match a pattern. */
export async function listFiles(paths: readonly string[], context: FormatContext): Promise<ListedFile[]> {
  const recursive = context.options.flag('recursiveFileLookup') ?? false;
  const basePath = context.options.text('basePath');
  const under = async (root: Entry): Promise<ListedFile[]> => {
    const ownBase = root.stats.isDirectory() ? root.path : dirname(root.path);
    const base = basePath === undefined ? ownBase : localPath(basePath);
    return (await filesUnder(root, recursive)).map(({ path, stats }) => {
      if (!stats.isFile())
        throw new SparkError('INVALID_PATH', `${path} is a pipe or device. Save it to a file first.`);
      return { ...describe(path, stats), partitionFolders: recursive ? [] : partitionFolders(path, base) };
    });
  };
  const inStore = async (path: string): Promise<ListedFile[]> => {
    const { listObjects } = await import('./stores/listing.ts');
    return (await listObjects(path, recursive, context)).map(({ object, base }) => ({
      ...cachedFile(object, context.query, context.env.settings),
      partitionFolders: recursive ? [] : partitionFolders(object.location, locationOf(basePath ?? base), '/'),
    }));
  };
  const local = async (path: string): Promise<ListedFile[]> =>
    (await Promise.all((await roots(path)).map(under))).flat();
  const found = await Promise.all(paths.map((path) => (isInStore(path) ? inStore(path) : local(path))));
  return found.flat().filter(fileFilter(context));
}

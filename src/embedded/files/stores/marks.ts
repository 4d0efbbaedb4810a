/**
 * A store has no renames, so a write keeps a mark in its folder: an object that lists the files which readers are to
 * skip. Those are its new files at first, and then, by one atomic replacement of the mark, the ones that it supersedes.
 */
import { randomUUID } from 'node:crypto';
import { SparkError } from '../../../core/errors.ts';
import { type FileStatus, type FileSystem, mapFiles, nameOf } from '../../../engine/file-system.ts';

const PREFIX = '_faisca-skip-';
const VERSION = 1;

export function newMark(folder: string): string {
  return `${folder}/${PREFIX}${randomUUID()}.json`;
}

export function isMark({ location }: FileStatus): boolean {
  return nameOf(location).startsWith(PREFIX);
}

function folderOf(mark: string): string {
  return mark.slice(0, -nameOf(mark).length);
}

export function writeMark(store: FileSystem, mark: string, skipped: readonly string[]): Promise<void> {
  const skip = skipped.map((location) => location.slice(folderOf(mark).length));
  return store.write(mark, JSON.stringify({ version: VERSION, skip }));
}

/** Undefined where the mark is gone. */
async function readMark(store: FileSystem, { location }: FileStatus): Promise<string[] | undefined> {
  const contents = await store.read(location);
  if (!contents) return undefined;
  if (contents.includes(`{"version":${VERSION},`))
    return JSON.parse(String(contents)).skip.map((path: string) => folderOf(location) + path);
  throw new SparkError('FAILED_READ_FILE.NO_HINT', `${location} is damaged, or was written by a newer Faísca.`);
}

/** Everything under the folder, and the part of it that counts. It lists again where a write ended in the meantime. */
export async function listFolder(
  store: FileSystem,
  folder: string,
): Promise<{ all: FileStatus[]; committed: FileStatus[] }> {
  const all = await store.list(folder, { recursive: true });
  const marks = all.filter(isMark);
  const lists = await mapFiles(marks, (mark) => readMark(store, mark));
  const now = await mapFiles(marks, (mark) => store.file(mark.location));
  if (marks.some((mark, i) => !lists[i] || now[i]?.version !== mark.version)) return listFolder(store, folder);
  const skipped = new Set(lists.flat());
  return { all, committed: all.filter((file) => !isMark(file) && !skipped.has(file.location)) };
}

/** This machine's disks as a `FileSystem`. */
import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type FileStatus, type FileSystem, type ListOptions, mapFiles } from './file-system.ts';
import { ignoreMissing } from './local-paths.ts';

async function status(location: string): Promise<FileStatus | undefined> {
  const stats = await stat(location).catch(ignoreMissing);
  if (!stats) return undefined;
  const isFolder = stats.isDirectory();
  const version = `${stats.ino}:${stats.size}:${stats.mtimeMs}`;
  return { location, isFolder, size: isFolder ? 0 : stats.size, modifiedMs: Math.floor(stats.mtimeMs), version };
}

async function list(folder: string, { recursive = false, from = '' }: ListOptions = {}): Promise<FileStatus[]> {
  const entries = (await readdir(folder, { withFileTypes: true }).catch(ignoreMissing)) ?? [];
  const found = await mapFiles(
    entries.filter(({ name }) => name >= from).sort((a, b) => (a.name < b.name ? -1 : 1)),
    async (entry) => {
      const location = `${folder.replace(/\/$/, '')}/${entry.name}`;
      // A link to a folder is not followed, since what lies behind it belongs elsewhere.
      if (recursive && entry.isDirectory()) return list(location, { recursive });
      const file = await status(location);
      return file && !(recursive && file.isFolder) ? [file] : [];
    },
  );
  return found.flat();
}

async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r+');
  await handle.sync().finally(() => handle.close());
}

/** Writes a hidden file beside the location, which `publish` gives its name. */
async function viaDraft(location: string, contents: string, publish: typeof rename): Promise<void> {
  const draft = join(dirname(location), `.${basename(location)}.${randomUUID()}.tmp`);
  await mkdir(dirname(location), { recursive: true });
  try {
    await writeFile(draft, contents);
    await flush(draft);
    await publish(draft, location);
  } finally {
    await rm(draft, { force: true });
  }
}

export const localFiles: FileSystem = {
  list,
  file: (location) => status(location).then((found) => (found?.isFolder ? undefined : found)),
  read: (location) => readFile(location).catch(ignoreMissing),
  write: (location, contents) => viaDraft(location, contents, rename),
  async create(location, contents) {
    try {
      // Unlike a rename, a link never replaces a file.
      await viaDraft(location, contents, link);
      return true;
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' && syscall === 'link') return false;
      throw error;
    }
  },
  async moveIn(localFile, location) {
    await mkdir(dirname(location), { recursive: true });
    await flush(localFile);
    await rename(localFile, location);
  },
  remove: (location) => rm(location, { force: true }),
};

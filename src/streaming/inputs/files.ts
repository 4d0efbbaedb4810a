/** The files that appear in a folder. A file is known by its name, for as long as it is there. */
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { damagedCheckpoint } from '../../engine/checkpoint/folder.ts';
import { CheckpointLog } from '../../engine/checkpoint/log.ts';
import type { Input, InputBatch, InputContext, Reader } from './input.ts';

/** A backlog is worked off in batches of about this size. */
const BATCH_BYTES = 256 << 20;
const BATCH_FILES = 1000;

interface Listing {
  readonly fresh: readonly string[];
  /** The files that are there and will not be read after this listing. */
  readonly seen: readonly string[];
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

async function namesIn(folder: string): Promise<string[] | undefined> {
  return (await readdir(folder).catch(unlessMissing))?.filter((name) => !/^[._]/.test(name));
}

async function oldestFirst(folder: string, names: readonly string[]): Promise<string[]> {
  const found = await Promise.all(
    names.map(async (name) => ({ name, stats: await stat(join(folder, name)).catch(unlessMissing) })),
  );
  const files = found.flatMap(({ name, stats }) => (stats?.isFile() ? [{ name, stats }] : []));
  files.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs || (a.name < b.name ? -1 : 1));
  const chosen: string[] = [];
  let bytes = 0;
  for (const { name, stats } of files.slice(0, BATCH_FILES)) {
    if (bytes >= BATCH_BYTES) break;
    bytes += stats.size;
    chosen.push(name);
  }
  return chosen;
}

/** Listings are numbered from 0, which is of the files that were there when the job first started. */
async function openFolder(
  folder: string,
  { sc, checkpoint, planned = 0 }: InputContext<number>,
): Promise<Reader<number>> {
  const log = checkpoint && (await CheckpointLog.open<Listing>(checkpoint));
  await log?.dropAfter(planned);
  let latest: Listing;
  if (log?.last === planned) latest = (await log.read(planned)).value;
  else if (planned > 0) throw damagedCheckpoint(join(checkpoint!.path, String(planned)));
  else {
    latest = { fresh: [], seen: (await namesIn(folder)) ?? [] };
    await log?.write(0, latest);
  }
  return {
    async next(start = 0) {
      const names = await namesIn(folder);
      if (!names) return undefined;
      const known = new Set(latest.seen);
      const seen = names.filter((name) => known.has(name));
      const fresh = await oldestFirst(
        folder,
        names.filter((name) => !known.has(name)),
      );
      if (fresh.length === 0 && seen.length === known.size) return undefined;
      latest = { fresh, seen: seen.concat(fresh) };
      await log?.write(start + 1, latest);
      return start + 1;
    },
    async read(_start, end): Promise<InputBatch> {
      const { fresh } = log ? (await log.read(end)).value : latest;
      const slices = Math.ceil(sc.defaultParallelism / fresh.length);
      const rdd = sc.union(fresh.map((name) => sc.textFile(join(folder, name), slices)));
      return { rdd: fresh.length > sc.defaultParallelism ? rdd.coalesce(sc.defaultParallelism) : rdd };
    },
    release: async (end) => log?.dropBefore(end),
  };
}

export function fileInput(folder: string): Input<number> {
  return { shape: 'textFileStream', open: (context) => openFolder(folder, context) };
}

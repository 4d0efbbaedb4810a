/** Objects of a store as files of this machine: downloaded when a query needs them, and kept within a bound. */
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { SparkError } from '../../../core/errors.ts';
import { bytesSetting, type Settings } from '../../../core/settings.ts';
import { mapFiles, nameOf, objectStoreOf, type StoredObject } from '../../../engine/file-system.ts';
import type { Query } from '../../duckdb/query.ts';
import type { Scratch } from '../../duckdb/scratch.ts';
import type { DataFile } from '../format.ts';

const CACHE_SIZE = bytesSetting('spark.faisca.stores.cacheSize', '20g');

interface Entry {
  readonly size: number;
  readonly downloaded: Promise<void>;
  readonly users: Set<Query>;
}

class Cache {
  readonly folder: string;
  /** By path, least recently used first. */
  readonly #entries = new Map<string, Entry>();
  #size = 0;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** The file stays for as long as the query is open. */
  async hold(path: string, object: StoredObject, query: Query, settings: Settings): Promise<void> {
    const known = this.#entries.get(path);
    const entry = known ?? this.#start(path, object, query, settings);
    this.#entries.delete(path);
    this.#entries.set(path, entry);
    if (!entry.users.has(query)) query.defer(() => void entry.users.delete(query));
    entry.users.add(query);
    // Another query's download ends with that query.
    await (known ? entry.downloaded.catch(() => this.hold(path, object, query, settings)) : entry.downloaded);
  }

  #start(path: string, object: StoredObject, { signal }: Query, settings: Settings): Entry {
    this.#makeRoom(object, settings);
    this.#size += object.size;
    const download = async (): Promise<void> => {
      await mkdir(dirname(path), { recursive: true });
      await (await objectStoreOf(object.location, { settings, signal })).download(object, path);
    };
    const downloaded = download().catch((error) => {
      this.#evict(path);
      throw error;
    });
    return { size: object.size, downloaded, users: new Set() };
  }

  #makeRoom({ size, location }: StoredObject, settings: Settings): void {
    const fits = (): boolean => this.#size + size <= settings.read(CACHE_SIZE);
    for (const [path, { users }] of this.#entries) {
      if (fits()) return;
      if (users.size === 0) this.#evict(path);
    }
    if (fits()) return;
    const problem = `With ${location}, the files that running queries read exceed the local cache of ${settings.get(CACHE_SIZE.key)}.`;
    throw new SparkError('FAILED_READ_FILE.NO_HINT', `${problem} Raise ${CACHE_SIZE.key}, or read fewer partitions.`);
  }

  #evict(path: string): void {
    this.#size -= this.#entries.get(path)?.size ?? 0;
    this.#entries.delete(path);
    rmSync(dirname(path), { recursive: true, force: true });
  }
}

const caches = new WeakMap<Scratch, Cache>();

/** The file that the object becomes once it is fetched. It keeps the object's name, whose ending tells its compression. */
export function cachedFile(object: StoredObject, { scratch }: Query, settings: Settings): DataFile {
  const cache = caches.get(scratch) ?? new Cache(scratch.newPath());
  caches.set(scratch, cache);
  const { location, size, modifiedMs } = object;
  const identity = JSON.stringify([location, size, modifiedMs, object.version]);
  const folder = createHash('sha256').update(identity).digest('hex').slice(0, 32);
  const path = join(
    cache.folder,
    folder,
    nameOf(location)
      .replace(/[^\w.=-]|^\./g, '_')
      .slice(-200),
  );
  return {
    path,
    size,
    modifiedMs,
    version: path,
    source: { location, fetch: (query) => cache.hold(path, object, query, settings) },
  };
}

/** Sees to it that the files are on this machine while the query is open. */
export async function fetchFiles(query: Query, files: readonly DataFile[]): Promise<void> {
  const sources = files.flatMap(({ source }) => source ?? []);
  if (sources.length > 0) await mapFiles(sources, (source) => source.fetch(query));
}

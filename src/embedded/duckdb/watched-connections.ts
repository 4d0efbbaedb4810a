import { existsSync, readFileSync, rmSync } from 'node:fs';
import duckdb from '@duckdb/node-bindings';
import { Connections, type Lease } from './connections.ts';
import { type Profile, parseProfile } from './profile.ts';
import type { Watcher } from './query.ts';
import type { Scratch } from './scratch.ts';

const POLL_MS = 250;
const TRACK_PROGRESS =
  'SET enable_progress_bar_print = false; SET enable_progress_bar = true; SET progress_bar_time = 0';

function takeProfile(path: string, sql: string): Profile | undefined {
  try {
    const json = readFileSync(path, 'utf8');
    rmSync(path);
    return parseProfile(json, sql);
  } catch {
    // A statement that failed, or that has no operators, leaves no profile.
    return undefined;
  }
}

/** Connections that report on their statements. They have pools of their own, so that the others pay nothing. */
export class WatchedConnections {
  readonly #tracking: Connections;
  readonly #profiling: Connections;
  readonly #scratch: Scratch;
  /** The connections that are set up, each with the file in which it leaves its profiles. */
  readonly #prepared = new WeakMap<duckdb.Connection, string | undefined>();

  constructor(database: duckdb.Database, scratch: Scratch) {
    this.#tracking = new Connections(database);
    this.#profiling = new Connections(database);
    this.#scratch = scratch;
  }

  async lease(sql: string, watcher: Watcher): Promise<Lease> {
    if (watcher.onProfile) this.#scratch.tryToMake();
    const profiles = watcher.onProfile !== undefined && existsSync(this.#scratch.folder);
    const { connection, release } = await (profiles ? this.#profiling : this.#tracking).lease();
    if (!this.#prepared.has(connection)) await this.#prepare(connection, profiles);
    const poll = setInterval(() => {
      const { percentage } = duckdb.query_progress(connection);
      if (percentage >= 0) watcher.onProgress(percentage / 100);
    }, POLL_MS).unref();
    const finish = (): void => {
      clearInterval(poll);
      const path = this.#prepared.get(connection);
      const profile = path && takeProfile(path, sql);
      if (profile) watcher.onProfile?.(profile);
      release();
    };
    return { connection, release: finish };
  }

  close(): void {
    this.#tracking.close();
    this.#profiling.close();
  }

  async #prepare(connection: duckdb.Connection, profiles: boolean): Promise<void> {
    const path = profiles ? `${this.#scratch.newPath()}.json` : undefined;
    const profile = path
      ? `; SET enable_profiling = 'json'; SET profiling_output = '${path.replaceAll("'", "''")}'`
      : '';
    duckdb.destroy_result_sync(await duckdb.query(connection, TRACK_PROGRESS + profile));
    this.#prepared.set(connection, path);
  }
}

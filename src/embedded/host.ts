import type { Settings } from '../core/settings.ts';
import { CachedFrames } from './cache.ts';
import type { Database } from './duckdb/database.ts';
import type { Scheduler } from './scheduler/scheduler.ts';

/** What the sessions of one engine share. Each heavy part starts on first use, and all go with the last session. */
export class Host {
  readonly settings: Settings;
  readonly cache = new CachedFrames();
  readonly #cleanUps: (() => Promise<void>)[] = [];
  #database?: Promise<Database>;
  #scheduler?: Promise<Scheduler>;
  #sessions = 0;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  database(): Promise<Database> {
    this.#database ??= import('./duckdb/database.ts').then(async ({ Database }) => {
      const database = await Database.open(this.settings);
      this.onClose(() => database.close());
      return database;
    });
    return this.#database;
  }

  scheduler(): Promise<Scheduler> {
    this.#scheduler ??= import('./scheduler/scheduler.ts').then(({ Scheduler }) => {
      const scheduler = new Scheduler(this.settings);
      this.onClose(() => scheduler.close());
      return scheduler;
    });
    return this.#scheduler;
  }

  onClose(cleanUp: () => Promise<void>): void {
    this.#cleanUps.push(cleanUp);
  }

  retain(): void {
    this.#sessions++;
  }

  async release(): Promise<void> {
    if (--this.#sessions > 0) return;
    await Promise.allSettled([this.#database, this.#scheduler]);
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await cleanUp();
  }
}

import { settingsFor, startEngine } from './engines.ts';
import { type SettingValue, settingText } from './runtime-config.ts';
import { SparkSession } from './spark-session.ts';

/** The session that `getOrCreate` shares. It is a promise, so that overlapping calls start one engine. */
let shared: Promise<SparkSession> | undefined;

const remotes = new WeakMap<SparkSession, string | undefined>();

/** Only a new session can take these. */
const FIXED_AT_START = new Set(['spark.master', 'spark.remote', 'spark.app.name']);

/**
 * Gathers the settings of a session.
 *
 * @example
 * const spark = await SparkSession.builder.appName('demo').master('local[2]').getOrCreate();
 */
export class SparkSessionBuilder {
  readonly #settings = new Map<string, string>();

  /** Sets one setting, or several: `config('spark.sql.session.timeZone', 'UTC')`. */
  config(key: string, value: SettingValue): this;
  config(settings: Readonly<Record<string, SettingValue>>): this;
  config(key: string | Readonly<Record<string, SettingValue>>, value?: SettingValue): this {
    const entries = typeof key === 'string' ? [[key, value] as const] : Object.entries(key);
    for (const [name, given] of entries) this.#settings.set(name, settingText(name, given));
    return this;
  }

  /** Names the application. */
  appName(name: string): this {
    return this.config('spark.app.name', name);
  }

  /** Runs on this machine, on as many cores as `local`, `local[4]` or `local[*]` says. */
  master(master: string): this {
    return this.config('spark.master', master);
  }

  /** Runs on a Spark cluster, reached through Spark Connect: `remote('sc://host:15002')`. */
  remote(url: string): this {
    return this.config('spark.remote', url);
  }

  /** The program's running session, with these settings applied, or else a new one. */
  getOrCreate(): Promise<SparkSession> {
    shared = this.#reuseOrCreate(shared);
    return shared;
  }

  /** A new session with an engine of its own. */
  async create(): Promise<SparkSession> {
    const settings = settingsFor(this.#settings);
    const remote = settings.get('spark.remote');
    const session = new SparkSession(await startEngine(settings));
    remotes.set(session, remote);
    await session.monitoring.start().catch(async (error) => {
      await session.stop();
      throw error;
    });
    return session;
  }

  /** A program that asks for a cluster must never get this machine's engine without a word, nor the reverse. */
  #wantsOtherEngine(session: SparkSession): boolean {
    const asks = this.#settings.has('spark.remote') || this.#settings.has('spark.master');
    return asks && remotes.get(session) !== settingsFor(this.#settings).get('spark.remote');
  }

  async #reuseOrCreate(previous: Promise<SparkSession> | undefined): Promise<SparkSession> {
    const session = await previous?.catch(() => SparkSession.getActiveSession());
    if (!session || session.isStopped || this.#wantsOtherEngine(session)) return this.create();
    for (const [key, value] of this.#settings) {
      if (!FIXED_AT_START.has(key) && session.runtime.engine.settings.get(key) !== value) {
        await session.conf.set(key, value);
      }
    }
    return session;
  }
}

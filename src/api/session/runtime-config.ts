import { SparkError } from '../../core/errors.ts';
import type { Runtime } from './runtime.ts';

export type SettingValue = string | number | boolean | bigint;

/** @internal */
export function settingText(key: string, value: SettingValue | undefined): string {
  if (['string', 'number', 'boolean', 'bigint'].includes(typeof value)) return String(value);
  const message = `The setting "${key}" needs a string, a number or a boolean.`;
  throw new SparkError('INVALID_CONF_VALUE.TYPE_MISMATCH', message);
}

/**
 * The settings of a running session.
 *
 * @example
 * await spark.conf.set('spark.sql.ansi.enabled', false);
 * await spark.conf.get('spark.sql.session.timeZone');
 */
export class RuntimeConfig {
  readonly #runtime: Runtime;

  /** @internal */
  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Changes a setting for whatever is called from here on. */
  async set(key: string, value: SettingValue): Promise<void> {
    await this.#runtime.command({ kind: 'configure', key, value: settingText(key, value) });
  }

  /** Takes a setting back to its default. */
  async unset(key: string): Promise<void> {
    await this.#runtime.command({ kind: 'configure', key });
  }

  /** The value of a setting. An unknown key is an error, unless there is a fallback. */
  get(key: string): Promise<string>;
  get<T>(key: string, fallback: T): Promise<string | T>;
  get(key: string, ...fallback: unknown[]): Promise<unknown> {
    return this.#runtime.run(async () => {
      const value = await this.#runtime.engine.setting(key);
      if (value !== undefined || fallback.length > 0) return value ?? fallback[0];
      throw new SparkError('SQL_CONF_NOT_FOUND', `The setting "${key}" is not set and has no default.`);
    });
  }

  /** The settings that have been set. */
  getAll(): Promise<Record<string, string>> {
    return this.#runtime.run(async () => Object.fromEntries(this.#runtime.engine.settings.entries()));
  }
}

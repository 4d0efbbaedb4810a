import { isSecret } from '../../core/settings.ts';
import { type SettingValue, settingText } from '../session/runtime-config.ts';

/**
 * The settings for a `SparkContext`.
 *
 * @example
 * const sc = await SparkContext.getOrCreate(new SparkConf().setAppName('demo').setMaster('local[2]'));
 */
export class SparkConf {
  readonly #values = new Map<string, string>();

  set(key: string, value: SettingValue): this {
    this.#values.set(key, settingText(key, value));
    return this;
  }

  setIfMissing(key: string, value: SettingValue): this {
    return this.contains(key) ? this : this.set(key, value);
  }

  setAll(pairs: Iterable<readonly [string, SettingValue]> | Readonly<Record<string, SettingValue>>): this {
    for (const [key, value] of Symbol.iterator in pairs ? pairs : Object.entries(pairs)) this.set(key, value);
    return this;
  }

  setMaster(master: string): this {
    return this.set('spark.master', master);
  }

  setAppName(name: string): this {
    return this.set('spark.app.name', name);
  }

  /** Sets an environment variable of the executors. */
  setExecutorEnv(name: string, value: string): this {
    return this.set(`spark.executorEnv.${name}`, value);
  }

  get(key: string): string | undefined;
  get(key: string, defaultValue: string): string;
  get(key: string, defaultValue?: string): string | undefined {
    return this.#values.get(key) ?? defaultValue;
  }

  getAll(): [string, string][] {
    return [...this.#values];
  }

  contains(key: string): boolean {
    return this.#values.has(key);
  }

  /** One `key=value` a line, with secrets masked. */
  toDebugString(): string {
    return this.getAll()
      .map(([key, value]) => `${key}=${isSecret(key) ? '*********(redacted)' : value}`)
      .join('\n');
  }
}

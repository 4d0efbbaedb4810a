import { SparkError } from './errors.ts';

/** One configuration key: its default, and how its text is read. */
export interface Setting<T> {
  readonly key: string;
  readonly fallback: () => string;
  /** What a valid value looks like, for the error message. */
  readonly expected: string;
  readonly parse: (text: string) => T | undefined;
}

// biome-ignore lint/suspicious/noExplicitAny: the settings of all types share one table
const declared = new Map<string, Setting<any>>();

type Declare<T> = (key: string, fallback: string | (() => string)) => Setting<T>;

/** Makes the declaring function for a kind of setting. Settings are declared beside the code that reads them. */
export function settingKind<T>(expected: string, parse: (text: string) => T | undefined): Declare<T> {
  return (key, fallback) => {
    const setting = { key, expected, parse, fallback: typeof fallback === 'string' ? () => fallback : fallback };
    declared.set(key, setting);
    return setting;
  };
}

export function parseBytes(text: string): number | undefined {
  const match = /^(-?\d+)\s*([kmgtp]?)b?$/i.exec(text.trim());
  return match ? Number(match[1]) * 1024 ** ' kmgtp'.indexOf(match[2].toLowerCase() || ' ') : undefined;
}

export const textSetting = settingKind('text', (text) => text);
export const bytesSetting = settingKind('a size such as 512m or 2g', parseBytes);
export const integerSetting = settingKind('an integer', (text) =>
  /^\s*-?\d+\s*$/.test(text) ? Number(text) : undefined,
);
export const booleanSetting = settingKind('true or false', (text) =>
  /^\s*(true|false)\s*$/i.test(text) ? /true/i.test(text) : undefined,
);

export const ANSI = booleanSetting('spark.sql.ansi.enabled', 'true');
export const CASE_SENSITIVE = booleanSetting('spark.sql.caseSensitive', 'false');
export const SHUFFLE_PARTITIONS = integerSetting('spark.sql.shuffle.partitions', '200');
export const ALWAYS_BIGINT = booleanSetting('spark.faisca.alwaysBigInt', 'false');

let machineZone: string | undefined;
export const TIME_ZONE = textSetting('spark.sql.session.timeZone', () => {
  machineZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return machineZone;
});

export { isSecret } from './secrets.ts';

function parsed<T>(setting: Setting<T>, text: string): T {
  const value = setting.parse(text);
  if (value !== undefined) return value;
  const message = `The value '${text}' of the setting "${setting.key}" is invalid. It should be ${setting.expected}.`;
  throw new SparkError('INVALID_CONF_VALUE.TYPE_MISMATCH', message);
}

/** A session's configuration. Any key may be set; those that are declared are checked and have a default. */
export class Settings {
  readonly #values = new Map<string, string>();

  constructor(entries: Iterable<readonly [string, string]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  read<T>(setting: Setting<T>): T {
    return parsed(setting, this.#values.get(setting.key) ?? setting.fallback());
  }

  /** The value that was set, or else the declared default. */
  get(key: string): string | undefined {
    return this.#values.get(key) ?? declared.get(key)?.fallback();
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  set(key: string, value: string): void {
    const setting = declared.get(key);
    if (setting) parsed(setting, value);
    this.#values.set(key, value);
  }

  unset(key: string): void {
    this.#values.delete(key);
  }

  /** The values that were set. */
  entries(): [string, string][] {
    return [...this.#values];
  }
}

/** The options of JSON and CSV text, whose names are matched without regard to case. */
import { type Zone, zoneOf } from '../datetime/index.ts';
import { notImplemented, SparkError } from '../errors.ts';
import { textSetting } from '../settings.ts';
import type { DataType } from '../types.ts';

export const CORRUPT_COLUMN = textSetting('spark.sql.columnNameOfCorruptRecord', '_corrupt_record');

const PATTERNS: Readonly<Record<string, readonly [option: string, written: string]>> = {
  date: ['dateFormat', 'yyyy-MM-dd'],
  timestamp: ['timestampFormat', "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXXXX]"],
  timestamp_ntz: ['timestampNTZFormat', "yyyy-MM-dd'T'HH:mm:ss[.SSS]"],
};

export class RecordOptions {
  readonly zone: Zone;
  readonly #values: ReadonlyMap<string, string>;

  constructor(entries: Iterable<readonly [string, string]>, sessionZone: string) {
    this.#values = new Map(Array.from(entries, ([name, value]) => [name.toLowerCase(), value]));
    this.zone = zoneOf(this.text('timeZone') ?? sessionZone);
    const locale = this.text('locale') ?? 'en';
    if (!/^en(?:-US)?$/i.test(locale)) throw notImplemented(`The locale '${locale}'`);
  }

  text(name: string): string | undefined {
    return this.#values.get(name.toLowerCase());
  }

  flag(name: string, fallback = false): boolean {
    const value = this.text(name)?.toLowerCase() ?? String(fallback);
    if (value === 'true' || value === 'false') return value === 'true';
    throw new SparkError('INVALID_OPTIONS.NON_BOOLEAN', `The option ${name} must be true or false, not '${value}'.`);
  }

  /** The pattern that was given for a date or timestamp type. */
  pattern({ kind }: DataType): string | undefined {
    return this.text(PATTERNS[kind][0]);
  }

  patternForWriting(type: DataType): string {
    return this.pattern(type) ?? PATTERNS[type.kind][1];
  }
}

import { notImplemented } from '../../core/errors.ts';
import { RecordOptions } from '../../core/records/options.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { Options } from '../../plan/plan.ts';

/** The options of a file format. */
export class FileOptions extends SourceOptions {
  /** The same options for the code that reads records, with some of them overridden. */
  forRecords(timeZone: string, overrides: Options = {}): RecordOptions {
    return new RecordOptions([this.values, overrides].flatMap(Object.entries), timeZone);
  }

  /** Fails on any of these options of Spark's, unless it has the value here, which is how we behave anyway. */
  refuse(lacking: Readonly<Record<string, string | undefined>>): void {
    for (const [name, harmless] of Object.entries(lacking)) {
      const value = this.text(name);
      if (value === undefined || value.toLowerCase() === harmless?.toLowerCase()) continue;
      throw notImplemented(`The option ${name}=${value}`);
    }
  }
}

import { SparkError } from '../core/errors.ts';
import { isSecret } from '../core/settings.ts';
import type { Options } from '../plan/plan.ts';

/** The options of a reader or writer, asked for by Spark's spelling. As in Spark, unknown ones are ignored. */
export class SourceOptions {
  readonly values: Options;

  constructor(values: Options) {
    this.values = values;
  }

  /** The value under the first of these names that has one. */
  text(...names: string[]): string | undefined {
    return names.map((name) => this.values[name.toLowerCase()]).find((value) => value !== undefined);
  }

  flag(name: string): boolean | undefined {
    const value = this.choice(name, ['true', 'false']);
    return value === undefined ? undefined : value === 'true';
  }

  integer(name: string): number | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    return /^\s*-?\d+\s*$/.test(value) ? Number(value) : this.invalid(name, 'a whole number');
  }

  count(name: string): number | undefined {
    const value = this.integer(name);
    return value === undefined || value > 0 ? value : this.invalid(name, 'a whole number above 0');
  }

  /** Names between commas. */
  list(name: string): string[] {
    return (this.text(name) ?? '')
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean);
  }

  json(name: string): unknown {
    try {
      return JSON.parse(this.text(name) ?? 'null');
    } catch {
      return this.invalid(name, 'JSON');
    }
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    const value = this.text(name)?.toLowerCase();
    if (value === undefined) return undefined;
    return (
      choices.find((choice) => choice.toLowerCase() === value) ?? this.invalid(name, `one of ${choices.join(', ')}`)
    );
  }

  invalid(name: string, expected: string): never {
    const shown = isSecret(name) ? '' : ` '${this.text(name)}'`;
    throw new SparkError('INVALID_OPTION_VALUE', `The value${shown} of the option ${name} should be ${expected}.`);
  }
}

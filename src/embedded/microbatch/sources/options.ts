import { SparkError } from '../../../core/errors.ts';
import { settingKind } from '../../../core/settings.ts';
import type { StructType } from '../../../core/types.ts';
import type { Read } from '../../../plan/plan.ts';
import type { FileOptions } from '../../files/options.ts';

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 6e4, min: 6e4, h: 36e5, d: 864e5 };

/** Milliseconds, from Spark's short form such as `10s` or `7d`. */
function parseDuration(text: string, defaultUnit: string): number | undefined {
  const match = /^(\d+)(ms|s|m|min|h|d)?$/.exec(text.trim().toLowerCase());
  return match ? Number(match[1]) * UNIT_MS[match[2] ?? defaultUnit] : undefined;
}

const DURATION = 'a duration such as 10s or 7d';

export const durationSetting = settingKind(DURATION, (text) => parseDuration(text, 'ms'));

export function durationOption(options: FileOptions, name: string, defaultUnit: string): number | undefined {
  const text = options.text(name);
  return text === undefined ? undefined : (parseDuration(text, defaultUnit) ?? options.invalid(name, DURATION));
}

export function countOption(options: FileOptions, name: string, least: number): number | undefined {
  const value = options.integer(name);
  return value === undefined || value >= least ? value : options.invalid(name, `at least ${least}`);
}

export function missingOption({ format }: Read, name: string): never {
  throw new SparkError('INVALID_OPTION_VALUE', `The source ${format} needs the option ${name}.`);
}

/** The schema of a source that takes none from the user. */
export function fixedSchema(read: Read, schema: StructType): StructType {
  if (!read.schema) return schema;
  throw new SparkError('_LEGACY_ERROR_TEMP_2242', `The source ${read.format} has its own schema, and takes no other.`);
}

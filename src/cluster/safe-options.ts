/** On a cluster Spark reads and writes the files, so our safe defaults go to it as options. The user's own win. */
import type { Options } from '../plan/plan.ts';

const READ_DEFAULTS: Readonly<Record<string, Options>> = {
  // Spark's default turns what it cannot parse into nulls.
  csv: { mode: 'FAILFAST' },
  json: { mode: 'FAILFAST' },
};

export function readOptions(format: string, options: Options): Options {
  return { ...READ_DEFAULTS[format.toLowerCase()], ...options };
}

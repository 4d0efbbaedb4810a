/** The properties of a table that change how it is read or written. */
import { SparkError } from '../../core/errors.ts';
import type { Metadata } from './actions.ts';

export const HOUR_MS = 3_600_000;
const UNIT_MS: Readonly<Record<string, number>> = {
  millisecond: 1,
  second: 1000,
  minute: 60_000,
  hour: HOUR_MS,
  day: 24 * HOUR_MS,
  week: 168 * HOUR_MS,
};

export function isEnabled({ configuration }: Metadata, property: string): boolean {
  return configuration?.[property]?.toLowerCase() === 'true';
}

export function columnMapping({ configuration }: Metadata): string {
  return configuration?.['delta.columnMapping.mode']?.toLowerCase() ?? 'none';
}

export function checkpointInterval({ configuration }: Metadata): number {
  return Number(configuration?.['delta.checkpointInterval'] ?? 10);
}

/** How long a removed file is kept for readers of older versions. */
export function retentionMs({ configuration }: Metadata): number {
  const property = 'delta.deletedFileRetentionDuration';
  const text = configuration?.[property] ?? '1 week';
  const terms = text
    .toLowerCase()
    .replace(/^\s*interval/, '')
    .trim()
    .split(/\s+(?=\d)/)
    .map((term) => /^(\d+)\s+([a-z]+?)s?$/.exec(term));
  const total = terms.reduce((sum, term) => sum + (term ? Number(term[1]) * UNIT_MS[term[2]] : Number.NaN), 0);
  if (!Number.isNaN(total)) return total;
  throw new SparkError('DELTA_INVALID_INTERVAL', `The table's ${property} is '${text}', not a time such as '7 days'.`);
}

/** The rows that a statement answers with. */
import { batchOfDatums } from '../../core/batch/build.ts';
import type { Datum } from '../../core/datum.ts';
import { isSecret } from '../../core/settings.ts';
import { parseSchema } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';

export function result(ddl: string, rows: readonly (readonly Datum[])[]): Plan {
  const schema = parseSchema(ddl);
  return { kind: 'local', schema, batches: [batchOfDatums(schema, rows)] };
}

export const KEYS_AND_VALUES = 'key string not null, value string not null';

/** Settings, options or properties as they may be shown: sorted, and without their secrets. */
export function redacted(entries: Iterable<readonly [string, string]>): [string, string][] {
  const hides = (key: string, value: string): boolean => isSecret(key) || isSecret(value) || /:\/\/[^/]*@/.test(value);
  const masked = [...entries].map(([key, value]): [string, string] => [
    key,
    hides(key, value) ? '*********(redacted)' : value,
  ]);
  return masked.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The rows that a statement answers with. */
import { batchOfDatums } from '../../core/batch/build.ts';
import type { Datum } from '../../core/datum.ts';
import { parseSchema } from '../../parser/index.ts';
import type { Plan } from '../../plan/plan.ts';

export function result(ddl: string, rows: readonly (readonly Datum[])[]): Plan {
  const schema = parseSchema(ddl);
  return { kind: 'local', schema, batches: [batchOfDatums(schema, rows)] };
}

export const KEYS_AND_VALUES = 'key string not null, value string not null';

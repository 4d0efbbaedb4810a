/** The log's JSON objects as rows of a schema, and back. */
import { batchOfDatums } from '../../core/batch/build.ts';
import type { Datum } from '../../core/datum.ts';
import type { DataType, StructType } from '../../core/types.ts';
import type { Plan } from '../../plan/plan.ts';

/** Null fields are left out. */
export function recordOf(datum: Datum, type: DataType): unknown {
  if (datum === null) return null;
  const parts = datum as readonly Datum[];
  if (type.kind === 'map') return Object.fromEntries(parts as [string, Datum][]);
  if (type.kind !== 'struct') return typeof datum === 'bigint' ? Number(datum) : datum;
  const record: Record<string, unknown> = {};
  for (const [i, { name, dataType }] of type.fields.entries())
    if (parts[i] !== null) record[name] = recordOf(parts[i], dataType);
  return record;
}

/** A timestamp is in milliseconds, and a value where text is expected is taken as its JSON. */
function datumOf(value: unknown, type: DataType): Datum {
  if (value === null || value === undefined) return null;
  switch (type.kind) {
    case 'struct':
      return type.fields.map(({ name, dataType }) => datumOf(Object(value)[name], dataType));
    case 'map':
      return Object.entries(value).map(([key, entry]) => [key, datumOf(entry, type.valueType)]);
    case 'bigint':
      return BigInt(value as number);
    case 'timestamp':
      return BigInt(value as number) * 1000n;
    case 'string':
      return typeof value === 'string' ? value : JSON.stringify(value);
    default:
      return value as Datum;
  }
}

export function planOfRecords(schema: StructType, records: readonly object[]): Plan {
  const rows = records.map((record) => datumOf(record, schema) as Datum[]);
  return { kind: 'local', schema, batches: [batchOfDatums(schema, rows)] };
}

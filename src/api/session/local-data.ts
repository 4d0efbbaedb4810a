/** `createDataFrame`: JavaScript values become batches when it is called, so later changes to them do not show. */
import { batchOfRows } from '../../core/batch/rows.ts';
import { SparkError } from '../../core/errors.ts';
import { type DataType, StructField, StructType } from '../../core/types.ts';
import { inferSchema } from '../../core/values/infer.ts';
import { isRecord } from '../../core/values/value.ts';
import { parseTypeOrSchema, withoutLengthLimits } from '../../parser/index.ts';
import type { Local, Plan } from '../../plan/plan.ts';
import { textArgument, wrongArgument } from '../dataframe/arguments.ts';
import { atCallSite } from '../dataframe/literals.ts';
import { dataTypeOf, isPromiseLike, planWithSchema, type SchemaLike } from './schemas.ts';

/** A schema, the type of a lone column `value`, or the names of the columns. */
export type LocalSchema = SchemaLike | DataType | readonly string[];

const BATCH_ROWS = 65_536;

function local(schema: StructType, rows: readonly unknown[]): Local {
  const batches = Array.from({ length: Math.ceil(rows.length / BATCH_ROWS) }, (_, index) =>
    batchOfRows(schema, rows.slice(index * BATCH_ROWS, (index + 1) * BATCH_ROWS)),
  );
  return { kind: 'local', schema, batches };
}

function isRow(value: unknown): boolean {
  return Array.isArray(value) || isRecord(value);
}

function asRows(values: readonly unknown[]): readonly unknown[] {
  return values.some(isRow) ? values : values.map((value) => [value]);
}

function inferred(values: readonly unknown[], names: readonly string[]): Plan {
  const rows = asRows(values);
  const schema = inferSchema(rows, rows !== values && names.length === 0 ? ['value'] : names);
  const found = schema.fieldNames();
  if (names.length > found.length) {
    throw new SparkError('AXIS_LENGTH_MISMATCH', `There are ${names.length} names for ${found.length} columns.`);
  }
  if (!isRecord(rows[0]) || names.length === 0) return local(schema, rows);
  // Names that the objects have pick their properties. Other names replace the keys by position.
  const picked = schema.fields.filter(({ name }) => names.includes(name));
  if (picked.length < names.length) {
    return { kind: 'nameColumns', input: local(schema, rows), names: found.map((name, index) => names[index] ?? name) };
  }
  const ordered = picked.sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
  return local(new StructType([...ordered, ...schema.fields.filter((field) => !picked.includes(field))]), rows);
}

function typed(schema: StructType, values: readonly unknown[]): Plan {
  return local(schema, schema.fields.length === 1 ? asRows(values) : values);
}

function planOf(values: readonly unknown[], schema: LocalSchema = []): Plan {
  if (Array.isArray(schema))
    return inferred(
      values,
      schema.map((name) => textArgument('schema', name)),
    );
  if (isPromiseLike(schema)) {
    const copies = values.map((row) => (Array.isArray(row) ? [...row] : isRecord(row) ? { ...row } : row));
    return planWithSchema(schema, (struct) => typed(struct, copies));
  }
  const type = withoutLengthLimits(
    typeof schema === 'string' ? parseTypeOrSchema(schema) : dataTypeOf(schema as DataType),
  );
  if (type instanceof StructType) return typed(type, values);
  return local(
    new StructType([new StructField('value', type)]),
    values.map((value) => [value]),
  );
}

export function localPlan(data: Iterable<unknown>, schema: LocalSchema | undefined): Plan {
  if (typeof data !== 'object' || typeof data?.[Symbol.iterator] !== 'function') {
    throw wrongArgument('NOT_ITERABLE', 'data', 'an array or another iterable of rows', data);
  }
  return atCallSite(() => planOf([...data], schema));
}

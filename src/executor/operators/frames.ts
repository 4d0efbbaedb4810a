/** Between the batches of a DataFrame and records. Schemas come as JSON, and batches as bytes. */
import type { Batch } from '../../core/batch/batch.ts';
import { vectorOf } from '../../core/batch/build.ts';
import { splitBatch } from '../../core/batch/reshape.ts';
import { batchOfRows, rowsOf, valueReader } from '../../core/batch/rows.ts';
import { decodeBatch, encodeBatch } from '../../core/batch/serialize.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { typeFromJson } from '../../core/type-json.ts';
import { type DataType, StructType } from '../../core/types.ts';
import { datumConverter } from '../../core/values/to-datum.ts';
import { isRecord } from '../../core/values/value.ts';
import { discardAccumulatorUpdates } from '../accumulator.ts';
import { type Values, zipPairs } from '../codec/columns.ts';
import { compiled } from '../compile.ts';
import { errorText } from '../failure.ts';
import { chunksOf, expand, type Flow, pushRecords, type Stream } from '../flow.ts';
import { promiseError } from '../fusion.ts';
import { resultChunks } from '../partition.ts';
import { Witnesses } from '../witnesses.ts';
import type { Call, Callable, UserFunction } from './call.ts';

export interface BatchInput {
  readonly schema: unknown;
  readonly alwaysBigInt: boolean;
  /** With a count, the first columns are keys, and each record is `[key, row]`. */
  readonly keyColumns?: number;
}

/** Rows are made a few at a time, so that they die young. */
const ROWS_PER_CHUNK = 2048;

function structOf(json: unknown): StructType {
  return typeFromJson(json) as StructType;
}

function batchesOf({ blocks }: Flow, schema: StructType): Stream<Batch> {
  return expand(blocks ?? [], (block) => [decodeBatch(schema, block)]);
}

function columnRange({ schema, length, columns }: Batch, start: number, end?: number): Batch {
  return { schema: new StructType(schema.fields.slice(start, end)), length, columns: columns.slice(start, end) };
}

function keyedRows(batch: Batch, { keyColumns = 0, alwaysBigInt }: BatchInput): Values {
  const { schema, columns } = columnRange(batch, 0, keyColumns);
  const readers = columns.map((column, i) => valueReader(schema.fields[i].dataType, column, { alwaysBigInt }));
  const keys = Array.from({ length: batch.length }, (_, row) => readers.map((read) => read(row)));
  return zipPairs({ keys, values: rowsOf(columnRange(batch, keyColumns), { alwaysBigInt }) });
}

export function rowsOfBatches({ inputs, options }: Call<undefined, BatchInput>): Flow {
  function* records(whole: Batch): Iterable<Values> {
    for (const batch of splitBatch(whole, ROWS_PER_CHUNK)) {
      yield options.keyColumns === undefined ? rowsOf(batch, options) : keyedRows(batch, options);
    }
  }
  return { chunks: expand(batchesOf(inputs[0], structOf(options.schema)), records) };
}

/** One record for each batch: what the function makes of it. */
export function recordsOfBatches({ inputs, code, options }: Call<UserFunction, BatchInput>): Flow {
  return { chunks: expand(batchesOf(inputs[0], structOf(options.schema)), (batch) => [[(code as Callable)(batch)]]) };
}

/** Where the schema has one column, a record that is no row is its value. With `alwaysWrap`, every record is. */
export function batchesOfRows({ inputs, options }: Call<undefined, { schema: unknown; alwaysWrap?: boolean }>): Flow {
  const schema = structOf(options.schema);
  const isValue = (record: unknown): boolean =>
    options.alwaysWrap || (schema.fields.length === 1 && !Array.isArray(record) && !isRecord(record));
  const rowOf = (record: unknown): unknown => (isValue(record) ? [record] : record);
  const encoded = (rows: Values): Values[] =>
    rows.length ? [[encodeBatch(batchOfRows(schema, Array.from(rows, rowOf)))]] : [];
  return { chunks: expand(chunksOf(inputs[0]), encoded) };
}

/** Hands whole batches to a function that gives batches. */
export async function mapBatches(call: Call<UserFunction, BatchInput>): Promise<Flow> {
  const result = await (call.code as Callable)(batchesOf(call.inputs[0], structOf(call.options.schema)));
  return { chunks: expand(result as Stream<Batch>, (batch) => [[encodeBatch(batch)]]) };
}

export interface ModuleCall {
  readonly specifier: string;
  readonly name: string;
  readonly argument: unknown;
}

/** The same for a function that a module exports, which gets an async iterable and its argument. */
export async function mapInModule(call: Call<undefined, BatchInput & ModuleCall>): Promise<Flow> {
  const { specifier, name, argument } = call.options;
  const run = (await import(specifier))[name];
  async function* asynchronous(batches: Stream<Batch>): AsyncIterable<Batch> {
    yield* batches;
  }
  return mapBatches({ ...call, code: (batches: Stream<Batch>) => run(asynchronous(batches), argument) });
}

type RowLoop = (length: number, fn: Callable, readers: unknown[], convert: (value: unknown) => Datum) => Datum[];

function rowLoop(arity: number): RowLoop {
  const readers = Array.from({ length: arity }, (_, i) => `read${i}`);
  return compiled(`(length, fn, [${readers}], convert) => {
    const results = new Array(length);
    for (let row = 0; row < length; row++) results[row] = convert(fn(${readers.map((read) => `${read}(row)`)}));
    return results;
  }`);
}

function resultConverter(name: string, type: DataType): (value: unknown) => Datum {
  const convert = datumConverter(type, `the result of ${name}`);
  return (value) => {
    if (value instanceof Promise) throw promiseError(value, 'udf');
    return convert(value);
  };
}

/** Gives, for each batch of arguments, a batch of one column with the function's results. */
export function udf({
  inputs,
  code,
  options,
}: Call<UserFunction, BatchInput & { name: string; result: unknown }>): Flow {
  const schema = structOf(options.result);
  const { dataType } = schema.fields[0];
  const convert = resultConverter(options.name, dataType);
  function evaluate({ schema: { fields }, length, columns }: Batch): Values[] {
    const readers = columns.map((column, i) => valueReader(fields[i].dataType, column, options));
    try {
      const results = rowLoop(readers.length)(length, code as Callable, readers, convert);
      return [[encodeBatch({ schema, length, columns: [vectorOf(dataType, results)] })]];
    } catch (cause) {
      if (cause instanceof SparkError) throw cause;
      throw new SparkError('FAILED_EXECUTE_UDF', `The function ${options.name} failed: ${errorText(cause)}`, { cause });
    }
  }
  return { chunks: expand(batchesOf(inputs[0], structOf(options.schema)), evaluate) };
}

/** A row of the grouping columns, which can also be read by position, like the tuple that PySpark passes. */
function groupKey(names: readonly string[], values: unknown[]): object {
  const key = Object.fromEntries(names.map((name, i) => [name, values[i]]));
  for (const [position, value] of values.entries())
    if (!(position in key)) Object.defineProperty(key, position, { value });
  return Object.defineProperty(key, Symbol.iterator, { value: () => values.values() });
}

/** Calls the function with the rows of each input and the key, for each record of a cogroup. */
export function applyInGroups({ inputs, code, options }: Call<UserFunction, { keyNames: readonly string[] }>): Flow {
  async function* chunks(): AsyncIterable<Values> {
    for await (const groups of chunksOf(inputs[0])) {
      let rows: unknown[] = [];
      for (const [key, sides] of groups as [unknown[], unknown[][]][]) {
        const result = await (code as Callable)(...sides, groupKey(options.keyNames, key));
        for await (const chunk of resultChunks(result, 'applyInGroups')) {
          if (rows.push(...chunk) < ROWS_PER_CHUNK) continue;
          yield rows;
          rows = [];
        }
      }
      yield rows;
    }
  }
  return { chunks: chunks() };
}

/** Leaves the records from which a schema is inferred. */
export async function witnesses({ inputs }: Call): Promise<Flow> {
  const seen = new Witnesses();
  const kept: unknown[] = [];
  await pushRecords(inputs[0], { push: (record) => seen.isNew(record) && kept.push(record) });
  // The query computes these records again, and only that run counts.
  discardAccumulatorUpdates();
  return { chunks: [kept] };
}

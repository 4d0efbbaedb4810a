/** Between batches and the rows that a program sees. */
import { isTimestamp } from '../type-traits.ts';
import type { DataType, StructType } from '../types.ts';
import { dateOfMicros } from '../values/dates.ts';
import { rowMaker } from '../values/row-maker.ts';
import { structConverter } from '../values/to-datum.ts';
import { narrowBigInt, unconverted, type ValueOptions, valueConverter } from '../values/to-value.ts';
import type { Row, Value } from '../values/value.ts';
import type { Batch, FixedVector, Vector } from './batch.ts';
import { batchOfDatums } from './build.ts';
import { wordsOf } from './layout.ts';
import { datumReader, type Reader, readAll, withNulls } from './read.ts';

/** A 64-bit integer whose high word is smaller than this is exact as a `number`. */
const SAFE_HIGH_WORD = 2 ** 21;

function longReader({ values }: FixedVector): Reader<number | bigint> {
  const words = wordsOf(values);
  return (row) => {
    const low = words[2 * row];
    const high = words[2 * row + 1];
    if (high === low >> 31) return low;
    return Math.abs(high) < SAFE_HIGH_WORD ? high * 2 ** 32 + (low >>> 0) : narrowBigInt(values[row] as bigint);
  };
}

/** Picks the decoder once, for all the values of a vector. */
export function valueReader(type: DataType, vector: Vector, options: ValueOptions = {}): Reader<Value> {
  if (type.kind === 'bigint' && !options.alwaysBigInt) {
    return withNulls(vector.validity, longReader(vector as FixedVector));
  }
  if (isTimestamp(type)) {
    const micros = longReader(vector as FixedVector);
    return withNulls(vector.validity, (row) => dateOfMicros(micros(row)));
  }
  const read = datumReader(type, vector);
  const convert = valueConverter(type, options);
  return convert === unconverted ? (read as Reader<Value>) : (row) => convert(read(row));
}

/** Makes the row object at a position of the batch. Two columns of one name are an error. */
export function rowReader({ schema, columns }: Batch, options?: ValueOptions): Reader<Row> {
  const readers = schema.fields.map((field, i) => valueReader(field.dataType, columns[i], options));
  return rowMaker(schema.fieldNames(), readers);
}

export function rowsOf(batch: Batch, options?: ValueOptions): Row[] {
  return readAll(batch.length, rowReader(batch, options));
}

/** The batch of these rows, each an object (by name) or an array (by position), checked against the schema. */
export function batchOfRows(schema: StructType, rows: readonly unknown[]): Batch {
  return batchOfDatums(schema, Array.from(rows, structConverter(schema)));
}

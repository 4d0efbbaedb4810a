/** Batches as Arrow IPC streams. The buffers are shared; only booleans and calendar intervals are laid out anew. */
import * as Arrow from '@uwdata/flechette';
import type { Batch, BytesVector, FixedVector, ListVector, StructVector, Vector } from '../core/batch/batch.ts';
import { vectorOf } from '../core/batch/build.ts';
import { bytesOf, isValid, layoutOf, validityBytes } from '../core/batch/layout.ts';
import { datumReader, readAll, withNulls } from '../core/batch/read.ts';
import { sliceBatch } from '../core/batch/reshape.ts';
import type { Datum } from '../core/datum.ts';
import { SparkError } from '../core/errors.ts';
import type { DataType, StructType } from '../core/types.ts';
import { MILLIS_PER_DAY } from '../core/values/dates.ts';
import { arrowField, structOfArrow, typeOfArrow } from './arrow-types.ts';

/** The buffers of one column of one record batch, as Flechette reads and writes them. */
interface ArrowData {
  readonly length: number;
  readonly nullCount: number;
  readonly type: Arrow.DataType;
  readonly validity?: Uint8Array;
  readonly values?: ArrayBufferView;
  readonly offsets?: Int32Array | BigInt64Array;
  readonly children?: readonly ArrowData[];
  readonly dictionary?: { readonly data: readonly ArrowData[] };
}

const EMPTY = new Uint8Array(0);
/** A calendar interval is two 32-bit integers, months and days, and then 64 bits of nanoseconds. */
const INTERVAL_BYTES = 16;

function countNulls({ validity }: Vector, length: number): number {
  let nulls = 0;
  if (validity) for (let row = 0; row < length; row++) if (!isValid(validity, row)) nulls++;
  return nulls;
}

function packBits({ values }: FixedVector, length: number): Uint8Array {
  const bits = new Uint8Array(validityBytes(length));
  for (let row = 0; row < length; row++) if (values[row]) bits[row >> 3] |= 1 << (row & 7);
  return bits;
}

function packIntervals(type: DataType, vector: Vector, length: number): Uint8Array {
  const bytes = Buffer.alloc(length * INTERVAL_BYTES);
  readAll(length, datumReader(type, vector)).forEach((interval, row) => {
    const [months, days, micros] = (interval ?? [0, 0, 0n]) as [number, number, bigint];
    if (BigInt.asIntN(64, micros * 1000n) !== micros * 1000n) {
      throw new SparkError('ARITHMETIC_OVERFLOW', 'An interval is too long for Arrow, which counts nanoseconds.');
    }
    bytes.writeInt32LE(months, row * INTERVAL_BYTES);
    bytes.writeInt32LE(days, row * INTERVAL_BYTES + 4);
    bytes.writeBigInt64LE(micros * 1000n, row * INTERVAL_BYTES + 8);
  });
  return bytes;
}

function toArrowData(type: DataType, arrowType: Arrow.DataType, vector: Vector, length: number): ArrowData {
  const nullCount = type.kind === 'void' ? length : countNulls(vector, length);
  const base = { type: arrowType, length, nullCount, validity: nullCount > 0 ? (vector.validity ?? EMPTY) : EMPTY };
  if (type.kind === 'boolean') return { ...base, values: packBits(vector as FixedVector, length) };
  if (type.kind === 'interval') return { ...base, values: packIntervals(type, vector, length) };
  const layout = layoutOf(type);
  const childType = (index: number): Arrow.DataType => (arrowType as Arrow.StructType).children[index].type;
  switch (layout.layout) {
    case 'fixed':
      return { ...base, values: (vector as FixedVector).values };
    case 'bytes':
      return { ...base, offsets: (vector as BytesVector).offsets, values: (vector as BytesVector).bytes };
    case 'list': {
      const { offsets, elements } = vector as ListVector;
      return { ...base, offsets, children: [toArrowData(layout.element, childType(0), elements, offsets[length])] };
    }
    case 'struct': {
      const { fields } = vector as StructVector;
      return {
        ...base,
        children: fields.map((field, i) => toArrowData(layout.fields[i], childType(i), field, length)),
      };
    }
  }
}

/** One IPC stream: the schema, and a record batch for each batch. With no columns, the rows cannot be counted. */
export function encodeArrow(schema: StructType, batches: readonly Batch[], timeZone = 'UTC'): Uint8Array {
  const fields = schema.fields.map(({ name, dataType, nullable }) => arrowField(name, dataType, nullable, timeZone));
  const trimmed = batches.map((batch) => sliceBatch(batch, 0));
  const columns = fields.map(({ type }, index) => {
    const data = trimmed.map(({ columns, length }) =>
      toArrowData(schema.fields[index].dataType, type, columns[index], length),
    );
    return new Arrow.Column(data as unknown as Arrow.Batch<unknown>[], type);
  });
  const header = { version: Arrow.Version.V5, endianness: Arrow.Endianness.Little, fields };
  return Arrow.tableToIPC(new Arrow.Table(header, columns), { format: 'stream' })!;
}

function narrowOffsets({ offsets, length }: ArrowData): Int32Array {
  // A writer may leave out the one offset of an empty column.
  if (length === 0) return new Int32Array(1);
  return offsets instanceof Int32Array ? offsets : Int32Array.from(offsets!, Number);
}

function toMicroseconds(values: BigInt64Array, unit: number): BigInt64Array {
  if (unit === Arrow.TimeUnit.MICROSECOND) return values;
  if (unit === Arrow.TimeUnit.NANOSECOND) return values.map((nanos) => (nanos < 0n ? nanos - 999n : nanos) / 1000n);
  return values.map((value) => value * (unit === Arrow.TimeUnit.SECOND ? 1_000_000n : 1000n));
}

function checkType(expected: DataType, actual: DataType): void {
  const shape = (type: DataType): string => {
    if (type.kind === 'struct') return `struct of ${type.fields.length}`;
    if (type.kind === 'variant') return 'struct of 2';
    if (type.kind === 'decimal') return `decimal of scale ${type.scale}`;
    return type.kind === 'timestamp_ntz' ? 'timestamp' : type.kind;
  };
  if (shape(expected) === shape(actual)) return;
  throw new SparkError(
    'ARROW_TYPE_MISMATCH',
    `Arrow data of type ${actual.sql()} came where ${expected.sql()} is declared.`,
  );
}

/** Reads a row of the forms that Spark's layout has no place for: dictionaries, unsigned integers and 64-bit dates. */
function foreignReader(
  type: DataType,
  { type: form, values, dictionary }: ArrowData,
): ((row: number) => Datum) | undefined {
  const numbers = values as Int32Array | BigInt64Array;
  if (form.typeId === Arrow.Type.Dictionary) {
    const entries = dictionary!.data.flatMap((part) => readAll(part.length, datumReader(type, toVector(type, part))));
    return (row) => entries[Number(numbers[row])];
  }
  if (form.typeId === Arrow.Type.Int && !form.signed)
    return (row) => (form.bitWidth < 32 ? numbers[row] : BigInt(numbers[row]));
  if (form.typeId !== Arrow.Type.Date || form.unit === Arrow.DateUnit.DAY) return undefined;
  return (row) => Math.floor(Number(numbers[row]) / MILLIS_PER_DAY);
}

function toVector(type: DataType, data: ArrowData): Vector {
  const { length, nullCount } = data;
  if (data.type.typeId === Arrow.Type.Null) return vectorOf(type, new Array(length).fill(null));
  checkType(type, typeOfArrow(data.type));
  const validity = nullCount > 0 ? data.validity! : null;
  const foreign = foreignReader(type, data);
  if (foreign) return vectorOf(type, readAll(length, withNulls(validity, foreign)));
  const bytes = bytesOf(data.values ?? EMPTY);
  if (type.kind === 'boolean') {
    return { layout: 'fixed', validity, values: new Uint8Array(length).map((_, row) => Number(isValid(bytes, row))) };
  }
  if (type.kind === 'interval') {
    const read = (at: number) => [
      bytes.readInt32LE(at),
      bytes.readInt32LE(at + 4),
      bytes.readBigInt64LE(at + 8) / 1000n,
    ];
    return vectorOf(
      type,
      readAll(length, (row) => (isValid(validity, row) ? read(row * INTERVAL_BYTES) : null)),
    );
  }
  const layout = layoutOf(type);
  switch (layout.layout) {
    case 'fixed': {
      const values = new layout.array(bytes.buffer, bytes.byteOffset, length * layout.stride);
      const { typeId, unit } = data.type as Arrow.TimestampType | Arrow.DurationType;
      const hasUnit = typeId === Arrow.Type.Timestamp || typeId === Arrow.Type.Duration;
      return { layout: 'fixed', validity, values: hasUnit ? toMicroseconds(values as BigInt64Array, unit) : values };
    }
    case 'bytes':
      return { layout: 'bytes', validity, offsets: narrowOffsets(data), bytes };
    case 'list':
      return {
        layout: 'list',
        validity,
        offsets: narrowOffsets(data),
        elements: toVector(layout.element, data.children![0]),
      };
    case 'struct':
      return {
        layout: 'struct',
        validity,
        fields: layout.fields.map((field, i) => toVector(field, data.children![i])),
      };
  }
}

/** Reads an IPC stream, whose memory the batches share. `declared` gives the names and the details that Arrow lacks. */
export function decodeArrow(stream: Uint8Array, declared?: StructType): { schema: StructType; batches: Batch[] } {
  const table = Arrow.tableFromIPC(stream.byteOffset % 8 === 0 ? stream : new Uint8Array(stream));
  const schema = declared ?? structOfArrow(table.schema.fields);
  if (schema.fields.length !== table.numCols) checkType(schema, structOfArrow(table.schema.fields));
  const batches = (table.children[0]?.data ?? []).map(({ length }, batch) => {
    const data = (column: number): ArrowData => table.children[column].data[batch] as unknown as ArrowData;
    return { schema, length, columns: schema.fields.map(({ dataType }, column) => toVector(dataType, data(column))) };
  });
  return { schema, batches };
}

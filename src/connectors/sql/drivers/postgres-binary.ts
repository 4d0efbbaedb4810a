/** PostgreSQL's binary COPY format, decoded into vectors. */
import type { Batch } from '../../../core/batch/batch.ts';
import { daysOf, SECONDS_PER_DAY } from '../../../core/datetime/calendar.ts';
import type { Zone } from '../../../core/datetime/index.ts';
import type { DataType } from '../../../core/types.ts';
import { BatchBuilder, type VectorBuilder } from '../../vector-builder.ts';
import type { Column, Transfer } from '../dialect.ts';
import { copyBytes, type Decoder, doesNotFit, textDecoder, timestampAdder } from '../text-decoders.ts';

/** The signature, the flags and the length of an extension that no server sends. */
const HEADER_BYTES = 19;
const EPOCH_DAY = daysOf(2000, 1, 1);
/** As in Spark, these stand for the infinities. */
const [FIRST_DAY, LAST_DAY] = [daysOf(1, 1, 1), daysOf(9999, 12, 31)];
const [MIN_INT, MAX_INT] = [-(2 ** 31), 2 ** 31 - 1];

function int32(bytes: Buffer, at: number): number {
  return (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
}

function timestampDecoder(column: Column, zone: Zone): Decoder {
  const add = timestampAdder(column, zone);
  return (out, bytes, start) => {
    const high = int32(bytes, start);
    if (high === MAX_INT) return add(out, (LAST_DAY + 1) * SECONDS_PER_DAY - 1, 999_999);
    if (high === MIN_INT) return add(out, FIRST_DAY * SECONDS_PER_DAY, 0);
    // 2^32 microseconds are 4294 seconds and 967296 microseconds, which keeps every step exact.
    const rest = high * 967_296 + (int32(bytes, start + 4) >>> 0);
    const seconds = Math.floor(rest / 1e6);
    add(out, high * 4294 + seconds + EPOCH_DAY * SECONDS_PER_DAY, rest - seconds * 1e6);
  };
}

/** Decodes the field whose length is at `at`, and gives its end. */
function decodeField(decode: Decoder, out: VectorBuilder, bytes: Buffer, at: number): number {
  const length = int32(bytes, at);
  if (length < 0) out.null();
  else decode(out, bytes, at + 4, at + 4 + length);
  return at + 4 + Math.max(length, 0);
}

/** The number of dimensions, a flag, the element type, each dimension's size and lower bound, and the elements. */
function arrayDecoder(column: Column, zone: Zone): Decoder {
  let type: DataType = column.type;
  let depth = 0;
  for (; type.kind === 'array'; type = type.elementType) depth++;
  const element = binaryDecoder({ ...column, type }, zone);
  return (out, bytes, start) => {
    const dimensions = int32(bytes, start);
    if (dimensions === 0) return out.endNested();
    if (dimensions !== depth) throw doesNotFit(column, `with ${dimensions} dimensions`);
    let at = start + 12 + 8 * depth;
    const fill = (list: VectorBuilder, level: number): void => {
      for (let left = int32(bytes, start + 12 + 8 * level); left > 0; left--) {
        if (level + 1 < depth) fill(list.children[0], level + 1);
        else at = decodeField(element, list.children[0], bytes, at);
      }
      list.endNested();
    };
    fill(out, 0);
  };
}

/** The type under which a value is fetched. Decimals and tinyints come as text, and are checked as they are read. */
export function wireType(type: DataType, isInstant?: boolean): string {
  if (type.kind === 'array') return `${wireType(type.elementType, isInstant)}[]`;
  if (type.kind === 'timestamp' || type.kind === 'timestamp_ntz') return isInstant ? 'timestamptz' : 'timestamp';
  const names = {
    boolean: 'bool',
    smallint: 'int2',
    int: 'int4',
    bigint: 'int8',
    float: 'float4',
    double: 'float8',
    date: 'date',
    binary: 'bytea',
  };
  return names[type.kind as keyof typeof names] ?? 'text';
}

function binaryDecoder(column: Column, zone: Zone): Decoder {
  switch (column.type.kind) {
    case 'boolean':
      return (out, bytes, start) => out.integer(bytes[start]);
    case 'smallint':
      return (out, bytes, start) => out.integer(bytes.readInt16BE(start));
    case 'int':
      return (out, bytes, start) => out.integer(int32(bytes, start));
    case 'float':
      return (out, bytes, start) => out.floating(bytes.readFloatBE(start));
    case 'bigint':
    case 'double':
      return (out, bytes, start) => out.words(int32(bytes, start + 4), int32(bytes, start));
    case 'date':
      return (out, bytes, start) => {
        const days = int32(bytes, start);
        out.integer(days === MAX_INT ? LAST_DAY : days === MIN_INT ? FIRST_DAY : days + EPOCH_DAY);
      };
    case 'timestamp':
    case 'timestamp_ntz':
      return timestampDecoder(column, zone);
    case 'string':
    case 'binary':
      return copyBytes;
    case 'array':
      return arrayDecoder(column, zone);
    default:
      return textDecoder(column, zone);
  }
}

/** The end of the row at `start`. Where the bytes stop before it, a position past them that it at least reaches. */
function rowEnd(bytes: Buffer, start: number): number {
  let at = start + 2;
  if (at > bytes.length) return at;
  // The trailer has -1 fields. It never counts as complete, and the stream's end follows it.
  if (bytes[start] === 0xff) return Infinity;
  for (let fields = (bytes[start] << 8) | bytes[start + 1]; fields > 0; fields--) {
    if (at + 4 > bytes.length) return at + 4;
    at += 4 + Math.max(0, int32(bytes, at));
  }
  return at;
}

export async function* decodeCopy(
  chunks: AsyncIterable<Buffer>,
  { columns, schema, zone }: Transfer,
): AsyncIterable<Batch> {
  const builder = new BatchBuilder(schema);
  const decoders = columns.map((column) => binaryDecoder(column, zone));
  const full: Batch[] = [];
  let needed = 0;

  /** Decodes the whole rows, and gives the position of the first that is not. */
  function decodeRows(bytes: Buffer, from: number): number {
    for (let start = from; ; ) {
      const end = rowEnd(bytes, start);
      if (end > bytes.length) {
        needed = end - start;
        return start;
      }
      for (let i = 0, at = start + 2; i < decoders.length; i++)
        at = decodeField(decoders[i], builder.columns[i], bytes, at);
      if (builder.endRow(end - start)) full.push(builder.take());
      start = end;
    }
  }

  let held: Buffer[] = [];
  let heldBytes = 0;
  let skipped = HEADER_BYTES;
  for await (const chunk of chunks) {
    held.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes < needed + skipped) continue;
    const bytes = Buffer.concat(held);
    held = [bytes.subarray(decodeRows(bytes, skipped))];
    [heldBytes, skipped] = [held[0].length, 0];
    yield* full.splice(0);
  }
  if (builder.length > 0) yield builder.take();
}

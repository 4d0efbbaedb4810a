/** Operators that read and write files which every executor can reach. */
import { closeSync, createReadStream, createWriteStream, fstatSync, openSync, readSync, renameSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline as pipeAll } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { SparkError } from '../../core/errors.ts';
import type { Values } from '../codec/columns.ts';
import { decodeRecords } from '../codec/decode.ts';
import { encodeRecords } from '../codec/encode.ts';
import { chunksOf, expand, type Flow, flowOf, type Stream } from '../flow.ts';
import { LineSplitter, linesOf, textOf } from '../lines.ts';
import { readFully } from '../spill.ts';
import type { Block } from '../stage.ts';
import type { Call } from './call.ts';

/** The lines that begin from byte `start` up to byte `end` of a file. A gzip file is always whole. */
export interface FileSplit {
  readonly path: string;
  readonly start: number;
  readonly end: number;
}

/** The splits of each partition. */
type Splits = readonly (readonly FileSplit[])[];

/** Small enough that the text is an ordinary young object, and that a kept line pins little. */
const READ_BYTES = 64 << 10;
const [LF, CR] = [10, 13];

/** The first position from `offset` on at which a line begins. */
function lineStart(descriptor: number, offset: number, bytes: Buffer): number {
  if (offset === 0) return 0;
  let afterReturn = false;
  for (let position = offset - 1; ; ) {
    const count = readSync(descriptor, bytes, 0, bytes.length, position);
    if (count === 0) return position;
    for (let i = 0; i < count; i++, position++) {
      if (bytes[i] === LF) return position + 1;
      if (afterReturn) return position;
      afterReturn = bytes[i] === CR;
    }
  }
}

function* plainLines({ path, start, end }: FileSplit): Iterable<Values> {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafeSlow(READ_BYTES);
    const splitter = new LineSplitter(start === 0);
    const stop = lineStart(descriptor, end, bytes);
    for (
      let position = lineStart(descriptor, start, bytes), count = 1;
      position < stop && count > 0;
      position += count
    ) {
      count = readSync(descriptor, bytes, 0, Math.min(READ_BYTES, stop - position), position);
      yield splitter.push(bytes.subarray(0, count));
    }
    yield splitter.end();
  } finally {
    closeSync(descriptor);
  }
}

async function* gunzipped(path: string): AsyncIterable<Uint8Array> {
  try {
    // The pipeline's errors surface as its last stream is read.
    yield* pipeline(createReadStream(path), createGunzip({ chunkSize: READ_BYTES }), () => {});
  } catch (cause) {
    throw new SparkError('FAILED_READ_FILE.NO_HINT', `Cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}

export function textLines({ options, partition }: Call<undefined, Splits>): Flow {
  const splits = options[partition];
  if (!splits.some(({ path }) => path.endsWith('.gz'))) return { chunks: expand(splits, plainLines) };
  async function* chunks(): AsyncIterable<Values> {
    for (const split of splits) yield* split.path.endsWith('.gz') ? linesOf(gunzipped(split.path)) : plainLines(split);
  }
  return { chunks: chunks() };
}

export function wholeFiles({ options, partition }: Call<undefined, { splits: Splits; asText: boolean }>): Flow {
  async function* chunks(): AsyncIterable<Values> {
    for (const { path } of options.splits[partition]) {
      const bytes = await (options.asText && path.endsWith('.gz') ? buffer(gunzipped(path)) : readFile(path));
      yield [[path, options.asText ? bytes.toString() : new Uint8Array(bytes)]];
    }
  }
  return { chunks: chunks() };
}

const OBJECT_FILE_MAGIC = 0x43534146;
const FRAME_BYTES = 8;

/** An object file is a run of blocks, each after a magic number and its length. */
function framed(block: Block): Uint8Array[] {
  const frame = Buffer.alloc(FRAME_BYTES);
  frame.writeUInt32LE(OBJECT_FILE_MAGIC, 0);
  frame.writeUInt32LE(block.length, 4);
  return [frame, block];
}

function* storedRecords({ path }: FileSplit): Iterable<Values> {
  const descriptor = openSync(path, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const frame = Buffer.alloc(FRAME_BYTES);
    for (let position = 0; position < size; ) {
      const isFramed = readFully(descriptor, frame, position) && frame.readUInt32LE(0) === OBJECT_FILE_MAGIC;
      const start = position + FRAME_BYTES;
      position = start + frame.readUInt32LE(4);
      if (!isFramed || position > size) {
        throw new SparkError('FAILED_READ_FILE.NO_HINT', `${path} is not an object file, or is cut short.`);
      }
      const block = Buffer.allocUnsafeSlow(position - start);
      readFully(descriptor, block, start);
      yield decodeRecords(block);
    }
  } finally {
    closeSync(descriptor);
  }
}

export function objectFiles({ options, partition }: Call<undefined, Splits>): Flow {
  return { chunks: expand(options[partition], storedRecords) };
}

export interface SaveOptions {
  readonly directory: string;
  readonly format: 'text' | 'gzip' | 'objects';
}

/** Leaves the name of the file, which appears in `directory` whole or not at all. */
export async function saveFile(call: Call<undefined, SaveOptions>): Promise<Flow> {
  const { directory, format } = call.options;
  const name = `part-${String(call.partition).padStart(5, '0')}${format === 'gzip' ? '.gz' : ''}`;
  const temporary = join(directory, `.${name}.${crypto.randomUUID()}`);
  const pieces: Stream<unknown> = expand<Values, unknown>(chunksOf(call.inputs[0]), (chunk) =>
    format === 'objects' ? framed(encodeRecords(chunk)) : [textOf(chunk)],
  );
  const file = createWriteStream(temporary, { highWaterMark: 1 << 20 });
  await pipeAll([Readable.from(pieces), ...(format === 'gzip' ? [createGzip()] : []), file]);
  renameSync(temporary, join(directory, name));
  return flowOf(name);
}

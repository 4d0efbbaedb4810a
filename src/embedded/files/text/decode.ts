/** The text of a file, a piece at a time. */
import { createReadStream } from 'node:fs';
import { extname } from 'node:path';
import { pipeline } from 'node:stream';
import { TextDecoder } from 'node:util';
import { createUnzip } from 'node:zlib';
import { notImplemented, SparkError } from '../../../core/errors.ts';
import { type DataFile, shownPath } from '../format.ts';
import type { FileOptions } from '../options.ts';

/** The most characters in one record. */
export const MAX_RECORD = 128 << 20;

const ZIPPED = ['.gz', '.deflate'];
const OTHERWISE_COMPRESSED = ['.bz2', '.lz4', '.snappy', '.zst', '.zstd', '.xz', '.zip'];

export function encodingOf(options: FileOptions): string {
  try {
    return new TextDecoder(options.text('encoding', 'charset')).encoding;
  } catch {
    return options.invalid(
      options.text('encoding') ? 'encoding' : 'charset',
      'the name of an encoding, such as windows-1252',
    );
  }
}

/** Whether DuckDB can turn the bytes into text. Of the compressed kinds it knows `.gz`. */
export function isPlainUtf8(files: readonly DataFile[], options: FileOptions): boolean {
  const isPacked = ({ path }: DataFile): boolean =>
    !path.endsWith('.gz') && [...ZIPPED, ...OTHERWISE_COMPRESSED].includes(extname(path).toLowerCase());
  return encodingOf(options) === 'utf-8' && !files.some(isPacked);
}

function bytesOf({ path }: DataFile): AsyncIterable<Buffer> {
  const extension = extname(path).toLowerCase();
  if (OTHERWISE_COMPRESSED.includes(extension))
    throw notImplemented(`Reading text compressed as ${extension} (${path})`);
  const file = createReadStream(path);
  return ZIPPED.includes(extension) ? pipeline(file, createUnzip({ chunkSize: 1 << 16 }), () => {}) : file;
}

async function* decode(file: DataFile, encoding: string, fatal: boolean): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal });
  for await (const bytes of bytesOf(file)) yield decoder.decode(bytes, { stream: true });
  yield decoder.decode();
}

export function wrongEncoding(file: DataFile, line: number, encoding: string): SparkError {
  const advice = 'Set the option encoding to that of the file, such as windows-1252 or UTF-16LE.';
  return new SparkError(
    'MALFORMED_CHARACTER_CODING',
    `${shownPath(file)}, line ${line}, is not ${encoding.toUpperCase()} text. ${advice}`,
  );
}

async function explain(error: unknown, file: DataFile, encoding: string): Promise<unknown> {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code.startsWith('Z_')) {
    return new SparkError(
      'FAILED_READ_FILE.NO_HINT',
      `The compressed file ${shownPath(file)} is damaged or cut short.`,
      {
        cause: error,
      },
    );
  }
  if (code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') return error;
  let line = 1;
  for await (const text of decode(file, encoding, false)) {
    const [good] = text.split('\ufffd', 1);
    line += good.split('\n').length - 1;
    if (good.length < text.length) break;
  }
  return wrongEncoding(file, line, encoding);
}

/** Finds the records in a run of text. */
export interface Scanner<T> {
  /** Adds the whole records of `text` to `records`, and gives how many characters they took. */
  scan(text: string, last: boolean, records: T[]): number;
  /** The number of the line that comes next. */
  readonly line: number;
}

export interface TextSource {
  readonly options: FileOptions;
  readonly signal?: AbortSignal;
}

/** The records of a file, in runs. A byte order mark is dropped. */
export async function* scanFile<T>(
  file: DataFile,
  { options, signal }: TextSource,
  scanner: Scanner<T>,
): AsyncGenerator<T[]> {
  const encoding = encodingOf(options);
  let pending = '';
  let enough = 0;
  const scan = (last: boolean): T[] => {
    const records: T[] = [];
    pending = pending.slice(scanner.scan(pending, last, records));
    // A long record is scanned again only once it has doubled.
    enough = 2 * pending.length;
    if (pending.length <= MAX_RECORD) return records;
    const message = `The record at ${shownPath(file)}, line ${scanner.line}, has over ${MAX_RECORD} characters, or never ends.`;
    throw new SparkError('EXCEED_LIMIT_LENGTH', message);
  };
  try {
    for await (const text of file.size > 0 ? decode(file, encoding, true) : []) {
      if (signal?.aborted)
        throw new SparkError('OPERATION_CANCELED', 'The operation was canceled.', { cause: signal.reason });
      pending += text;
      if (pending.length >= enough) yield scan(false);
    }
  } catch (error) {
    throw await explain(error, file, encoding);
  }
  yield scan(true);
}

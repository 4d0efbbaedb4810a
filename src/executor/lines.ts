/** Text as lines. As in Hadoop, a line ends with LF, CR or CR LF. */
import { StringDecoder } from 'node:string_decoder';
import type { Values } from './codec/columns.ts';

/** Cuts UTF-8 that arrives in pieces into lines. */
export class LineSplitter {
  readonly #decoder = new StringDecoder();
  #unfinished = '';
  #afterReturn = false;
  #atStart: boolean;

  /** A byte order mark is dropped where the bytes start a file. */
  constructor(startsFile: boolean) {
    this.#atStart = startsFile;
  }

  push(bytes: Uint8Array): string[] {
    let text = this.#decoder.write(bytes as Buffer);
    if (text === '') return [];
    if ((this.#afterReturn && text[0] === '\n') || (this.#atStart && text[0] === '\ufeff')) text = text.slice(1);
    this.#atStart = false;
    this.#afterReturn = text.endsWith('\r');
    const lines = text.includes('\r') ? text.split(/\r\n?|\n/) : text.split('\n');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop()!;
    return lines;
  }

  end(): string[] {
    const last = this.#unfinished + this.#decoder.end();
    return last === '' ? [] : [last];
  }
}

export async function* linesOf(bytes: AsyncIterable<Uint8Array>): AsyncIterable<Values> {
  const splitter = new LineSplitter(true);
  for await (const piece of bytes) yield splitter.push(piece);
  yield splitter.end();
}

/** A record as a line of text: a string as it is, and an array or a plain object as JSON. */
export function lineOf(record: unknown): string {
  if (typeof record !== 'object' || record === null) return String(record);
  if (record instanceof Date) return record.toISOString();
  if (!Array.isArray(record) && record.toString && record.toString !== Object.prototype.toString) return String(record);
  return JSON.stringify(record, (_, value) => {
    if (value instanceof Map || value instanceof Set) return [...value];
    return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
  });
}

export function textOf(records: Values): string {
  let text = '';
  for (const record of records) text += `${lineOf(record)}\n`;
  return text;
}

import type { FileOptions } from '../options.ts';
import type { Scanner } from '../text/decode.ts';
import { type Line, LineEnds, lineSeparator } from '../text/lines.ts';

const COMMENT = '//[^\\r\\n]*(?=[\\r\\n])|/\\*.*?\\*/';
const STRINGS = ['"', "'"].map((quote) => `${quote}[^${quote}\\\\]*(?:\\\\.[^${quote}\\\\]*)*${quote}`).join('|');

/**
 * Finds the objects in JSON text by their brackets, whether they lie one on a line, span lines, or are the elements of
 * an array. Text that is not an object is given as it is, and will fail to parse as one.
 */
export class ObjectScanner implements Scanner<Line> {
  line = 1;
  readonly #ends: LineEnds;
  readonly #between: RegExp;
  readonly #token: RegExp;
  /** The line of the `[` that is open. */
  #arrayLine?: number;

  constructor(options: FileOptions) {
    const comments = options.flag('allowComments');
    const separator = lineSeparator(options)?.replace(/\W/g, '\\$&');
    const gaps = ['[\\0- ,\\ufeff]+', ...(separator ? [separator] : []), ...(comments ? [COMMENT] : [])];
    this.#ends = new LineEnds(options);
    this.#between = new RegExp(`(?:${gaps.join('|')})*`, 'sy');
    this.#token = new RegExp(`${STRINGS}|${comments ? `${COMMENT}|/|` : ''}[{}"']`, 'gs');
  }

  /** The position after the object that opens here, or -1 where the text does not hold its end. */
  #endOfObject(text: string, start: number): number {
    const token = this.#token;
    token.lastIndex = start;
    let depth = 0;
    for (let match = token.exec(text); match; match = token.exec(text)) {
      if (match[0].length > 1) continue;
      if (match[0] === '{') depth++;
      else if (match[0] !== '}') break;
      else if (--depth === 0) return token.lastIndex;
    }
    return -1;
  }

  /** The position after the item that starts here, or -1 where more text is needed. */
  #item(text: string, start: number, last: boolean, records: Line[]): number {
    const opensArray = text[start] === '[' && this.#arrayLine === undefined;
    if (opensArray || (text[start] === ']' && this.#arrayLine !== undefined)) {
      this.#arrayLine = opensArray ? this.line : undefined;
      return start + 1;
    }
    const found = text[start] === '{' ? this.#endOfObject(text, start) : this.#ends.find(text, start, last);
    const end = found < 0 && last ? text.length : found;
    if (end < 0 || (!last && text.startsWith('/*', start))) return -1;
    const record = text.slice(start, end);
    records.push({ text: record, line: this.line });
    this.line += this.#ends.count(record);
    return end;
  }

  scan(text: string, last: boolean, records: Line[]): number {
    let at = 0;
    while (at < text.length) {
      this.#between.lastIndex = at;
      const [gap] = this.#between.exec(text)!;
      if (at + gap.length === text.length && !last) break;
      this.line += this.#ends.count(gap);
      at += gap.length;
      const end = at < text.length ? this.#item(text, at, last, records) : -1;
      if (end < 0) break;
      at = end;
    }
    if (last && this.#arrayLine !== undefined) records.push({ text: '[', line: this.#arrayLine });
    return at;
  }
}

import type { FileOptions } from '../options.ts';
import type { Scanner } from './decode.ts';

export interface Line {
  readonly text: string;
  readonly line: number;
}

export function lineSeparator(options: FileOptions): string | undefined {
  const separator = options.text('lineSep');
  return separator === '' ? options.invalid('lineSep', 'one character or more') : separator;
}

/** Finds where lines end: at `lineSep`, or else at LF, CRLF or CR. */
export class LineEnds {
  readonly #pattern: RegExp;
  /** Where the line after the one last found starts. */
  next = 0;

  constructor(options: FileOptions) {
    this.#pattern = new RegExp(lineSeparator(options)?.replace(/\W/g, '\\$&') ?? '\r\n?|\n', 'g');
  }

  /** The end of the line that holds `from`, or -1 where more text is needed to tell. */
  find(text: string, from: number, last: boolean): number {
    this.#pattern.lastIndex = from;
    const match = this.#pattern.exec(text);
    this.next = match ? this.#pattern.lastIndex : text.length;
    if (this.next === text.length && !last) return -1;
    return match?.index ?? text.length;
  }

  count(text: string): number {
    return text.match(this.#pattern)?.length ?? 0;
  }
}

export class LineScanner implements Scanner<Line> {
  readonly #ends: LineEnds;
  line = 1;

  constructor(options: FileOptions) {
    this.#ends = new LineEnds(options);
  }

  scan(text: string, last: boolean, lines: Line[]): number {
    let at = 0;
    while (at < text.length) {
      const end = this.#ends.find(text, at, last);
      if (end < 0) break;
      lines.push({ text: text.slice(at, end), line: this.line++ });
      at = this.#ends.next;
    }
    return at;
  }
}

/** Spark skips the lines that hold nothing but blanks and control characters. */
export function isBlank(text: string): boolean {
  return !/[^\0- ]/.test(text);
}

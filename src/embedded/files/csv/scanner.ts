/** Cuts CSV text into records. */
import type { RecordOptions } from '../../../core/records/options.ts';
import { dialectOf, lineSplitter } from '../../../functions/csv/dialect.ts';
import type { FileOptions } from '../options.ts';
import { MAX_RECORD, type Scanner } from '../text/decode.ts';
import { isBlank, LineEnds } from '../text/lines.ts';

export interface CsvRecord {
  /** A field with nothing in it, not even quotes, is null. */
  readonly fields: readonly (string | null)[];
  readonly text: string;
  readonly line: number;
  /** The position of a field whose quotes make no sense. The fields are then those that Spark finds in the line. */
  readonly strayQuote?: number;
}

export interface CsvSyntax {
  readonly options: FileOptions;
  /** The options, with the separator that was found. */
  readonly records: RecordOptions;
  /** The characters that may escape a quote, the likeliest first. A doubled quote always counts as one. */
  readonly escapes: readonly string[];
  /** The lines to skip at the top. */
  readonly skip: number;
}

const NEEDS_MORE = Symbol();

/** The fields and where they end, or the position of the field with a stray quote. */
type Attempt =
  { readonly fields: (string | null)[]; readonly end: number; readonly next: number } | number | typeof NEEDS_MORE;

export class CsvScanner implements Scanner<CsvRecord> {
  line = 1;
  readonly #syntax: CsvSyntax;
  readonly #ends: LineEnds;
  readonly #split: (line: string) => (string | null)[];
  readonly #separator: string;
  readonly #quote: string;
  readonly #comment?: string;
  readonly #emptyValue: string;
  readonly #spansLines: boolean;
  readonly #trimsStart: boolean;
  /** The number of fields in the first record. */
  #width?: number;
  #text = '';
  #last = false;

  constructor(syntax: CsvSyntax) {
    const { options, records } = syntax;
    this.#syntax = syntax;
    this.#ends = new LineEnds(options);
    this.#split = lineSplitter(records);
    ({ separator: this.#separator, quote: this.#quote } = dialectOf(records));
    this.#comment = options.text('comment') || undefined;
    this.#emptyValue = options.text('emptyValue') ?? '';
    this.#trimsStart = options.flag('ignoreLeadingWhiteSpace') ?? false;
    this.#spansLines = options.flag('multiLine') ?? true;
  }

  scan(text: string, last: boolean, records: CsvRecord[]): number {
    this.#text = text;
    this.#last = last;
    let at = 0;
    while (at < text.length) {
      const next = this.#record(at, records);
      if (next === undefined) break;
      this.#width ??= records[0]?.fields.length;
      at = next;
    }
    return at;
  }

  #isSkipped(text: string): boolean {
    return (
      this.line <= this.#syntax.skip || isBlank(text) || (this.#comment !== undefined && text.startsWith(this.#comment))
    );
  }

  /** Adds the record that starts here, and gives where the next one does. */
  #record(start: number, records: CsvRecord[]): number | undefined {
    const end = this.#ends.find(this.#text, start, this.#last);
    if (end < 0) return undefined;
    const { next } = this.#ends;
    const { line } = this;
    const text = this.#text.slice(start, end);
    if (!this.#isSkipped(text)) {
      const attempt = text.includes(this.#quote) ? this.#bestAttempt(start, end, next) : undefined;
      if (attempt === NEEDS_MORE) return undefined;
      if (typeof attempt === 'object') {
        const whole = this.#text.slice(start, attempt.end);
        records.push({ fields: attempt.fields, text: whole, line, strayQuote: undefined });
        this.line += attempt.end === end ? 1 : this.#ends.count(whole) + 1;
        return attempt.next;
      }
      records.push({ fields: this.#split(text), text, line, strayQuote: attempt });
    }
    this.line++;
    return next;
  }

  #bestAttempt(start: number, end: number, next: number): Attempt {
    let best: Attempt | undefined;
    for (const escaper of this.#syntax.escapes) {
      const attempt = this.#fields(start, end, next, escaper);
      if (attempt === NEEDS_MORE) return attempt;
      if (typeof attempt === 'object' && attempt.fields.length === (this.#width ?? attempt.fields.length))
        return attempt;
      if (best === undefined || (typeof best === 'number' && typeof attempt === 'object')) best = attempt;
    }
    return best!;
  }

  #afterBlanks(from: number): number {
    let at = from;
    while (' \t'.includes(this.#text[at]) && !this.#text.startsWith(this.#separator, at)) at++;
    return at;
  }

  /** The value that opens at `start`, and the position after its closing quote. */
  #quoted(start: number, escaper: string): [value: string, end: number] | undefined {
    const text = this.#text;
    const quote = this.#quote;
    let value = '';
    let from = start + 1;
    for (let at = from; at < text.length; at++) {
      const character = text[at];
      if (character !== quote && character !== escaper) continue;
      if (text[at + 1] === quote || text[at + 1] === character) {
        value += text.slice(from, at);
        from = ++at;
      } else if (character === quote) {
        return [value + text.slice(from, at), at + 1];
      }
    }
    return undefined;
  }

  #fields(start: number, lineEnd: number, nextLine: number, escaper: string): Attempt {
    const text = this.#text;
    const fields: (string | null)[] = [];
    let [end, next] = [lineEnd, nextLine];
    for (let at = start; at <= end; at += this.#separator.length) {
      // One space may come before a quote, as DuckDB has it.
      const opening = Math.min(this.#afterBlanks(at), this.#trimsStart ? end : at + Number(text[at] === ' '));
      if (text[opening] !== this.#quote) {
        const length = text.slice(at, end).indexOf(this.#separator);
        const field = text.slice(at, length < 0 ? end : at + length);
        fields.push(this.#split(field)[0]);
        at += field.length;
        continue;
      }
      const quoted = this.#quoted(opening, escaper);
      if (!quoted)
        return this.#last || !this.#spansLines || text.length - start > MAX_RECORD / 2 ? fields.length : NEEDS_MORE;
      at = this.#afterBlanks(quoted[1]);
      if (at > end) {
        if (!this.#spansLines) return fields.length;
        end = this.#ends.find(text, at, this.#last);
        next = this.#ends.next;
        if (end < 0) return NEEDS_MORE;
      }
      if (at < end && !text.startsWith(this.#separator, at)) return fields.length;
      fields.push(quoted[0] || this.#emptyValue);
    }
    return { fields, end, next };
  }
}

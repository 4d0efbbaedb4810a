/** CSV files as JavaScript reads them: their dialect, their headers and their records. */
import { basename } from 'node:path';
import { dialectOf } from '../../../functions/csv/dialect.ts';
import { TextFields } from '../fields/text-fields.ts';
import type { DataFile, FormatContext } from '../format.ts';
import type { FileOptions } from '../options.ts';
import type { BadRecords } from '../text/bad-records.ts';
import { encodingOf, scanFile, wrongEncoding } from '../text/decode.ts';
import { type CsvRecord, CsvScanner } from './scanner.ts';
import { findSeparator } from './separator.ts';

const HEAD_RECORDS = 100;

/** Spark escapes with a backslash, and writes a row of nulls as bare separators. Its files are known by their names. */
export function isFromSpark({ path }: DataFile): boolean {
  return /^part-\d+-.*[-.]c\d{3}\./.test(basename(path));
}

export class CsvSource {
  readonly options: FileOptions;
  readonly fields: TextFields;
  readonly separator: string;
  readonly quote: string;
  readonly nullValue: string;
  readonly hasHeader: boolean;
  readonly skip: number;
  readonly #bad: BadRecords;

  /** Finds the separator, unless the options give it. `columns` is the number in the user's schema. */
  static async open(
    file: DataFile | undefined,
    columns: number | undefined,
    bad: BadRecords,
    context: FormatContext,
  ): Promise<CsvSource> {
    const plain = new CsvSource(bad, context);
    const isKnown = context.options.text('sep', 'delimiter') !== undefined || columns === 1;
    if (!file || isKnown || (isFromSpark(file) && !plain.hasHeader)) return plain;
    const head = await plain.head(file);
    // Excel's way to name the separator.
    const declared = head[0]?.line === 1 ? /^sep=([^\\])$/.exec(head[0].text)?.[1] : undefined;
    if (declared) return new CsvSource(bad, context, declared, 1);
    const cutBy = async (separator: string): Promise<CsvRecord[]> =>
      separator === ',' ? head : new CsvSource(bad, context, separator).head(file);
    return new CsvSource(bad, context, await findSeparator(cutBy, columns));
  }

  private constructor(bad: BadRecords, { options, env }: FormatContext, separator?: string, skip = 0) {
    this.options = options;
    this.fields = new TextFields(options.forRecords(env.timeZone, separator ? { sep: separator } : {}));
    ({ separator: this.separator, quote: this.quote, nullValue: this.nullValue } = dialectOf(this.fields.options));
    this.hasHeader = options.flag('header') ?? false;
    this.skip = options.integer('skipRows') ?? skip;
    this.#bad = bad;
  }

  /** The characters that may escape a quote in the file, the likeliest first. */
  escapes(file: DataFile): string[] {
    if (this.options.text('escape') !== undefined) return [dialectOf(this.fields.options).escape];
    return isFromSpark(file) ? ['\\', this.quote] : [this.quote, '\\'];
  }

  /** A spreadsheet saves a blank row as bare separators. */
  skipsEmptyRows(file: DataFile): boolean {
    return !this.#bad.explicit && !isFromSpark(file);
  }

  /** The records of a file, its header among them. */
  async *records(file: DataFile, signal?: AbortSignal): AsyncGenerator<CsvRecord[]> {
    const { options, skip } = this;
    const scanner = new CsvScanner({ options, records: this.fields.options, escapes: this.escapes(file), skip });
    const isFilled = ({ fields }: CsvRecord): boolean => fields.length === 1 || fields.some(Boolean);
    for await (const records of scanFile(file, { options, signal }, scanner)) {
      yield this.skipsEmptyRows(file) ? records.filter(isFilled) : records;
    }
  }

  /** The records below the header. */
  async *body(file: DataFile, signal?: AbortSignal): AsyncGenerator<CsvRecord[]> {
    let atHeader = this.hasHeader;
    for await (const records of this.records(file, signal)) {
      yield atHeader ? records.slice(1) : records;
      atHeader &&= records.length === 0;
    }
  }

  /** The first records, the header among them. */
  async head(file: DataFile, count = HEAD_RECORDS): Promise<CsvRecord[]> {
    let head: CsvRecord[] = [];
    for await (const records of this.records(file)) {
      head = head.concat(records.slice(0, count - head.length));
      if (head.length === count) break;
    }
    const first = head[0];
    // Text in UTF-16 passes for UTF-8 with a NUL in every other place.
    if (first && /^.?\0.\0.\0/s.test(first.text) && this.separator !== '\0')
      throw wrongEncoding(file, first.line, encodingOf(this.options));
    return head;
  }

  /** The text of a field, or null where it stands for null. */
  textOf(field: string | null | undefined): string | null {
    return field === undefined || field === this.nullValue ? null : field;
  }
}

/** Plain text: one string column, with a row for each line or for each file. */
import type { Datum } from '../../../core/datum.ts';
import { SparkError } from '../../../core/errors.ts';
import { STRING, StructType } from '../../../core/types.ts';
import type { DataFile, FileFormat } from '../format.ts';
import { type Scanner, scanFile } from './decode.ts';
import { type Line, LineScanner } from './lines.ts';
import { loadedScan } from './load.ts';
import { encodeLines } from './write-lines.ts';

const WHOLE_TEXT: Scanner<Line> = {
  line: 1,
  scan(text, last, records) {
    if (!last) return 0;
    records.push({ text, line: 1 });
    return text.length;
  },
};

function checkOneColumn({ fields }: StructType): void {
  if (fields.length === 1) return;
  const message = `A text file holds one string column, not ${fields.length}. Join them first, as with concat_ws.`;
  throw new SparkError('TEXT_DATA_SOURCE_WITH_MULTIPLE_COLUMNS', message);
}

export const format: FileFormat = {
  async open(_files, given, { options }) {
    const schema = given ?? new StructType().add('value', STRING);
    checkOneColumn(schema);
    const whole = options.flag('wholetext');
    return {
      schema,
      async scan(query, files, request) {
        async function* rows(file: DataFile): AsyncGenerator<Datum[][]> {
          const scanner = whole ? WHOLE_TEXT : new LineScanner(options);
          for await (const lines of scanFile(file, { options, signal: query.signal }, scanner)) {
            yield lines.map(({ text }) => (request.columns.length > 0 ? [text] : []));
          }
        }
        return [await loadedScan(query, files, request, { schema, rows })];
      },
    };
  },

  async encode(schema, [value], _emit, { options }) {
    checkOneColumn(schema);
    return encodeLines(value.sql, 'txt', options);
  },

  supports: (type) => type.kind === 'string',
};

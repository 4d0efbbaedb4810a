import { isNested } from '../../../core/type-traits.ts';
import { STRING, StructField, StructType } from '../../../core/types.ts';
import type { Operand } from '../../../functions/sql/emitter.ts';
import type { FileFormat } from '../format.ts';
import { encodeLines, recordSql } from '../text/write-lines.ts';
import { openCsv } from './table.ts';

/** By default Spark trims the text that it writes. */
const LOSSLESS = { ignoreleadingwhitespace: 'false', ignoretrailingwhitespace: 'false' };

export const format: FileFormat = {
  open: openCsv,

  async encode(schema, values, emit, { query, options }) {
    options.refuse({ charToEscapeQuoteEscaping: options.text('escape') ?? '\\', decimalSeparator: '.' });
    const records = { ...LOSSLESS, ...options.values };
    const line = (fields: readonly Operand[]): string => {
      const type = new StructType(fields.map((field) => new StructField('', field.type)));
      // A lone null would be a blank line, which no reader takes for a row.
      return `coalesce(${recordSql('to_csv', type, fields, records, emit)}, '""')`;
    };
    if (!options.flag('header')) return encodeLines(line(values), 'csv', options);
    const names = schema.fields.map(({ name }) => emit.literal(name, STRING));
    const [[header]] = await query.rows(`SELECT ${line(names)}`, new StructType().add('header', STRING));
    return encodeLines(line(values), 'csv', options, header as string);
  },

  supports: (type) => !isNested(type) && !['void', 'variant', 'interval', 'binary'].includes(type.kind),
};

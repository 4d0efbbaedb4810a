import { isNested } from '../../../core/type-traits.ts';
import { STRING, StructField, StructType } from '../../../core/types.ts';
import { lineSql } from '../../../functions/csv/write.ts';
import { sqlStruct } from '../../../functions/sql/dialect.ts';
import type { Operand } from '../../../functions/sql/emitter.ts';
import type { FileFormat } from '../format.ts';
import { encodeLines } from '../text/write-lines.ts';
import { openCsv } from './table.ts';

/** Spark's defaults trim text and cut timestamps short. */
const LOSSLESS = { ignoreleadingwhitespace: 'false', ignoretrailingwhitespace: 'false', keepmicroseconds: 'true' };

export const format: FileFormat = {
  open: openCsv,

  async encode(schema, values, emit, { query, env, options }) {
    options.refuse({ charToEscapeQuoteEscaping: options.text('escape') ?? '\\', decimalSeparator: '.' });
    const records = options.forRecords(env.timeZone, LOSSLESS);
    const line = (fields: readonly Operand[]): string => {
      const type = new StructType(fields.map((field) => new StructField('', field.type)));
      // A lone null would be a blank line, which no reader takes for a row.
      return `coalesce(${lineSql(emit.operand(sqlStruct(fields.map(String)), type), type, records, emit)}, '""')`;
    };
    if (!options.flag('header')) return encodeLines(line(values), 'csv', options);
    const names = schema.fields.map(({ name }) => emit.literal(name, STRING));
    const [[header]] = await query.rows(`SELECT ${line(names)}`, new StructType().add('header', STRING));
    return encodeLines(line(values), 'csv', options, header as string);
  },

  supports: (type) => !isNested(type) && !['void', 'variant', 'interval', 'binary'].includes(type.kind),
};

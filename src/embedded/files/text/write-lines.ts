import { notImplemented } from '../../../core/errors.ts';
import { MapType, STRING, type StructType } from '../../../core/types.ts';
import { sqlString, sqlStruct } from '../../../functions/sql/dialect.ts';
import type { Emitter, Operand } from '../../../functions/sql/emitter.ts';
import type { Options } from '../../../plan/plan.ts';
import type { FileEncoding } from '../format.ts';
import type { FileOptions } from '../options.ts';
import { sqlName } from '../sql.ts';
import { chooseCodec } from '../write/codec.ts';
import { encodingOf } from './decode.ts';
import { lineSeparator } from './lines.ts';

/** Spark's name, then DuckDB's and the end of the file's name. */
const CODECS = { none: ['none', ''], uncompressed: ['none', ''], gzip: ['gzip', '.gz'] };

/** SQL for the text of a row, by Spark's `to_csv` or `to_json`. Unlike those, a file keeps the microseconds. */
export function recordSql(
  name: 'to_csv' | 'to_json',
  schema: StructType,
  values: readonly Operand[],
  options: Options,
  emit: Emitter,
): string {
  const entries = Object.entries({ keepmicroseconds: 'true', ...options });
  const row = emit.operand(sqlStruct(values.map(String)), schema);
  return emit.call(name, row, emit.literal(entries, new MapType(STRING, STRING))).sql;
}

/** Files with one line a row. The line is made in SQL, so that DuckDB's CSV writer has only to copy it. */
export function encodeLines(line: string, extension: string, options: FileOptions, header?: string): FileEncoding {
  const encoding = encodingOf(options);
  if (encoding !== 'utf-8') throw notImplemented(`Writing the encoding ${encoding}`);
  const [codec, ending] = chooseCodec(options.text('compression', 'codec') ?? 'none', CODECS);
  const newLine = sqlString(lineSeparator(options) ?? '\n');
  return {
    columns: [`${line} AS ${sqlName(header ?? 'line')}`],
    copyOptions: [
      'FORMAT csv',
      "QUOTE ''",
      "ESCAPE ''",
      `HEADER ${header !== undefined}`,
      `NEW_LINE ${newLine}`,
      `COMPRESSION ${codec}`,
    ],
    extension: extension + ending,
  };
}

/** Typed values from the text of a field: exactly in JavaScript, and in SQL for the plain spellings. */
import { SparkError } from '../../../core/errors.ts';
import type { RecordOptions } from '../../../core/records/options.ts';
import type { TextReader } from '../../../core/records/scalars.ts';
import { isFloating, isIntegral, isTimestamp } from '../../../core/type-traits.ts';
import { type DataType, DOUBLE, STRING } from '../../../core/types.ts';
import { fieldReader } from '../../../functions/csv/field.ts';
import { plainLiteral } from '../../../functions/json/plain-values.ts';
import { sqlString, sqlType } from '../../../functions/sql/dialect.ts';
import type { Emitter } from '../../../functions/sql/emitter.ts';

const ISO_DATE = 'yyyy-MM-dd';
const PLAIN_TIMESTAMP = '\\d{4}-\\d\\d-\\d\\d[ T](?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?';
const PLAIN_OFFSET = '(?:Z|[+-](?:0\\d|1[0-4]):[0-5]\\d)?';
const GROUPED_BY_COMMAS = /^\s*[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?\s*$/;
const GROUPED_BY_POINTS = /^\s*[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?\s*$/;

export function matchesSql(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${sqlString(pattern)})`;
}

export class TextFields {
  readonly options: RecordOptions;
  readonly decimalComma: boolean;

  constructor(options: RecordOptions) {
    this.options = options;
    this.decimalComma = options.text('decimalSeparator') === ',';
  }

  /** The number as Spark's readers take it, or undefined where they would make something else of it. */
  #numberText(text: string): string | undefined {
    if (/[\d.][df]\s*$/i.test(text)) return undefined;
    if (!this.decimalComma) return !text.includes(',') || GROUPED_BY_COMMAS.test(text) ? text : undefined;
    return !text.includes('.') || GROUPED_BY_POINTS.test(text) ? text.replaceAll('.', '').replace(',', '.') : undefined;
  }

  reader(type: DataType): TextReader {
    const read = fieldReader(type, this.options);
    if (!isFloating(type) && type.kind !== 'decimal') return read;
    return (text) => {
      const number = this.#numberText(text);
      return number === undefined || (this.decimalComma && number.includes(',')) ? undefined : read(number);
    };
  }

  /** Whether dates are spelt as ISO 8601 has them. */
  get isoDates(): boolean {
    return (this.options.text('dateFormat') ?? ISO_DATE) === ISO_DATE;
  }

  /** A condition under which `castSql` gives what `reader` would. */
  plainSql(text: string, type: DataType): string {
    const roundTrips = `CAST(TRY_CAST(${text} AS ${sqlType(type)}) AS VARCHAR) = ${text}`;
    if (isIntegral(type)) return roundTrips;
    if (type.kind === 'boolean') return `lower(${text}) IN ('true', 'false')`;
    if (type.kind === 'date') return this.isoDates ? `(strlen(${text}) = 10 AND ${roundTrips})` : 'false';
    if (isTimestamp(type) && this.options.pattern(type) === undefined) {
      const pattern = PLAIN_TIMESTAMP + (type.kind === 'timestamp' ? PLAIN_OFFSET : '');
      return `(${matchesSql(text, pattern)} AND TRY_CAST(left(${text}, 10) AS DATE) IS NOT NULL)`;
    }
    const number = this.decimalComma ? undefined : plainLiteral(type.kind === 'float' ? DOUBLE : type);
    if (number === undefined) return 'false';
    const fits = type.kind === 'float' ? ` AND TRY_CAST(${text} AS FLOAT) IS NOT NULL` : '';
    return `(${matchesSql(text, number)}${fits})`;
  }

  castSql(text: string, type: DataType, emit: Emitter): string {
    if (type.kind === 'string') return text;
    return type.kind === 'timestamp'
      ? emit.cast(emit.operand(text, STRING), type).sql
      : `CAST(${text} AS ${sqlType(type)})`;
  }

  /** SQL for a column that is known to fit its type, though not all of it is plain. */
  exactSql(text: string, type: DataType, emit: Emitter): string {
    const read = this.reader(type);
    const exact = emit.js([emit.operand(text, STRING)], type, (value: string) => {
      const datum = read(value);
      if (datum !== undefined) return datum;
      throw new SparkError('FAILED_READ_FILE.NO_HINT', 'A file was changed while it was being read.');
    });
    const plain = this.plainSql(text, type);
    return plain === 'false' ? exact : `CASE WHEN ${plain} THEN ${this.castSql(text, type, emit)} ELSE ${exact} END`;
  }
}

/** Typed rows from the records of CSV, in JavaScript. */
import type { Datum } from '../../../core/datum.ts';
import type { SparkError } from '../../../core/errors.ts';
import { quoteName, type StructField, type StructType } from '../../../core/types.ts';
import { adviceOnMisfit } from '../fields/advice.ts';
import type { DataFile } from '../format.ts';
import { type BadRecords, malformed, showText } from '../text/bad-records.ts';
import { pickRows, type RowSource } from '../text/load.ts';
import type { CsvRecord } from './scanner.ts';
import type { CsvSource } from './source.ts';

/** A column of the schema that the file holds. */
export interface CsvColumn {
  readonly field: StructField;
  /** Its place in the schema, and in a record. They differ after the column for bad records. */
  readonly column: number;
  readonly position: number;
}

export interface CsvLayout {
  readonly source: CsvSource;
  readonly bad: BadRecords;
  readonly schema: StructType;
  readonly columns: readonly CsvColumn[];
}

function hasShape({ fields, strayQuote }: CsvRecord, { columns, bad, source }: CsvLayout): boolean {
  if (
    strayQuote !== undefined &&
    bad.mode === 'FAILFAST' &&
    (source.options.text('unescapedQuoteHandling') ?? 'RAISE_ERROR') === 'RAISE_ERROR'
  )
    return false;
  if (fields.length <= columns.length || bad.explicit) return fields.length === columns.length;
  return !fields.slice(columns.length).some(Boolean);
}

function shapeError(file: DataFile, { fields, line, text, strayQuote }: CsvRecord, { columns }: CsvLayout): SparkError {
  if (strayQuote === undefined) {
    const count = `${fields.length} ${fields.length === 1 ? 'field' : 'fields'}`;
    return malformed(file, line, `has ${count} instead of ${columns.length}: ${showText(text)}`);
  }
  const problem = `column ${strayQuote + 1}, has a quote that is never closed, or text after one: ${showText(text)}`;
  return malformed(file, line, problem, "If the file has no quoting, set the option quote to ''.");
}

function misfitError(
  file: DataFile,
  { fields, line }: CsvRecord,
  { field, position }: CsvColumn,
  { source }: CsvLayout,
): SparkError {
  const text = fields[position]!;
  const problem = `column ${position + 1} (${quoteName(field.name)}), has ${showText(text)}, which is not of type ${field.dataType}`;
  const isHeader = !source.hasHeader && line === source.skip + 1 && /^[a-z_]/i.test(text);
  return malformed(
    file,
    line,
    problem,
    isHeader ? 'If this line is a header, set the option header to true.' : adviceOnMisfit(text, field.dataType),
  );
}

/** `checked` are the columns that must fit, among them the `requested` ones. */
export function csvRows(
  layout: CsvLayout,
  checked: readonly CsvColumn[],
  requested: readonly number[],
  signal?: AbortSignal,
): RowSource {
  const { source, bad, schema } = layout;
  const readers = checked.map(({ field }) => source.fields.reader(field.dataType));
  const nulls: readonly Datum[] = schema.fields.map(() => null);
  const valuesOf = (file: DataFile, record: CsvRecord): Datum[] | undefined => {
    const values = nulls.slice();
    let misfit: CsvColumn | undefined;
    for (let i = 0; i < checked.length; i++) {
      const text = source.textOf(record.fields[checked[i].position]);
      const value = text === null ? null : readers[i](text);
      if (value === undefined) misfit ??= checked[i];
      else values[checked[i].column] = value;
    }
    if (!hasShape(record, layout))
      return bad.recover(schema, values, record.text, () => shapeError(file, record, layout));
    return misfit ? bad.recover(schema, values, record.text, () => misfitError(file, record, misfit, layout)) : values;
  };
  return {
    schema,
    rows: (file, limit) => pickRows(source.body(file, signal), (record) => valuesOf(file, record), requested, limit),
  };
}

import { inspect } from 'node:util';
import { wrongArgument } from '../api/dataframe/arguments.ts';
import type { DataFrame } from '../api/dataframe/dataframe.ts';
import { Frame } from '../api/dataframe/frame.ts';
import { collectDatums } from '../api/dataframe/rewrites/probe.ts';
import type { Datum } from '../core/datum.ts';
import { callSite, SparkError } from '../core/errors.ts';
import { formatDatum } from '../core/text/index.ts';
import { asNullable } from '../core/type-traits.ts';
import { STRING, StructField, StructType } from '../core/types.ts';
import { inferSchema } from '../core/values/infer.ts';
import { structConverter } from '../core/values/to-datum.ts';
import { toValue } from '../core/values/to-value.ts';
import { isRecord } from '../core/values/value.ts';
import { unmatchedRows } from './row-matching.ts';
import { assertSchemaEqual, comparedOrder, type SchemaComparison } from './schema-equality.ts';

export interface FrameComparison extends SchemaComparison {
  /** Whether the rows must come in the same order. By default they need not. */
  readonly checkRowOrder?: boolean;
  /** A float or double may be off by `atol + rtol * |expected|`. The default is 1e-5. */
  readonly rtol?: number;
  /** The default is 1e-8. */
  readonly atol?: number;
  /** Compares the values as text, whatever their types. */
  readonly ignoreColumnType?: boolean;
  /** The most differing rows of each side that the error shows. The default is 20. */
  readonly maxErrors?: number;
}

/** A frame, or rows as objects or arrays. */
type Rows = DataFrame | readonly object[];

interface Table {
  readonly schema: StructType;
  readonly rows: Datum[][];
}

function collect({ runtime, plan }: Frame): Promise<Table> {
  return runtime.run((signal) => collectDatums(runtime.probe(signal), plan));
}

/** Listed rows take the types of the frame that they are compared with. */
function tableOf(rows: readonly object[], types: StructType): Table {
  const schema = asNullable(types);
  const names = schema.fieldNames();
  const stranger = rows.find((row) => isRecord(row) && Object.keys(row).some((key) => !names.includes(key)));
  if (stranger)
    throw new SparkError('DIFFERENT_ROWS', `The row ${inspect(stranger)} has other columns than ${names.join(', ')}.`);
  try {
    return { schema: types, rows: rows.map(structConverter(schema)) };
  } catch (cause) {
    throw new SparkError('DIFFERENT_ROWS', `A listed row cannot be in the frame. ${(cause as Error).message}`, {
      cause,
    });
  }
}

async function tablesOf(sides: readonly Rows[]): Promise<Table[]> {
  const wrong = sides.findIndex((side) => !(side instanceof Frame || Array.isArray(side)));
  if (wrong >= 0) {
    throw wrongArgument(
      'INVALID_TYPE_DF_EQUALITY_ARG',
      wrong === 0 ? 'actual' : 'expected',
      'a DataFrame or an array of rows',
      sides[wrong],
    );
  }
  const collected = await Promise.all(sides.map((side) => (side instanceof Frame ? collect(side) : undefined)));
  const listed = sides.filter(Array.isArray).flat();
  const types = collected.find(Boolean)?.schema ?? (listed.length > 0 ? inferSchema(listed) : new StructType());
  return sides.map((side, index) => collected[index] ?? tableOf(side as object[], types));
}

function comparable({ schema, rows }: Table, options: FrameComparison): Table {
  const order = comparedOrder(schema.fieldNames(), options);
  const fields = order.map((at) => schema.fields[at]);
  if (!options.ignoreColumnType)
    return { schema: new StructType(fields), rows: rows.map((row) => order.map((at) => row[at])) };
  const asText = (value: Datum, at: number): Datum =>
    value === null ? null : formatDatum(value, schema.fields[at].dataType, { timeZone: 'UTC' });
  return {
    schema: new StructType(fields.map(({ name, nullable }) => new StructField(name, STRING, nullable))),
    rows: rows.map((row) => order.map((at) => asText(row[at], at))),
  };
}

function listing(title: string, { schema, rows }: Table, positions: number[], most: number): string[] {
  if (positions.length === 0) return [];
  const cell = (value: Datum, at: number): string => {
    const { name, dataType } = schema.fields[at];
    return `${name}: ${inspect(toValue(value, dataType), { depth: null, breakLength: Number.POSITIVE_INFINITY })}`;
  };
  const shown = positions.toSorted((a, b) => a - b).slice(0, most);
  const lines = shown.map((index) => `  row ${index}: { ${rows[index].map(cell).join(', ')} }`);
  return [
    `${title}, ${positions.length} of ${rows.length} rows:`,
    ...lines,
    ...(positions.length > most ? ['  …'] : []),
  ];
}

/**
 * Rejects with `DIFFERENT_SCHEMA` or `DIFFERENT_ROWS` unless both sides have the same columns and rows, in any order.
 * Either side may be a list of rows.
 *
 * @example
 * await assertDataFrameEqual(df.select('id'), [{ id: 1 }, { id: 2 }]);
 */
export async function assertDataFrameEqual(actual: Rows, expected: Rows, options: FrameComparison = {}): Promise<void> {
  const origin = callSite();
  const { checkRowOrder = false, rtol = 1e-5, atol = 1e-8, maxErrors = 20 } = options;
  const [got, wanted] = (await tablesOf([actual, expected])).map((table) => comparable(table, options));
  assertSchemaEqual(got.schema, wanted.schema, options);
  const unmatched = unmatchedRows(got.schema, [got.rows, wanted.rows], { rtol, atol }, checkRowOrder);
  const differences = [
    ...listing('Only in the actual result', got, unmatched.actual, maxErrors),
    ...listing('Only in the expected result', wanted, unmatched.expected, maxErrors),
  ];
  if (differences.length > 0)
    throw new SparkError('DIFFERENT_ROWS', ['The rows differ.', ...differences].join('\n'), { origin });
}

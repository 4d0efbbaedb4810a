/** The columns that stages read: finding them in a schema, and checking their values in a row. */
import { SparkError } from '../../core/errors.ts';
import { nearest } from '../../core/suggest.ts';
import { isNumeric } from '../../core/type-traits.ts';
import { type DataType, isVectorType, type StructField, type StructType } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { showValue } from '../../core/values/to-datum.ts';
import { DenseVector, isVector, type Vector } from '../../core/values/vectors.ts';
import { columnFault, FIX_MISSING, FIX_SIZE, invalidParameter, invalidValue } from '../errors.ts';
import type { COLUMNS, ValuesOf } from './params.ts';
import type { Stage } from './stage.ts';

/** What a stage takes in a column. */
export interface ColumnKind {
  readonly name: string;
  readonly fix: string;
  accepts(type: DataType): boolean;
}

export const NUMBERS: ColumnKind = {
  name: 'numbers',
  fix: 'Cast it, or turn categories into numbers with StringIndexer',
  accepts: isNumeric,
};
export const VECTORS: ColumnKind = { name: 'vectors', fix: 'Make them with VectorAssembler', accepts: isVectorType };
export const STRINGS: ColumnKind = { name: 'strings', fix: 'Cast it', accepts: ({ kind }) => kind === 'string' };
export const CATEGORIES: ColumnKind = {
  name: 'strings or numbers',
  fix: 'Cast it to a string',
  accepts: (type) => type.kind === 'string' || isNumeric(type),
};
export const WORDS: ColumnKind = {
  name: 'arrays of strings',
  fix: 'Split the text with Tokenizer',
  accepts: (type) => type.kind === 'array' && type.elementType.kind === 'string',
};

export function missingColumn(name: string, present: readonly string[]): SparkError {
  const fix = `Add it, or name another in the stage's parameters, such as: ${nearest(name, present).join(', ')}`;
  return new SparkError('UNRESOLVED_COLUMN.WITH_SUGGESTION', columnFault(name, 'is not in the input', fix));
}

export function wrongKind(name: string, holds: string, kind: ColumnKind): SparkError {
  const message = columnFault(name, `holds ${holds}, where ${kind.name} are needed`, kind.fix);
  return new SparkError('DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE', message);
}

export function fieldOf(schema: StructType, name: string, kind: ColumnKind): StructField {
  const field =
    schema.fields.find((each) => each.name === name) ??
    schema.fields.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!field) throw missingColumn(name, schema.fieldNames());
  if (!kind.accepts(field.dataType)) throw wrongKind(name, field.dataType.simpleString(), kind);
  return field;
}

/** A value of a row as a number. Null becomes NaN. */
export function numberIn(name: string, value: unknown): number {
  if (typeof value === 'number') return value;
  if (value === null || value === undefined) return NaN;
  if (typeof value === 'bigint') return Number(value);
  if (value instanceof Decimal) return value.toNumber();
  throw wrongKind(name, showValue(value), NUMBERS);
}

/** A value of a row as a vector of this size. An array of numbers will do, as it comes in a request. */
export function vectorIn(name: string, value: unknown, size?: number): Vector {
  if (value === null || value === undefined) throw invalidValue(name, 'holds a null', FIX_MISSING);
  const vector = Array.isArray(value) ? new DenseVector(value.map((each) => numberIn(name, each))) : value;
  if (!isVector(vector)) throw wrongKind(name, showValue(value), VECTORS);
  if (size === undefined || vector.size === size) return vector;
  throw invalidValue(name, `holds a vector of size ${vector.size}, where ${size} is expected`, FIX_SIZE);
}

/** The same, for a model, which would turn a NaN into a prediction without a word. */
export function featuresIn(name: string, value: unknown, size: number): Vector {
  const vector = vectorIn(name, value, size);
  if (vector.values.every(Number.isFinite)) return vector;
  throw invalidValue(name, 'holds a vector with NaN or an infinity', FIX_MISSING);
}

export function outputOf(stage: Stage<{ readonly outputCol: string | undefined }>): string {
  return stage.params.outputCol ?? `${stage.uid}__output`;
}

/** The input and output columns of a stage that takes either one or several. */
export function columnPairs(stage: Stage<ValuesOf<typeof COLUMNS>>): [input: string, output: string][] {
  const { inputCol, inputCols } = stage.params;
  if (!inputCols) return [[stage.required('inputCol'), outputOf(stage)]];
  const outputs = stage.required('outputCols');
  if (inputCol === undefined && outputs.length === inputCols.length) return inputCols.map((x, i) => [x, outputs[i]]);
  throw invalidParameter(`${stage.kind} takes either inputCol, or inputCols with as many outputCols.`);
}

/** The schemas and options that the JSON, CSV and variant functions take, and how they treat a bad record. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { CORRUPT_COLUMN, RecordOptions } from '../../core/records/options.ts';
import { asNullable, containsType } from '../../core/type-traits.ts';
import { type DataType, STRING, StructType } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { literalArg, optional, type Scalar } from '../definition.ts';
import { via } from '../resolve.ts';
import { isFoldable, type Typed } from '../typed.ts';

export const SCHEMA = literalArg(ANY);
export const OPTIONS = optional(ANY);

export function schemaArgument(written: Typed, call: Call): DataType {
  const text = written.type.kind === 'string' && isFoldable(written) ? call.constant(written) : null;
  if (typeof text !== 'string')
    throw new SparkError(
      'INVALID_SCHEMA.NON_STRING_LITERAL',
      `A schema is a constant string, which "${written.text}" is not.`,
    );
  const type = call.env.parseType(text);
  if (containsType(type, (part) => part.kind === 'string' && part.limit !== undefined))
    throw new SparkError(
      'UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING',
      'This schema cannot hold CHAR or VARCHAR. Use STRING.',
    );
  return asNullable(type);
}

function optionEntries(written: Typed, call: Call): (readonly [string, string])[] {
  const { type } = written;
  if (type.kind !== 'map' || !isFoldable(written))
    throw new SparkError(
      'INVALID_OPTIONS.NON_MAP_FUNCTION',
      "Give the options as constants in map('name', 'value', …).",
    );
  const entries = call.constant(written) as [string, string | null][] | null;
  if (entries && entries.length > 0 && (type.keyType.kind !== 'string' || type.valueType.kind !== 'string'))
    throw new SparkError(
      'INVALID_OPTIONS.NON_STRING_TYPE',
      `The options must be a map of strings, not "${type.sql()}".`,
    );
  return (entries ?? []).flatMap(([name, value]) => (value === null ? [] : [[name, value] as const]));
}

/** `variant` tells the call from one with other options. */
export function optionsArgument(written: Typed | undefined, call: Call): { options: RecordOptions; variant: string } {
  const entries = written ? optionEntries(written, call) : [];
  return { options: new RecordOptions(entries, call.env.timeZone), variant: JSON.stringify(entries) };
}

/** `schema_of_json` and `schema_of_csv`, which look at one constant record. */
export function schemaOfSample(
  [sample, written]: readonly Typed[],
  call: Call,
  infer: (text: string, options: RecordOptions) => DataType,
): Scalar {
  const { options } = optionsArgument(written, call);
  const text = call.constant(sample);
  if (text === null) throw call.mismatch('UNEXPECTED_NULL', 'the sample must not be null');
  call.coerce(sample, exactly(STRING));
  return { ...via(constant(infer(text as string, options).sql(), STRING)), text: call.text([sample]) };
}

/** What becomes of a record that does not fit its schema. */
export interface BadRecords {
  /** The schema without the column that takes the text of a bad record. */
  readonly parsedType: DataType;
  /** Gives the result for a record, from what could be read of it. */
  readonly finish: (text: string, value: Datum | undefined, bad: boolean) => Datum;
}

export function badRecords(type: DataType, options: RecordOptions, call: Call): BadRecords {
  const mode = options.text('mode')?.toUpperCase();
  if (mode === 'DROPMALFORMED')
    throw new SparkError(
      'PARSE_MODE_UNSUPPORTED',
      `The mode of \`${call.name}\` is PERMISSIVE or FAILFAST: it cannot drop a row.`,
    );
  const name = options.text('columnNameOfCorruptRecord') ?? call.env.settings.read(CORRUPT_COLUMN);
  const fields = type.kind === 'struct' ? type.fields : [];
  const position = fields.findIndex((field) => field.name === name);
  if (position >= 0 && fields[position].dataType.kind !== 'string')
    throw new SparkError(
      'INVALID_CORRUPT_RECORD_TYPE',
      `The column \`${name}\` takes bad records, so it must be a string.`,
    );
  const parsed = fields.filter((_, i) => i !== position);
  const blank = type.kind === 'struct' ? parsed.map(() => null) : null;
  return {
    parsedType: position < 0 ? type : new StructType(parsed),
    finish: (text, value, bad) => {
      if (bad && mode === 'FAILFAST') throw malformedRecord(text, type.sql());
      const result = value ?? blank;
      return position < 0 ? result : (result as Datum[]).toSpliced(position, 0, (bad && text) || null);
    },
  };
}

export function malformedRecord(text: string, expected: string): SparkError {
  const shown = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return new SparkError('MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION', `Cannot read '${shown}' as ${expected}.`);
}

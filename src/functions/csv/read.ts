/** A line of CSV to typed values. */
import { datetimeParser } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { decimalTypeOf } from '../../core/json/infer.ts';
import type { RecordOptions } from '../../core/records/options.ts';
import {
  BIGINT,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  INT,
  STRING,
  StructField,
  StructType,
  TIMESTAMP,
} from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { type Definition, literalArg, type Scalar, scalar } from '../definition.ts';
import {
  type BadRecords,
  badRecords,
  OPTIONS,
  optionsArgument,
  SCHEMA,
  schemaArgument,
  schemaOfSample,
} from '../json/arguments.ts';
import { plainDatetime, plainLiteral } from '../json/plain-values.ts';
import { sqlString, sqlStruct, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { rowSql, where } from '../sql/row-sql.ts';
import type { Typed } from '../typed.ts';
import { dialectOf, lineSplitter } from './dialect.ts';
import { fieldReader } from './field.ts';

function lineReader({ parsedType, finish }: BadRecords, options: RecordOptions): (line: string) => Datum {
  const readers = (parsedType as StructType).fields.map((field) => fieldReader(field.dataType, options));
  const split = lineSplitter(options);
  const { nullValue } = dialectOf(options);
  return (line) => {
    const texts = split(line);
    let bad = line === '' || texts.length !== readers.length;
    const row = readers.map((read, i) => {
      const value = (texts[i] ?? nullValue) === nullValue ? null : read(texts[i]!);
      bad ||= value === undefined;
      return value ?? null;
    });
    return finish(line, row, bad);
  };
}

const SHAPING_OPTIONS = [
  'quote',
  'nullValue',
  'ignoreLeadingWhiteSpace',
  'ignoreTrailingWhiteSpace',
  'nanValue',
  'positiveInf',
  'negativeInf',
];

/** The quick way, for a line with no quotes whose every field is empty or plain. */
function splitSql(line: Operand, { fields }: StructType, options: RecordOptions, slow: string, emit: Emitter): string {
  const { separator } = dialectOf(options);
  const syntaxes = fields.map(({ dataType }) =>
    dataType.kind === 'string' ? `[^"${separator}]*` : (plainLiteral(dataType) ?? plainDatetime(dataType, options)),
  );
  const usual = /^[,;|\t]$/.test(separator) && SHAPING_OPTIONS.every((name) => options.text(name) === undefined);
  if (!usual || fields.length === 0 || syntaxes.includes(undefined)) return slow;
  const syntax = syntaxes.map((one) => `(?:${one})?`).join(`[${separator}]`);
  const row = once(emit, `string_split(${line}, '${separator}')`, (texts) => {
    const values = fields.map(({ dataType }, i) =>
      dataType.kind === 'string'
        ? `nullif(${texts}[${i + 1}], '')`
        : `CAST(nullif(${texts}[${i + 1}], '') AS ${sqlType(dataType)})`,
    );
    return `CASE WHEN ${texts} IS NOT NULL THEN ${sqlStruct(values)} END`;
  });
  return where(`${line} <> '' AND regexp_full_match(${line}, ${sqlString(syntax)})`, row)(slow);
}

function fromCsv([line, schema, written]: readonly Typed[], call: Call): Scalar {
  const type = schemaArgument(schema, call);
  if (type.kind !== 'struct')
    throw new SparkError('INVALID_SCHEMA.NON_STRUCT_TYPE', `The schema of CSV is a struct, not "${type.sql()}".`);
  const { options, variant } = optionsArgument(written, call);
  const policy = badRecords(type, options, call);
  const read = lineReader(policy, options);
  return {
    returns: type,
    operands: [call.coerce(line, exactly(STRING))],
    variant,
    text: call.text([line]),
    sql: ([text], emit) =>
      rowSql(emit, [text], type, read, (slow) =>
        policy.parsedType === type ? splitSql(text, type, options, slow, emit) : slow,
      ),
  };
}

function typeOfField(text: string | null, options: RecordOptions): DataType {
  if (!text || text === dialectOf(options).nullValue) return STRING;
  const fits = (type: DataType): boolean => fieldReader(type, options)(text) !== undefined;
  if (/^[+-]?\d+\.?$/.test(text)) return [INT, BIGINT].find(fits) ?? decimalTypeOf(text);
  if (fits(DOUBLE)) return DOUBLE;
  if (
    options.flag('preferDate', true) &&
    datetimeParser(options.patternForWriting(DATE), DATE, options.zone)(text) !== null
  )
    return DATE;
  return [TIMESTAMP, BOOLEAN].find(fits) ?? STRING;
}

function typeOfLine(line: string, options: RecordOptions): DataType {
  return new StructType(
    lineSplitter(options)(line).map((text, i) => new StructField(`_c${i}`, typeOfField(text, options))),
  );
}

export const readers: readonly Definition[] = [
  scalar({
    name: 'from_csv',
    doc: 'A line of CSV as a struct of the given schema.',
    args: { col: ANY, schema: SCHEMA, options: OPTIONS },
    resolve: fromCsv,
  }),
  scalar({
    name: 'schema_of_csv',
    doc: 'The schema of a constant line of CSV, as DDL.',
    args: { csv: literalArg(ANY), options: OPTIONS },
    resolve: (args, call) => schemaOfSample(args, call, typeOfLine),
  }),
];

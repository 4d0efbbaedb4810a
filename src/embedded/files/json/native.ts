/**
 * JSON through DuckDB, which is many times quicker than JavaScript, but coerces freely. So a survey first lists the shapes
 * of all the records, and DuckDB reads them only where each has just the types that are asked for.
 */
import { open } from 'node:fs/promises';
import { SparkError } from '../../../core/errors.ts';
import { parseJson } from '../../../core/json/parse.ts';
import { type Json, JsonNumber, JsonObject } from '../../../core/json/tree.ts';
import { containsType, isDatetime, isFloating, isIntegral } from '../../../core/type-traits.ts';
import { type DataType, STRING, type StructField, StructType } from '../../../core/types.ts';
import { sqlString, sqlStruct, sqlType } from '../../../functions/sql/dialect.ts';
import type { Emitter } from '../../../functions/sql/emitter.ts';
import type { Query } from '../../duckdb/query.ts';
import { TextFields } from '../fields/text-fields.ts';
import type { DataFile, FileScan } from '../format.ts';
import { mapElements, sqlName, sqlPaths, unlessNull } from '../sql.ts';
import { isPlainUtf8 } from '../text/decode.ts';
import { trial } from '../text/trial.ts';
import type { JsonSource } from './source.ts';

export interface JsonSurvey {
  /** DuckDB's name for how the records are laid out. */
  readonly layout: 'array' | 'newline_delimited';
  /** A record of each shape, with a stand-in for each value. */
  readonly samples: readonly Json[];
}

const MAX_SHAPES = 10_000;
/** DuckDB's JSON functions recurse. A record with fewer brackets than this cannot be nested deeper. */
const MAX_BRACKETS = 2000;
/** A whole number that a bigint may not hold. */
const LONG_NUMBER = '[:,\\[]\\s*-?(?:\\d{20,}|9\\d{18})\\s*[,\\]}]';

const WHOLE = new JsonNumber('1', true);
const STAND_INS: Readonly<Record<string, Json>> = {
  NULL: null,
  BOOLEAN: true,
  VARCHAR: 'text',
  BIGINT: WHOLE,
  UBIGINT: WHOLE,
  HUGEINT: WHOLE,
  DOUBLE: new JsonNumber('0.5', false),
};

/** Undefined where DuckDB's description is vague, as of an array of mixed values. */
function sampleOf(shape: Json | undefined): Json | undefined {
  if (typeof shape === 'string') return STAND_INS[shape];
  if (!Array.isArray(shape) && !(shape instanceof JsonObject)) return undefined;
  const parts = Array.isArray(shape) ? shape : shape.values;
  for (const [i, part] of parts.entries()) {
    const sample = sampleOf(part);
    if (sample === undefined) return undefined;
    parts[i] = sample;
  }
  return shape;
}

function conforms(sample: Json, type: DataType): boolean {
  if (sample === null) return true;
  if (typeof sample === 'string') return type.kind === 'string' || isDatetime(type);
  if (typeof sample === 'boolean') return type.kind === 'boolean';
  if (sample instanceof JsonNumber) return isFloating(type) || (sample.whole && isIntegral(type));
  if (Array.isArray(sample)) return type.kind === 'array' && sample.every((item) => conforms(item, type.elementType));
  if (type.kind !== 'struct') return false;
  const types = new Map(type.fields.map(({ name, dataType }) => [name, dataType]));
  return sample.keys.every((key, i) => !types.has(key) || conforms(sample.values[i], types.get(key)!));
}

function isBeyondDuckDb(type: DataType): boolean {
  if (type.kind !== 'struct')
    return (
      !['string', 'boolean', 'array'].includes(type.kind) && !isIntegral(type) && !isFloating(type) && !isDatetime(type)
    );
  const names = type.fieldNames().map((name) => name.toLowerCase());
  return (
    names.length === 0 || new Set(names).size < names.length || names.some((name) => name === '' || name.includes('\0'))
  );
}

/** The type that DuckDB is to read, with the file's names. Dates and timestamps are read as text. */
function readType(type: DataType): string {
  if (type.kind === 'array') return `${readType(type.elementType)}[]`;
  if (type.kind !== 'struct') return sqlType(isDatetime(type) ? STRING : type);
  return `STRUCT(${type.fields.map(({ name, dataType }) => `${sqlName(name)} ${readType(dataType)}`).join(', ')})`;
}

async function startsWithArray({ path }: DataFile): Promise<boolean> {
  const handle = await open(path);
  const { buffer } = await handle.read(Buffer.alloc(256)).finally(() => handle.close());
  return /^\s*\[/.test(buffer.toString());
}

export class NativeJson {
  readonly #source: JsonSource;

  constructor(source: JsonSource) {
    this.#source = source;
  }

  /** Undefined where JavaScript has to read the files. */
  async survey(query: Query, files: readonly DataFile[]): Promise<JsonSurvey | undefined> {
    const { options, byLine } = this.#source;
    if (!isPlainUtf8(files, options) || options.text('lineSep') || options.flag('allowNonNumericNumbers') === false)
      return undefined;
    const layout = !byLine && (await startsWithArray(files[0])) ? 'array' : 'newline_delimited';
    const samples = await trial(
      this.#samples(query, `read_json_objects(${sqlPaths(files)}, format = '${layout}', hive_partitioning = false)`),
    );
    return samples && { layout, samples };
  }

  async #samples(query: Query, from: string): Promise<Json[] | undefined> {
    const isDeep = `strlen(json) > ${MAX_BRACKETS} AND strlen(json) - strlen(replace(replace(json, '[', ''), '{', '')) > ${MAX_BRACKETS}`;
    const shape = `CASE WHEN ${isDeep} OR regexp_matches(json, ${sqlString(LONG_NUMBER)}) THEN '' ELSE CAST(json_structure(json) AS VARCHAR) END`;
    const shapes = await query.rows(
      `SELECT DISTINCT ${shape} FROM ${from} LIMIT ${MAX_SHAPES}`,
      new StructType().add('shape', STRING),
    );
    const samples = shapes.map(([text]) => sampleOf(parseJson(text as string)));
    return shapes.length < MAX_SHAPES && samples.every((sample) => sample instanceof JsonObject) ? samples : undefined;
  }

  #valueSql(sql: string, type: DataType, emit: Emitter): string {
    if (isDatetime(type)) return new TextFields(this.#source.records).exactSql(sql, type, emit);
    if (type.kind === 'array')
      return mapElements(sql, emit.fresh(), (item) => this.#valueSql(item, type.elementType, emit));
    if (type.kind !== 'struct') return sql;
    return unlessNull(
      sql,
      sqlStruct(
        type.fields.map(({ dataType }, i) => this.#valueSql(`struct_extract_at(${sql}, ${i + 1})`, dataType, emit)),
      ),
    );
  }

  /** A scan of these fields, or undefined where some record does not plainly fit them. */
  async scan(
    query: Query,
    files: readonly DataFile[],
    fields: readonly StructField[],
    survey: JsonSurvey,
    emit: Emitter,
  ): Promise<FileScan | undefined> {
    const type = new StructType(fields);
    const options = `format = '${survey.layout}', hive_partitioning = false`;
    if (fields.length === 0) return { files, columns: [], from: `read_json_objects(${sqlPaths(files)}, ${options})` };
    if (containsType(type, isBeyondDuckDb) || !survey.samples.every((sample) => conforms(sample, type)))
      return undefined;
    const types = fields.map(({ name, dataType }) => `${sqlString(name)}: ${sqlString(readType(dataType))}`).join(', ');
    const aliases = fields.map((_, i) => `c${i}`);
    const from = `read_json(${sqlPaths(files)}, ${options}, records = true, columns = {${types}}) AS stored(${aliases.join(', ')})`;
    const columns = fields.map(({ dataType }, i) => this.#valueSql(aliases[i], dataType, emit));
    // A shape does not tell whether a number is in range or a date is valid.
    const mayMisfit = (part: DataType): boolean =>
      isDatetime(part) || ['tinyint', 'smallint', 'int', 'float'].includes(part.kind);
    const doubtful = columns
      .filter((_, i) => containsType(fields[i].dataType, mayMisfit))
      .map((sql) => `max(hash(${sql}))`);
    if (doubtful.length > 0 && !(await trial(query.run(`SELECT ${doubtful.join(', ')} FROM ${from}`).then(() => true))))
      return undefined;
    query.explainErrors(explainRepeatedKey);
    return { files, columns, from };
  }
}

function explainRepeatedKey(message: string): SparkError | undefined {
  const [, path, line, key] =
    /in file "(.*?)", in (?:line|record\/value) (\d+).*duplicate key "(.*?)"/is.exec(message) ?? [];
  if (key === undefined) return undefined;
  return new SparkError(
    'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION',
    `${path}, record ${line}, has the key '${key}' twice.`,
  );
}

/** Parts of JSON text, with no schema. */
import type { Datum } from '../../core/datum.ts';
import { parseJson } from '../../core/json/parse.ts';
import { jsonAsText } from '../../core/json/print.ts';
import { type Json, JsonObject } from '../../core/json/tree.ts';
import { ArrayType, type DataType, INT, STRING, StructField, StructType } from '../../core/types.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { type Definition, generator, literalArg, rest, type Scalar, scalar } from '../definition.ts';
import { sqlString, sqlStruct } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { compiledOnce, literalText, rowSql } from '../sql/row-sql.ts';
import { repeatsKeySql, whereFitting } from './from-json-sql.ts';
import { type PathStep, parsePath, textAtPath } from './path.ts';

const TEXT = exactly(STRING);

function parseLeniently(text: string): Json | undefined {
  return parseJson(text, { singleQuotes: true, controlCharacters: true });
}

/** DuckDB takes a comma before a closing bracket, `nan` and `inf`, and Spark does not. Spark takes more besides. */
export function whereStandard(document: Operand, native: string, slow: string, alsoSlow = 'false'): string {
  // Searching for the words is several times quicker than the expression that finds them as values.
  const hasWord = `contains(lower(${document}), 'nan') OR contains(lower(${document}), 'inf')`;
  const nonNumeric = `CASE WHEN ${hasWord} THEN regexp_matches(${document}, '(?:^|[:\\[,])\\s*-?(?i:inf|nan)') ELSE false END`;
  const lenient = `regexp_matches(${document}, ',\\s*[}\\]]') OR ${nonNumeric}`;
  return whereFitting(`json_valid(${document})`, `${lenient} OR ${alsoSlow}`, native, slow);
}

/** Whether text that DuckDB extracted may hold a number or a character that Spark prints in another way. */
function printsDifferently(found: string): string {
  const odd = '\\d[eE]|\\d{8}\\.|0\\.000|-0(?:[^.]|$)|[\\x{10000}-\\x{10FFFF}]';
  const mayBeOdd = `${found} GLOB '[[{0-9-]*' AND ${found} GLOB '*[!0-9]*'`;
  return `CASE WHEN ${mayBeOdd} THEN regexp_matches(${found}, '${odd}') ELSE false END`;
}

export function nativePath(steps: readonly PathStep[]): string | undefined {
  const parts = steps.map((step) => {
    if (typeof step === 'number') return step < 2 ** 31 ? `[${step}]` : undefined;
    return typeof step === 'string' && /^[\w -]+$/.test(step) ? `."${step}"` : undefined;
  });
  return parts.includes(undefined) ? undefined : sqlString(`$${parts.join('')}`);
}

function getJsonObject([document, path]: readonly Operand[], emit: Emitter): string {
  const stepsOf = compiledOnce(parsePath);
  const get = (text: string, written: string): Datum => {
    const steps = stepsOf(written);
    const json = steps && parseLeniently(text);
    return json === undefined ? null : textAtPath(json, steps!);
  };
  const steps = parsePath(literalText(path) ?? '');
  const native = steps && nativePath(steps);
  if (!native) return rowSql(emit, [document, path], STRING, get);
  // DuckDB finds nothing at a JSON null or under the first of two equal keys, where Spark may.
  const key = steps.findLast((step) => typeof step === 'string');
  const mayBeThere = key ? `contains(${document}, '"${key}"') OR contains(${document}, '\\u')` : 'true';
  return rowSql(emit, [document, path], STRING, get, (slow) => {
    const checked = (found: string): string =>
      `CASE WHEN ${found} IS NULL AND (${mayBeThere}) THEN ${slow} WHEN ${printsDifferently(found)} THEN ${slow} ELSE ${found} END`;
    return whereStandard(document, once(emit, `json_extract_string(${document}, ${native})`, checked), slow);
  });
}

/** Of equal keys, the last that is not null counts. */
function tupleOf(text: string | null, ...keys: (string | null)[]): Datum {
  const json = text === null ? undefined : parseLeniently(text);
  return keys.map((wanted) => {
    if (!(json instanceof JsonObject)) return null;
    const value = json.values.findLast((one, i) => one !== null && json.keys[i] === wanted);
    return value === undefined ? null : jsonAsText(value);
  });
}

function tupleSql(operands: readonly Operand[], type: DataType, emit: Emitter): string {
  const [document, ...keys] = operands;
  const slow = emit.js(operands, type, tupleOf, { nulls: true });
  const paths = keys.map((key) => nativePath([literalText(key) ?? '']));
  if (paths.includes(undefined)) return slow;
  const found = once(emit, `json_extract_string(${document}, [${paths.join(', ')}])`, (list) => {
    const fields = keys.map((_, i) => `${list}[${i + 1}]`);
    return `CASE WHEN ${fields.map(printsDifferently).join(' OR ')} THEN ${slow} ELSE ${sqlStruct(fields)} END`;
  });
  return whereStandard(document, found, slow, repeatsKeySql(document, '$', emit));
}

function tupleColumns(count: number): StructField[] {
  return Array.from({ length: count }, (_, i) => new StructField(`c${i}`, STRING));
}

function outline(
  returns: DataType,
  opening: string,
  native: (document: Operand) => string,
  read: (json: Json | undefined) => Datum,
): Scalar {
  return {
    returns,
    nullable: true,
    sql: ([document], emit) => {
      const quick = `CASE WHEN starts_with(ltrim(${document}, E' \\t\\r\\n'), '${opening}') THEN ${native(document)} END`;
      return rowSql(
        emit,
        [document],
        returns,
        (text) => read(parseLeniently(text)),
        (slow) => whereStandard(document, quick, slow),
      );
    },
  };
}

export const queries: readonly Definition[] = [
  scalar({
    name: 'get_json_object',
    doc: "The part of a JSON text at a path such as '$.items[0].name', as text.",
    args: { col: TEXT, path: literalArg(TEXT) },
    returns: STRING,
    nullable: true,
    sql: getJsonObject,
  }),
  scalar({
    name: 'json_array_length',
    doc: 'The number of elements of a JSON array, or null for other text.',
    args: { col: TEXT },
    ...outline(
      INT,
      '[',
      (document) => `CAST(json_array_length(${document}) AS INTEGER)`,
      (json) => (Array.isArray(json) ? json.length : null),
    ),
  }),
  scalar({
    name: 'json_object_keys',
    doc: 'The keys of a JSON object, or null for other text.',
    args: { col: TEXT },
    ...outline(
      new ArrayType(STRING),
      '{',
      (document) => `json_keys(${document})`,
      (json) => (json instanceof JsonObject ? json.keys : null),
    ),
  }),
  scalar({
    name: 'json_tuple_rows',
    args: { col: STRING, fields: rest(STRING) },
    resolve: (args): Scalar => {
      const row = new StructType(tupleColumns(args.length - 1));
      return {
        returns: new ArrayType(row, false),
        nullable: false,
        sql: (operands, emit) => `[${tupleSql(operands, row, emit)}]`,
      };
    },
  }),
  generator({
    name: 'json_tuple',
    doc: 'One row with a column of text for each of these keys of a JSON object.',
    args: { col: ANY, fields: rest(literalArg(ANY)) },
    resolve: (args, call) => {
      if (args.length < 2) throw call.wrongCount('at least 2');
      if (args.some(({ type }) => type.kind !== 'string'))
        throw call.mismatch('NON_STRING_TYPE', 'every argument must be a string');
      return { elements: call.fn('json_tuple_rows', ...args), columns: tupleColumns(args.length - 1), spread: true };
    },
  }),
];

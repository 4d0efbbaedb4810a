/** `parse_json`, and the parts of a variant by a path. */
import { zoneOf } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { parseJson } from '../../core/json/parse.ts';
import { type Json, JsonObject } from '../../core/json/tree.ts';
import { type DataType, STRING, VARIANT } from '../../core/types.ts';
import { variantOfJson } from '../../core/variant/encode.ts';
import { VariantView } from '../../core/variant/view.ts';
import type { Call } from '../call.ts';
import { canCast } from '../cast/index.ts';
import { exactly } from '../coercion/type-class.ts';
import { type Definition, literalArg, optional, type Scalar, scalar } from '../definition.ts';
import { malformedRecord, SCHEMA, schemaArgument } from '../json/arguments.ts';
import { repeatsKeySql } from '../json/from-json-sql.ts';
import { plainLiteral } from '../json/plain-values.ts';
import { nativePath, whereStandard } from '../json/query.ts';
import { sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { nativeOrJs } from '../sql/fallback.ts';
import { once } from '../sql/lambda.ts';
import { compiledOnce, literalText, orNull } from '../sql/row-sql.ts';
import type { Typed } from '../typed.ts';
import { castView } from './casts.ts';

type Step = string | number;

function repeatsKey(json: Json): boolean {
  if (Array.isArray(json)) return json.some(repeatsKey);
  if (!(json instanceof JsonObject)) return false;
  const { keys } = json;
  const repeats = keys.length > 24 ? new Set(keys).size < keys.length : keys.some((key, i) => keys.indexOf(key) < i);
  return repeats || json.values.some(repeatsKey);
}

function childOf(json: Json | undefined, step: Step): Json | undefined {
  if (typeof step === 'number') return Array.isArray(json) ? json[step] : undefined;
  return json instanceof JsonObject ? json.values[json.keys.indexOf(step)] : undefined;
}

/** The variant of the part of a JSON text at a path. Malformed text is an error where `strict`. */
function variantOfText(text: string, steps: readonly Step[], strict: boolean): Datum {
  const json = parseJson(text);
  const valid = json !== undefined && !repeatsKey(json);
  if (!valid && strict) throw malformedRecord(text, 'JSON with distinct keys');
  const part = valid ? steps.reduce(childOf, json) : undefined;
  return part === undefined ? null : variantOfJson(part)!;
}

function parsePath(path: string): Step[] {
  const matches = [...path.slice(1).matchAll(/\.([^.[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\]/gy)];
  if (`$${matches.map(([step]) => step).join('')}` === path)
    return matches.map((step) => step[1] ?? step[2] ?? step[3] ?? Number(step[4]));
  throw new SparkError('INVALID_VARIANT_GET_PATH', `'${path}' is not a path. One looks like $.items[0]['unit price'].`);
}

/** SQL for a value of a JSON text that is plainly of the type asked for. For anything else it is null. */
function plainPartSql(document: Operand, path: Operand, type: DataType, emit: Emitter): string | undefined {
  const steps = orNull(parsePath)(literalText(path) ?? '') as Step[] | null;
  const native = steps && nativePath(steps);
  // DuckDB holds fractions as doubles, and keeps the sign of a zero, so those that must be exact are left out.
  const syntax = type.kind === 'string' ? '".*"' : type.kind === 'decimal' ? undefined : plainLiteral(type);
  if (!native || !syntax) return undefined;
  const part = once(emit, `CAST(json_extract(${document}, ${native}) AS VARCHAR)`, (found) => {
    const value = type.kind === 'string' ? `json_extract_string(${found}, '$')` : `CAST(${found} AS ${sqlType(type)})`;
    return `CASE WHEN regexp_full_match(${found}, '${syntax}') AND ${found} NOT IN ('-0', '-0.0') THEN ${value} END`;
  });
  const repeats = ['$', '$..*'].map((objects) => repeatsKeySql(document, objects, emit)).join(' OR ');
  return whereStandard(document, part, 'NULL', repeats);
}

function resolveGet([variant, path, target]: readonly Typed[], call: Call): Scalar {
  const returns = target ? schemaArgument(target, call) : VARIANT;
  if (!canCast(VARIANT, returns, 'ansi'))
    throw call.mismatch('CAST_WITHOUT_SUGGESTION', `a variant cannot be cast to "${returns.sql()}"`);
  const [stepsOf, zone, strict] = [compiledOnce(parsePath), zoneOf(call.env.timeZone), !call.name.startsWith('try_')];
  // Straight after `parse_json`, only the part that is asked for needs to be encoded.
  const parser = variant.kind === 'apply' && variant.name.endsWith('parse_json') ? variant.name : undefined;
  const find = (source: Datum, steps: readonly Step[]): VariantView | undefined => {
    if (!parser)
      return steps.reduce<VariantView | undefined>((view, step) => view?.child(step), VariantView.of(source));
    const part = variantOfText(source as string, steps, parser === 'parse_json');
    return part === null ? undefined : VariantView.of(part);
  };
  const get = (source: Datum, written: string): Datum => {
    const part = find(source, stepsOf(written));
    return part ? castView(part, returns, zone, strict) : null;
  };
  return {
    returns,
    nullable: true,
    operands: [parser ? variant.args[0] : variant, path],
    variant: parser,
    text: call.text([variant, path]),
    sql: ([source, steps], emit) =>
      nativeOrJs(parser && plainPartSql(source, steps, returns, emit), [source, steps], returns, get, emit),
  };
}

const GET_PARAMETERS = { v: exactly(VARIANT), path: literalArg(exactly(STRING)), targetType: optional(SCHEMA) };

export const getters: readonly Definition[] = [
  scalar({
    name: 'parse_json',
    doc: 'JSON text as a variant.',
    args: { col: exactly(STRING) },
    returns: VARIANT,
    js: (text: string) => variantOfText(text, [], true),
  }),
  scalar({
    name: 'try_parse_json',
    doc: 'JSON text as a variant, or null where it is malformed.',
    args: { col: exactly(STRING) },
    returns: VARIANT,
    nullable: true,
    js: orNull((text: string) => variantOfText(text, [], false)),
  }),
  scalar({
    name: 'variant_get',
    doc: "The part of a variant at a path such as '$.items[0]', cast to a type.",
    args: GET_PARAMETERS,
    resolve: resolveGet,
  }),
  scalar({
    name: 'try_variant_get',
    doc: 'The part of a variant at a path, cast to a type, or null where it cannot be.',
    args: GET_PARAMETERS,
    resolve: resolveGet,
  }),
];

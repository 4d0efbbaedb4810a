/** JSON text to typed values. */
import type { Datum } from '../../core/datum.ts';
import { jsonConverter } from '../../core/json/convert.ts';
import { finishJsonType, jsonTypeInferrer } from '../../core/json/infer.ts';
import { jsonSyntax, parseJson } from '../../core/json/parse.ts';
import { JsonObject } from '../../core/json/tree.ts';
import type { RecordOptions } from '../../core/records/options.ts';
import { containsType, isNested } from '../../core/type-traits.ts';
import { ArrayType, type DataType, STRING, StructType } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { type Definition, literalArg, type Scalar, scalar } from '../definition.ts';
import { rowSql } from '../sql/row-sql.ts';
import type { Typed } from '../typed.ts';
import {
  type BadRecords,
  badRecords,
  malformedRecord,
  OPTIONS,
  optionsArgument,
  SCHEMA,
  schemaArgument,
  schemaOfSample,
} from './arguments.ts';
import { fromJsonSql } from './from-json-sql.ts';

function documentReader({ parsedType, finish }: BadRecords, options: RecordOptions): (text: string) => Datum {
  const syntax = jsonSyntax(options);
  const convert = jsonConverter(parsedType, options);
  // Where an array of structs is asked for, a lone object counts as an array of one.
  const wraps = parsedType.kind === 'array' && parsedType.elementType.kind === 'struct';
  return (text) => {
    const json = parseJson(text, syntax);
    if (json === undefined && /^[ \t\r\n]*$/.test(text)) return null;
    const conversion = { partial: false };
    const value =
      json === undefined ? null : (convert(wraps && json instanceof JsonObject ? [json] : json, conversion) ?? null);
    return finish(text, value, value === null || conversion.partial);
  };
}

function fromJson([document, schema, written]: readonly Typed[], call: Call): Scalar {
  const type = schemaArgument(schema, call);
  const { options, variant } = optionsArgument(written, call);
  if (!isNested(type) && type.kind !== 'variant')
    throw call.mismatch('INVALID_JSON_SCHEMA', `the schema must be a struct, an array or a map, not "${type.sql()}"`);
  if (containsType(type, (part) => part.kind === 'map' && part.keyType.kind !== 'string'))
    throw call.mismatch('INVALID_JSON_MAP_KEY_TYPE', 'the keys of a map in JSON are strings');
  const policy = badRecords(type, options, call);
  const read = documentReader(policy, options);
  return {
    returns: type,
    nullable: true,
    operands: [call.coerce(document, exactly(STRING))],
    variant,
    text: type.kind === 'map' ? 'entries' : call.text([document]),
    sql: ([text], emit) =>
      rowSql(emit, [text], type, read, (slow) =>
        policy.parsedType === type ? fromJsonSql(text, type, options, slow, emit) : slow,
      ),
  };
}

function typeOfSample(text: string, options: RecordOptions): DataType {
  const json = text.trim() === '' ? null : parseJson(text, jsonSyntax(options));
  if (json === undefined) throw malformedRecord(text, 'JSON');
  const type = jsonTypeInferrer(options)(json);
  const finished = finishJsonType(type, options.flag('dropFieldIfAllNull'));
  if (finished) return finished;
  if (type.kind === 'array' && type.elementType.kind === 'struct') return new ArrayType(new StructType());
  return type.kind === 'struct' ? new StructType() : STRING;
}

export const readers: readonly Definition[] = [
  scalar({
    name: 'from_json',
    doc: 'JSON text as a struct, an array or a map of the given schema.',
    args: { col: ANY, schema: SCHEMA, options: OPTIONS },
    resolve: fromJson,
  }),
  scalar({
    name: 'schema_of_json',
    doc: 'The schema of a constant JSON text, as DDL.',
    args: { json: literalArg(ANY), options: OPTIONS },
    resolve: (args, call) => schemaOfSample(args, call, typeOfSample),
  }),
];

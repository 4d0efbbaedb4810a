/** Values as JSON text, in SQL. */
import type { Datum } from '../../core/datum.ts';
import { notImplemented } from '../../core/errors.ts';
import { parseJson } from '../../core/json/parse.ts';
import { escapeNonAscii, printPretty, quoteJson } from '../../core/json/print.ts';
import type { RecordOptions } from '../../core/records/options.ts';
import { booleanSetting } from '../../core/settings.ts';
import { formatDatum } from '../../core/text/index.ts';
import { isDatetime, isFloating, isIntegral, isNested } from '../../core/type-traits.ts';
import { type DataType, STRING, type StructType } from '../../core/types.ts';
import { formatVariant } from '../../core/variant/index.ts';
import { ANY } from '../coercion/type-class.ts';
import { formatSql } from '../datetime/pattern-sql.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { OPTIONS, optionsArgument } from './arguments.ts';

const IGNORE_NULLS = booleanSetting('spark.sql.jsonGenerator.ignoreNullFields', 'true');

/** Spark's default patterns end at milliseconds. Files, which must lose nothing, ask for `keepMicroseconds`. */
function datetimeTextSql(value: Operand, options: RecordOptions, emit: Emitter): string {
  const { type } = value;
  const pattern = options.patternForWriting(type);
  const by = (text: string): string => formatSql(value, emit.literal(text, STRING), emit, options.zone);
  if (type.kind === 'date' || options.pattern(type) || !options.flag('keepMicroseconds')) return by(pattern);
  return `CASE WHEN epoch_us(${value}) % 1000 = 0 THEN ${by(pattern)} ELSE ${by(pattern.replace('SSS', 'SSSSSS'))} END`;
}

/** A number, a boolean, a datetime or an interval as the JSON and CSV writers print it. */
export function scalarTextSql(value: Operand, options: RecordOptions, emit: Emitter): string {
  const { type } = value;
  if (isDatetime(type)) return datetimeTextSql(value, options, emit);
  // Only these can be small enough for Java to print them with an exponent.
  if (type.kind !== 'decimal' || type.scale <= 6) return emit.cast(value, STRING).sql;
  const tiny = emit.js([value], STRING, (datum: Datum) => formatDatum(datum, type, { timeZone: 'UTC', ansi: false }));
  return `CASE WHEN abs(${value}) < 0.000001 THEN ${tiny} ELSE ${emit.cast(value, STRING)} END`;
}

/** The texts of a list's elements, joined. It is null for a null list. */
export function joinedSql(list: string, separator: string, each: (element: string) => string, emit: Emitter): string {
  const element = emit.fresh();
  const texts = `list_transform(${list}, lambda ${element}: ${each(element)})`;
  return `CASE WHEN len(${list}) = 0 THEN '' ELSE list_aggregate(${texts}, 'string_agg', '${separator}') END`;
}

function quotedSql(text: string): string {
  return `CAST(to_json(${text}) AS VARCHAR)`;
}

/** Spark prints the key of a map as it holds it: a date as its days, a struct as `[1,a]`. */
function keyTextSql(key: string, type: DataType, options: RecordOptions, emit: Emitter): string {
  const part = (sql: string, of: DataType): string => `coalesce(${keyTextSql(sql, of, options, emit)}, 'null')`;
  if (type.kind === 'date') return `CAST(${key} - DATE '1970-01-01' AS VARCHAR)`;
  if (isDatetime(type)) return `CAST(epoch_us(${key}) AS VARCHAR)`;
  if (type.kind === 'yearMonth' || type.kind === 'dayTime') return `CAST(${key} AS VARCHAR)`;
  if (type.kind === 'array')
    return `('[' || ${joinedSql(key, ',', (item) => part(item, type.elementType), emit)} || ']')`;
  if (type.kind === 'struct')
    return `('[' || concat_ws(',', NULL${type.fields.map((field, i) => `, ${part(sqlField(key, i), field.dataType)}`).join('')}) || ']')`;
  if (type.kind === 'binary') throw notImplemented('JSON of a map with binary keys');
  return scalarTextSql(emit.operand(key, type), options, emit);
}

function objectSql(struct: string, { fields }: StructType, options: RecordOptions, emit: Emitter): string {
  const keepsNulls = !options.flag('ignoreNullFields', emit.env.settings.read(IGNORE_NULLS));
  const members = fields.map(({ name, dataType }, i) => {
    const text = valueSql(sqlField(struct, i), dataType, options, emit);
    return `, ${sqlString(`${quoteJson(name)}:`)} || ${keepsNulls ? `coalesce(${text}, 'null')` : text}`;
  });
  return `CASE WHEN ${struct} IS NOT NULL THEN '{' || concat_ws(',', NULL${members.join('')}) || '}' END`;
}

/** It is null for a null. */
function valueSql(sql: string, type: DataType, options: RecordOptions, emit: Emitter): string {
  const inner = (part: string, of: DataType): string => `coalesce(${valueSql(part, of, options, emit)}, 'null')`;
  const value = emit.operand(sql, type);
  switch (type.kind) {
    case 'struct':
      return objectSql(sql, type, options, emit);
    case 'array':
      return `('[' || ${joinedSql(sql, ',', (item) => inner(item, type.elementType), emit)} || ']')`;
    case 'map': {
      const member = (entry: string): string =>
        `${quotedSql(keyTextSql(`struct_extract(${entry}, 'key')`, type.keyType, options, emit))} || ':' || ${inner(`struct_extract(${entry}, 'value')`, type.valueType)}`;
      return `('{' || ${joinedSql(`map_entries(${sql})`, ',', member, emit)} || '}')`;
    }
    case 'variant':
      return emit.js([value], STRING, (datum: Datum) => formatVariant(datum, options.zone));
    case 'string':
      return quotedSql(sql);
    case 'binary':
      return `('"' || to_base64(${sql}) || '"')`;
    default: {
      const text = scalarTextSql(value, options, emit);
      if (isFloating(type)) return `CASE WHEN isfinite(${sql}) THEN ${text} ELSE '"' || ${text} || '"' END`;
      return isIntegral(type) || type.kind === 'boolean' || type.kind === 'decimal' ? text : quotedSql(text);
    }
  }
}

/** SQL for the JSON text of a value, as `to_json` and the writer of files give it. */
export function jsonTextSql(value: Operand, options: RecordOptions, emit: Emitter): string {
  const compact = valueSql(value.sql, value.type, options, emit);
  const [pretty, ascii] = [options.flag('pretty'), options.flag('writeNonAsciiCharacterAsCodePoint')];
  if (!pretty && !ascii) return compact;
  return emit.js([emit.operand(compact, STRING)], STRING, (text: string) => {
    const json = pretty ? parseJson(text) : undefined;
    const laidOut = json === undefined ? text : printPretty(json);
    return ascii ? escapeNonAscii(laidOut) : laidOut;
  });
}

export const toJson: Definition = scalar({
  name: 'to_json',
  doc: 'A struct, an array, a map or a variant as JSON text.',
  args: { col: ANY, options: OPTIONS },
  resolve: ([value, written], call): Scalar => {
    const { options, variant } = optionsArgument(written, call);
    if (!isNested(value.type) && value.type.kind !== 'variant' && value.type.kind !== 'void')
      throw call.mismatch(
        'INVALID_JSON_SCHEMA',
        `it takes a struct, an array, a map or a variant, not "${value.type.sql()}"`,
      );
    const text = call.text([value]);
    return {
      returns: STRING,
      nullable: true,
      operands: [value],
      variant,
      text,
      sql: ([one], emit) => jsonTextSql(one, options, emit),
    };
  },
});

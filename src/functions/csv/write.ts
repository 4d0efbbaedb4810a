/** A struct as a line of CSV, in SQL. */
import type { Datum } from '../../core/datum.ts';
import type { RecordOptions } from '../../core/records/options.ts';
import { formatDatum } from '../../core/text/index.ts';
import { containsType, isNumeric } from '../../core/type-traits.ts';
import { type DataType, STRING, type StructType } from '../../core/types.ts';
import { ANY } from '../coercion/type-class.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { OPTIONS, optionsArgument } from '../json/arguments.ts';
import { joinedSql, scalarTextSql } from '../json/write.ts';
import { sqlField, sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { dialectOf } from './dialect.ts';

/** Nested values print as a cast does, but that a null inside is `nullValue`, or nothing with no blank before it. */
function textSql(sql: string, type: DataType, options: RecordOptions, emit: Emitter): string {
  const nullValue = options.text('nullValue');
  const spaced = (part: string, of: DataType): string =>
    `coalesce(' ' || ${textSql(part, of, options, emit)}, ${sqlString(nullValue === undefined ? '' : ` ${nullValue}`)})`;
  const enclosed = (open: string, parts: string, close: string): string =>
    `('${open}' || regexp_replace(${parts}, '^ ', '') || '${close}')`;
  const value = emit.operand(sql, type);
  switch (type.kind) {
    case 'binary':
      return emit.js([value], STRING, (bytes: Datum) => formatDatum(bytes, type, { timeZone: 'UTC', style: 'show' }));
    case 'array':
      return enclosed(
        '[',
        joinedSql(sql, ',', (item) => spaced(item, type.elementType), emit),
        ']',
      );
    case 'map': {
      const pair = (entry: string): string =>
        `${spaced(`struct_extract(${entry}, 'key')`, type.keyType)} || ' ->' || ${spaced(`struct_extract(${entry}, 'value')`, type.valueType)}`;
      return enclosed('{', joinedSql(`map_entries(${sql})`, ',', pair, emit), '}');
    }
    case 'struct': {
      const parts = type.fields.map((field, i) => spaced(sqlField(sql, i), field.dataType)).join(" || ',' || ");
      return `CASE WHEN ${sql} IS NOT NULL THEN ${enclosed('{', parts || "''", '}')} END`;
    }
    default:
      return scalarTextSql(value, options, emit);
  }
}

function trimmedSql(text: string, options: RecordOptions): string {
  const ends = [
    ...(options.flag('ignoreLeadingWhiteSpace', true) ? ['^[\\x00- ]+'] : []),
    ...(options.flag('ignoreTrailingWhiteSpace', true) ? ['[\\x00- ]+$'] : []),
  ];
  if (ends.length === 0) return text;
  return `CASE WHEN ${text} < '!' OR right(${text}, 1) < '!' THEN regexp_replace(${text}, '${ends.join('|')}', '', 'g') ELSE ${text} END`;
}

function fieldSql(text: string, type: DataType, first: boolean, options: RecordOptions, emit: Emitter): string {
  const dialect = dialectOf(options);
  const [separator, quote, escaper, nullValue] = [
    dialect.separator,
    dialect.quote,
    dialect.escape,
    dialect.nullValue,
  ].map(sqlString);
  const quotesAll = options.flag('quoteAll');
  if (isNumeric(type) && !quotesAll && !/[\w.-]/.test(dialect.separator)) return `coalesce(${text}, ${nullValue})`;
  const quoted = (value: string): string => {
    const escaped =
      dialect.escape === dialect.quote ? value : `replace(${value}, ${escaper}, ${escaper} || ${escaper})`;
    return `${quote} || replace(${escaped}, ${quote}, ${escaper} || ${quote}) || ${quote}`;
  };
  const trimmed = once(emit, text, (raw) => trimmedSql(raw, options));
  return once(emit, trimmed, (value) => {
    const special = [separator, 'chr(10)', 'chr(13)', ...(options.flag('escapeQuotes', true) ? [quote] : [])];
    const reasons = special.map((one) => `contains(${value}, ${one})`);
    if (first) reasons.push(`starts_with(${value}, ${sqlString(options.text('comment') || '#')})`);
    return `CASE WHEN ${value} IS NULL THEN ${quotesAll ? quoted(nullValue) : nullValue}
      WHEN ${value} = '' THEN ${sqlString(options.text('emptyValue') ?? '""')}
      WHEN ${quotesAll || reasons.join(' OR ')} THEN ${quoted(value)} ELSE ${value} END`;
  });
}

function lineSql(struct: Operand, { fields }: StructType, options: RecordOptions, emit: Emitter): string {
  const texts = fields.map(({ dataType }, i) =>
    fieldSql(textSql(sqlField(struct.sql, i), dataType, options, emit), dataType, i === 0, options, emit),
  );
  const line = `concat_ws(${sqlString(dialectOf(options).separator)}, ${texts.join(', ') || "''"})`;
  return `CASE WHEN ${struct} IS NOT NULL THEN ${fields.length > 1 ? line : `nullif(${line}, '')`} END`;
}

export const toCsv: Definition = scalar({
  name: 'to_csv',
  doc: 'A struct as a line of CSV.',
  args: { col: ANY, options: OPTIONS },
  resolve: ([value, written], call): Scalar => {
    const { options, variant } = optionsArgument(written, call);
    const { type } = value;
    if (type.kind !== 'struct' || containsType(type, ({ kind }) => kind === 'variant'))
      throw call.mismatch('UNSUPPORTED_INPUT_TYPE', `it takes a struct with no variant in it, not "${type.sql()}"`);
    const text = call.text([value]);
    return {
      returns: STRING,
      nullable: true,
      operands: [value],
      variant,
      text,
      sql: ([one], emit) => lineSql(one, type, options, emit),
    };
  },
});

/** The types of the values in variants. */
import type { Datum } from '../../core/datum.ts';
import { mergeJsonTypes } from '../../core/json/infer.ts';
import { typeFromJson } from '../../core/type-json.ts';
import {
  ArrayType,
  type DataType,
  quoteIfNeeded,
  STRING,
  StructField,
  StructType,
  VARIANT,
  VOID,
} from '../../core/types.ts';
import { VariantView } from '../../core/variant/view.ts';
import { exactly } from '../coercion/type-class.ts';
import { aggregate, type Definition, scalar } from '../definition.ts';

function commonType(types: readonly DataType[]): DataType {
  return types.reduce((common, type) => mergeJsonTypes(common, type, VARIANT), VOID);
}

function typeOf(view: VariantView): DataType {
  if (view.isObject) return new StructType(view.map((field, i) => new StructField(view.keyAt(i), typeOf(field))));
  return view.scalar()?.type ?? new ArrayType(commonType(view.map(typeOf)));
}

function printType(type: DataType): string {
  if (type.kind === 'array') return `ARRAY<${printType(type.elementType)}>`;
  if (type.kind !== 'struct') return type.sql();
  return `OBJECT<${type.fields.map((field) => `${quoteIfNeeded(field.name)}: ${printType(field.dataType)}`).join(', ')}>`;
}

export const schemas: readonly Definition[] = [
  scalar({
    name: 'schema_of_variant',
    doc: 'The type of the value in a variant, as text.',
    args: { v: exactly(VARIANT) },
    returns: STRING,
    js: (datum: Datum) => printType(typeOf(VariantView.of(datum))),
  }),
  aggregate({
    name: 'schema_of_variant_agg',
    doc: 'A type for the values in all the variants of a group, as text.',
    args: { v: exactly(VARIANT) },
    returns: STRING,
    nullable: false,
    sql: ([variant], emit) => {
      const each = emit.js([variant], STRING, (datum: Datum) => typeOf(VariantView.of(datum)).json());
      const distinct = emit.aggregate('list', [each], { distinct: true, filter: `${variant} IS NOT NULL` });
      const merge = (texts: string[] | null): string =>
        printType(commonType((texts ?? []).map((text) => typeFromJson(JSON.parse(text)))));
      return emit.js([emit.operand(distinct, new ArrayType(STRING))], STRING, merge, { nulls: true });
    },
  }),
];

import { zoneOf } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { parseJson } from '../../core/json/parse.ts';
import { isNested } from '../../core/type-traits.ts';
import { ArrayType, BOOLEAN, INT, STRING, StructType, VARIANT } from '../../core/types.ts';
import { variantOfJson, variantOfView } from '../../core/variant/encode.ts';
import { VariantView } from '../../core/variant/view.ts';
import { canCast } from '../cast/index.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { compiledOnce, orNull } from '../datetime/row-sql.ts';
import { type Definition, generator, literalArg, optional, type Scalar, scalar } from '../definition.ts';
import { malformedRecord, SCHEMA, schemaArgument } from '../json/arguments.ts';
import { sqlField } from '../sql/dialect.ts';
import { castView, variantCastSql } from './casts.ts';
import { schemas } from './schema.ts';

const A_VARIANT = exactly(VARIANT);
const MEMBER = new StructType().add('pos', INT, false).add('key', STRING).add('value', VARIANT, false);

function variantOfText(text: string): Datum | undefined {
  const json = parseJson(text);
  return json === undefined ? undefined : variantOfJson(json);
}

function parsePath(path: string): (string | number)[] {
  const matches = [...path.slice(1).matchAll(/\.([^.[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\]/gy)];
  if (`$${matches.map(([step]) => step).join('')}` === path)
    return matches.map((step) => step[1] ?? step[2] ?? step[3] ?? Number(step[4]));
  throw new SparkError('INVALID_VARIANT_GET_PATH', `'${path}' is not a path. One looks like $.items[0]['unit price'].`);
}

function getter(name: string, doc: string): Definition {
  return scalar({
    name,
    doc,
    args: { v: A_VARIANT, path: literalArg(exactly(STRING)), targetType: optional(SCHEMA) },
    resolve: ([variant, path, target], call): Scalar => {
      const returns = target ? schemaArgument(target, call) : VARIANT;
      if (!canCast(VARIANT, returns, 'ansi'))
        throw call.mismatch('CAST_WITHOUT_SUGGESTION', `a variant cannot be cast to "${returns.sql()}"`);
      const [stepsOf, zone, strict] = [compiledOnce(parsePath), zoneOf(call.env.timeZone), !name.startsWith('try_')];
      const get = (datum: Datum, written: string): Datum => {
        const part = stepsOf(written).reduce<VariantView | undefined>(
          (view, step) => view?.child(step),
          VariantView.of(datum),
        );
        return part ? castView(part, returns, zone, strict) : null;
      };
      return { returns, nullable: true, operands: [variant, path], text: call.text([variant, path]), js: get };
    },
  });
}

function membersOf(datum: Datum): Datum {
  const view = VariantView.of(datum);
  return view.scalar() ? [] : view.map((member, i) => [i, view.isObject ? view.keyAt(i) : null, variantOfView(member)]);
}

function exploder(name: string, outer: boolean, doc: string): Definition {
  return generator({
    name,
    doc,
    named: true,
    args: { input: A_VARIANT },
    resolve: ([input], call) => ({
      elements: call.fn('variant_members', input),
      columns: MEMBER.fields,
      spread: true,
      outer,
    }),
  });
}

export const definitions: readonly Definition[] = [
  scalar({
    name: 'parse_json',
    doc: 'JSON text as a variant.',
    args: { col: exactly(STRING) },
    returns: VARIANT,
    js: (text: string) => {
      const variant = variantOfText(text);
      if (variant === undefined) throw malformedRecord(text, 'JSON with distinct keys');
      return variant;
    },
  }),
  scalar({
    name: 'try_parse_json',
    doc: 'JSON text as a variant, or null where it is malformed.',
    args: { col: exactly(STRING) },
    returns: VARIANT,
    nullable: true,
    js: orNull((text: string) => variantOfText(text) ?? null),
  }),
  scalar({
    name: 'is_variant_null',
    doc: "Whether a variant holds JSON's null, which is not SQL's.",
    args: { v: A_VARIANT },
    returns: BOOLEAN,
    nullable: false,
    sql: ([variant]) => `coalesce(${sqlField(variant.sql, 0)}[1:1] = unhex('00'), false)`,
  }),
  scalar({
    name: 'to_variant_object',
    doc: 'A struct, an array or a map as a variant, where structs and maps become objects.',
    args: { col: ANY },
    resolve: ([{ type }], call): Scalar => {
      if (!isNested(type) || !canCast(VARIANT, type, 'ansi'))
        throw call.mismatch('CAST_WITHOUT_SUGGESTION', `"${type.sql()}" cannot become a variant object`);
      return { returns: VARIANT, sql: ([value], emit) => variantCastSql(value, VARIANT, 'ansi', emit) };
    },
  }),
  getter('variant_get', "The part of a variant at a path such as '$.items[0]', cast to a type."),
  getter('try_variant_get', 'The part of a variant at a path, cast to a type, or null where it cannot be.'),
  ...schemas,
  scalar({ name: 'variant_members', args: { input: VARIANT }, returns: new ArrayType(MEMBER, false), js: membersOf }),
  exploder('variant_explode', false, 'A row of `pos`, `key` and `value` for each field or element of a variant.'),
  exploder('variant_explode_outer', true, 'As `variant_explode`, with a row of nulls where there would be none.'),
];

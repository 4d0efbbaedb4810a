import type { Datum } from '../../core/datum.ts';
import { isNested } from '../../core/type-traits.ts';
import { ArrayType, BOOLEAN, INT, STRING, StructType, VARIANT } from '../../core/types.ts';
import { variantOfView } from '../../core/variant/encode.ts';
import { VariantView } from '../../core/variant/view.ts';
import { canCast } from '../cast/index.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { type Definition, generator, type Scalar, scalar } from '../definition.ts';
import { sqlField } from '../sql/dialect.ts';
import { variantCastSql } from './casts.ts';
import { getters } from './get.ts';
import { schemas } from './schema.ts';

const A_VARIANT = exactly(VARIANT);
const MEMBER = new StructType().add('pos', INT, false).add('key', STRING).add('value', VARIANT, false);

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
  ...getters,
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
  ...schemas,
  scalar({ name: 'variant_members', args: { input: VARIANT }, returns: new ArrayType(MEMBER, false), js: membersOf }),
  exploder('variant_explode', false, 'A row of `pos`, `key` and `value` for each field or element of a variant.'),
  exploder('variant_explode_outer', true, 'As `variant_explode`, with a row of nulls where there would be none.'),
];

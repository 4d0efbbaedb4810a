/** Casts to and from variant. */
import { type Zone, zoneOf } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import type { DataType } from '../../core/types.ts';
import { variantOfDatum, variantOfView } from '../../core/variant/encode.ts';
import { viewAsJson } from '../../core/variant/print.ts';
import { VariantView } from '../../core/variant/view.ts';
import type { CastMode } from '../cast/index.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { orNull, rowSql } from '../sql/row-sql.ts';
import { castScalar } from './scalar-cast.ts';

/** A part that cannot be cast is an error where `strict`, and otherwise null. */
export function castView(view: VariantView, to: DataType, zone: Zone, strict: boolean): Datum {
  if (to.kind === 'variant') return variantOfView(view);
  const scalar = view.scalar();
  if (scalar?.datum === null) return null;
  const cast = (part: VariantView | undefined, type: DataType): Datum =>
    part ? castView(part, type, zone, strict) : null;
  if (to.kind === 'array' && view.isArray) return view.map((item) => cast(item, to.elementType));
  if (to.kind === 'map' && view.isObject) return view.map((field, i) => [view.keyAt(i), cast(field, to.valueType)]);
  if (to.kind === 'struct' && view.isObject)
    return to.fields.map((field) => cast(view.child(field.name), field.dataType));
  if (to.kind === 'string' && !scalar) return viewAsJson(view, zone);
  const value = scalar ? castScalar(scalar, to, zone) : null;
  if (value !== null || !strict) return value;
  const message = `The variant ${viewAsJson(view, zone)} cannot be cast to "${to.sql()}". Use try_variant_get to get NULL for it.`;
  throw new SparkError('INVALID_VARIANT_CAST', message);
}

export function variantCastSql(value: Operand, to: DataType, mode: CastMode, emit: Emitter): string {
  if (to.kind === 'variant') {
    const encode = (datum: Datum): Datum => variantOfDatum(datum, value.type);
    return rowSql(emit, [value], to, mode === 'try' ? orNull(encode) : encode);
  }
  const zone = zoneOf(emit.env.timeZone);
  return rowSql(emit, [value], to, (datum) => castView(VariantView.of(datum), to, zone, mode !== 'try'));
}

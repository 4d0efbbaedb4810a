/** Lowers Spark's casts. */
import { isDatetime, isNested } from '../../core/type-traits.ts';
import type { DataType } from '../../core/types.ts';
import { datetimeCastSql } from '../datetime/casts.ts';
import { sqlField, sqlLiteral, sqlStruct, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { nativeOrJs } from '../sql/fallback.ts';
import { variantCastSql } from '../variant/casts.ts';
import { castDatum } from './exact.ts';
import { nativeCast } from './native.ts';
import { type CastMode, sameShape } from './rules.ts';

export { type CastMode, canCast, canUpCast, castMayGiveNull, sameShape, tryCastMayGiveNull } from './rules.ts';

function nestedCastSql(value: Operand, to: DataType, mode: CastMode, emit: Emitter): string {
  const from = value.type;
  const member = (sql: string, source: DataType, target: DataType): string =>
    emit.cast(emit.operand(sql, source), target, mode).sql;
  const each = (list: string, source: DataType, target: DataType): string => {
    const element = emit.fresh();
    return `list_transform(${list}, lambda ${element}: ${member(element, source, target)})`;
  };
  if (from.kind === 'array' && to.kind === 'array') return each(value.sql, from.elementType, to.elementType);
  if (from.kind === 'map' && to.kind === 'map') {
    const keys = each(`map_keys(${value})`, from.keyType, to.keyType);
    return `map(${keys}, ${each(`map_values(${value})`, from.valueType, to.valueType)})`;
  }
  const [sources, targets] = [from, to].map((type) => (type.kind === 'struct' ? type.fields : []));
  const fields = sources.map((field, i) => member(sqlField(value.sql, i), field.dataType, targets[i].dataType));
  return `(CASE WHEN ${value} IS NOT NULL THEN ${sqlStruct(fields)} END)`;
}

function flatCastSql(value: Operand, to: DataType, mode: CastMode, emit: Emitter): string {
  const cast = { from: value.type, to, mode, timeZone: emit.env.timeZone };
  const native = nativeCast(value, to, mode, emit);
  if (native?.complete) return native.sql;
  return nativeOrJs(native?.sql, [value], to, (datum) => castDatum(datum, cast), emit);
}

export function castSql(value: Operand, to: DataType, mode: CastMode, emit: Emitter): string {
  const from = value.type;
  const isTemporal = (type: DataType): boolean => isDatetime(type) || type.kind === 'string';
  if (value.traits.value === null) return sqlLiteral(null, to);
  if (sameShape(from, to)) return value.sql;
  if (from.kind === 'variant' || to.kind === 'variant') return `(${variantCastSql(value, to, mode, emit)})`;
  if (isTemporal(from) && isTemporal(to)) return `(${datetimeCastSql(value, to, mode, emit)})`;
  // A void operand is still evaluated, since it may be a `raise_error`.
  if (from.kind === 'void') return `CAST(${value} AS ${sqlType(to)})`;
  if (from.kind === 'date') return sqlLiteral(null, to);
  return isNested(to) ? nestedCastSql(value, to, mode, emit) : flatCastSql(value, to, mode, emit);
}

/** Spark's `try_cast` of a variant's scalar. Its type is only known row by row, so this cannot be lowered to SQL. */
import { fitsLong, joinMicros, MICROS_PER_SECOND, splitMicros } from '../../core/datetime/calendar.ts';
import { parseDatetime, type Zone } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { isDatetime } from '../../core/type-traits.ts';
import type { DataType } from '../../core/types.ts';
import type { VariantScalar } from '../../core/variant/format.ts';
import { castDatum } from '../cast/exact.ts';
import { canCast } from '../cast/rules.ts';

function betweenDatetimes({ type, datum }: VariantScalar, to: DataType, zone: Zone): Datum {
  const micros = typeof datum === 'number' ? joinMicros(datum, 0) : (datum as bigint);
  const local = type.kind === 'timestamp' ? zone.toLocal(micros) : micros;
  if (to.kind === 'date') return splitMicros(local).days;
  if (!fitsLong(local)) return null;
  return to.kind === 'timestamp' ? zone.toInstant(local) : local;
}

/** Unlike a cast, this does not stop or wrap at the ends of the range. */
function fitsTimestamp(seconds: bigint, type: DataType): boolean {
  return fitsLong((seconds * BigInt(MICROS_PER_SECOND)) / 10n ** BigInt(type.kind === 'decimal' ? type.scale : 0));
}

/** Gives null where the cast fails. */
export function castScalar(scalar: VariantScalar, to: DataType, zone: Zone): Datum {
  const { type, datum } = scalar;
  if (datum === null || (type.kind === to.kind && to.kind !== 'decimal')) return datum;
  if (!canCast(type, to, 'ansi')) return null;
  if (isDatetime(to) && isDatetime(type)) return betweenDatetimes(scalar, to, zone);
  if (isDatetime(to) && typeof datum === 'string') return parseDatetime(datum, to, zone.id);
  if (isDatetime(to) && typeof datum === 'bigint' && !fitsTimestamp(datum, type)) return null;
  return castDatum(datum, { from: type, to, mode: 'try', timeZone: zone.id });
}

/** Spark's `try_cast` of a variant's scalar. Its type is only known row by row, so this cannot be lowered to SQL. */
import { fitsLong, joinMicros, MICROS_PER_SECOND, splitMicros } from '../../core/datetime/calendar.ts';
import { parseDatetime, type Zone } from '../../core/datetime/index.ts';
import type { Datum } from '../../core/datum.ts';
import { fitInteger, isDecimalText, readDecimal, readDouble, readInteger } from '../../core/records/scalars.ts';
import { formatDatum } from '../../core/text/index.ts';
import { isDatetime, isFloating, isIntegral, isNumeric } from '../../core/type-traits.ts';
import type { DataType } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import type { VariantScalar } from '../../core/variant/format.ts';

type Result = Datum | undefined;

function narrow(value: number | undefined, to: DataType): Result {
  return value !== undefined && to.kind === 'float' ? Math.fround(value) : value;
}

function fromText(written: string, to: DataType, zone: Zone): Result {
  const text = written.trim();
  if (to.kind === 'binary') return Buffer.from(written);
  if (isDatetime(to)) return parseDatetime(written, to, zone.id) ?? undefined;
  if (isIntegral(to)) return readInteger(text, to);
  if (to.kind === 'decimal') return isDecimalText(text) ? readDecimal(text, to) : undefined;
  if (to.kind === 'boolean')
    return /^(?:t|true|y|yes|1)$/i.test(text) || (/^(?:f|false|n|no|0)$/i.test(text) ? false : undefined);
  return narrow(readDouble(text.replace(/^([+-]?)inf(?:inity)?$/i, '$1Infinity').replace(/^nan$/i, 'NaN')), to);
}

function fromExact(value: Decimal, to: DataType): Result {
  const times = (factor: bigint): bigint => (value.unscaled * factor) / 10n ** BigInt(value.scale);
  if (isIntegral(to)) return fitInteger(value.scale === 0 ? value.unscaled : times(1n), to);
  if (isFloating(to)) return narrow(value.toNumber(), to);
  if (to.kind === 'decimal') return readDecimal(value.toString(), to);
  if (to.kind === 'boolean') return value.unscaled !== 0n;
  const micros = times(BigInt(MICROS_PER_SECOND));
  return to.kind === 'timestamp' && fitsLong(micros) ? micros : undefined;
}

function fromFloating(value: number, to: DataType): Result {
  if (isFloating(to)) return narrow(value, to);
  if (to.kind === 'boolean') return value !== 0;
  if (!Number.isFinite(value)) return undefined;
  if (to.kind !== 'timestamp')
    return fromExact(isIntegral(to) ? new Decimal(BigInt(Math.trunc(value))) : new Decimal(value), to);
  return Math.abs(value) < 9.2e12 ? BigInt(Math.trunc(value * MICROS_PER_SECOND)) : undefined;
}

function fromDatetime({ type, datum }: VariantScalar, to: DataType, zone: Zone): Result {
  if (type.kind === 'timestamp' && isNumeric(to)) {
    const micros = datum as bigint;
    return fromExact(new Decimal(isIntegral(to) && micros < 0n ? micros - 999_999n : micros, 6), to);
  }
  const local =
    type.kind === 'timestamp'
      ? zone.toLocal(datum as bigint)
      : typeof datum === 'number'
        ? joinMicros(datum, 0)
        : (datum as bigint);
  if (to.kind === 'date') return splitMicros(local).days;
  if (!isDatetime(to) || !fitsLong(local)) return undefined;
  return to.kind === 'timestamp' ? zone.toInstant(local) : local;
}

/** Gives `undefined` where the cast fails. */
export function castScalar(scalar: VariantScalar, to: DataType, zone: Zone): Result {
  const { type, datum } = scalar;
  if (datum === null || (type.kind === to.kind && to.kind !== 'decimal')) return datum;
  if (to.kind === 'string') return formatDatum(datum, type, { timeZone: zone.id });
  if (isDatetime(type)) return fromDatetime(scalar, to, zone);
  if (typeof datum === 'string') return fromText(datum, to, zone);
  if (typeof datum === 'number') return fromFloating(datum, to);
  if (typeof datum === 'bigint') return fromExact(new Decimal(datum, type.kind === 'decimal' ? type.scale : 0), to);
  return typeof datum === 'boolean' && isNumeric(to) ? fromExact(new Decimal(BigInt(datum)), to) : undefined;
}

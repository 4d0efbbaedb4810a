/** Rounding to a number of digits. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { formatDouble } from '../../core/text/index.ts';
import { isFloating, isIntegral } from '../../core/type-traits.ts';
import { BIGINT, type DataType, DecimalType, DOUBLE, INT, MAX_PRECISION } from '../../core/types.ts';
import { Decimal } from '../../core/values/decimal.ts';
import { decimalOverflow } from '../arithmetic/decimal-exact.ts';
import { boundedDecimal } from '../arithmetic/decimal-type.ts';
import type { Call } from '../call.ts';
import { decimalDatum } from '../cast/exact.ts';
import { wholeDigits } from '../cast/rules.ts';
import { ANY, ANY_DECIMAL, NUMERIC } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import { sqlLiteral, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { nativeOrJs } from '../sql/fallback.ts';
import { fits, integralDatum } from '../sql/integers.ts';
import { isFoldable, type ScalarSql, type Typed } from '../typed.ts';
import { roundFloatingSql } from './round-floating.ts';

export type Rounding = 'halfUp' | 'halfEven' | 'ceil' | 'floor';

/** Further left than this, every number that Spark holds rounds alike. */
const LEAST_SCALE = -400;

export function roundDecimal(number: Decimal, digits: number, rounding: Rounding): Decimal {
  if (digits >= number.scale) return number;
  const scale = Math.max(digits, LEAST_SCALE);
  const unit = 10n ** BigInt(number.scale - scale);
  const [kept, dropped] = [number.unscaled / unit, number.unscaled % unit];
  const sign = dropped < 0n ? -1n : 1n;
  const twice = dropped * sign * 2n;
  const goesAway = {
    halfUp: twice >= unit,
    halfEven: twice > unit || (twice === unit && kept % 2n !== 0n),
    ceil: dropped > 0n,
    floor: dropped < 0n,
  }[rounding];
  return new Decimal(goesAway ? kept + sign : kept, scale);
}

function roundDatum(value: Datum, from: DataType, to: DataType, scale: number, rounding: Rounding, ansi: boolean) {
  if (isFloating(from)) {
    if (!Number.isFinite(value)) return value;
    const rounded = roundDecimal(new Decimal(formatDouble(value as number)), scale, rounding).toNumber();
    return from.kind === 'float' ? Math.fround(rounded) : rounded;
  }
  const number = new Decimal(BigInt(value as bigint), from.kind === 'decimal' ? from.scale : 0);
  const rounded = roundDecimal(number, scale, rounding);
  if (to.kind === 'decimal') {
    const datum = decimalDatum(rounded, to);
    if (datum === undefined) throw decimalOverflow(rounded, to);
    return datum;
  }
  if (!ansi || fits(rounded.unscaled, to)) return integralDatum(rounded.unscaled, to);
  throw new SparkError('ARITHMETIC_OVERFLOW', `Rounding ${value} gives ${rounded}, which overflows ${to.sql()}.`);
}

function nativeRounding(value: Operand, to: DataType, scale: number, rounding: Rounding, emit: Emitter) {
  const { type } = value;
  const typed = (sql: string | undefined): string | undefined => sql && `TRY_CAST(${sql} AS ${sqlType(to)})`;
  if (isFloating(type)) {
    const double = type.kind === 'float' ? `CAST(${value} AS DOUBLE)` : value.sql;
    return typed(roundFloatingSql(double, scale, rounding === 'halfEven', emit));
  }
  if (scale < -18 || (type.kind === 'decimal' && scale < 0 && type.precision === MAX_PRECISION)) return undefined;
  const wide = isIntegral(type) ? `CAST(${value} AS ${type.kind === 'bigint' ? 'HUGEINT' : 'BIGINT'})` : value.sql;
  if (rounding === 'halfUp') return typed(scale < 0 ? `round(${wide}, ${scale})` : wide);
  if (rounding === 'halfEven') return typed(`round_even(${wide}, ${scale})`);
  if (scale < 0) return undefined;
  const nearest = typed(wide);
  const [missed, step] = rounding === 'ceil' ? ['<', '+'] : ['>', '-'];
  const unit = sqlLiteral(1n, new DecimalType(scale + 1, scale));
  if (type.kind === 'decimal' && type.precision >= MAX_PRECISION - 1) return undefined;
  return typed(`CASE WHEN ${nearest} ${missed} ${value} THEN ${nearest} ${step} ${unit} ELSE ${nearest} END`);
}

function roundedType(type: DataType, scale: number): DataType {
  if (type.kind !== 'decimal') return type;
  const whole = wholeDigits(type) + 1;
  const kept = Math.min(type.scale, scale);
  return scale < 0 ? boundedDecimal(Math.max(whole, 1 - scale), 0) : boundedDecimal(whole + kept, kept);
}

function toScale(value: Typed, digits: Typed, rounding: Rounding, call: Call): Scalar {
  const scale = call.constant(digits) as number | null;
  const from = value.type;
  const returns = roundedType(from, scale ?? 0);
  const exact = (datum: Datum): Datum => roundDatum(datum, from, returns, scale!, rounding, call.env.ansi);
  return {
    returns,
    nullable: true,
    operands: [value],
    variant: String(scale),
    sql: ([x], emit) => {
      if (scale === null) return sqlLiteral(null, returns);
      const losesNothing = !isFloating(from) && scale >= (from.kind === 'decimal' ? from.scale : 0);
      const alwaysFits = from.kind === 'decimal' && scale >= 0 && rounding === 'halfUp';
      if (losesNothing || alwaysFits) return `CAST(${x} AS ${sqlType(returns)})`;
      return nativeOrJs(nativeRounding(x, returns, scale, rounding, emit), [x], returns, exact, emit);
    },
  };
}

function toWholeNumber(value: Typed, direction: 'ceil' | 'floor'): Scalar {
  const { type } = value;
  const shape = { operands: [value], nullable: true };
  if (type.kind === 'bigint') return { ...shape, returns: type, sql: ([x]) => x.sql };
  if (type.kind !== 'decimal') {
    const sql: ScalarSql = ([x], emit) => emit.cast(emit.operand(`${direction}(${x})`, DOUBLE), BIGINT, 'legacy').sql;
    return { ...shape, returns: BIGINT, sql };
  }
  const returns = type.scale === 0 ? type : boundedDecimal(wholeDigits(type) + 1, 0);
  return { ...shape, returns, sql: ([x]) => `CAST(${direction}(${x}) AS ${sqlType(returns)})` };
}

function directed(name: 'ceil' | 'floor', aliases: string[], doc: string): Definition {
  return scalar({
    name,
    aliases,
    doc,
    args: { col: ANY, scale: optional(ANY) },
    resolve: ([value, scale], call): Scalar => {
      if (!scale) {
        const text = call.text([value], call.name === name ? name.toUpperCase() : call.name);
        return { ...toWholeNumber(call.coerce(value, [DOUBLE, ANY_DECIMAL, BIGINT]), name), text };
      }
      if (scale.type.kind !== 'int' || !isFoldable(scale) || call.constant(scale) === null) {
        throw new SparkError(
          'NON_FOLDABLE_ARGUMENT',
          `The scale of \`${call.name}\` must be a constant of the type INT.`,
        );
      }
      return toScale(call.coerce(value, ANY_DECIMAL), scale, name, call);
    },
  });
}

function toNearest(name: string, rounding: Rounding, doc: string): Definition {
  return scalar({
    name,
    doc,
    args: { col: NUMERIC, scale: optional(INT, constant(0, INT)) },
    resolve: ([value, scale], call) => toScale(value, scale, rounding, call),
  });
}

export const rounding: readonly Definition[] = [
  toNearest('round', 'halfUp', 'The number rounded to `scale` digits after the point, halves away from zero.'),
  toNearest('bround', 'halfEven', 'The number rounded to `scale` digits after the point, halves to the even digit.'),
  directed('ceil', ['ceiling'], 'The number rounded up, to a whole number or to `scale` digits after the point.'),
  directed('floor', [], 'The number rounded down, to a whole number or to `scale` digits after the point.'),
];

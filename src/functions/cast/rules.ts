/** Which casts Spark accepts, and which of them count as nullable. */
import {
  childTypes,
  isAnsiInterval,
  isAtomic,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  sameType,
} from '../../core/type-traits.ts';
import type { DataType, DecimalType } from '../../core/types.ts';
import { decimalFor } from '../coercion/decimal.ts';

export type CastMode = 'ansi' | 'legacy' | 'try';

interface Member {
  readonly type: DataType;
  readonly nullable: boolean;
}

function members(type: DataType): Member[] {
  if (type.kind === 'array') return [{ type: type.elementType, nullable: type.containsNull }];
  if (type.kind === 'struct') return type.fields.map(({ dataType, nullable }) => ({ type: dataType, nullable }));
  const valueContainsNull = type.kind === 'map' && type.valueContainsNull;
  return childTypes(type).map((child, i) => ({ type: child, nullable: i === 1 && valueContainsNull }));
}

/** Whether both are arrays, maps or structs, whose members pair up and pass the test. */
export function membersMatch(from: DataType, to: DataType, test: (from: Member, to: Member) => boolean): boolean {
  const [sources, targets] = [members(from), members(to)];
  const alike = isNested(from) && from.kind === to.kind && sources.length === targets.length;
  return alike && sources.every((source, i) => test(source, targets[i]));
}

/** Equality that ignores nullability and the names of fields. */
export function sameShape(a: DataType, b: DataType): boolean {
  if (isNested(a)) return membersMatch(a, b, (x, y) => sameShape(x.type, y.type));
  return a.kind === 'string' ? b.kind === 'string' : sameType(a, b);
}

function isExact(type: DataType): boolean {
  return isIntegral(type) || type.kind === 'decimal';
}

function fitsVariant(type: DataType, withRecords: boolean): boolean {
  if (type.kind === 'array') return fitsVariant(type.elementType, withRecords);
  if (!isNested(type)) return isAtomic(type) && !isAnsiInterval(type);
  if (!withRecords || (type.kind === 'map' && type.keyType.kind !== 'string')) return false;
  return childTypes(type).every((child) => fitsVariant(child, withRecords));
}

function canCastFlat(from: DataType, to: DataType): boolean {
  const countable = (type: DataType): boolean => isNumeric(type) || type.kind === 'boolean';
  const pairs = (a: DataType, b: DataType): boolean =>
    (isNumeric(a) && b.kind === 'timestamp') || (isExact(a) && isAnsiInterval(b));
  if (from.kind === 'string') return isAtomic(to) || to.kind === 'interval';
  if (from.kind === to.kind || pairs(from, to) || pairs(to, from)) return true;
  return (countable(from) && countable(to)) || (isDatetime(from) && isDatetime(to));
}

function onlyWithoutAnsi(from: DataType, to: DataType): boolean {
  if (from.kind === 'date') return isNumeric(to) || to.kind === 'boolean';
  if (from.kind === 'timestamp') return to.kind === 'boolean';
  return from.kind === 'boolean' ? to.kind === 'timestamp' : isIntegral(from) && to.kind === 'binary';
}

/** Whether Spark accepts the cast at analysis. */
export function canCast(from: DataType, to: DataType, mode: CastMode): boolean {
  if (from.kind === 'void' || to.kind === 'string') return true;
  if (from.kind === 'variant') return fitsVariant(to, true);
  if (to.kind === 'variant') return fitsVariant(from, false);
  if (!isNested(from)) return canCastFlat(from, to) || (mode === 'legacy' && onlyWithoutAnsi(from, to));
  return membersMatch(from, to, (source, target) => {
    const gainsNulls = mode === 'ansi' ? source.type.kind === 'variant' : castMayGiveNull(source.type, target.type);
    const nullsFit = target.nullable || !(source.nullable || gainsNulls);
    return nullsFit && canCast(source.type, target.type, mode === 'ansi' ? mode : 'legacy');
  });
}

export function wholeDigits({ precision, scale }: DecimalType): number {
  return precision - scale;
}

function holds(to: DecimalType, from: DecimalType): boolean {
  return wholeDigits(to) >= wholeDigits(from) && to.scale >= from.scale;
}

/** Whether every value of the type, rounded, fits the decimal. */
export function fitsDecimal(from: DataType, to: DecimalType): boolean {
  if (from.kind === 'boolean') return wholeDigits(to) >= 1;
  if (from.kind === 'decimal' && wholeDigits(to) > wholeDigits(from)) return true;
  return isExact(from) && holds(to, decimalFor(from));
}

/** Spark's `Cast.forceNullable`: whether the result counts as nullable though the input is not. */
export function castMayGiveNull(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || sameType(from, to)) return false;
  if (from.kind === 'variant') return true;
  if (to.kind === 'string') return false;
  if (from.kind === 'string') return to.kind !== 'binary';
  if (from.kind === 'date') return to.kind !== 'timestamp';
  if (to.kind === 'date') return from.kind !== 'timestamp';
  if (to.kind === 'decimal') return !fitsDecimal(from, to);
  if (from.kind === 'timestamp') return isIntegral(to) && to.kind !== 'bigint';
  if (to.kind === 'timestamp') return isFloating(from);
  return isIntegral(to) && (isFloating(from) || from.kind === 'decimal');
}

const UPWARDS = [
  ['tinyint', 'smallint', 'int', 'bigint', 'float', 'double'],
  ['date', 'timestamp_ntz', 'timestamp', 'timestamp_ntz'],
  ['timestamp', 'bigint', 'timestamp'],
];

/** Spark's up-cast: one that it trusts to lose nothing. */
export function canUpCast(from: DataType, to: DataType): boolean {
  if (from.kind === 'void') return true;
  if (isNested(from)) return membersMatch(from, to, (a, b) => (b.nullable || !a.nullable) && canUpCast(a.type, b.type));
  if (to.kind === 'decimal') return isExact(from) && holds(to, decimalFor(from));
  if (from.kind === to.kind || (to.kind === 'string' && from.kind !== 'variant')) return true;
  if (from.kind === 'decimal') return isIntegral(to) && from.scale === 0 && from.precision < decimalFor(to).precision;
  return UPWARDS.some((chain) => chain.includes(from.kind) && chain.indexOf(from.kind) < chain.lastIndexOf(to.kind));
}

export function tryCastMayGiveNull(from: DataType, to: DataType): boolean {
  if (from.kind === 'string' && to.kind === 'binary') return false;
  return (from.kind === 'decimal' && isIntegral(to)) || !canUpCast(from, to);
}

/** The casts that Spark adds by itself to make an argument fit a parameter. */
import { isAtomic, isDatetime, isIntegral, isNumeric, sameType } from '../../core/type-traits.ts';
import { ArrayType, type DataType, MapType } from '../../core/types.ts';
import { decimalFor } from './decimal.ts';
import { ANY_DECIMAL, accepts, alternatives, type Expected, INTEGRAL, type TypeClass } from './type-class.ts';

/** ANSI's store assignment: whether a value may go into a column of another type. */
export function canAssign(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || sameType(from, to)) return true;
  if (to.kind === 'string') return isAtomic(from) || from.kind === 'interval';
  if (from.kind === 'array' && to.kind === 'array') return canAssign(from.elementType, to.elementType);
  if (from.kind === 'map' && to.kind === 'map')
    return canAssign(from.keyType, to.keyType) && canAssign(from.valueType, to.valueType);
  if (from.kind === 'struct' && to.kind === 'struct') {
    return (
      from.fields.length === to.fields.length &&
      from.fields.every((f, i) => canAssign(f.dataType, to.fields[i].dataType))
    );
  }
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}

function legacyCast(from: DataType, to: DataType): DataType | undefined {
  if (from.kind === 'array' && to.kind === 'array') {
    const element = implicitType(from.elementType, to.elementType, false);
    return element && new ArrayType(element);
  }
  if (from.kind === 'map' && to.kind === 'map') {
    const key = implicitType(from.keyType, to.keyType, false);
    const value = implicitType(from.valueType, to.valueType, false);
    return key && value && new MapType(key, value);
  }
  const fromString = from.kind === 'string' && (isNumeric(to) || isDatetime(to) || to.kind === 'binary');
  return fromString || (from.kind !== 'interval' && from.kind !== 'struct' && canAssign(from, to)) ? to : undefined;
}

function castTo(from: DataType, expected: DataType | TypeClass, ansi: boolean): DataType | undefined {
  const to = expected.kind === 'class' ? expected.fallback : expected;
  if (!to || from.kind === 'void') return to;
  if (expected.kind === 'class' && (expected.onlyNull || !isAtomic(to))) return undefined;
  if (expected === INTEGRAL && !isIntegral(from)) return undefined;
  if (expected === ANY_DECIMAL && isNumeric(from)) return decimalFor(from);
  if (!ansi) return legacyCast(from, to);
  return (from.kind === 'string' && isAtomic(to)) || canAssign(from, to) ? to : undefined;
}

/** The type that a value of type `from` takes to fit, or nothing where it cannot. */
export function implicitType(from: DataType, expected: Expected, ansi: boolean): DataType | undefined {
  if (accepts(expected, from)) return from;
  return alternatives(expected)
    .map((one) => castTo(from, one, ansi))
    .find((type) => type !== undefined);
}

/** How the array functions agree on one type of element. */
import { isOrderable } from '../../core/type-traits.ts';
import { ArrayType, type DataType } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY_ARRAY, exactly } from '../coercion/type-class.ts';
import { tightestType } from '../coercion/widen.ts';
import type { Typed } from '../typed.ts';

/** An array, where not even a bare NULL will do. */
export const ONLY_ARRAY = { ...exactly(ANY_ARRAY), fallback: undefined };

export function arrayType(array: { readonly type: DataType }): ArrayType {
  return array.type as ArrayType;
}

export function elementType(array: { readonly type: DataType }): DataType {
  return arrayType(array).elementType;
}

export function requireOrderable(type: DataType, call: Call): void {
  if (!isOrderable(type)) throw call.mismatch('INVALID_ORDERING_TYPE', `values of "${type.sql()}" cannot be compared`);
}

/** Spark matches a value with a collection's members by the rules that it has without ANSI, in either mode. */
export function memberType(a: DataType, b: DataType, call: Call, widen = tightestType): DataType | undefined {
  return widen(a, b, { ansi: false, caseSensitive: call.env.caseSensitive });
}

function withElements(array: Typed, type: DataType, call: Call): Typed {
  return call.cast(array, new ArrayType(type, arrayType(array).containsNull));
}

/** An array and a value, cast so that the value could be one of its elements. */
export function withElement(array: Typed, value: Typed, call: Call, widen = tightestType): [Typed, Typed] {
  const type = array.type.kind === 'array' && memberType(array.type.elementType, value.type, call, widen);
  if (type) return [withElements(array, type, call), call.cast(value, type)];
  const detail = `"${value.type.sql()}" is not the type of the elements of "${array.type.sql()}"`;
  throw call.mismatch('ARRAY_FUNCTION_DIFF_TYPES', detail);
}

/** Two arrays, cast to hold the same type of element, which can be compared. */
export function alike(left: Typed, right: Typed, call: Call): { element: DataType; operands: [Typed, Typed] } {
  const arrays = left.type.kind === 'array' && right.type.kind === 'array';
  const element = arrays && memberType(elementType(left), elementType(right), call);
  if (!element) {
    const detail = `two arrays of one type are needed, not "${left.type.sql()}" and "${right.type.sql()}"`;
    throw call.mismatch('BINARY_ARRAY_DIFF_TYPES', detail);
  }
  requireOrderable(element, call);
  return { element, operands: [withElements(left, element, call), withElements(right, element, call)] };
}

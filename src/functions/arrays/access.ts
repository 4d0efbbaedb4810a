/** One element of an array, or one value of a map. */
import { isIntegral } from '../../core/type-traits.ts';
import { INT, MapType } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, exactly, INTEGRAL } from '../coercion/type-class.ts';
import { type Definition, literalArg, type Scalar, scalar } from '../definition.ts';
import type { Emitter } from '../sql/emitter.ts';
import { onceEach } from '../sql/lambda.ts';
import type { Typed } from '../typed.ts';
import { arrayType, elementType, memberType, ONLY_ARRAY, requireOrderable } from './element-type.ts';

/** Spark looks into a literal `array(…)` to tell whether the element at a constant index may be null. */
function mayBeNull(array: Typed, index: Typed, strict: boolean, call: Call, offsetOf: (index: number) => number) {
  const isLiteralArray = array.kind === 'apply' && array.name === 'array';
  if (index.nullable && strict) return true;
  const constant = isLiteralArray || index.kind === 'constant' ? call.tryConstant(index) : undefined;
  if (constant === undefined) return !strict || array.nullable || arrayType(array).containsNull;
  return !isLiteralArray || (array.args[offsetOf(Number(constant))]?.nullable ?? !strict);
}

export function outOfBounds(condition: string, index: string, size: string, emit: Emitter, hint = ''): string {
  const message = (at: string, length: string): string =>
    `The index ${at} is outside an array of ${length} elements.${hint && ` \`${hint}\` gives null instead.`}`;
  return emit.fail(condition, message, index, size);
}

export function indexOfZero(emit: Emitter): string {
  return emit.fail('INVALID_INDEX_OF_ZERO', 'The index 0 is invalid: the first element is at 1, and the last at -1.');
}

function fromZero(array: Typed, index: Typed, strict: boolean, call: Call): Scalar {
  return {
    returns: elementType(array),
    nullable: mayBeNull(array, index, strict, call, (at) => at),
    operands: [array, call.cast(index, INT, 'legacy')],
    variant: String(strict),
    sql(operands, emit) {
      const known = operands[1].traits.value;
      if (!strict && typeof known === 'number' && known >= 0) return `list_extract(${operands[0]}, ${known + 1})`;
      return onceEach(emit, operands, (list, at) => {
        const element = `list_extract(${list}, CAST(${at} AS BIGINT) + 1)`;
        if (!strict) return `(CASE WHEN ${at} >= 0 THEN ${element} END)`;
        const failure = outOfBounds('INVALID_ARRAY_INDEX', at, `len(${list})`, emit, 'get');
        return `(CASE WHEN ${at} >= len(${list}) OR (${at} < 0 AND ${list} IS NOT NULL) THEN ${failure} ELSE ${element} END)`;
      });
    },
  };
}

function fromOne(array: Typed, index: Typed, strict: boolean, call: Call): Scalar {
  return {
    returns: elementType(array),
    nullable: mayBeNull(array, index, strict, call, (at) => (at < 0 ? array.args.length + at : at - 1)),
    operands: [array, asIndex(index, call)],
    sql: (operands, emit) =>
      onceEach(emit, operands, (list, at) => {
        const failure = outOfBounds('INVALID_ARRAY_INDEX_IN_ELEMENT_AT', at, `len(${list})`, emit, 'try_element_at');
        const beyond = strict ? `WHEN abs(CAST(${at} AS BIGINT)) > len(${list}) THEN ${failure}` : '';
        const zero = `WHEN ${at} = 0 AND ${list} IS NOT NULL THEN ${indexOfZero(emit)}`;
        return `(CASE ${zero} ${beyond} ELSE list_extract(${list}, ${at}) END)`;
      }),
  };
}

/** An index that counts from 1 may be any integer but a BIGINT. */
export function asIndex(index: Typed, call: Call): Typed {
  if (isIntegral(index.type) && index.type.kind !== 'bigint') return call.cast(index, INT);
  throw call.mismatch('UNEXPECTED_INPUT_TYPE', `the index "${index.text}" is "${index.type.sql()}", not "INT"`);
}

function valueAt(map: Typed, key: Typed): Scalar {
  return {
    returns: (map.type as MapType).valueType,
    nullable: true,
    operands: [map, key],
    sql: ([entries, wanted]) => `map_extract_value(${entries}, ${wanted})`,
  };
}

/** A map and a key, cast so that the key could be one of its own. */
export function withKey(map: Typed, key: Typed, call: Call, widen?: Parameters<typeof memberType>[3]): [Typed, Typed] {
  const { type } = map;
  const keyType = type.kind === 'map' && memberType(type.keyType, key.type, call, widen);
  if (!keyType) {
    throw call.mismatch(
      'MAP_FUNCTION_DIFF_TYPES',
      `"${key.type.sql()}" is not the type of the keys of "${type.sql()}"`,
    );
  }
  return [call.cast(map, new MapType(keyType, type.valueType, type.valueContainsNull)), call.cast(key, keyType)];
}

function elementAt([collection, key]: readonly Typed[], strict: boolean, call: Call): Scalar {
  if (collection.type.kind === 'map') return valueAt(...withKey(collection, key, call));
  return fromOne(call.coerce(collection, ONLY_ARRAY), key, strict, call);
}

export const access: readonly Definition[] = [
  scalar({
    name: 'get_item',
    args: { child: ANY, key: ANY },
    resolve([child, key], call) {
      const text = `${child.text}[${key.text}]`;
      if (child.type.kind !== 'map') {
        const index = call.coerce(key, exactly(INTEGRAL));
        return { ...fromZero(call.coerce(child, ONLY_ARRAY), index, call.env.ansi, call), text };
      }
      requireOrderable(child.type.keyType, call);
      return { ...valueAt(child, call.coerce(key, child.type.keyType)), text };
    },
  }),
  scalar({
    name: 'get',
    doc: 'The element at an index that counts from 0, or null outside the array.',
    args: { col: ONLY_ARRAY, index: INT },
    resolve: ([array, index], call) => fromZero(array, index, false, call),
  }),
  scalar({
    name: 'element_at',
    doc: "An array's element at an index that counts from 1, or back from -1; or a map's value for a key.",
    args: { col: ANY, extraction: literalArg(ANY) },
    resolve: (args, call) => elementAt(args, call.env.ansi, call),
  }),
  scalar({
    name: 'try_element_at',
    doc: 'As `element_at`, but null outside the array.',
    args: { col: ANY, extraction: ANY },
    resolve: (args, call) => elementAt(args, false, call),
  }),
];

/** The higher-order functions of maps. */
import { MapType } from '../../core/types.ts';
import { requireOrderable } from '../arrays/element-type.ts';
import type { Call } from '../call.ts';
import { castMayGiveNull } from '../cast/index.ts';
import { LAMBDA, typeClass } from '../coercion/type-class.ts';
import { widerType } from '../coercion/widen.ts';
import { type Definition, type Scalar, scalar } from '../definition.ts';
import { mapOfLists, requireKeyType } from '../maps/build.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { filterList, mapList, once, onceEach } from '../sql/lambda.ts';
import type { Lambda, Typed } from '../typed.ts';
import { predicate } from './over-arrays.ts';

const MAP = typeClass('MAP', ({ kind }) => kind === 'map');

/** `each` over the entries of a map, with a lambda of the key and the value. */
function overEntries(each: typeof mapList, map: string, f: Operand, emit: Emitter): string {
  return each(emit, `map_entries(${map})`, (entry) =>
    f.invoke(`struct_extract_at(${entry}, 1)`, `struct_extract_at(${entry}, 2)`),
  );
}

type Plan = { returns: MapType; lambda?: Typed; sql: (map: string, f: Operand, emit: Emitter) => string };

function ofEntries(name: string, doc: string, plan: (type: MapType, lambda: Lambda, call: Call) => Plan): Definition {
  return scalar({
    name,
    doc,
    args: { col: MAP, f: LAMBDA },
    resolve([map, f], call): Scalar {
      const type = map.type as MapType;
      const bound = call.bind(f, [
        { type: type.keyType, nullable: false },
        { type: type.valueType, nullable: type.valueContainsNull },
      ]);
      const { returns, lambda = bound, sql } = plan(type, bound, call);
      return {
        returns,
        nullable: map.nullable,
        operands: [map, lambda],
        sql: ([entries, body], emit) => once(emit, entries, (name) => sql(name, body, emit)),
      };
    },
  });
}

function zipWith([left, right, f]: readonly Typed[], call: Call): Scalar {
  const types = [left.type, right.type] as MapType[];
  const keyType = widerType(types[0].keyType, types[1].keyType, call.env);
  const lossy = ({ keyType: own }: MapType): boolean =>
    own.simpleString() !== keyType!.simpleString() && castMayGiveNull(own, keyType!);
  if (!keyType || types.some(lossy))
    throw call.mismatch('MAP_ZIP_WITH_DIFF_TYPES', 'the keys of the maps have no common type');
  requireOrderable(keyType, call);
  const maps = [left, right].map((map, i) =>
    call.cast(map, new MapType(keyType, types[i].valueType, types[i].valueContainsNull)),
  );
  const lambda = call.bind(f, [
    { type: keyType, nullable: false },
    ...types.map(({ valueType }) => ({ type: valueType, nullable: true })),
  ]);
  return {
    returns: new MapType(keyType, lambda.type, lambda.nullable),
    nullable: left.nullable || right.nullable,
    operands: [...maps, lambda],
    sql: ([first, second, combine], emit) =>
      onceEach(emit, [first, second], (a, b) => {
        const added = filterList(emit, `map_keys(${b})`, (key) => `NOT map_contains(${a}, ${key})`);
        const value = (key: string): string =>
          onceEach(
            emit,
            [a, b].map((map) => `map_extract_value(${map}, ${key})`),
            (x, y) => combine.invoke(key, x, y),
          );
        return once(emit, `(map_keys(${a}) || ${added})`, (keys) => `map(${keys}, ${mapList(emit, keys, value)})`);
      }),
  };
}

export const overMaps: readonly Definition[] = [
  ofEntries(
    'map_filter',
    'The entries for which a function of the key and the value is true.',
    (type, lambda, call) => ({
      returns: type,
      lambda: predicate(lambda, call),
      sql: (map, f, emit) => `map_from_entries(${overEntries(filterList, map, f, emit)})`,
    }),
  ),
  ofEntries(
    'transform_keys',
    'The map with each key replaced by a function of the key and the value.',
    (type, lambda, call) => {
      requireKeyType(lambda.type, call);
      const returns = new MapType(lambda.type, type.valueType, type.valueContainsNull);
      return {
        returns,
        sql: (map, f, emit) => mapOfLists(overEntries(mapList, map, f, emit), `map_values(${map})`, returns, emit),
      };
    },
  ),
  ofEntries(
    'transform_values',
    'The map with each value replaced by a function of the key and the value.',
    (type, lambda) => ({
      returns: new MapType(type.keyType, lambda.type, lambda.nullable),
      sql: (map, f, emit) => `map(map_keys(${map}), ${overEntries(mapList, map, f, emit)})`,
    }),
  ),
  scalar({
    name: 'map_zip_with',
    doc: 'A map of the keys of two maps to a function of the key and its value in each.',
    args: { col1: MAP, col2: MAP, f: LAMBDA },
    resolve: zipWith,
  }),
];

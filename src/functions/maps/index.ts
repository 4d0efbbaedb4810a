import { ArrayType, BOOLEAN, INT, MapType, STRING, StructField, StructType } from '../../core/types.ts';
import { withKey } from '../arrays/access.ts';
import { arrayType, elementType, ONLY_ARRAY } from '../arrays/element-type.ts';
import type { Call } from '../call.ts';
import { ANY, ANY_ARRAY, ANY_MAP, exactly } from '../coercion/type-class.ts';
import { commonType, widerTypeWithoutStrings } from '../coercion/widen.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, rest, type Scalar, scalar } from '../definition.ts';
import { sqlField, sqlStruct } from '../sql/dialect.ts';
import { mapList, once, onceEach } from '../sql/lambda.ts';
import { unlessNull } from '../sql/nulls.ts';
import type { Typed } from '../typed.ts';
import { mapOfLists, mapOfValues, requireKeyType } from './build.ts';

const MAP = exactly(ANY_MAP);
const TEXT = exactly(STRING);
const TEXT_MAP = new MapType(STRING, STRING);

function mapType(map: Typed): MapType {
  return map.type as MapType;
}

/** The keys or the values among the arguments of `map`, cast to their common type. */
function side(args: readonly Typed[], which: 'KEY' | 'VALUE', call: Call) {
  const given = args.filter((_, i) => i % 2 === (which === 'KEY' ? 0 : 1));
  const type = commonType(
    given.map((arg) => arg.type),
    call.env,
  );
  if (type) return { type, values: given.map((arg) => call.cast(arg, type)) };
  throw call.mismatch(`CREATE_MAP_${which}_DIFF_TYPES`, `the ${which.toLowerCase()}s have no common type`);
}

export const definitions: readonly Definition[] = [
  scalar({
    name: 'map',
    doc: 'A map of these keys and values, given in turn.',
    args: { cols: rest(ANY) },
    resolve(args, call): Scalar {
      if (args.length % 2 !== 0) throw call.wrongCount('an even number of');
      const [keys, values] = [side(args, 'KEY', call), side(args, 'VALUE', call)];
      requireKeyType(keys.type, call);
      const valueContainsNull = values.values.some((value) => value.nullable);
      const type = new MapType(keys.type, values.type, valueContainsNull);
      const size = args.length / 2;
      return {
        returns: type,
        nullable: false,
        operands: [...keys.values, ...values.values],
        sql: (operands, emit) => mapOfValues(operands.slice(0, size), operands.slice(size), type, emit),
      };
    },
  }),
  scalar({
    name: 'map_from_arrays',
    doc: 'A map of an array of keys and an array of values.',
    args: { col1: exactly(ANY_ARRAY), col2: exactly(ANY_ARRAY) },
    resolve([keys, values], call) {
      requireKeyType(elementType(keys), call);
      const type = new MapType(elementType(keys), elementType(values), arrayType(values).containsNull);
      return {
        returns: type,
        sql: (lists, emit) =>
          onceEach(emit, lists, (k, v) => {
            const uneven = emit.fail('_LEGACY_ERROR_TEMP_2128', 'A map needs as many values as it has keys.');
            return `(CASE WHEN len(${k}) <> len(${v}) THEN ${uneven}
              WHEN len(${k}) = len(${v}) THEN ${mapOfLists(k, v, type, emit)} END)`;
          }),
      };
    },
  }),
  scalar({
    name: 'map_from_entries',
    doc: 'A map of an array of structs that each hold a key and a value.',
    args: { col: ONLY_ARRAY },
    resolve([entries], call): Scalar {
      const { elementType: entry, containsNull } = arrayType(entries);
      if (entry.kind !== 'struct' || entry.fields.length !== 2) {
        throw call.mismatch('UNEXPECTED_INPUT_TYPE', 'an array of structs with two fields is needed');
      }
      const [key, value] = entry.fields;
      requireKeyType(key.dataType, call);
      const type = new MapType(key.dataType, value.dataType, value.nullable);
      return {
        returns: type,
        nullable: entries.nullable || containsNull,
        sql: ([list], emit) =>
          once(emit, list, (all) => {
            const [keys, values] = [0, 1].map((i) => mapList(emit, all, (pair) => sqlField(pair, i)));
            return `(CASE WHEN list_count(${all}) = len(${all}) THEN ${mapOfLists(keys, values, type, emit)} END)`;
          }),
      };
    },
  }),
  scalar({
    name: 'map_concat',
    doc: 'The entries of all these maps, as one map.',
    args: { cols: rest(ANY) },
    resolve(args, call) {
      if (args.some(({ type }) => type.kind !== 'map'))
        throw call.mismatch('MAP_CONCAT_DIFF_TYPES', 'it takes only maps');
      if (args.length === 0) return { returns: TEXT_MAP, sql: (_, emit) => emit.literal([], TEXT_MAP).sql };
      const { type, values } = call.unify(args);
      return {
        returns: type,
        operands: values,
        sql: (maps, emit) =>
          onceEach(emit, maps, (...names) => {
            const all = (part: string): string => `list_concat(${names.map((map) => `${part}(${map})`).join(', ')})`;
            return unlessNull(maps, mapOfLists(all('map_keys'), all('map_values'), type as MapType, emit), names);
          }),
      };
    },
  }),
  scalar({
    name: 'str_to_map',
    doc: 'A map read from text, which two regular expressions split into pairs and each pair into key and value.',
    args: {
      text: TEXT,
      pairDelim: optional(TEXT, constant(',', STRING)),
      keyValueDelim: optional(TEXT, constant(':', STRING)),
    },
    returns: TEXT_MAP,
    sql([text, pairDelim, keyValueDelim], emit) {
      const two = emit.literal(2, INT);
      const split = (pair: string): string => emit.call('split', emit.operand(pair, STRING), keyValueDelim, two).sql;
      const map = once(emit, mapList(emit, emit.call('split', text, pairDelim), split), (pairs) => {
        const [keys, values] = [1, 2].map((i) => mapList(emit, pairs, (pair) => `list_extract(${pair}, ${i})`));
        return mapOfLists(keys, values, TEXT_MAP, emit);
      });
      return unlessNull([keyValueDelim], map);
    },
  }),
  scalar({
    name: 'map_keys',
    doc: 'The keys of a map.',
    args: { col: MAP },
    returns: ([map]) => new ArrayType(mapType(map).keyType),
    sql: ([map]) => `map_keys(${map})`,
  }),
  scalar({
    name: 'map_values',
    doc: 'The values of a map.',
    args: { col: MAP },
    returns: ([map]) => new ArrayType(mapType(map).valueType),
    sql: ([map]) => `map_values(${map})`,
  }),
  scalar({
    name: 'map_entries',
    doc: 'The entries of a map, as an array of structs with the fields `key` and `value`.',
    args: { col: MAP },
    returns([map]) {
      const { keyType, valueType, valueContainsNull } = mapType(map);
      const fields = [new StructField('key', keyType, false), new StructField('value', valueType, valueContainsNull)];
      return new ArrayType(new StructType(fields), false);
    },
    sql: ([map], emit) =>
      mapList(emit, `map_entries(${map})`, (entry) =>
        sqlStruct([1, 2].map((i) => `struct_extract_at(${entry}, ${i})`)),
      ),
  }),
  scalar({
    name: 'map_contains_key',
    doc: 'Whether a map has a key.',
    args: { col: ANY, value: literalArg(ANY) },
    resolve([map, key], call): Scalar {
      if (key.type.kind === 'void') throw call.mismatch('NULL_TYPE', 'the key cannot be an untyped NULL');
      return {
        returns: BOOLEAN,
        nullable: true,
        operands: withKey(map, key, call, widerTypeWithoutStrings),
        sql: ([entries, wanted]) => `list_contains(map_keys(${entries}), ${wanted})`,
      };
    },
  }),
];

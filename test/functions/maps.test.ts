import { test } from 'node:test';
import { createSession, spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('maps are read and rebuilt in the order of their entries', () =>
  assertAnswers(spark, ["map('b', 1, 'a', NULL)", 'map()', 'NULL'], {
    "x['b']": ['1', null, null],
    "map_contains_key(x, 'a')": ['true', 'false', null],
    'map_entries(x)': ['[{b, 1}, {a, null}]', '[]', null],
    'map_from_entries(map_entries(x))': ['{b -> 1, a -> null}', '{}', null],
    'map_from_arrays(map_keys(x), map_values(x))': ['{b -> 1, a -> null}', '{}', null],
    "map_concat(x, map('c', 2L))": ['{b -> 1, a -> null, c -> 2}', '{c -> 2}', null],
    'map_filter(x, (k, v) -> v > 0)': ['{b -> 1}', '{}', null],
    'transform_keys(x, (k, v) -> upper(k))': ['{B -> 1, A -> null}', '{}', null],
    'transform_values(x, (k, v) -> k || v)': ['{b -> b1, a -> null}', '{}', null],
    "map_zip_with(x, map('c', 1, 'b', 2), (k, v, w) -> v + w)": [
      '{b -> 3, a -> null, c -> null}',
      '{c -> null, b -> null}',
      null,
    ],
  }));

test('text is split into entries', () =>
  assertAnswers(spark, ["'a:1,b,c:2:3'", "''", 'NULL'], {
    'str_to_map(x)': ['{a -> 1, b -> null, c -> 2:3}', '{ -> null}', null],
    "str_to_map(x, '[,;]', '=')": ['{a:1 -> null, b -> null, c:2:3 -> null}', '{ -> null}', null],
    "named_struct('text', x, 'n', 1)": ['{a:1,b,c:2:3, 1}', '{, 1}', '{null, 1}'],
  }));

test('keys are checked', () =>
  assertConditions(spark, {
    "map(1, 'a', 1, 'b')": 'DUPLICATED_MAP_KEY',
    'map(0.0D, 1, -0.0D, 2)': 'DUPLICATED_MAP_KEY',
    'map(NULL, 1)': 'NULL_MAP_KEY',
    'map(map(), 1)': 'DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE',
    'map(1)': 'WRONG_NUM_ARGS.WITHOUT_SUGGESTION',
    'map_concat(map(1, 1), map(1, 2))': 'DUPLICATED_MAP_KEY',
    "str_to_map('a,a')": 'DUPLICATED_MAP_KEY',
    'named_struct(1, 2)': 'DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING',
  }));

test('the last value of a key can be made to win', async () => {
  await using lenient = await createSession({ 'spark.sql.mapKeyDedupPolicy': 'LAST_WIN' });
  await assertAnswers(lenient, ['1', '2'], {
    "map(1, 'a', 3, 'b', x, 'c')": ['{1 -> c, 3 -> b}', '{1 -> a, 3 -> b, 2 -> c}'],
  });
});

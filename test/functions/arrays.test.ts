import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('elements are found, with null where a null might be the one', () =>
  assertAnswers(spark, ['array(3, NULL, 1, 3)', 'array(2)', 'array()', 'NULL'], {
    'get(x, 0)': ['3', '2', null, null],
    'try_element_at(x, -2)': ['1', null, null, null],
    'size(x)': ['4', '1', '0', null],
    'array_contains(x, 2)': [null, 'true', 'false', null],
    'array_position(x, 1)': ['3', '0', '0', null],
    'arrays_overlap(x, array(2))': [null, 'true', 'false', null],
    'array_max(x)': ['3', '2', null, null],
  }));

test('elements are added and removed', () =>
  assertAnswers(spark, ['array(3, NULL, 1, 3)', 'array(2)', 'array()', 'NULL'], {
    'array_append(x, NULL)': ['[3, null, 1, 3, null]', '[2, null]', '[null]', null],
    'array_insert(x, 3, 9)': ['[3, null, 9, 1, 3]', '[2, null, 9]', '[null, null, 9]', null],
    'array_insert(x, -3, 9)': ['[3, null, 9, 1, 3]', '[9, null, 2]', '[9, null, null]', null],
    'array_remove(x, 3)': ['[null, 1]', '[2]', '[]', null],
    'array_compact(x)': ['[3, 1, 3]', '[2]', '[]', null],
    'slice(x, -2, 5)': ['[1, 3]', '[]', '[]', null],
    'flatten(array(x, x))': ['[3, null, 1, 3, 3, null, 1, 3]', '[2, 2]', '[]', null],
    "arrays_zip(x, array('a'))": ['[{3, a}, {null, null}, {1, null}, {3, null}]', '[{2, a}]', '[{null, a}]', null],
    'array_repeat(x, 2)': ['[[3, null, 1, 3], [3, null, 1, 3]]', '[[2], [2]]', '[[], []]', '[null, null]'],
  }));

test('nulls have their place in each order, also inside elements', () =>
  assertAnswers(spark, ['array(3, NULL, 1, 3)', 'array(2)', 'array()', 'NULL'], {
    'sort_array(x)': ['[null, 1, 3, 3]', '[2]', '[]', null],
    'sort_array(x, false)': ['[3, 3, 1, null]', '[2]', '[]', null],
    'array_sort(x)': ['[1, 3, 3, null]', '[2]', '[]', null],
    'array_sort(array_compact(x), (a, b) -> b - a)': ['[3, 3, 1]', '[2]', '[]', null],
    'sort_array(array(array(3, 0), x))': [
      '[[3, null, 1, 3], [3, 0]]',
      '[[2], [3, 0]]',
      '[[], [3, 0]]',
      '[null, [3, 0]]',
    ],
    'shuffle(concat(x, array(7, 8)), 11) IS NULL': ['false', 'false', 'false', 'true'],
  }));

test('sequences step from their start', () =>
  assertAnswers(spark, ['3', '-2', 'NULL'], {
    'sequence(1, x)': ['[1, 2, 3]', '[1, 0, -1, -2]', null],
    "sequence(DATE '2024-02-28', date_add(DATE '2024-02-28', x))": [
      '[2024-02-28, 2024-02-29, 2024-03-01, 2024-03-02]',
      '[2024-02-28, 2024-02-27, 2024-02-26]',
      null,
    ],
    "sequence(DATE '2024-01-31', add_months(DATE '2024-01-31', x), make_ym_interval(0, int(sign(x))))": [
      '[2024-01-31, 2024-02-29, 2024-03-31, 2024-04-30]',
      '[2024-01-31, 2023-12-31, 2023-11-30]',
      null,
    ],
  }));

test('lambdas see the element, its index and the row', () =>
  assertAnswers(spark, ['array(3, NULL, 1, 3)', 'array(2)', 'array()', 'NULL'], {
    'transform(x, (v, i) -> v * i + position)': ['[0, null, 2, 9]', '[1]', '[]', null],
    'filter(x, v -> v > 1)': ['[3, 3]', '[2]', '[]', null],
    'exists(x, v -> v = 2)': [null, 'true', 'false', null],
    'forall(x, v -> v > 0)': [null, 'true', 'true', null],
    "aggregate(x, '', (s, v) -> concat_ws('+', s, v), s -> length(s))": ['6', '2', '0', null],
    'zip_with(x, array(1, 1), (a, b) -> a + b)': ['[4, null, null, null]', '[3, null]', '[null, null]', null],
    'transform(x, v -> filter(x, w -> w < v))': ['[[1], [], [], [1]]', '[[]]', '[]', null],
  }));

test('exists and forall stop at the element that settles them', () =>
  assertAnswers(spark, ['array(1, 0)'], {
    'exists(x, v -> 1 / v > 0)': ['true'],
    'forall(x, v -> 1 / v < 0)': ['false'],
  }));

test('bad arguments are named', () =>
  assertConditions(spark, {
    'array(1)[1]': 'INVALID_ARRAY_INDEX',
    'element_at(array(1), 2)': 'INVALID_ARRAY_INDEX_IN_ELEMENT_AT',
    'element_at(array(1), 0)': 'INVALID_INDEX_OF_ZERO',
    'slice(array(1), 1, -1)': 'INVALID_PARAMETER_VALUE.LENGTH',
    'array_contains(array(1), NULL)': 'DATATYPE_MISMATCH.NULL_TYPE',
    "array_union(array(1), array('a'))": 'DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES',
    'sequence(1, 9999999999)': 'COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER',
    'sequence(1.5, 2)': 'DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES',
    'filter(array(1), v -> v)': 'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE',
    "aggregate(array(1), 0, (s, v) -> 'a')": 'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE',
    'array_sort(array(1, 2), (a, b) -> int(NULL))': 'COMPARATOR_RETURNS_NULL',
  }));

test('set operations keep first occurrences, in short arrays and in long ones', async () => {
  const list = fc.oneof(
    ...[6, 400].map((maxLength) => fc.array(fc.option(fc.nat(maxLength)), { maxLength, size: 'max' })),
  );
  const frame = spark.createDataFrame(
    fc.sample(fc.tuple(list, list), { seed: 6, numRuns: 100 }),
    'a array<int>, b array<int>',
  );
  const rows = await frame
    .selectExpr(
      'a',
      'b',
      'array(array_distinct(a), array_union(a, b), array_intersect(a, b), array_except(a, b)) AS sets',
    )
    .collect();
  assert.equal(rows.length, 100);
  for (const { a, b, sets } of rows) {
    const distinct = [...new Set(a)];
    assert.deepEqual(sets, [
      distinct,
      [...new Set([...a, ...b])],
      distinct.filter((x) => b.includes(x)),
      distinct.filter((x) => !b.includes(x)),
    ]);
  }
});

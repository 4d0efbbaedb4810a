import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertConditions } from './column-answers.ts';

async function rowsAsText(sql) {
  const rows = await spark.sql(sql).collect();
  return rows.map((row) => Object.values(row).map((value) => (value === null ? null : String(value))));
}

test('posexplode_outer keeps a row for an empty map', async () => {
  assert.deepEqual(
    await rowsAsText(
      "SELECT id, posexplode_outer(map_filter(map('a', 1, 'b', 2), (k, v) -> id > 0)) FROM range(2) ORDER BY id, pos",
    ),
    [
      ['0', null, null, null],
      ['1', '0', 'a', '1'],
      ['1', '1', 'b', '2'],
    ],
  );
});

test('inline gives nulls for a null struct', async () => {
  assert.deepEqual(await rowsAsText("SELECT inline(array(struct(1, 'a'), NULL))"), [
    ['1', 'a'],
    [null, null],
  ]);
});

test('stack fills up its last rows with nulls', async () => {
  assert.deepEqual(await rowsAsText("SELECT stack(3, 1, 'a', 2, NULL)"), [
    ['1', 'a'],
    ['2', null],
    [null, null],
  ]);
});

test('bad arguments are named', () =>
  assertConditions(spark, {
    'explode(1)': 'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE',
    'inline(array(1))': 'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE',
    'stack(0, 1)': 'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE',
    "stack(2, 1, 'a')": 'DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES',
  }));

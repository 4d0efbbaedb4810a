import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('a seed gives what it does in Spark', () =>
  assertAnswers(spark, ['1'], {
    'uuid(42)': ['6f155395-c8b9-436b-a39c-d247226bc2b2'],
    'randstr(8, 42)': ['pll6YOIJ'],
    'shuffle(sequence(x, 9), 42)': ['[6, 8, 2, 1, 4, 7, 9, 3, 5]'],
  }));

test('the session describes itself', () =>
  assertAnswers(spark, ["'a'"], {
    'current_catalog()': ['spark_catalog'],
    'current_database()': ['default'],
    'collation(x COLLATE UTF8_BINARY)': ['SYSTEM.BUILTIN.UTF8_BINARY'],
    "assert_true(x = 'a')": [null],
    "if(x = 'a', 1, raise_error('unreached'))": ['1'],
  }));

test('users can fail a query', () =>
  assertConditions(spark, {
    "raise_error('stop')": 'USER_RAISED_EXCEPTION',
    'assert_true(NULL)': 'USER_RAISED_EXCEPTION',
  }));

test('ids grow with the rows, and UUIDs differ', async () => {
  const rows = await spark
    .range(5000)
    .selectExpr('id', 'monotonically_increasing_id() AS n', 'uuid() AS u')
    .orderBy('n')
    .collect();
  assert.deepEqual(
    rows.map(({ id }) => id),
    Array.from({ length: 5000 }, (_, i) => i),
  );
  assert.equal(new Set(rows.map(({ u }) => u)).size, 5000);
});

test('raise_error may stand inside an aggregate, and fails only where a row reaches it', async () => {
  const largest = (bound: number) =>
    spark.sql(`SELECT max(if(id > ${bound}, raise_error('large'), id)) AS n FROM range(3)`).collect();
  assert.deepEqual(await largest(5), [{ n: 2 }]);
  await assert.rejects(largest(1), { condition: 'USER_RAISED_EXCEPTION' });
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { functions as F } from 'faisca';
import { remote, spark } from '../session.ts';
import { answers, fails } from './answers.ts';

test('columns get the names, types and nullability that Spark gives them', async () => {
  const { fields } = await spark
    .sql('SELECT ID, id + 1, CAST(pay AS STRING), boss, named_struct("a", id).a FROM staff')
    .schema();
  assert.deepEqual(
    fields.map((field) => `${field.name}: ${field.dataType.simpleString()}${field.nullable ? '?' : ''}`),
    ['ID: int', '(id + 1): int', 'pay: string', 'boss: int?', 'named_struct(a, id).a: int'],
  );
});

test('the outer side of a join becomes nullable', async () => {
  const { fields } = await spark.sql('SELECT id, floor FROM staff LEFT JOIN teams USING (team)').schema();
  assert.deepEqual(
    fields.map((field) => field.nullable),
    [false, true],
  );
});

test('an unknown column suggests the nearest names first', async () => {
  await assert.rejects(spark.sql('SELECT nmae FROM staff').collect(), {
    condition: 'UNRESOLVED_COLUMN.WITH_SUGGESTION',
    message: /\[`name`,/,
  });
});

test('a name on both sides of a join is ambiguous', () =>
  fails('SELECT team FROM staff, teams', 'AMBIGUOUS_REFERENCE'));

test('USING merges the keys and keeps each side’s own', () =>
  answers('SELECT team, s.team, t.team FROM staff s FULL JOIN teams t USING (team) WHERE id IS NULL', [
    ['law', null, 'law'],
  ]));

test('a column wins over an alias to its left', () =>
  answers('SELECT pay * 2 AS pay, pay + 1 AS more, more + 1 FROM staff WHERE id = 1', [[20, 11, 12]]));

test('ORDER BY sees what SELECT dropped, but not through DISTINCT', async () => {
  await answers('SELECT name FROM staff ORDER BY pay DESC, id', [['Bia'], ['Caio'], ['Duda'], ['Ana']]);
  await fails('SELECT DISTINCT name FROM staff ORDER BY pay', 'UNRESOLVED_COLUMN');
});

test('* EXCEPT drops columns and fields', () =>
  answers("SELECT * EXCEPT (a, s.x) FROM (SELECT 1 a, named_struct('x', 2, 'y', 3) s)", [[{ y: 3 }]]));

test('a column keeps its identity through a self-join', async () => {
  const staff = spark.table('staff');
  const bosses = staff.where('id < 3');
  const pairs = staff.join(bosses, staff.col('boss').equalTo(bosses.col('id')));
  assert.deepEqual(
    await pairs.select(staff.col('name').alias('who'), bosses.col('name').alias('boss')).orderBy('who').collect(),
    [
      { who: 'Bia', boss: 'Ana' },
      { who: 'Caio', boss: 'Ana' },
    ],
  );
});

test('a frame joined to itself needs aliases', async () => {
  const staff = spark.table('staff');
  await assert.rejects(staff.join(staff, staff.col('boss').equalTo(staff.col('id'))).count(), {
    condition: 'AMBIGUOUS_COLUMN_REFERENCE',
  });
  assert.equal(
    await staff
      .alias('a')
      .join(staff.alias('b'), F.col('a.boss').equalTo(F.col('b.id')))
      .count(),
    3,
  );
});

test('a filter reaches a dropped column of a cached frame', async () => {
  const names = spark.table('staff').select('name').cache();
  assert.equal(await names.count(), 4);
  assert.deepEqual(await names.where('pay = 30').collect(), [{ name: 'Bia' }]);
});

test('an expression past the limit is refused, and one below it runs', { skip: remote }, async () => {
  const sum = (terms: number) => Array.from({ length: terms }).reduce((total) => total.plus(1), F.col('id'));
  assert.deepEqual(await spark.range(1).select(sum(1000).alias('n')).collect(), [{ n: 1000 }]);
  await assert.rejects(spark.range(1).select(sum(20_000)).collect(), { condition: 'NESTING_TOO_DEEP' });
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { functions as F } from 'faisca';
import { createSession, spark } from '../../session.ts';
import { assertTable } from '../../table.ts';

const sales = spark.createDataFrame(
  [
    [2025, 'go', 1],
    [2025, 'ts', 2],
    [2026, 'ts', 4],
    [2026, 'ts', 8],
  ],
  'year int, course string, sold int',
);

test('groups are aggregated by columns, by names of functions, and by the short methods', async () => {
  const years = sales.groupBy('year');
  await assertTable(
    years.agg(F.countDistinct('course'), F.count('*')),
    ['year', 'count(DISTINCT course)', 'count(1)'],
    [2025, 2, 2],
    [2026, 1, 2],
  );
  await assertTable(
    years.agg({ sold: 'mean', '*': 'count' }),
    ['year', 'avg(sold)', 'count(1)'],
    [2025, 1.5, 2],
    [2026, 6, 2],
  );
  await assertTable(sales.groupBy(F.col('sold').gt(1).alias('many')).count(), ['many', 'count'], [false, 1], [true, 3]);
  await assertTable(sales.groupBy().max(), ['max(year)', 'max(sold)'], [2026, 8]);
  await assert.rejects(years.sum('course').collect(), /numeric columns, and `course` is STRING/);
});

test('rollup, cube and groupingSets add subtotals', async () => {
  await assertTable(sales.rollup('year').sum('sold'), ['year', 'sum(sold)'], [2025, 3], [2026, 12], [null, 15]);
  assert.equal(await sales.cube('year', 'course').count().count(), 3 + 2 + 2 + 1);
  const sets = sales.groupingSets([['course'], []], 'course').agg(F.grouping_id().alias('level'));
  await assertTable(sets, ['course', 'level'], ['go', 0], ['ts', 0], [null, 1]);
});

test('pivot takes its values or finds them, and unpivot turns them back', async () => {
  await assertTable(
    sales.groupBy('year').pivot('course', ['ts']).agg(F.sum('sold')),
    ['year', 'ts'],
    [2025, 2],
    [2026, 12],
  );
  const wide = sales.groupBy('year').pivot('course').sum('sold');
  await assertTable(wide, ['year', 'go', 'ts'], [2025, 1, 2], [2026, null, 12]);
  const long = wide.where('year = 2026').unpivot('year', null, 'course', 'sold');
  await assertTable(long, ['year', 'course', 'sold'], [2026, 'go', null], [2026, 'ts', 12]);
});

test('a pivot column with too many values is refused', async () => {
  await using session = await createSession({ 'spark.sql.pivotMaxValues': 2 });
  await assert.rejects(session.range(3).groupBy().pivot('id').count().collect(), /more than 2 values/);
});

test('transpose swaps rows and columns', async () => {
  const frame = spark.createDataFrame(
    [
      ['b', 1, 2.5],
      ['a', 3, 4],
      [null, 0, 0],
    ],
    'name string, x int, y double',
  );
  await assertTable(frame.transpose(), ['key', 'a', 'b'], ['x', 3, 1], ['y', 4, 2.5]);
  await assert.rejects(frame.transpose('x').collect(), { condition: 'TRANSPOSE_NO_LEAST_COMMON_TYPE' });
});

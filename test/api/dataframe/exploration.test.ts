import assert from 'node:assert/strict';
import { test } from 'node:test';
import { functions as F } from 'faisca';
import { spark } from '../../session.ts';
import { assertTable, valuesOf } from '../../table.ts';

const names = ['n', 'x', 's'];
const gaps = spark.createDataFrame(
  [
    [1, 1.5, 'a'],
    [null, Number.NaN, 'b'],
    [null, null, null],
  ],
  'n int, x double, s string',
);

test('dropna counts null and NaN as missing', async () => {
  const counts = [
    gaps.dropna(),
    gaps.na.drop('all'),
    gaps.dropna({ thresh: 2 }),
    gaps.dropna('any', null, ['s']),
    gaps.dropna({ subset: 'x' }),
  ];
  assert.deepEqual(await Promise.all(counts.map((frame) => frame.count())), [1, 2, 1, 2, 1]);
  await assertTable(gaps.select('s', 'n').toDF('a', 'a').dropna(), ['a', 'a'], ['a', 1]);
});

test('fillna fills the columns whose type suits, cast to that type', async () => {
  await assertTable(gaps.fillna(2.5), names, [1, 1.5, 'a'], [2, 2.5, 'b'], [2, 2.5, null]);
  await assertTable(gaps.na.fill(0, { subset: ['x', 's'] }), names, [1, 1.5, 'a'], [null, 0, 'b'], [null, 0, null]);
  await assertTable(gaps.select('n', 's').fillna({ n: '7', s: 0 }), ['n', 's'], [1, 'a'], [7, 'b'], [7, '0']);
  await assert.rejects(gaps.untyped().fillna({ nope: 1 }).collect(), { condition: /^UNRESOLVED_COLUMN/ });
  const nested = spark.createDataFrame([{ a: 1, s: { a: 2 } }]).untyped();
  await assert.rejects(nested.fillna({ 's.a': 0 }).collect(), {
    condition: 'UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN',
  });
});

test('replace swaps values of one kind', async () => {
  const two = gaps.dropna('all');
  await assertTable(two.replace(['a', 'b'], ['b', null]), names, [1, 1.5, 'b'], [null, Number.NaN, null]);
  await assertTable(
    two.replace(
      new Map([
        [1, 5],
        [Number.NaN, 0],
      ]),
    ),
    names,
    [5, 1.5, 'a'],
    [null, 0, 'b'],
  );
  await assertTable(two.replace([1, 1.5], 9, 'x'), names, [1, 9, 'a'], [null, Number.NaN, 'b']);
  assert.throws(() => two.replace('a', 1), { condition: 'MIXED_TYPE_REPLACEMENT' });
});

const marks = spark.createDataFrame(
  [
    [1, 2, 'a', true],
    [2, 4, 'a', true],
    [3, 6, 'b', false],
  ],
  'x int, y double, s string, flag boolean',
);

test('describe and summary give text for the numeric and string columns', async () => {
  assert.deepEqual((await marks.describe().collect()).map(Object.values), [
    ['count', '3', '3', '3'],
    ['mean', '2.0', '4.0', null],
    ['stddev', '1.0', '2.0', null],
    ['min', '1', '2.0', 'a'],
    ['max', '3', '6.0', 'b'],
  ]);
  await assertTable(
    marks.select('x', 's').summary('50%', 'count_distinct'),
    ['summary', 'x', 's'],
    ['50%', '2', null],
    ['count_distinct', '3', '2'],
  );
  await assertTable(marks.select('flag').summary('min'), ['summary'], ['min']);
  await assert.rejects(marks.summary('120%').collect(), { condition: 'UNRECOGNIZED_STATISTIC' });
});

test('stat gives correlations, quantiles, cross tables and frequent items', async () => {
  assert.ok(Math.abs((await marks.stat.corr('x', 'y')) - 1) < 1e-12);
  assert.equal(await marks.cov('x', 'y'), 2);
  assert.deepEqual(await marks.approxQuantile('x', [0, 0.5, 1], 0), [1, 2, 3]);
  assert.deepEqual(await gaps.where('n IS NULL').stat.approxQuantile(['n', 'x'], [0.5], 0.1), [[], []]);
  await assertTable(marks.crosstab('s', 'flag'), ['s_flag', 'false', 'true'], ['a', 0, 2], ['b', 1, 0]);
  await assertTable(marks.freqItems(['s', 'flag'], 0.6), ['s_freqItems', 'flag_freqItems'], [['a'], [true]]);
});

test('samples are stable, and splits deal every row once', async () => {
  const ids = spark.range(2000);
  const sample = ids.sample(0.25);
  const size = await sample.count();
  assert.ok(size > 380 && size < 620);
  assert.deepEqual(await valuesOf(sample.orderBy('id')), await valuesOf(sample.orderBy('id')));
  assert.ok((await ids.sample(true, 3, { seed: 1 }).count()) > 5000);

  const splits = await Promise.all(ids.randomSplit([3, 0, 1], 7).map(valuesOf));
  assert.deepEqual(
    splits.flat().sort((a, b) => a - b),
    await valuesOf(ids),
  );
  assert.ok(splits[0].length > 1400 && splits[1].length === 0 && splits[2].length > 400);

  const strata = ids.sampleBy(
    F.col('id').mod(4),
    new Map([
      [0, 1],
      [1, 0],
    ]),
    3,
  );
  assert.deepEqual(await valuesOf(strata.agg(F.count('*'))), [500]);
});

test('to reorders, casts and adds by name, at every depth', async () => {
  const frame = spark.createDataFrame([{ a: 1, s: [{ x: 1, y: 2 }], extra: true }]);
  await assertTable(
    frame.to('s array<struct<y: string, z: int>>, A int, b date'),
    ['s', 'A', 'b'],
    [[{ y: '2', z: null }], 1, null],
  );
  await assert.rejects(frame.to('extra int').collect(), { condition: 'INVALID_COLUMN_OR_FIELD_DATA_TYPE' });
  await assert.rejects(frame.to('a int not null').collect(), { condition: 'NULLABLE_COLUMN_OR_FIELD' });
});

test('as checks a schema, and only widens', async () => {
  assert.deepEqual(await marks.limit(1).as('s string not null, x bigint').collect(), [{ s: 'a', x: 1 }]);
  await assert.rejects(marks.as('y int').collect(), { condition: 'CANNOT_UP_CAST_DATATYPE' });
  await assert.rejects(marks.as('flags boolean').collect(), /`flag`/);
  await assert.rejects(gaps.as('n int not null').collect(), /`n` must not be null/);
});

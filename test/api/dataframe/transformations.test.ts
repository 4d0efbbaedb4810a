import assert from 'node:assert/strict';
import { test } from 'node:test';
import { functions as F, Observation, StorageLevel, Window } from 'faisca';
import { remote, spark } from '../../session.ts';
import { assertTable, valuesOf } from '../../table.ts';

const people = spark.createDataFrame(
  [
    [1, 'Ana', 10],
    [2, 'Bo', 20],
    [3, 'Cy', null],
  ],
  'id int, name string, city int',
);
const cities = spark.createDataFrame(
  [
    [10, 'Lisboa'],
    [30, 'Porto'],
  ],
  'city int, label string',
);
const ana = people.where('id = 1');

test('columns are picked, added, replaced, renamed and dropped', async () => {
  await assertTable(
    ana.select(['name'], F.col('id').plus(1), '*'),
    ['name', '(id + 1)', 'id', 'name', 'city'],
    ['Ana', 2, 1, 'Ana', 10],
  );
  await assertTable(ana.selectExpr('id * 2 AS twice'), ['twice'], [2]);
  await assertTable(
    ana.withColumns({ id: F.lit('x'), was: F.col('id') }),
    ['id', 'name', 'city', 'was'],
    ['x', 'Ana', 10, 1],
  );
  await assertTable(ana.withColumnRenamed('name', 'who').drop('id', ana.col('city')), ['who'], ['Ana']);
  await assertTable(ana.toDF('a', 'b', 'c.d').select('`c.d`'), ['c.d'], [10]);
  await assertTable(ana.select(ana.colRegex('`(id|city)`')), ['id', 'city'], [1, 10]);
  assert.deepEqual((await ana.withMetadata('id', { unit: 'm' }).schema()).fields[0].metadata, { unit: 'm' });
});

test('rows are sorted, skipped and taken', async () => {
  const ids = (frame) => valuesOf(frame.select('id'));
  assert.deepEqual(await ids(people.orderBy('city')), [3, 1, 2]);
  assert.deepEqual(await ids(people.orderBy(F.asc_nulls_last('city'))), [1, 2, 3]);
  assert.deepEqual(await ids(people.sort(['city', 'id'], { ascending: [false, true] })), [2, 1, 3]);
  assert.deepEqual(await ids(people.orderBy(-2).offset(1).limit(1)), [2]);
  assert.deepEqual(await spark.range(5).tail(2), [{ id: 3 }, { id: 4 }]);
  assert.deepEqual([await spark.range(5).orderBy('id').head(), await spark.range(0).first()], [{ id: 0 }, null]);
  assert.deepEqual([await people.isEmpty(), await people.limit(0).isEmpty()], [false, true]);
});

test('every join type takes its names', async () => {
  const counts = { inner: 1, left: 3, right_outer: 2, outer: 4, leftsemi: 1, left_anti: 2 } as const;
  for (const [how, count] of Object.entries(counts)) {
    assert.equal(await people.untyped().join(cities, 'city', how).count(), count, how);
  }
  await assertTable(people.join(cities, { on: ['city'] }), ['city', 'id', 'name', 'label'], [10, 1, 'Ana', 'Lisboa']);
  assert.equal(await people.crossJoin(F.broadcast(cities)).count(), 6);
});

test("a frame's own columns tell the sides of a join apart, also across deferred steps", async () => {
  const filled = people.fillna(30);
  const joined = filled.join(cities, [filled.col('city').equalTo(cities.col('city')), filled.col('id').gt(1)]);
  await assertTable(joined.select(people.col('name'), cities.col('*')), ['name', 'city', 'label'], ['Cy', 30, 'Porto']);
  const [a, b] = [people.alias('a'), people.as('b')];
  await assertTable(a.join(b, F.expr('a.id + 2 = b.id')).select('a.name', b.col('id')), ['name', 'id'], ['Ana', 3]);
});

test('set operations match by position or by name', async () => {
  const [left, right] = [
    [1, 1, 2],
    [1, 3],
  ].map((values) => spark.createDataFrame(values, 'n int'));
  await assertTable(left.union(right).distinct(), ['n'], [1], [2], [3]);
  await assertTable(left.intersect(right), ['n'], [1]);
  await assertTable(left.subtract(right), ['n'], [2]);
  await assertTable(left.exceptAll(right), ['n'], [1], [2]);
  await assertTable(left.intersectAll(left.where('n = 1')), ['n'], [1], [1]);
  const both = ana.unionByName(cities.where('city = 30'), { allowMissingColumns: true });
  await assertTable(both, ['id', 'name', 'city', 'label'], [1, 'Ana', 10, null], [null, null, 30, 'Porto']);
  assert.equal(await left.withColumn('any', F.rand()).dropDuplicates(['n']).count(), 2);
});

test('the methods of Column are its operators', async () => {
  const [id, name] = [F.col('id'), F.col('name')];
  const where = (condition) => valuesOf(people.where(condition).select('id').orderBy('id'));
  assert.deepEqual(await where(id.multiply(3).minus(1).mod(2).equalTo(0).and(id.notEqual(1))), [3]);
  assert.deepEqual(await where(id.between(2, 3).not().or(F.col('city').eqNullSafe(null))), [1, 3]);
  assert.deepEqual(await where(id.isin([1, 3]).and(name.isin('Cy', 'Bo'))), [3]);
  assert.deepEqual(await where(name.startswith('A').or(name.ilike('b_')).or(name.rlike('^X'))), [1, 2]);
  assert.deepEqual(await where(id.isin([])), []);
  assert.doesNotThrow(() => id.isin(Array.from({ length: 200_000 }, (_, index) => index)));
  const size = F.when(id.lt(2), 'low').when(id.lt(3), 'mid');
  assert.deepEqual(await valuesOf(people.orderBy('id').select(size.otherwise(name))), ['low', 'mid', 'Cy']);
  assert.throws(() => size.otherwise(1).otherwise(2), { condition: 'INVALID_WHEN_USAGE' });
  await assertTable(ana.select(id.cast('string'), name.try_cast('int')), ['id', 'name'], ['1', null]);
});

test('nested values are read and updated', async () => {
  const nested = spark.createDataFrame([{ s: { a: 1, b: 2 }, xs: [5, 6], m: new Map([['k', 7]]) }]);
  const changed = F.col('s').withField('c', F.lit(3)).dropFields('a').alias('s');
  const parts = nested.select(changed, F.col('s').getField('a'), F.col('xs').getItem(1), F.col('m').getItem('k'));
  await assertTable(parts, ['s', 's.a', 'xs[1]', 'm[k]'], [{ b: 2, c: 3 }, 1, 6, 7]);
});

test('windows take partitions, orders and frames', async () => {
  const over = (window) =>
    valuesOf(spark.range(1, 5).orderBy('id').select(F.sum('id').over(window), 'id').orderBy('id'));
  assert.deepEqual(await over(Window.partitionBy(F.col('id').mod(2))), [4, 6, 4, 6]);
  assert.deepEqual(await over(Window.orderBy('id').rowsBetween(-1, Window.currentRow)), [1, 3, 5, 7]);
  assert.deepEqual(await over(Window.orderBy(F.desc('id')).rangeBetween(Window.unboundedPreceding, 1)), [10, 10, 9, 7]);
});

test('frames serve as subqueries and lateral sides', async () => {
  const names = (frame) => valuesOf(frame.select('name').orderBy('name'));
  assert.deepEqual(await names(people.where(F.col('id').equalTo(people.agg(F.max('id')).scalar()))), ['Cy']);
  assert.deepEqual(await names(people.where(F.col('city').isin(cities.select('city')))), ['Ana']);
  const larger = cities.alias('c').where(F.col('c.city').gt(F.col('p.city').outer()));
  assert.deepEqual(await names(people.alias('p').where(larger.exists())), ['Ana', 'Bo']);
  const spread = ana.select('id').lateralJoin(spark.tvf.explode(F.array(F.col('id').outer(), F.lit(9))));
  await assertTable(spread, ['id', 'col'], [1, 1], [1, 9]);
});

test('an observation reports beside an action', async () => {
  const observation = new Observation();
  await assert.rejects(observation.get(), { condition: 'NO_OBSERVE_BEFORE_GET' });
  await people.observe(observation, F.count('*').alias('rows'), F.max('id').alias('top')).where('id = 1').collect();
  assert.deepEqual(await observation.get(), { rows: 3, top: 3 });
});

test('cache and checkpoint keep the rows', async () => {
  const fresh = () => spark.range(3).selectExpr('uuid() AS id').orderBy('id');
  const cached = fresh();
  assert.equal(cached.persist(StorageLevel.MEMORY_ONLY), cached);
  assert.equal(await cached.storageLevel(), 'MEMORY_ONLY');
  // Spark Connect draws a new seed for each request, and then finds no cached plan like it.
  for (const frame of [
    ...(remote ? [] : [cached]),
    await fresh().checkpoint(),
    fresh().localCheckpoint({ eager: false }),
  ]) {
    assert.deepEqual(await frame.collect(), await frame.collect());
  }
  assert.equal(await cached.unpersist().storageLevel(), 'NONE');
});

test('a thousand chained steps run, or on a cluster are refused clearly', async () => {
  let frame = spark.range(1);
  for (let step = 0; step < 1000; step++) frame = frame.withColumn('id', F.col('id').plus(1));
  if (remote) await assert.rejects(frame.collect(), { condition: 'PLAN_TOO_DEEP' });
  else assert.deepEqual(await frame.collect(), [{ id: 1000 }]);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Decimal, functions as F } from 'faisca';
import { remote, spark } from '../../session.ts';

const sc = spark.sparkContext;
const people = [
  { name: 'Ana', team: 'a', score: 1 },
  { name: 'Bia', team: 'a', score: 3 },
  { name: null, team: null, score: 8 },
];
const frame = spark.createDataFrame(people, 'name string, team string, score int');

test('a frame becomes an RDD and a frame again, with nothing rounded', async () => {
  const exact = spark.sql(
    "SELECT 9007199254740993 AS big, 1.10 AS price, TIMESTAMP '2024-01-02 03:04:05.123456' AS at, map('a', array(1, null)) AS m",
  );
  const rows = await exact.collect();
  assert.deepEqual(await exact.rdd.repartition(2).collect(), rows);
  assert.deepEqual(await exact.rdd.repartition(2).toDF(exact.schema()).collect(), rows);
});

test('the schema of an RDD is inferred from all its records', async () => {
  const late = sc
    .range(0, 5000, 1, 2)
    .map((n) => (n < 4999 ? { n, note: null } : { n: 0.5, note: 'last', price: new Decimal('1.5') }));
  assert.deepEqual(await spark.createDataFrame(late).dtypes(), [
    ['n', 'double'],
    ['note', 'string'],
    ['price', 'decimal(38,18)'],
  ]);
  assert.deepEqual(
    await sc
      .parallelize([['a', 1]])
      .toDF(['k', 'v'])
      .collect(),
    [{ k: 'a', v: 1 }],
  );
  assert.deepEqual(await sc.range(2).toDF().collect(), [{ value: 0 }, { value: 1 }]);
  assert.deepEqual(
    await sc
      .parallelize([[1, 2]])
      .toDF('array<int>')
      .collect(),
    [{ value: [1, 2] }],
  );
  assert.equal(await sc.range(7).toDF('n int').count(), 7);
  await assert.rejects(
    sc
      .parallelize([['x']])
      .toDF('n int')
      .collect(),
    /\bn\b/,
  );
});

test('df.rdd keeps the order, and the partitions that were asked for', async () => {
  const ids = spark.range(0, 100_000, 1, 3).rdd.map(({ id }) => id);
  assert.equal(ids.getNumPartitions(), 3);
  assert.equal(
    await ids
      .zipWithIndex()
      .filter(([id, position]) => id === position)
      .count(),
    100_000,
  );
  const byKey = spark.range(60).selectExpr('id % 5 AS k').repartition(3, 'k');
  const keysOfEach = await byKey.mapPartitions((rows) => new Set(Array.from(rows, ({ k }) => k)), 'k bigint').collect();
  assert.deepEqual(keysOfEach.map(({ k }) => k).sort(), [0, 1, 2, 3, 4]);
});

test('a UDF works in a select, a filter, another UDF and SQL', async () => {
  const mark = '!';
  const shout = F.udf((text) => text && text.toUpperCase() + mark);
  const both = F.udf((text, n) => ({ text, twice: n * 2 }), 'struct<text: string, twice: int>');
  const picked = frame.where(shout('team').isNotNull()).select('score', both(shout('name'), 'score').alias('s'));
  assert.deepEqual(await picked.collect(), [
    { score: 1, s: { text: 'ANA!', twice: 2 } },
    { score: 3, s: { text: 'BIA!', twice: 6 } },
  ]);
  spark.udf.register('square', (n) => n * n, 'bigint');
  spark.udf.register('seven', () => 7, 'int');
  assert.deepEqual(await spark.sql('SELECT sum(square(id)) AS s FROM range(10000)').collect(), [{ s: 333283335000 }]);
  const seven = spark.sql('SELECT max(seven()) AS m FROM range(10000)').collect();
  if (remote) await assert.rejects(seven, { condition: 'NOT_IMPLEMENTED' });
  else assert.deepEqual(await seven, [{ m: 7 }]);
  assert.equal(await frame.select(shout('name')).count(), 3);
});

test('a UDF uses shared variables, and its failures are named', async () => {
  const [factor, calls] = [sc.broadcast(10), sc.accumulator(0)];
  const scaled = F.udf((n) => {
    calls.add(1);
    return n * factor.value;
  }, 'int');
  assert.deepEqual(await frame.select(F.sum(scaled('score')).alias('s')).collect(), [{ s: 120 }]);
  assert.equal(calls.value, 3);
  const length = F.udf((text) => text.length, 'int');
  await assert.rejects(frame.select(length('name')).collect(), {
    condition: 'FAILED_EXECUTE_UDF',
    message: /frames\.test\.ts:\d+/,
  });
  await assert.rejects(frame.select(F.udf(() => 'text', 'int')('name')).collect(), /the result of/);
  await assert.rejects(frame.select(F.udf(async () => 'text')('name')).collect(), /mapAsync/);
});

test('a UDF never sees the rows that a later filter or limit drops', async () => {
  const length = F.udf((text) => text.length, 'int');
  const sized = frame.withColumn('size', length('name')).where('name IS NOT NULL AND size > 0');
  assert.deepEqual(await sized.select('size').collect(), [{ size: 3 }, { size: 3 }]);
  const endless = spark.range(0, 1e12, 1, 1).select(F.udf((id) => id + 1, 'bigint')('id').alias('next'));
  assert.deepEqual(await endless.take(2), [{ next: 1 }, { next: 2 }]);
});

test('mapPartitions, mapAsync and foreach over rows', async () => {
  const doubled = [{ n: 2 }, { n: 6 }, { n: 16 }];
  assert.deepEqual(
    await frame
      .mapPartitions(function* (rows) {
        for (const { score } of rows) yield { n: score * 2 };
      }, 'n int')
      .collect(),
    doubled,
  );
  assert.deepEqual(
    await frame.mapAsync(async ({ score }) => ({ n: score * 2 }), 'n int', { concurrency: 2 }).collect(),
    doubled,
  );
  const total = sc.accumulator(0);
  await frame.foreach(async ({ score }) => total.add(await score));
  await frame.foreachPartition(async (rows) => {
    for await (const { score } of rows) total.add(score);
  });
  assert.equal(total.value, 24);
});

test('applyInGroups sees whole groups, the null one too', async () => {
  const centred = frame.groupBy('team').applyInGroups((rows, { team }) => {
    const mean = rows.reduce((sum, { score }) => sum + score, 0) / rows.length;
    return rows.map(({ score }) => ({ team, score: score - mean }));
  }, 'team string, score double');
  assert.deepEqual(await centred.orderBy('score').collect(), [
    { team: 'a', score: -1 },
    { team: null, score: 0 },
    { team: 'a', score: 1 },
  ]);
});

test('a cogroup sees the keys of either side', async () => {
  const rooms = spark.createDataFrame(
    [
      ['a', 1],
      ['z', 2],
    ],
    'owner string, room int',
  );
  const sizes = frame
    .groupBy('team')
    .cogroup(rooms.groupBy('owner'))
    .applyInGroups((left, right, [team]) => [[team, left.length, right.length]], 'team string, l int, r int');
  assert.deepEqual(await sizes.orderBy('team').collect(), [
    { team: null, l: 1, r: 0 },
    { team: 'a', l: 2, r: 1 },
    { team: 'z', l: 0, r: 1 },
  ]);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { functions as F, IntegerType, SparkError, SparkSession, StructType } from 'faisca';
import { createSession, remote, spark } from '../../session.ts';

const ENDLESS = 1e14;
// One partition, so that a cluster has a core left for other queries.
const endless = (session = spark) => session.range(0, ENDLESS, 1, 1).where('id % 7 = 9 - id % 2');

test('getOrCreate shares one session until it is stopped, and applies new settings to it', async () => {
  const build = () => SparkSession.builder.master('local[1]');
  const [first, second] = await Promise.all([build().getOrCreate(), build().config('my.key', 5).getOrCreate()]);
  assert.equal(first, second);
  assert.equal(await first.conf.get('my.key'), '5');
  await first.stop();
  await assert.rejects(first.range(1).collect(), { condition: 'NO_ACTIVE_SESSION' });
  await using third = await build().getOrCreate();
  assert.notEqual(third, first);
  assert.equal(SparkSession.getActiveSession(), third);
});

test('a master that is neither local nor a Connect address is refused', async () => {
  await assert.rejects(SparkSession.builder.master('yarn').create(), {
    condition: 'INVALID_MASTER_URL',
    message: /--remote sc:/,
  });
});

test('settings are set, read and unset in call order', async () => {
  await using own = await spark.newSession();
  void own.conf.set('spark.sql.ansi.enabled', false);
  assert.equal(await own.conf.get('spark.sql.ansi.enabled'), 'false');
  assert.equal(await spark.conf.get('spark.sql.ansi.enabled'), 'true');
  void own.conf.unset('spark.sql.ansi.enabled');
  assert.equal(await own.conf.get('spark.sql.ansi.enabled'), 'true');
  assert.equal(await own.conf.get('no.such.key', null), null);
  await assert.rejects(own.conf.get('no.such.key'), { condition: 'SQL_CONF_NOT_FOUND' });
});

test('a new session has its own views, and stopping it leaves the first one running', async () => {
  const other = await spark.newSession();
  await other.range(2).createOrReplaceTempView('only_there');
  await assert.rejects(spark.table('only_there').count(), { condition: 'TABLE_OR_VIEW_NOT_FOUND' });
  await other.stop();
  assert.equal(await spark.range(3).count(), 3);
});

test('a frame keeps the views that it was built from, also when nothing is awaited', async () => {
  void spark.range(1).createOrReplaceTempView('moving');
  const frames = [
    spark.sql('SELECT * FROM moving'),
    spark.table('moving'),
    spark.range(9).where('id IN (SELECT id FROM moving)'),
  ];
  void spark.range(5).createOrReplaceTempView('moving');
  assert.deepEqual(await Promise.all(frames.map((frame) => frame.count())), [1, 1, 1]);
  assert.equal(await spark.table('moving').count(), 5);
});

test('sql chains at once, and awaiting it gives a distinct plain frame', async () => {
  const statement = spark.sql('SELECT :n + 1 AS next, :text AS text', { n: 1, text: "'; --" });
  const frame = await statement;
  assert.notEqual(frame, statement);
  assert.ok(!('then' in frame) && !('then' in statement.limit(1)) && !('then' in statement.unpersist()));
  assert.deepEqual(await statement.collect(), [{ next: 2, text: "'; --" }]);
  assert.deepEqual(await spark.sql('SELECT ? AS a', [true]).collect(), [{ a: true }]);
});

test('awaiting a query analyzes it and does not run it', async () => {
  await spark.sql('SELECT 1 / (id - id) FROM range(1)');
  await assert.rejects(async () => await spark.sql('SELECT nope'), { condition: /^UNRESOLVED_COLUMN/ });
  spark.sql('SELECT never used (');
  await spark.range(1).count();
});

test('a command starts when it is called and runs once', async () => {
  const create = spark.sql('CREATE TEMP VIEW once AS SELECT 1 AS one');
  assert.equal(await spark.table('once').count(), 1);
  await create;
  assert.deepEqual(await create.collect(), []);
  await assert.rejects(async () => await spark.sql('CREATE TEMP VIEW once AS SELECT 2'), {
    condition: 'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS',
  });
});

test('a failure names the line that built the failing step', async () => {
  const line = Number(/:(\d+):\d+\)?$/.exec(new Error().stack!.split('\n')[1])![1]);
  const broken = spark.range(1).select('idd');
  const later = broken.limit(1);
  await assert.rejects(later.collect(), (error) => {
    assert.ok(error instanceof SparkError);
    assert.match(error.message, new RegExp(`\`id\`[^]*session\\.test\\.ts:${line + 1}:`));
    return true;
  });
});

test('a signal cancels a running action, and one that has not started', async () => {
  const canceled = { name: 'SparkError', condition: 'OPERATION_CANCELED' };
  await assert.rejects(endless().count({ signal: AbortSignal.timeout(50) }), canceled);
  await assert.rejects(spark.range(1).collect({ signal: AbortSignal.abort() }), canceled);
  await assert.rejects(
    endless()
      .groupBy()
      .pivot('id')
      .count()
      .collect({ signal: AbortSignal.timeout(50) }),
    canceled,
  );
  assert.equal(await spark.range(2).count(), 2);
});

test('actions run side by side, and stop cancels those that remain', async () => {
  const session = await createSession();
  const slow = assert.rejects(endless(session).count(), { condition: 'OPERATION_CANCELED' });
  assert.equal(await session.range(2).count(), 2);
  await session.stop();
  await slow;
});

test('an iterator pulls rows on demand and stops when it is left', async () => {
  const seen = [];
  // Spark computes whole partitions ahead of the reader.
  const rows = remote ? spark.range(0, 1e8, 1, 1000) : spark.range(ENDLESS);
  for await (const { id } of rows.toLocalIterator()) if (seen.push(id) === 3) break;
  assert.deepEqual(seen, [0, 1, 2]);
});

test('createDataFrame takes objects, arrays and single values, with any form of schema', async () => {
  const described = async (frame) => [(await frame.schema()).simpleString(), await frame.collect()];
  const typed = ['struct<n:int>', [{ n: 1 }]];
  assert.deepEqual(await described(spark.createDataFrame([{ n: 1 }])), ['struct<n:bigint>', [{ n: 1 }]]);
  assert.deepEqual(await described(spark.createDataFrame([[1.5, 'a']], ['x'])), [
    'struct<x:double,_2:string>',
    [{ x: 1.5, _2: 'a' }],
  ]);
  assert.deepEqual(await described(spark.createDataFrame([{ b: 'x', a: true }], ['a', 'b'])), [
    'struct<a:boolean,b:string>',
    [{ a: true, b: 'x' }],
  ]);
  assert.deepEqual(await described(spark.createDataFrame(new Set([1]), 'int')), ['struct<value:int>', [{ value: 1 }]]);
  assert.deepEqual(await described(spark.createDataFrame([[1]], 'n int')), typed);
  assert.deepEqual(
    await described(spark.createDataFrame([{ n: 1 }], new StructType().add('n', new IntegerType()))),
    typed,
  );
  assert.deepEqual(await described(spark.createDataFrame([[1]], spark.sql('SELECT 2 AS n').schema())), typed);
  assert.deepEqual(await described(spark.createDataFrame([], 'n int')), ['struct<n:int>', []]);
});

test('a frame does not see later changes to its rows', async () => {
  const row = { n: 1 };
  const frames = [spark.createDataFrame([row]), spark.createDataFrame([row], Promise.resolve('n int'))];
  row.n = 2;
  for (const frame of frames) assert.deepEqual(await frame.collect(), [{ n: 1 }]);
});

test('a setting makes every bigint a bigint, but not a count', async () => {
  await using session = await createSession({ 'spark.faisca.alwaysBigInt': true });
  assert.deepEqual(await session.range(3, 0, -2).collect(), [{ id: 3n }, { id: 1n }]);
  assert.equal(await session.range(2).count(), 2);
});

test('a wrong argument is refused where it is passed', () => {
  const frame = spark.range(1);
  const wrong = (value) => value;
  assert.throws(() => spark.range(1.5), { condition: 'NOT_INT' });
  assert.throws(() => frame.where(wrong(true)), { condition: 'NOT_COLUMN' });
  assert.throws(() => frame.select(wrong(Promise.resolve(['id']))), { message: /await missing/ });
  assert.throws(() => frame.join(frame, 'id', 'sideways'), { condition: 'UNSUPPORTED_JOIN_TYPE' });
  assert.throws(() => frame.write.mode(wrong('replace')), { condition: 'INVALID_SAVE_MODE' });
  assert.throws(() => F.col('id').equalTo(undefined), SparkError);
  assert.throws(() => wrong(F.col('id')) > 1, { message: /gt\(\)/ });
});

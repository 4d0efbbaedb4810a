import assert from 'node:assert/strict';
import { test } from 'node:test';
import { batches, Decimal, HashPartitioner, Partitioner, TaskContext } from 'faisca';
import { spark } from '../../session.ts';

const sc = spark.sparkContext;

test('a closure that changes a record never changes what is cached', async () => {
  const make = (i) => ({ list: [i], vector: new Float64Array(4000).fill(i) });
  const cached = sc.range(0, 4, 1, 2).map(make).cache();
  const spoil = (record) => record.list.push(record.vector.fill(-1).length);
  assert.deepEqual(await cached.map(spoil).collect(), [2, 2, 2, 2]);
  assert.deepEqual(await cached.map(spoil).collect(), [2, 2, 2, 2]);
  assert.deepEqual(await cached.collect(), [0, 1, 2, 3].map(make));
});

test('a cached RDD is computed once, until it is unpersisted', async () => {
  const calls = sc.accumulator(0);
  const cached = sc
    .range(0, 10, 1, 2)
    .map((n) => {
      calls.add(1);
      return n + Math.random();
    })
    .persist('DISK_ONLY');
  const first = await cached.collect();
  assert.deepEqual(await cached.coalesce(1).collect(), first);
  assert.equal(calls.value, 10);
  assert.throws(() => cached.cache(), { condition: 'CANNOT_CHANGE_STORAGE_LEVEL' });
  assert.notDeepEqual(await cached.unpersist().collect(), first);
  assert.equal(calls.value, 20);
});

test('instances of the user’s classes keep their class, and are keys by value', async () => {
  class Point {
    constructor(x, y) {
      this.x = x;
      this.y = y;
    }
    norm() {
      return Math.hypot(this.x, this.y);
    }
  }
  const counts = sc
    .range(0, 4, 1, 2)
    .map(() => [new Point(3, 4), 1])
    .reduceByKey((a, b) => a + b);
  assert.deepEqual(await counts.map(([point, n]) => [point instanceof Point, point.norm(), n]).collect(), [
    [true, 5, 4],
  ]);
  assert.deepEqual(await counts.keys().collect(), [new Point(3, 4)]);
});

test('decimals are keys by value, and sum exactly', async () => {
  const decimals = sc.parallelize(
    ['1.0', '1.00', '0.1'].map((text) => new Decimal(text)),
    2,
  );
  assert.equal(await decimals.distinct().count(), 2);
  assert.equal(String(await decimals.sum()), '2.10');
  assert.equal(await sc.parallelize([2n ** 60n, 1]).sum(), 2n ** 60n + 1n);
});

test('bad records and results are named', async () => {
  const numbers = sc.range(2);
  await assert.rejects(numbers.reduceByKey((a) => a).count(), { condition: 'NOT_A_PAIR' });
  await assert.rejects(numbers.map(async (n) => n).count(), /mapAsync/);
  await assert.rejects(numbers.filter(async () => false).count(), /mapAsync/);
  await assert.rejects(numbers.flatMap((n) => n + 1).count(), { condition: 'NOT_ITERABLE' });
  await assert.rejects(
    numbers
      .keyBy((n) => new RegExp(`${n}`))
      .groupByKey()
      .count(),
    { condition: 'INVALID_KEY' },
  );
  await assert.rejects(numbers.zip(numbers.filter((n) => n)).count(), { condition: 'ZIP_LENGTH_MISMATCH' });
  assert.throws(() => numbers.map('n'), { condition: 'NOT_CALLABLE' });
  assert.throws(() => numbers.repartition(0), { condition: 'VALUE_OUT_OF_BOUNDS' });
});

test('what works on the driver only is refused by its name', () => {
  const other = sc.range(1);
  const frame = spark.range(1);
  assert.throws(() => other.map(() => other.count()), /Task not serializable: `other` is an RDD/);
  assert.throws(() => other.map(() => sc.range(1)), /`sc` is a SparkContext/);
  assert.throws(() => other.map(() => frame.count()), /`frame` is a DataFrame/);
  assert.throws(() => other.map(() => spark.range(1)), /`spark` is a SparkSession/);
});

test('a closure that throws fails the job with its own line, and the session goes on', async () => {
  const failing = sc.range(4).map(function explode(n) {
    throw Object.assign(new RangeError(`bad record ${n}`), { code: 'E_BAD' });
  });
  const error = await failing.collect().catch((thrown) => thrown);
  assert.equal(error.condition, 'TASK_FAILED');
  assert.match(error.message, /RangeError: bad record \d\n\s+at .*explode .*records\.test\.ts:\d+/);
  assert.equal(error.cause.code, 'E_BAD');
  assert.equal(await sc.range(4).count(), 4);
});

test('each task starts from the variables as they were captured', async () => {
  const seen = new Set();
  const firsts = sc.parallelize([1, 1, 1, 1, 1, 1], 3).filter((n) => !seen.has(n) && seen.add(n));
  assert.deepEqual(await firsts.collect(), [1, 1, 1]);
});

test('broadcast variables and accumulators', async () => {
  const table = sc.broadcast(new Map(Array.from({ length: 5000 }, (_, i) => [i, `value ${i}`])));
  const nested = sc.broadcast({ table });
  const seen = sc.accumulator([], { zero: () => [], addInPlace: (all, more) => all.concat(more) });
  await sc.range(3).foreach((n) => seen.add([nested.value.table.value.get(n)]));
  assert.deepEqual(seen.value.sort(), ['value 0', 'value 1', 'value 2']);
  await assert.rejects(
    sc
      .range(1)
      .map(() => seen.value)
      .count(),
    { condition: 'VALUE_NOT_ACCESSIBLE' },
  );
  table.destroy();
  assert.throws(() => sc.range(1).map(() => table.value), /destroyed/);
});

test('sampling for a sort does not count in accumulators', async () => {
  const calls = sc.accumulator(0);
  await sc
    .range(0, 100, 1, 2)
    .map((n) => {
      calls.add(1);
      return [-n, n];
    })
    .sortByKey()
    .count();
  assert.equal(calls.value, 100);
});

test('partitioners place keys, and co-partitioned RDDs join with no shuffle', async () => {
  class BySign extends Partitioner {
    numPartitions = 2;
    getPartition(key) {
      return key < 0 ? 0 : 1;
    }
  }
  const pairs = sc.parallelize([-2, -1, 0, 1, 2], 2).keyBy((n) => n);
  assert.deepEqual(await pairs.partitionBy(new BySign()).keys().glom().collect(), [
    [-2, -1],
    [0, 1, 2],
  ]);
  assert.deepEqual(await pairs.partitionBy(3).keys().glom().collect(), [[0], [-2, 1], [-1, 2]]);
  const both = pairs.partitionBy(3).join(pairs.reduceByKey((a) => a, 3).mapValues(String));
  assert.equal(await both.count(), 5);
  assert.equal(both.toDebugString().match(/ShuffledRDD/g).length, 2);
  assert.ok(both.partitioner.equals(new HashPartitioner(3)));
});

test('the measured size and the threshold choose the join', async () => {
  const large = sc.range(0, 2000, 1, 2).keyBy((n) => n);
  // Only a measurement can tell that this side is small.
  const small = sc
    .range(0, 3000, 1, 2)
    .filter((n) => n < 3)
    .keyBy((n) => n);
  const strategyOf = async (rdd) => {
    await rdd.count();
    return /\((.*?)\)\[/.exec(rdd.toDebugString().slice(3))[1];
  };
  await spark.conf.set('spark.sql.autoBroadcastJoinThreshold', '1k');
  assert.equal(await strategyOf(large.leftOuterJoin(small)), 'broadcast hash, right side');
  assert.equal(await strategyOf(small.leftOuterJoin(large)), 'shuffle hash');
  assert.equal(await strategyOf(small.leftOuterJoin(large, { strategy: 'broadcast' })), 'broadcast hash, right side');
  assert.equal(await strategyOf(large.fullOuterJoin(small, { strategy: 'broadcast' })), 'sort-merge');
  await spark.conf.set('spark.sql.autoBroadcastJoinThreshold', -1);
  assert.equal(await strategyOf(large.leftOuterJoin(small)), 'shuffle hash');
  await spark.conf.unset('spark.sql.autoBroadcastJoinThreshold');
});

test('a local checkpoint cuts the lineage', async () => {
  const doubled = sc
    .range(5)
    .map((n) => n * 2)
    .localCheckpoint();
  assert.equal(await doubled.sum(), 20);
  assert.ok(doubled.isCheckpointed());
  assert.doesNotMatch(doubled.toDebugString(), /range/);
  assert.equal(await doubled.unpersist().max(), 8);
});

test('a task knows its partition, and reads it in batches after an asynchronous step', async () => {
  const parts = sc
    .range(0, 6, 1, 2)
    .mapAsync(async (n) => n)
    .mapPartitions((part) => [[TaskContext.get().partitionId(), ...batches(part, 2)]]);
  assert.deepEqual(await parts.collect(), [
    [0, [0, 1], [2]],
    [1, [3, 4], [5]],
  ]);
  assert.equal(TaskContext.get(), null);
});

test('mapAsync retries one record, and times it out', async () => {
  const tries = new Map();
  const flaky = async (n) => {
    if (tries.set(n, (tries.get(n) ?? 0) + 1).get(n) <= n) throw new Error('not yet');
    return tries.get(n);
  };
  assert.deepEqual(await sc.range(3).mapAsync(flaky, { retries: 2 }).collect(), [1, 2, 3]);
  await assert.rejects(sc.range(3).mapAsync(flaky, { retries: 1 }).collect(), /not yet/);
  await assert.rejects(
    sc
      .range(1)
      .mapAsync(() => new Promise(() => {}), { timeout: 20 })
      .count(),
    { condition: 'MAP_ASYNC_TIMEOUT' },
  );
});

test('empty RDDs go through every kind of step', async () => {
  const empty = sc.emptyRDD();
  assert.deepEqual(
    await empty
      .union(empty)
      .reduceByKey((a) => a)
      .sortByKey()
      .join(empty)
      .zipWithIndex()
      .collect(),
    [],
  );
  assert.deepEqual(await empty.sortByKey().coalesce(1).take(1), []);
  assert.deepEqual(
    await sc
      .parallelize([[1, 2]])
      .leftOuterJoin(empty)
      .collect(),
    [[1, [2, null]]],
  );
  assert.equal(await empty.sum(), 0);
});

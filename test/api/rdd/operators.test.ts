// Every operator against plain arrays, over mixed and composite keys.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { bag, canonical, groups, joined, key, valuesAt } from '../../executor/model.ts';
import { remote, spark } from '../../session.ts';

const sc = spark.sparkContext;

const sliced = (record) =>
  fc.tuple(fc.array(record, { maxLength: 25, size: 'max' }), fc.integer({ min: 1, max: 3 })).map(([all, slices]) => ({
    all,
    get rdd() {
      return sc.parallelize(all, slices);
    },
  }));
const pairs = sliced(fc.tuple(key, fc.integer({ min: 0, max: 9 })));
const numbers = sliced(fc.integer({ min: -20, max: 20 }));
const keys = sliced(key);

function property(name, inputs, check) {
  test(name, () =>
    fc.assert(fc.asyncProperty(...inputs, check), { seed: 3, numRuns: remote ? 1 : 8, endOnFailure: true }),
  );
}

const sum = (values) => values.reduce((a, b) => a + b, 0);
const same = async (rdd, expected) => assert.deepEqual(await rdd.collect(), expected);
const sameBag = async (rdd, expected) => assert.deepEqual(bag(await rdd.collect()), bag(expected));

property('map, filter, flatMap and keyBy', [numbers], async ({ rdd, all }) => {
  const chain = (source) =>
    source
      .map((n) => n + 1)
      .filter((n) => n % 3)
      .flatMap((n) => [n, -n * 2]);
  await same(chain(rdd), chain(all));
  await same(
    rdd.keyBy((n) => n > 0),
    all.map((n) => [n > 0, n]),
  );
  await same(
    rdd.mapAsync(async (n) => [n], { concurrency: 3 }),
    all.map((n) => [n]),
  );
});

property('keys, values, mapValues and flatMapValues', [pairs], async ({ rdd, all }) => {
  await same(
    rdd.keys(),
    all.map(([k]) => k),
  );
  await same(
    rdd.mapValues((v) => v * 2).values(),
    all.map(([, v]) => v * 2),
  );
  await same(
    rdd.flatMapValues((v) => new Set([v, 0])),
    all.flatMap(([k, v]) => [...new Set([v, 0])].map((each) => [k, each])),
  );
});

property('operators over partitions', [keys], async ({ rdd, all }) => {
  const parts = await rdd.glom().collect();
  assert.deepEqual(parts.flat(), all);
  await same(
    rdd.mapPartitions((part) => [[...part].length]),
    parts.map((part) => part.length),
  );
  await same(
    rdd.mapPartitionsWithIndex(async function* (index, part) {
      for await (const k of part) yield [index, k];
    }),
    parts.flatMap((part, index) => part.map((k) => [index, k])),
  );
  await same(
    rdd.zipWithIndex(),
    all.map((k, i) => [k, i]),
  );
  await same(
    rdd.zipWithUniqueId(),
    parts.flatMap((part, p) => part.map((k, i) => [k, i * parts.length + p])),
  );
  await same(
    rdd.zip(rdd.map((k) => [k])),
    all.map((k) => [k, [k]]),
  );
  await same(
    rdd.zipPartitions(rdd, (a, b) => [...a, ...b]),
    parts.flatMap((part) => [...part, ...part]),
  );
  await same(rdd.coalesce(2), all);
  await sameBag(rdd.repartition(4), all);
});

property('operators on sets', [keys, keys], async (a, b) => {
  const once = groups(a.all.map((k) => [k, 0])).map(([k]) => k);
  const inB = (k) => bag(b.all).includes(canonical(k));
  await same(a.rdd.union(b.rdd), [...a.all, ...b.all]);
  await sameBag(a.rdd.distinct(), once);
  await sameBag(a.rdd.intersection(b.rdd), once.filter(inB));
  await sameBag(
    a.rdd.subtract(b.rdd),
    a.all.filter((k) => !inB(k)),
  );
  await sameBag(
    a.rdd.cartesian(b.rdd),
    a.all.flatMap((x) => b.all.map((y) => [x, y])),
  );
});

property('aggregations by key', [pairs], async ({ rdd, all }) => {
  const grouped = groups(all);
  const sums = grouped.map(([k, values]) => [k, sum(values)]);
  const append = (list, v) => {
    list.push(v);
    return list;
  };
  await sameBag(
    rdd.reduceByKey((a, b) => a + b),
    sums,
  );
  await sameBag(
    rdd.partitionBy(2).foldByKey(0, (a, b) => a + b),
    sums,
  );
  await sameBag(rdd.groupByKey(2), grouped);
  await sameBag(
    rdd.groupBy(([k]) => k).mapValues((list) => list.map(([, v]) => v)),
    grouped,
  );
  await sameBag(
    rdd.aggregateByKey([], append, (a, b) => a.concat(b)),
    grouped,
  );
  await sameBag(
    rdd.combineByKey(
      (v) => [v],
      append,
      (a, b) => a.concat(b),
    ),
    grouped,
  );
  assert.deepEqual(bag(await rdd.reduceByKeyLocally((a, b) => a + b)), bag(sums));
  assert.deepEqual(bag(await rdd.countByKey()), bag(grouped.map(([k, values]) => [k, values.length])));
  assert.deepEqual(bag(await rdd.collectAsMap()), bag(grouped.map(([k, values]) => [k, values.at(-1)])));
  for (const [k, values] of grouped.slice(0, 2)) assert.deepEqual(await rdd.partitionBy(3).lookup(k), values);
});

property('cogroup and subtractByKey', [pairs, pairs], async (a, b) => {
  const expected = groups([...a.all, ...b.all]).map(([k]) => [k, [valuesAt(a.all, k), valuesAt(b.all, k)]]);
  await sameBag(a.rdd.cogroup(b.rdd), expected);
  await sameBag(
    a.rdd.groupWith(b.rdd, a.rdd),
    expected.map(([k, sides]) => [k, [...sides, sides[0]]]),
  );
  await sameBag(
    a.rdd.subtractByKey(b.rdd),
    a.all.filter(([k]) => valuesAt(b.all, k).length === 0),
  );
});

for (const strategy of [undefined, 'broadcast', 'shuffle_hash', 'merge']) {
  property(
    `joins by ${strategy ?? 'measured size'}`,
    [pairs, pairs, fc.boolean(), fc.boolean()],
    async (a, b, placeA, placeB) => {
      const left = placeA ? a.rdd.partitionBy(2) : a.rdd.map((pair) => pair);
      const right = placeB ? b.rdd.partitionBy(2) : b.rdd;
      await sameBag(left.join(right, { strategy }), joined(a.all, b.all, false, false));
      await sameBag(left.leftOuterJoin(right, { strategy }), joined(a.all, b.all, true, false));
      await sameBag(left.rightOuterJoin(right, { strategy }), joined(a.all, b.all, false, true));
      await sameBag(left.fullOuterJoin(right, { strategy }), joined(a.all, b.all, true, true));
      // This shuffles only if the join has not promised a partitioner, so it shows that a promise is kept.
      const counts = groups(joined(a.all, b.all, false, false)).map(([k, values]) => [k, values.length]);
      await sameBag(
        left
          .join(right, { strategy })
          .mapValues(() => 1)
          .reduceByKey((x, y) => x + y),
        counts,
      );
    },
  );
}

property('sorting', [numbers, fc.boolean()], async ({ rdd, all }, ascending) => {
  const sign = ascending ? 1 : -1;
  const byText = (a, b) => sign * (Number(String(a) > String(b)) - Number(String(a) < String(b)));
  const indexed = all.map((n, i) => [n, i]);
  await same(
    rdd.zipWithIndex().sortByKey(ascending, 3),
    indexed.toSorted((a, b) => sign * (a[0] - b[0])),
  );
  await same(rdd.sortBy(String, { ascending }), all.toSorted(byText));
  await same(
    rdd.sortBy((n) => [Math.abs(n) % 3, -n]),
    all.toSorted((a, b) => (Math.abs(a) % 3) - (Math.abs(b) % 3) || b - a),
  );
  const within = rdd.zipWithIndex().repartitionAndSortWithinPartitions(2, (n) => n, ascending);
  await same(
    within.keys().glom(),
    [0, 1].map((rest) => all.filter((n) => Math.abs(n % 2) === rest).sort((a, b) => sign * (a - b))),
  );
});

property('actions', [numbers], async ({ rdd, all }) => {
  const sorted = all.toSorted((a, b) => a - b);
  const add = (a, b) => a + b;
  assert.equal(await rdd.count(), all.length);
  assert.equal(await rdd.isEmpty(), all.length === 0);
  assert.equal(await rdd.sum(), sum(all));
  assert.equal(await rdd.fold(1, add), sum(all) + rdd.getNumPartitions() + 1);
  assert.equal(await rdd.aggregate('', add, add), all.join(''));
  assert.deepEqual(await rdd.take(4), all.slice(0, 4));
  assert.deepEqual(await rdd.takeOrdered(3), sorted.slice(0, 3));
  assert.deepEqual(await rdd.top(3), sorted.toReversed().slice(0, 3));
  assert.deepEqual(
    bag(await rdd.countByValue()),
    bag(groups(all.map((n) => [n, 1])).map(([n, ones]) => [n, ones.length])),
  );
  if (all.length === 0) return assert.rejects(rdd.reduce(add), { condition: 'EMPTY_COLLECTION' });
  const mean = sum(all) / all.length;
  assert.deepEqual(
    [await rdd.first(), await rdd.min(), await rdd.max(), await rdd.reduce(add)],
    [all[0], sorted[0], sorted.at(-1), sum(all)],
  );
  assert.equal(await rdd.mean(), mean);
  assert.ok(Math.abs((await rdd.variance()) - sum(all.map((n) => (n - mean) ** 2)) / all.length) < 1e-9);
});

test('trees of merges keep the order of the partitions', async () => {
  const letters = sc.parallelize('abcdefghijklmnopqrst', 10);
  const add = (a, b) => a + b;
  assert.equal(await letters.treeAggregate('', add, add), 'abcdefghijklmnopqrst');
  assert.equal(await letters.treeReduce(add, { depth: 3 }), 'abcdefghijklmnopqrst');
});

test('histograms have PySpark’s edges', async () => {
  const values = sc.range(51);
  assert.deepEqual(await values.histogram(2), [
    [0, 25, 50],
    [25, 26],
  ]);
  assert.deepEqual(await values.histogram([0, 5, 25, 50]), [
    [0, 5, 25, 50],
    [5, 20, 26],
  ]);
  await assert.rejects(values.histogram([3, 1]), { condition: 'VALUE_NOT_ALLOWED' });
});

test('samples have the asked size, and follow their seed', async () => {
  const values = sc.range(0, 10_000, 1, 3);
  const tenth = await values.sample(false, 0.1, 7).collect();
  assert.ok(Math.abs(tenth.length - 1000) < 120);
  assert.deepEqual(await values.sample({ fraction: 0.1, seed: 7 }).collect(), tenth);
  assert.notDeepEqual(await values.sample(false, 0.1, 8).collect(), tenth);
  assert.ok(Math.abs((await values.sample(true, 2, 7).count()) - 20_000) < 600);
  const [small, large] = await Promise.all(values.randomSplit([1, 3], 7).map((part) => part.collect()));
  assert.ok(Math.abs(small.length - 2500) < 180);
  assert.deepEqual([small.length + large.length, new Set([...small, ...large]).size], [10_000, 10_000]);
  assert.equal(new Set(await values.takeSample(false, 50, 7)).size, 50);
  assert.equal((await sc.range(3).takeSample(true, 20)).length, 20);
  const strata = await values
    .keyBy((n) => n % 2)
    .sampleByKey(
      false,
      new Map([
        [0, 0],
        [1, 1],
      ]),
    )
    .countByKey();
  assert.deepEqual(strata, new Map([[1, 5000]]));
});

// Shuffles many times larger than the executors' memory. SOAK_SCALE=0.1 runs a tenth.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { onEngineEvent, SparkSession } from 'faisca';

const scale = Number(process.env.SOAK_SCALE ?? 1);
// With one try for each task, an executor that runs out of memory fails the test.
const spark = await SparkSession.builder.master('local[2,1]').config('spark.executor.memory', '256m').create();
const sc = spark.sparkContext;
after(() => spark.stop());

let spilled = 0;
onEngineEvent((event) => {
  spilled += event.metrics?.bytesSpilled ?? 0;
});

function spilling(name, check) {
  test(name, async () => {
    spilled = 0;
    await check();
    assert.ok(spilled > 0 || scale < 1);
  });
}

/** Ten million records of 200 characters are 2 GB. */
const RECORDS = 2 * Math.round(5e6 * scale);
/** Every number below RECORDS once, out of order, since the factor is a prime that does not divide it. */
const scrambled = sc.range(0, RECORDS, 1, 4).map((i) => (i * 7919) % RECORDS);
const padded = (n) => String(n).padStart(10, '0');
const payload = (n) => padded(n).repeat(19);

spilling('reduceByKey over 2 GB', async () => {
  // biome-ignore lint/complexity/useMathMinMax: the values are strings
  const greatest = scrambled.map((n) => [padded(n >> 1), payload(n)]).reduceByKey((a, b) => (a > b ? a : b));
  const verdicts = await greatest.map(([key, value]) => value === payload(2 * Number(key) + 1)).countByValue();
  assert.deepEqual(verdicts, new Map([[true, RECORDS / 2]]));
});

spilling('sortByKey over 2 GB', async () => {
  const sorted = scrambled
    .map((n) => [padded(n), payload(n)])
    .sortByKey()
    .zipWithIndex();
  const inPlace = sorted.filter(([[key, value], position]) => key === padded(position) && value === payload(position));
  assert.equal(await inPlace.count(), RECORDS);
});

for (const strategy of [undefined, 'shuffle_hash']) {
  spilling(`a join over 2 GB by ${strategy ?? 'measured size'}`, async () => {
    const left = scrambled.filter((n) => n % 2 === 0).map((n) => [n >> 1, payload(n)]);
    const right = scrambled.filter((n) => n % 2 === 1).map((n) => [n >> 1, { text: payload(n) }]);
    const isRight = ([key, [even, odd]]) => even === payload(2 * key) && odd.text === payload(2 * key + 1);
    const verdicts = await left.join(right, { strategy }).map(isRight).countByValue();
    assert.deepEqual(verdicts, new Map([[true, RECORDS / 2]]));
  });
}

spilling('groupByKey over 2 GB', async () => {
  const groups = scrambled.map((n) => [Math.floor(n / 1000), payload(n)]).groupByKey();
  assert.equal(await groups.filter(([, values]) => new Set(values).size === 1000).count(), RECORDS / 1000);
});

const KEYS = Math.round(30e6 * scale);
for (const [kind, keyOf] of Object.entries({ integer: (n) => n, string: (n) => `user-${n}` })) {
  spilling(`reduceByKey with 30 million ${kind} keys`, async () => {
    const counts = sc
      .range(0, KEYS + 1000, 1, 2)
      .map((i) => [keyOf(i % KEYS), 1])
      .reduceByKey((a, b) => a + b, 1);
    assert.deepEqual(
      await counts.values().countByValue(),
      new Map([
        [2, 1000],
        [1, KEYS - 1000],
      ]),
    );
  });
}

test('a few slices of many large strings do not keep those strings alive', async () => {
  const count = Math.round(40_000 * scale);
  const pages = sc.range(0, count, 1, 2).mapPartitions(function* (part) {
    for (const n of part) yield Buffer.alloc(100_000, padded(n)).toString();
  });
  const heads = pages.map((page) => page.slice(0, 20));
  assert.equal((await heads.collect()).length, count);
  assert.equal(
    await heads
      .keyBy(Number)
      .reduceByKey((a) => a)
      .count(),
    count,
  );
});

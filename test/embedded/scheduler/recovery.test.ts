import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { onEngineEvent, SparkSession, TaskContext } from 'faisca';

const local = mkdtempSync(join(tmpdir(), 'rdd-recovery-'));
const spark = await SparkSession.builder
  .master('local[2]')
  .config({ 'spark.local.dir': local, 'spark.executor.memory': '64m' })
  .create();
const sc = spark.sparkContext;
after(async () => {
  await spark.stop();
  assert.deepEqual(readdirSync(local), []);
  rmSync(local, { recursive: true });
});

const scratchFiles = (purpose) =>
  readdirSync(local, { recursive: true })
    .filter((name) => name.includes(`/${purpose}-`))
    .map((name) => join(local, name));

async function eventsOf(work) {
  const events = [];
  const stop = onEngineEvent((event) => events.push(event));
  await work().finally(stop);
  return events;
}

test('a killed executor and a thrown error cost a retry, and count once', async () => {
  const calls = sc.accumulator(0);
  const pairs = sc.range(0, 100, 1, 4).map((n) => {
    calls.add(1);
    const attempt = TaskContext.get().attemptNumber();
    if (n === 30 && attempt === 0) process.kill(process.pid, 'SIGKILL');
    if (n === 80 && attempt < 2) throw new Error('flaky');
    return [n % 2, n];
  });
  assert.deepEqual(
    await pairs
      .reduceByKey((a, b) => a + b)
      .sortByKey()
      .collect(),
    [
      [0, 2450],
      [1, 2500],
    ],
  );
  assert.equal(calls.value, 100);
});

test('a finished stage is skipped, and lost files are computed again from lineage', async () => {
  const calls = sc.accumulator(0);
  const pairs = sc.range(0, 40_000, 1, 4).map((n) => {
    calls.add(1);
    return [n, n];
  });
  const sums = pairs.reduceByKey((a, b) => a + b).values();
  const tasksRun = async () => {
    const events = await eventsOf(async () => assert.equal(await sums.sum(), 799_980_000));
    return events.filter(({ kind, metrics }) => kind === 'taskEnd' && metrics).length;
  };
  assert.deepEqual([await tasksRun(), await tasksRun()], [8, 4]);
  const [first, second] = scratchFiles('shuffle');
  rmSync(first);
  truncateSync(second, 10);
  assert.equal(await tasksRun(), 6);
  rmSync(join(first, '..'), { recursive: true });
  assert.equal(await tasksRun(), 8);
  assert.equal(calls.value, 40_000);
});

test('many lost files are all found', async () => {
  const sums = sc
    .range(0, 100_000, 1, 20)
    .keyBy((n) => n)
    .reduceByKey((a, b) => a + b, 2);
  assert.equal(await sums.count(), 100_000);
  for (const path of scratchFiles('shuffle')) rmSync(path);
  assert.equal(await sums.count(), 100_000);
});

test('a function that swallows a lost input does not give a partial answer', async () => {
  const counts = sc
    .range(0, 20_000, 1, 2)
    .repartition(1)
    .mapPartitions((part) => {
      try {
        return [[...part].length];
      } catch {
        return [-1];
      }
    });
  await counts.count();
  for (const path of scratchFiles('shuffle')) rmSync(path);
  assert.deepEqual(await counts.collect(), [20_000]);
});

test('a cache larger than memory is right, and unpersist frees its files', async () => {
  const cached = sc
    .range(0, 48, 1, 12)
    .map((n) => new Uint8Array(1 << 20).fill(n))
    .cache();
  for (let round = 0; round < 2; round++) assert.equal(await cached.map((bytes) => bytes.at(-1)).sum(), 1128);
  assert.equal(scratchFiles('cache').length, 12);
  await cached.unpersist().take(0);
  assert.deepEqual(scratchFiles('cache'), []);
});

test('a shuffle larger than memory spills', async () => {
  const pairs = sc.range(0, 300_000, 1, 2).map((n) => [`key number ${(n * 7919) % 300_000}`, 1]);
  const events = await eventsOf(async () => assert.equal(await pairs.reduceByKey((a, b) => a + b, 1).count(), 300_000));
  assert.ok(events.some(({ metrics }) => metrics?.bytesSpilled > 0));
});

test('a stray error or a promise that cannot settle fails the job, not the driver', async () => {
  const one = sc.range(0, 1, 1, 1);
  await assert.rejects(
    one.foreach(() => new Promise(() => {})),
    { condition: 'TASK_NEVER_SETTLED' },
  );
  const stray = () =>
    new Promise(() =>
      setTimeout(() => {
        throw new Error('from a timer');
      }),
    );
  await assert.rejects(one.foreach(stray), /from a timer/);
});

test('a job that never ends can be canceled, by its signal or its group', async () => {
  const endless = sc.range(2).map(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
  await assert.rejects(endless.count({ signal: AbortSignal.timeout(100) }), { condition: 'OPERATION_CANCELED' });
  sc.setJobGroup('slow');
  const grouped = endless.count();
  sc.clearJobGroup();
  setTimeout(() => sc.cancelJobGroup('slow'), 100);
  await assert.rejects(grouped, { condition: 'OPERATION_CANCELED' });
  assert.equal(await sc.range(5).count(), 5);
});

test('concurrent jobs compute what they share once', async () => {
  const calls = sc.accumulator(0);
  const cached = sc
    .range(0, 10, 1, 3)
    .map((n) => {
      calls.add(1);
      return n;
    })
    .cache();
  const events = await eventsOf(async () =>
    assert.deepEqual(await Promise.all([cached.sum(), cached.count(), cached.first()]), [45, 10, 0]),
  );
  assert.equal(events.filter(({ kind }) => kind === 'partitionStored').length, 3);
  assert.equal(calls.value, 10);
});

test('the concurrency of mapAsync bounds all its tasks together', async () => {
  let open = 0;
  let most = 0;
  const server = createServer((request, response) => {
    most = Math.max(most, ++open);
    setTimeout(() => {
      open--;
      response.end(request.url.slice(1));
    }, 15);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  try {
    for (const concurrency of [1, 4]) {
      const replies = sc
        .range(0, 16, 1, 4)
        .mapAsync(async (n) => Number(await (await fetch(`${url}/${n}`)).text()), { concurrency });
      assert.deepEqual(await replies.collect(), [...Array(16).keys()]);
      assert.ok(most <= concurrency && most > concurrency / 4, `${most} calls at once`);
    }
  } finally {
    server.close().closeAllConnections();
  }
});

test('long lineages overflow no stack', async () => {
  let pairs = sc.parallelize([[0, 0]], 1);
  for (let step = 0; step < 1000; step++) pairs = pairs.mapValues((n) => n + 1);
  for (let step = 0; step < 60; step++) pairs = pairs.union(pairs).reduceByKey(Math.max, 1 + (step % 2));
  assert.deepEqual(await pairs.collect(), [[0, 1000]]);
});

test('a scratch folder that cannot be made is named', async () => {
  const blocked = await SparkSession.builder.master('local').config('spark.local.dir', process.execPath).create();
  await assert.rejects(blocked.sparkContext.range(1).count(), /spark\.local\.dir/);
  await blocked.stop();
});

import assert from 'node:assert/strict';
import { cpSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Seconds, type State, StateSpec, StreamingContext } from 'faisca/streaming';
import { faisca, folderWith } from '../command.ts';
import { add, newFolder, newJob, record, sc } from './harness.ts';

const addUp = (values: number[], total = 0) => values.reduce(add, total);

function totalsJob(checkpoint: string, batches: string[][]) {
  const job = newJob({ checkpoint });
  const pairs = job.ssc.queueStream(batches).map((word) => [word, 1]);
  return { ...job, totals: record(pairs.updateStateByKey(addUp)) };
}

test('a throwing batch stops the job, and the mended job loses nothing that was logged', async () => {
  const checkpoint = newFolder();
  const cause = new Error('a bug');
  const broken = newJob();
  const ssc = await StreamingContext.getOrCreate(checkpoint, () => {
    broken.ssc.iterableStream(['a', 'b']).foreachRDD(() => Promise.reject(cause));
    return broken.ssc;
  });
  await ssc.start();
  await assert.rejects(broken.clock.advance(Seconds(1)), { condition: 'STREAM_FAILED', cause });
  await assert.rejects(ssc.awaitTermination(), /a bug/);

  const mended = newJob({ checkpoint, now: 60_000 });
  const seen: unknown[] = [];
  const [banned, dropped] = [sc.broadcast(new Set(['b'])), sc.accumulator(0)];
  mended.ssc
    .iterableStream(({ received }) => ['a', 'b', 'c'].slice(received))
    .filter((word) => !banned.value.has(word) || dropped.add(1))
    .foreachRDD(async (rdd, time) => seen.push([time.getTime(), await rdd.collect()]));
  await mended.run(1);
  assert.deepEqual(seen, [
    [1000, ['a']],
    [61_000, ['c']],
  ]);
  assert.equal(dropped.value, 1);
});

test('a torn last file is recovered from, and older damage is reported', async () => {
  const original = newFolder();
  await totalsJob(original, [['a'], ['a'], ['a', 'b']]).run(3);
  const torn = (file: string) => {
    const checkpoint = newFolder();
    cpSync(original, checkpoint, { recursive: true });
    truncateSync(join(checkpoint, file), statSync(join(checkpoint, file)).size - 9);
    return totalsJob(checkpoint, [['b']]);
  };
  for (const file of ['commits/3', 'batches/3', 'state/state-1/3']) {
    const { run, totals } = torn(file);
    await run(4);
    assert.deepEqual(
      totals.at(-1),
      [
        ['a', 3],
        ['b', 2],
      ],
      file,
    );
  }
  await assert.rejects(torn('state/state-1/1').ssc.start(), { condition: 'STREAMING_CHECKPOINT_DAMAGED' });
  assert.deepEqual(readdirSync(join(original, 'commits')), ['2', '3']);
  assert.deepEqual(readdirSync(join(original, 'sources', 'source-1')), ['2', '3']);
});

test('state is matched by name, and a changed shape or a second job is refused', async () => {
  const checkpoint = newFolder();
  const job = (names: string[]) => {
    const { ssc, run } = newJob({ checkpoint });
    const source = ssc.queueStream([[1]]);
    const totalOf = (name: string) =>
      source
        .map(() => [name, name.length])
        .updateStateByKey(addUp)
        .setName(name);
    return { ssc, run, totals: names.map((name) => record(totalOf(name))) };
  };
  await job(['x', 'long']).run(1);
  const swapped = job(['long', 'x']);
  await swapped.run(2);
  assert.deepEqual(
    swapped.totals.map((batches) => batches.at(-1)),
    [[['long', 8]], [['x', 2]]],
  );
  await assert.rejects(job(['x']).ssc.start(), /state-long was updateStateByKey and is now absent/);
  await using running = job(['x', 'long']).ssc;
  await running.start();
  await assert.rejects(job(['x', 'long']).ssc.start(), { condition: 'CONCURRENT_STREAM_LOG_UPDATE' });
});

test('a batch saves what it changed, and not the whole state', async () => {
  const checkpoint = newFolder();
  const { ssc, run } = newJob({ checkpoint });
  const spec = StateSpec.function((_: number, value: number | undefined, state: State<number>) => state.update(value!));
  record(
    ssc
      .queueStream<[number, number]>([[], [[5, 1]]])
      .mapWithState(spec.initialState(sc.range(20_000).map((n) => [n, n]))),
  );
  await run(2);
  const [whole, change] = ['1', '2'].map((name) => statSync(join(checkpoint, 'state', 'state-1', name)).size);
  assert.ok(whole > 400_000 && change < 200, `${whole} and ${change}`);
});

test('a checkpoint takes no code', async () => {
  class Total {}
  const { ssc, run } = newJob({ checkpoint: newFolder() });
  record(ssc.queueStream([[['a', 1]]]).updateStateByKey(() => new Total()));
  await assert.rejects(run(1), /CANNOT_CHECKPOINT_VALUE/);
});

test('a batch waits for actions that were not awaited, and survives one whose failure was handled', async () => {
  const { ssc, run } = newJob();
  const events: string[] = [];
  ssc.addStreamingListener({ onBatchCompleted: () => events.push('committed') });
  ssc.queueStream([[1]]).foreachRDD((rdd) => {
    void rdd
      .map(() => assert.fail())
      .count()
      .catch(() => rdd.count())
      .then(() => events.push('counted'));
  });
  await run(1);
  assert.deepEqual(events, ['counted', 'committed']);
});

test('an action that fails with nobody waiting for it fails its batch', async () => {
  const program = `
    import { SparkContext } from 'faisca';
    import { Milliseconds, StreamingContext } from 'faisca/streaming';
    const ssc = new StreamingContext(await SparkContext.getOrCreate(), Milliseconds(10));
    ssc.queueStream([[1]]).foreachRDD((rdd) => { rdd.foreach(() => { throw new Error('no database'); }); });
    await ssc.start();
    await ssc.awaitTermination().catch((error) => console.log(error.message));`;
  const { stdout, stderr, status } = await faisca(['submit', 'job.mjs'], { cwd: folderWith({ 'job.mjs': program }) });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^\[STREAM_FAILED\].*no database/s);
});

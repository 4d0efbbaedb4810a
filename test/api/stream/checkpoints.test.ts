import assert from 'node:assert/strict';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { functions as F } from 'faisca';
import { newPath, valuesOf } from '../../embedded/files/folder.ts';
import { spark } from '../../session.ts';
import { drain, feed, sorted } from './feed.ts';

test('a batch that threw is run again, with the same rows and time', async () => {
  const { frame, add } = feed();
  const [checkpoint, stamped] = [newPath(), frame.select('v', F.current_timestamp())];
  add({ v: 1 });
  let seen: unknown;
  const cause = new Error('The disk is full.');
  const query = await stamped.writeStream
    .foreachBatch(async (rows) => {
      seen = await valuesOf(rows);
      throw cause;
    })
    .start(undefined, { checkpointLocation: checkpoint });
  await assert.rejects(
    query.awaitTermination(),
    (error) => error.condition === 'STREAM_FAILED' && error.cause.cause === cause,
  );
  assert.match((await query.exception()).message, /The disk is full/);
  add({ v: 2 });
  const [again, next] = await drain(stamped, 'append', checkpoint);
  assert.deepEqual(again, seen);
  assert.ok(next[0][0] === 2 && next[0][1] > again[0][1]);
});

test('a torn last checkpoint costs one batch run again, which the file sink does not write twice', async () => {
  for (const torn of [['commits'], ['offsets'], ['commits', 'offsets']]) {
    const { frame, add } = feed();
    const [checkpointLocation, out] = [newPath(), newPath()];
    const run = async (...values: number[]) => {
      add(...values.map((v) => ({ k: `k=${v % 2}`, v })));
      const writer = frame.select('k', 'v').dropDuplicates(['v']).writeStream.trigger({ availableNow: true });
      await (await writer.partitionBy('k').start(out, { checkpointLocation })).awaitTermination();
    };
    await run(1, 2);
    await run(2, 3);
    for (const log of torn) truncateSync(join(checkpointLocation, log, '1'), 40);
    await run(1, 3, 4);
    assert.deepEqual(sorted(await valuesOf(spark.read.parquet(out))), [
      [1, 'k=1'],
      [2, 'k=0'],
      [3, 'k=1'],
      [4, 'k=0'],
    ]);
  }
});

test('a fixed query takes up its state, and a changed one is refused', async () => {
  const { frame, add } = feed();
  const checkpoint = newPath();
  const least = (rows, pick = F.min, size = '10 seconds') =>
    rows.groupBy(F.window('t', size)).agg(pick('v')).drop('window');
  add({ v: 5, t: 1 });
  await drain(least(frame), 'update', checkpoint);
  const changed = { condition: 'STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE' };
  await assert.rejects(drain(least(frame, F.max), 'update', checkpoint), {
    ...changed,
    message: /min\(v\).*\n.*max\(v\)/,
  });
  await assert.rejects(drain(least(frame, F.min, '1 minute'), 'update', checkpoint), changed);
  await assert.rejects(drain(least(frame.union(feed().frame)), 'update', checkpoint), /sources of the query changed/);
  add({ v: -1, t: 2 }, { v: 7, t: 2 });
  assert.deepEqual(await drain(least(frame.where('v > 0')), 'update', checkpoint), [[[5]]]);
});

test('two queries cannot share a checkpoint, and a restart keeps the id', async () => {
  const checkpointLocation = newPath();
  const start = () => feed().frame.writeStream.format('noop').start(undefined, { checkpointLocation });
  const first = await start();
  await assert.rejects(start(), { condition: 'CONCURRENT_STREAM_LOG_UPDATE' });
  await first.stop();
  const second = await start();
  await second.stop();
  assert.equal(second.id, first.id);
  assert.notEqual(second.runId, first.runId);
});

test('damage before the last batch, and a later format, are errors', async () => {
  const { frame, add } = feed(undefined, { maxFilesPerTrigger: 1 });
  const [checkpoint, count] = [newPath(), frame.groupBy().count()];
  for (const v of [1, 2, 3]) add({ v });
  await drain(count, 'complete', checkpoint);
  const path = join(checkpoint, 'commits', '1');
  const whole = readFileSync(path);
  writeFileSync(path, whole.with(-9, whole.at(-9) ^ 1));
  await assert.rejects(drain(count, 'complete', checkpoint), { condition: 'STREAMING_CHECKPOINT_DAMAGED' });
  writeFileSync(path, whole.with(4, 2));
  await assert.rejects(drain(count, 'complete', checkpoint), { condition: 'INVALID_LOG_VERSION' });
});

test('old files are cleaned up, and the state and the files seen outlive that', async () => {
  const { frame, add } = feed('v int', { maxFilesPerTrigger: 1 });
  const [checkpointLocation, sum] = [newPath(), frame.agg(F.sum('v'))];
  for (let v = 1; v <= 103; v++) add({ v });
  const writer = sum.writeStream.format('noop').outputMode('update').trigger({ availableNow: true });
  await (await writer.start(undefined, { checkpointLocation })).awaitTermination();
  assert.ok(readdirSync(checkpointLocation, { recursive: true }).length < 20);
  add({ v: 1 });
  assert.deepEqual(await drain(sum, 'update', checkpointLocation), [[[(103 * 104) / 2 + 1]]]);
});

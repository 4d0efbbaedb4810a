import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { newPath, valuesOf } from '../../embedded/files/folder.ts';
import { actionsOf, idsOf, read, spark, tableOf, write } from './tables.ts';

/** Each call copies what is new in the source, from the same checkpoint. */
function copier(source, { shape = (frame) => frame, mode = 'append' } = {}) {
  const [target, checkpoint] = [newPath('target'), newPath('checkpoint')];
  async function run(options = {}) {
    const writer = shape(spark.readStream.format('delta').options(options).load(source)).writeStream.format('delta');
    const query = await writer
      .outputMode(mode)
      .option('checkpointLocation', checkpoint)
      .trigger({ availableNow: true })
      .start(target);
    await query.awaitTermination();
    return read(target);
  }
  return { run, target, checkpoint };
}

test('each row is copied once, even where a batch runs again', async () => {
  const source = await tableOf('SELECT id, id % 3 p FROM range(3)', ['p']);
  const { run, target, checkpoint } = copier(source);
  assert.deepEqual(await idsOf(await run({ maxFilesPerTrigger: 2 })), [0, 1, 2]);
  assert.deepEqual(
    [1, 2].map((version) => actionsOf(target, version, 'txn')[0].version),
    [0, 1],
  );
  // As if the process had died between the table's commit and the checkpoint's.
  const commits = join(checkpoint, 'commits');
  rmSync(join(commits, readdirSync(commits).sort().at(-1)));
  await write('SELECT 3 id, 0 p', source);
  assert.deepEqual(await idsOf(await run()), [0, 1, 2, 3]);
});

test('a change of earlier rows or of the table stops a stream', async () => {
  const source = await tableOf('SELECT 1 id');
  const { run, target } = copier(source);
  await run();
  await write('SELECT 2 id', source);
  await write('SELECT 3 id', source, 'overwrite');
  await write('SELECT 4 id', source);
  await assert.rejects(run(), /Version 2 .* skipChangeCommits/);
  assert.deepEqual(await idsOf(read(target)), [1, 2]);
  assert.deepEqual(await idsOf(await run({ skipChangeCommits: true })), [1, 2, 4]);
  assert.deepEqual(await idsOf(await copier(source).run({ startingVersion: 3 })), [4]);
  rmSync(source, { recursive: true });
  await write('SELECT 1 id', source);
  await assert.rejects(run(), /another table/);
});

test('the mode complete replaces the table, and latest starts after what is there', async () => {
  const source = await tableOf('SELECT 1 id');
  const { run } = copier(source, { shape: (frame) => frame.selectExpr('sum(id) total'), mode: 'complete' });
  await run({ startingVersion: 'latest' });
  for (const [id, total] of [
    [10, 10],
    [5, 15],
  ]) {
    await write(`SELECT ${id} id`, source);
    assert.deepEqual(await valuesOf(await run({ startingVersion: 'latest' })), [[total]]);
  }
});

test('a running stream ends when a column is added, and has it after a restart', async () => {
  const source = await tableOf('SELECT 1 id');
  const [checkpoint, rows] = [newPath(), []];
  const start = () =>
    spark.readStream
      .format('delta')
      .load(source)
      .writeStream.option('checkpointLocation', checkpoint)
      .foreachBatch(async (batch) => void rows.push(...(await valuesOf(batch))))
      .start();
  const first = await start();
  await first.processAllAvailable();
  await write('SELECT 2 id, true extra', source, 'append', { mergeSchema: true });
  await assert.rejects(first.awaitTermination(), /other columns/);
  const second = await start();
  await second.processAllAvailable();
  await second.stop();
  assert.deepEqual(rows, [[1], [2, true]]);
});

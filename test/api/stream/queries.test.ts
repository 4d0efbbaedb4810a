import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { type DataFrame, functions as F } from 'faisca';
import { folderOf, newPath, valuesOf } from '../../embedded/files/folder.ts';
import { printed } from '../../printed.ts';
import { createSession, spark } from '../../session.ts';
import { drain, feed, sorted } from './feed.ts';

const counter = (session = spark, rowsPerBatch = 2) =>
  session.readStream.format('rate-micro-batch').load(undefined, { rowsPerBatch });

test('the memory sink follows the stream, and listeners hear of each batch', async () => {
  const { frame, add } = feed();
  const heard = [];
  const listener = {
    onQueryStarted: ({ name }) => heard.push(name),
    onQueryProgress: ({ progress }) => heard.push(progress.numInputRows),
    onQueryTerminated: ({ exception }) => heard.push(exception),
  };
  spark.streams.addListener(listener);
  spark.streams.resetTerminated();
  const counts = frame.observe('input', F.max('v').alias('top')).groupBy('k').count().orderBy('k');
  const writer = counts.writeStream.format('memory').queryName('counts').outputMode('complete');
  const query = await writer.start();
  await assert.rejects(writer.start(), /running already/);
  assert.deepEqual(
    [spark.streams.active, spark.streams.get(query.id), await query.lastProgress()],
    [[query], query, null],
  );
  for (const rows of [[{ k: 'b' }], [{ k: 'a', v: 4 }, { k: 'b' }]]) {
    add(...rows);
    await query.processAllAvailable();
  }
  const { batchId, stateOperators, sink, observedMetrics } = await query.lastProgress();
  assert.deepEqual(
    [batchId, stateOperators[0].numRowsTotal, sink.numOutputRows, observedMetrics],
    [1, 2, 2, { input: { top: 4 } }],
  );
  assert.equal(await query.awaitTermination(0.01), false);
  await query.stop();
  spark.streams.removeListener(listener);
  assert.deepEqual(
    [query.isActive, await spark.streams.awaitAnyTermination(), (await query.status()).message],
    [false, true, 'Stopped'],
  );
  assert.deepEqual(await valuesOf(spark.table('counts')), [
    ['a', 1],
    ['b', 2],
  ]);
  assert.deepEqual(heard, ['counts', 1, 2, null]);
});

test('the console prints each batch', async () => {
  const writer = counter().writeStream.format('console').trigger({ once: true });
  const text = await printed(async () => (await writer.start()).awaitTermination());
  assert.match(text, /^-+\nBatch: 0\n-+\n\+-+\+-+\+\n\| +timestamp\|value\|\n.*\n\|1970-01-01 00:00:00\| +0\|\n/);
});

test('foreach opens, feeds and closes its writer on the executors', async () => {
  const log = newPath();
  const note = (text) => appendFileSync(log, `${text} `);
  const writer = {
    open: (_, epoch) => note(`open${epoch}`),
    process: ({ value }) => note(value),
    close: (error) => note(error),
  };
  await (await counter().writeStream.foreach(writer).trigger({ once: true }).start()).awaitTermination();
  assert.deepEqual(readFileSync(log, 'utf8').trim().split(' ').sort(), ['0', '1', 'null', 'null', 'open0', 'open0']);
});

test('the rate source spreads its rows over each second', async () => {
  const rate = spark.readStream.format('rate').option('rowsPerSecond', 4).load();
  const rows = await new Promise((resolve) =>
    rate.writeStream
      .trigger({ processingTime: '100 milliseconds' })
      .foreachBatch((batch) => batch.collect().then(resolve))
      .start(),
  );
  await spark.streams.active[0].stop();
  assert.deepEqual(
    rows.slice(0, 4).map(({ timestamp, value }) => [value, timestamp - rows[0].timestamp]),
    [
      [0, 0],
      [1, 250],
      [2, 500],
      [3, 750],
    ],
  );
});

test("a socket's lines are logged ahead, so a failed batch loses none", async () => {
  const texts = ['um\r\ndois\ntrês', ''];
  const server = createServer((socket) => socket.end(texts.shift())).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const lines = spark.readStream.format('socket').options({ host: '127.0.0.1', port: server.address().port }).load();
  const checkpointLocation = newPath();
  const failOnLast = async (rows) => assert.equal(await rows.where("value = 'três'").count(), 0);
  const query = await lines.writeStream.foreachBatch(failOnLast).start(undefined, { checkpointLocation });
  await assert.rejects(query.awaitTermination(), /FOREACH_BATCH_USER_FUNCTION_ERROR/);
  const committed = (await query.recentProgress()).reduce((rows, { numInputRows }) => rows + numInputRows, 0);
  const again = (await drain(lines, 'append', checkpointLocation)).flat();
  assert.deepEqual(again, sorted([['um'], ['dois'], ['três']].slice(committed)));
  await once(server.close(), 'close');
});

test('files come with their partition columns, and once takes them all', async () => {
  const folder = folderOf({ 'day=1/a.csv': 'x\n', 'day=2/b.csv': 'y\n' });
  const frame = spark.readStream.schema('word string').csv(folder, { maxFilesPerTrigger: 1 });
  assert.equal((await drain(frame)).length, 2);
  await (await frame.writeStream.format('memory').queryName('days').trigger({ once: true }).start()).awaitTermination();
  assert.deepEqual(sorted(await valuesOf(spark.table('days'))), [
    ['x', 1],
    ['y', 2],
  ]);
});

test('a table is a sink and a source, and stopping a session stops its queries', async () => {
  const own = await createSession({
    'spark.sql.warehouse.dir': newPath(),
    'spark.sql.streaming.checkpointLocation': newPath(),
  });
  for (const _ of [1, 2])
    await (
      await counter(own).writeStream.queryName('fill').trigger({ availableNow: true }).toTable('ticks')
    ).awaitTermination();
  assert.deepEqual(await drain(own.readStream.table('ticks').select('value')), [[[0], [1], [2], [3]]]);
  const endless = await counter(own)
    .writeStream.foreachBatch(async (rows) => (await rows.count()) + (await rows.count()))
    .start();
  await own.stop();
  assert.equal(await endless.awaitTermination(), true);
});

test("a batch's rows are gone after it, and its function may stop the query", async () => {
  let kept: DataFrame;
  const stop = async (rows) => {
    kept = rows;
    await spark.streams.active[0].stop();
  };
  await (await counter().writeStream.foreachBatch(stop).start()).awaitTermination();
  await assert.rejects(kept.count(), /Batch 0 is over/);
});

test('mistakes in a source or a sink are named', async () => {
  const { frame, folder } = feed();
  const checkpointLocation = newPath();
  const mistakes = [
    [() => spark.readStream.json(folder).schema(), /needs a schema/],
    [() => spark.readStream.text(newPath()).schema(), /PATH_NOT_FOUND/],
    [() => spark.readStream.format('socket').load().schema(), /needs the option port/],
    [() => counter(spark, 0).schema(), /rowsPerBatch should be at least 1/],
    [() => spark.readStream.format('pigeon').load().schema(), /NOT_IMPLEMENTED/],
    [() => frame.writeStream.start(newPath()), /checkpointLocation/],
    [() => frame.writeStream.start(newPath(), { checkpointLocation, outputMode: 'update' }), /only be added to/],
    [() => frame.writeStream.start(newPath(), { checkpointLocation, partitionBy: 'nope' }), /no column `nope`/],
    [() => frame.writeStream.format('memory').start(), /queryName/],
    [async () => frame.writeStream.trigger({ once: true, availableNow: true }), /ONLY_ALLOW_SINGLE_TRIGGER/],
    [async () => frame.writeStream.outputMode('all'), /STREAMING_OUTPUT_MODE.INVALID/],
  ] as const;
  for (const [mistake, reason] of mistakes) await assert.rejects(mistake, reason);
});

test('files are deleted or archived once they are read for good', async () => {
  const sourceArchiveDir = newPath();
  for (const cleanSource of ['delete', 'archive']) {
    const { frame, add, folder } = feed(undefined, { maxFilesPerTrigger: 1, cleanSource, sourceArchiveDir });
    for (const v of [1, 2]) add({ v });
    await drain(frame);
    assert.deepEqual(readdirSync(folder), ['0001.json']);
    assert.equal(existsSync(join(sourceArchiveDir, folder, '0000.json')), cleanSource === 'archive');
    const inside = spark.readStream.text(folder, { cleanSource: 'archive', sourceArchiveDir: join(folder, 'old') });
    await assert.rejects(inside.schema(), /sourceArchiveDir should be outside/);
  }
});

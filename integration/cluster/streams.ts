import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { functions as F, SparkSession } from 'faisca';

export function streamTests(url: string): void {
  const folder = mkdtempSync(join(tmpdir(), 'faisca-cluster-streams-'));
  let spark: SparkSession;
  const counter = () =>
    spark.readStream.format('rate-micro-batch').options({ rowsPerBatch: 2, numPartitions: 1 }).load();
  before(async () => {
    spark = await SparkSession.builder.remote(url).config('spark.sql.shuffle.partitions', 1).create();
  });
  after(() => spark.stop().then(() => rmSync(folder, { recursive: true })));

  test('an aggregate of files is followed, reported and stopped', async () => {
    const incoming = join(folder, 'incoming');
    mkdirSync(incoming);
    writeFileSync(join(incoming, '0.txt'), 'a\nb\na\n');
    const heard = [];
    const listener = { onQueryProgress: ({ progress }) => heard.push(progress.numInputRows) };
    spark.streams.addListener(listener);
    const counts = spark.readStream.text(incoming).groupBy('value').count();
    assert.equal(await counts.isStreaming(), true);
    await assert.rejects(counts.collect(), /writeStream\.start\(\)/);
    const query = await counts.writeStream.format('memory').queryName('counts').outputMode('complete').start();
    await query.processAllAvailable();
    assert.deepEqual((await spark.table('counts').orderBy('value').collect()).map(Object.values), [
      ['a', 2],
      ['b', 1],
    ]);
    await query.stop();
    spark.streams.removeListener(listener);
    assert.deepEqual([heard, query.isActive, await query.exception()], [[3], false, null]);
  });

  test('foreach runs on the executors, and foreachBatch is refused', async () => {
    const log = join(folder, 'rows');
    const writer = counter().writeStream.foreach(({ value }) => appendFileSync(log, `${value} `));
    await (await writer.trigger({ availableNow: true }).start()).awaitTermination();
    assert.equal(readFileSync(log, 'utf8'), '0 1 ');
    await assert.rejects(
      counter()
        .writeStream.foreachBatch(() => {})
        .start(),
      /NOT_IMPLEMENTED.*Use foreach/,
    );
  });

  test('a failed query tells its cause', async () => {
    const query = await counter().select(F.expr('1 / value')).writeStream.format('noop').start();
    await assert.rejects(query.processAllAvailable(), { condition: 'STREAM_FAILED', message: /DIVIDE_BY_ZERO/ });
  });
}

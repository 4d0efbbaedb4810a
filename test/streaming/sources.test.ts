import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { type CompletedBatchInfo, Milliseconds, Seconds, StreamingContext } from 'faisca/streaming';
import { createSession } from '../session.ts';
import { newFolder, newJob, record, sc } from './harness.ts';

test('a socket is read line by line, and connected again when it closes', async () => {
  const texts = ['a\r\né', 'b\n'];
  const server = createServer((socket) => (texts.length > 0 ? socket.end(texts.shift()!) : server.emit('drained')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { ssc } = newJob();
  const lines = record(ssc.socketTextStream('127.0.0.1', (server.address() as AddressInfo).port));
  await Promise.all([ssc.start(), once(server, 'drained')]);
  await ssc.stop(false, true);
  server.close();
  assert.deepEqual(lines, [['a', 'b', 'é']]);
});

test('each new file is read once, also one that came while the job was down', async () => {
  const [folder, checkpoint] = [newFolder(), newFolder()];
  const put = (name: string) => writeFileSync(join(folder, name), `${name}\n`);
  put('before');
  const first = newJob({ checkpoint });
  const early = record(first.ssc.textFileStream(folder));
  await first.ssc.start();
  for (const name of ['a', 'b', 'c', '.hidden']) put(name);
  await first.clock.advance(Seconds(2));
  await first.ssc.stop(false);
  put('d');
  const second = newJob({ checkpoint });
  const late = record(second.ssc.textFileStream(folder));
  await second.run(2);
  assert.deepEqual([...early, ...late], [['a', 'b', 'c'], [], ['d'], []]);
});

test('an endless source is pulled only as fast as batches take it, and listeners hear of them', async () => {
  await using spark = await createSession({ 'spark.streaming.receiver.maxRate': 50 });
  const { ssc, clock } = newJob({ context: spark.sparkContext });
  let pulled = 0;
  const heard: CompletedBatchInfo[] = [];
  ssc.addStreamingListener({ onBatchCompleted: (batch) => heard.push(batch) });
  ssc
    .iterableStream(async function* () {
      for (;;) yield pulled++;
    })
    .foreachRDD(() => {});
  await ssc.start();
  await clock.advance(Seconds(1));
  await clock.advance(Milliseconds(1500));
  await ssc.stop(false);
  assert.equal(pulled, 150);
  const timing = { numRecords: 50, processingDelay: 0 };
  assert.deepEqual(heard, [
    { ...timing, batchTime: new Date(1000), batchNumber: 1, schedulingDelay: 0, totalDelay: 0 },
    { ...timing, batchTime: new Date(2000), batchNumber: 2, schedulingDelay: 500, totalDelay: 500 },
  ]);
});

test('batches shrink until they fit their interval', async () => {
  let now = 0;
  const sleepUntil = async (time: number) => {
    await setTimeout(1);
    now = Math.max(now, time);
  };
  const ssc = new StreamingContext(sc, Seconds(1), { clock: { now: () => now, sleepUntil } });
  const sizes: number[] = [];
  const endless = function* () {
    for (;;) yield 1;
  };
  ssc.iterableStream(endless).foreachRDD(() => {});
  ssc.addStreamingListener({
    onBatchStarted: ({ numRecords }) => {
      now += numRecords;
      if (sizes.push(numRecords) === 20) void ssc.stop(false);
    },
  });
  await ssc.start();
  await ssc.awaitTermination();
  assert.deepEqual([sizes[0], sizes.at(-1)], [100_000, 850]);
});

test('a source that throws stops the job with the cause', async () => {
  const { ssc } = newJob();
  const cause = new Error('the feed broke');
  ssc.iterableStream(() => Promise.reject(cause)).print();
  await ssc.start();
  await assert.rejects(ssc.awaitTermination(), { condition: 'STREAM_FAILED', cause });
  assert.equal(ssc.getState(), 'STOPPED');
});

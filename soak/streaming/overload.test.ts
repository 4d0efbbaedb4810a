// SOAK_SCALE=0.05 runs for one minute instead of twenty.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { test } from 'node:test';
import { onEngineEvent } from 'faisca';
import { Seconds, type State, StateSpec, StreamingContext } from 'faisca/streaming';
import { globSync } from 'tinyglobby';
import { folderWith } from '../../test/command.ts';
import { createSession } from '../../test/session.ts';

const SECONDS = 1200 * Number(process.env.SOAK_SCALE ?? 1);
const TEXT = Array.from({ length: 5000 }, (_, n) => `word${n} and ${n % 13} more\n`).join('');

function bytesUnder(cwd: string): number {
  const files = globSync('**', { cwd, absolute: true, dot: true });
  return files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
}

function residentBytes(pid: number): number {
  return 1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]);
}

test(`memory and disk stay flat under ${SECONDS} s of overload, and nothing logged is lost when a batch throws`, async (t) => {
  const flood = function* () {
    for (;;) yield TEXT;
  };
  const server = createServer((socket) => pipeline(flood, socket).catch(() => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const [checkpoint, scratch] = [folderWith(), folderWith()];
  const processes = [process.pid];
  t.after(onEngineEvent((event) => event.kind === 'executorAdded' && processes.push(event.pid!)));
  await using spark = await createSession({ 'spark.local.dir': scratch });

  const outcome = { lines: 0, counted: 0 };
  function define(failAt: number) {
    const ssc = new StreamingContext(spark.sparkContext, Seconds(1));
    ssc.checkpoint(checkpoint);
    const counts = ssc
      .socketTextStream('127.0.0.1', port)
      .flatMap((line) => line.split(' '))
      .countByValue()
      .cache();
    const totals = StateSpec.function((_: string, n: number | undefined, state: State<number>) =>
      state.update((state.getOption() ?? 0) + n!),
    );
    counts.reduceByKeyAndWindow((a, b) => a + b, Seconds(5)).foreachRDD((rdd) => rdd.count());
    counts
      .mapWithState(totals)
      .stateSnapshots()
      .foreachRDD(async (rdd) => {
        if (Date.now() > failAt) throw new Error('the planned fault');
        [outcome.counted = 0] = await rdd.lookup('more');
      });
    ssc.addStreamingListener({ onBatchCompleted: ({ numRecords }) => (outcome.lines += numRecords) });
    return ssc;
  }

  const samples: Record<string, number>[] = [];
  const overloaded = define(Date.now() + SECONDS * 1000);
  overloaded.addStreamingListener({
    onBatchCompleted: ({ totalDelay: delay }) => {
      const memory = processes.reduce((sum, pid) => sum + residentBytes(pid), 0);
      samples.push({ memory, checkpoint: bytesUnder(checkpoint), scratch: bytesUnder(scratch), delay });
    },
  });
  await overloaded.start();
  await assert.rejects(overloaded.awaitTermination(), /the planned fault/);
  server.close();

  const before = outcome.lines;
  const restarted = define(Infinity);
  await restarted.start();
  await restarted.stop(false, true);
  assert.ok(outcome.lines > before);
  assert.equal(outcome.counted, outcome.lines);

  const third = Math.floor(samples.length / 3);
  const slack = { memory: 128 << 20, checkpoint: 64 << 20, scratch: 256 << 20, delay: 10_000 };
  for (const [measure, allowed] of Object.entries(slack)) {
    const peak = (part: typeof samples) => Math.max(...part.map((sample) => sample[measure]));
    const [early, late] = [peak(samples.slice(0, third)), peak(samples.slice(-third))];
    t.diagnostic(`peak ${measure}: ${early} in the first third, ${late} in the last, over ${outcome.lines} lines`);
    assert.ok(late <= 1.25 * early + allowed, measure);
  }
});

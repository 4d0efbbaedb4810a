// Many small jobs inside an HTTP server leave memory and temp files flat. SOAK_SCALE=0.1 runs a tenth.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { SparkSession } from 'faisca';

const JOBS = 10_000 * Number(process.env.SOAK_SCALE ?? 1);
const ROUNDS = 10;
const MIB = 1 << 20;

async function liveBytes() {
  setFlagsFromString('--expose-gc');
  for (let pass = 0; pass < 3; pass++) {
    runInNewContext('gc')();
    await setTimeout(10);
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

test('10,000 jobs, ten at a time', async (t) => {
  const local = mkdtempSync(join(tmpdir(), 'rdd-service-'));
  const spark = await SparkSession.builder.master('local[2]').config('spark.local.dir', local).create();
  const sc = spark.sparkContext;
  const server = createServer(async (request, response) => {
    const id = Number(request.url.slice(1));
    const [offset, seen] = [sc.broadcast(id), sc.accumulator(0)];
    // Every tenth job is large enough for files, and nothing is ever unpersisted.
    const sums = sc
      .range(0, id % 10 === 0 ? 6000 : 10, 1, 2)
      .map((n) => [n, n + offset.value])
      .cache()
      .reduceByKey((a, b) => a + b);
    await sums.foreach(([n, sum]) => n === 0 && seen.add(sum));
    response.end(String(seen.value));
  }).listen(0, '127.0.0.1');
  t.after(async () => {
    server.close().closeAllConnections();
    await spark.stop();
    rmSync(local, { recursive: true });
  });
  await once(server, 'listening');

  let next = 0;
  let mostFiles = 0;
  async function client(last) {
    while (next < last) {
      const id = next++;
      assert.equal(await (await fetch(`http://127.0.0.1:${server.address().port}/${id}`)).text(), String(id));
      if (id % 10 === 0) mostFiles = Math.max(mostFiles, readdirSync(local, { recursive: true }).length);
    }
  }
  async function round(number) {
    await Promise.all(Array.from({ length: 10 }, () => client((JOBS * number) / ROUNDS)));
  }
  // The test forces a collection only at the two ends, so that the files in between go by the engine's own doing.
  const measure = async () => [await liveBytes(), await sc.range(0, 2, 1, 2).mapAsync(liveBytes).max()];
  await round(1);
  await round(2);
  const before = await measure();
  for (let number = 3; number <= ROUNDS; number++) await round(number);
  const growth = (await measure()).map((bytes, i) => (bytes - before[i]) / MIB);
  t.diagnostic(
    `most files: ${mostFiles}; MiB gained by the driver and an executor: ${growth.map((n) => n.toFixed(1))}`,
  );
  assert.ok(mostFiles < 500);
  assert.ok(Math.max(...growth) < 5);
});

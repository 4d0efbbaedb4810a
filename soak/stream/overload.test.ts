// A socket that sends as fast as it can leaves memory and the checkpoint flat. SOAK_SCALE=0.1 runs a tenth.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { functions as F, SparkSession } from 'faisca';

const SECONDS = 1200 * Number(process.env.SOAK_SCALE ?? 1);
const ROUNDS = 40;
const MIB = 1 << 20;
const LINES = Array.from({ length: 5000 }, (_, i) => `word${i} and some more text\n`).join('');

function bytesUnder(folder: string): number {
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return readdirSync(folder, { recursive: true }).reduce((bytes, name) => bytes + sizeOf(name), 0);
}

test(`${SECONDS} seconds of overload from a socket`, async (t) => {
  const flood = () =>
    new Readable({
      read() {
        this.push(LINES);
      },
    });
  const server = createServer((socket) => flood().pipe(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const checkpointLocation = mkdtempSync(join(tmpdir(), 'faisca-overload-'));
  const spark = await SparkSession.builder.master('local[2]').create();
  t.after(async () => {
    await spark.stop();
    server.close();
    rmSync(checkpointLocation, { recursive: true });
  });
  const query = await spark.readStream
    .load(undefined, { format: 'socket', host: '127.0.0.1', port: server.address().port, includeTimestamp: true })
    .withWatermark('timestamp', '1 second')
    .groupBy(F.window('timestamp', '1 second'), 'value')
    .count()
    .writeStream.start(undefined, { format: 'noop', checkpointLocation });
  const samples = { memory: [], checkpoint: [] };
  for (let round = 0; round < ROUNDS; round++) {
    assert.equal(await query.awaitTermination(SECONDS / ROUNDS), false);
    samples.memory.push(Math.round(process.memoryUsage.rss() / MIB));
    samples.checkpoint.push(Math.round(bytesUnder(checkpointLocation) / MIB));
  }
  assert.ok((await query.lastProgress()).numInputRows > 5000);
  for (const [name, mebibytes] of Object.entries(samples)) {
    t.diagnostic(`${name}, MiB: ${mebibytes.join(' ')}`);
    assert.ok(Math.max(...mebibytes.slice(ROUNDS / 2)) < Math.max(...mebibytes.slice(0, ROUNDS / 2)) * 1.25 + 16, name);
  }
});

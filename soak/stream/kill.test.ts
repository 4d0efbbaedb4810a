// A job that is killed at 50 seeded moments writes the rows of one that is left alone. SOAK_SCALE=0.2 kills it 10 times.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { SparkSession } from 'faisca';
import { assertDataFrameEqual } from 'faisca/testing';
import fc from 'fast-check';
import { startMariadb } from '../../integration/servers/mariadb.ts';
import { writeEvents } from '../../integration/stream/scenarios.ts';

const KILLS = Math.ceil(50 * Number(process.env.SOAK_SCALE ?? 1));
const JOB = fileURLToPath(new URL('fixtures/job.ts', import.meta.url));

const server = await startMariadb();
after(() => server.stop());
for (const table of ['calm', 'killed'])
  await server.run(`CREATE TABLE ${table} (slot INT PRIMARY KEY, n BIGINT, total DECIMAL(19,2))`);
const database = { url: server.url, user: server.user, password: server.password };

/** Gives the exit code, or the signal. With `delayMs`, the job is killed that long after its first batch. */
async function run(input: string, output: string, delayMs?: number) {
  const env = { ...process.env, TMPDIR: input };
  const job = spawn(process.execPath, ['--import', 'tsx', JOB, input, output, JSON.stringify(database)], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  job.stdout.once('data', () => delayMs === undefined || setTimeout(() => job.kill('SIGKILL'), delayMs)).resume();
  const [code, signal] = await once(job, 'exit');
  return signal ?? code;
}

test(`kill -9 at ${KILLS} moments`, async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'faisca-kill-'));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [seed, name] of ['a', 'b'].entries()) writeEvents(join(folder, name), seed, 4 * KILLS);
  const [calm, killed] = [join(folder, 'calm'), join(folder, 'killed')];
  for (const delayMs of fc.sample(fc.nat(150), { seed: 9, numRuns: KILLS, unbiased: true }))
    assert.equal(await run(folder, killed, delayMs), 'SIGKILL');
  assert.deepEqual([await run(folder, killed), await run(folder, calm)], [0, 0]);
  const spark = await SparkSession.builder.create();
  t.after(() => spark.stop());
  for (const [name, format] of [
    ['windows', 'parquet'],
    ['pairs', 'delta'],
  ]) {
    const expected = spark.read.format(format).load(join(calm, name));
    assert.ok((await expected.count()) > KILLS);
    await assertDataFrameEqual(spark.read.format(format).load(join(killed, name)), expected);
  }
  const totals = (table: string) => server.run(`SELECT * FROM ${table} ORDER BY slot`);
  assert.equal((await totals('calm')).length, 7);
  assert.deepEqual(await totals('killed'), await totals('calm'));
});

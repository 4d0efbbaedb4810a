// SOAK_SCALE=0.1 kills five times instead of fifty.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { faisca, folderWith, startFaisca } from '../../test/command.ts';

const KILLS = Math.ceil(50 * Number(process.env.SOAK_SCALE ?? 1));
/** A run gets through a few batches of 50 before it is killed, so the input outlasts the kills. */
const TOTAL = 400 * KILLS;

test(`a DStream job that is killed ${KILLS} times ends as an undisturbed one does`, async () => {
  const folder = folderWith();
  const args = ['submit', 'soak/streaming/fixtures/counting.js', folder, String(TOTAL)];
  const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(4), fc.nat(300))), { seed: 9, numRuns: KILLS });
  for (const [choice, delay] of moments) {
    const child = startFaisca(args);
    const exited = once(child, 'exit');
    child.stderr.pipe(process.stderr);
    // One in five is killed while it starts and recovers, and the others after their first batch.
    await Promise.race([exited, choice === 0 ? setTimeout(2 * delay) : once(child.stdout, 'data')]);
    await setTimeout(delay);
    child.kill('SIGKILL');
    assert.deepEqual(await exited, [null, 'SIGKILL']);
  }
  const { stdout, stderr, status } = await faisca(args);
  assert.equal(status, 0, stderr);

  const numbers = Array.from({ length: TOTAL }, (_, n) => n);
  const sums = (times: number) => {
    const result: Record<string, number> = {};
    for (const n of numbers) result[`key ${n % 97}`] = (result[`key ${n % 97}`] ?? 0) + times * n;
    return result;
  };
  const { mapped, updated, windowed } = JSON.parse(stdout.trim().split('\n').at(-1)!);
  assert.deepEqual({ mapped, updated, windowed }, { mapped: sums(1), updated: sums(1), windowed: sums(3) });
  const files = globSync('output/numbers-*/part-*', { cwd: folder, absolute: true });
  const written = files.flatMap((file) => readFileSync(file, 'utf8').split('\n').filter(Boolean).map(Number));
  assert.deepEqual(
    written.sort((a, b) => a - b),
    numbers,
  );
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { SparkSession } from 'faisca';
import { npmProject } from '../npm-project.ts';

/** Inside a task: the nearest JVM among its ancestors, which is the Spark executor that runs it. */
function executorPid(): number {
  const about = (pid, field) => execFileSync('ps', ['-o', `${field}=`, '-p', String(pid)], { encoding: 'utf8' });
  let pid = process.pid;
  while (!about(pid, 'args').includes('CoarseGrainedExecutorBackend')) pid = Number(about(pid, 'ppid'));
  return pid;
}

export function executorTests(url: string): void {
  test("packages, helper modules and files reach workers that cannot see the project's folder", () => {
    const cwd = npmProject(
      'cluster-project',
      { 'big.js': '7.0.1', 'lodash-es': '4.17.21' },
      new URL('fixtures', import.meta.url),
    );
    const env = { ...process.env, SPARK_REMOTE: url };
    const output = execFileSync(process.execPath, ['job.js'], { cwd, env, encoding: 'utf8', timeout: 120_000 });
    assert.deepEqual(JSON.parse(output), [['TWO-WORDS!', '0.3', 'hello\n']]);
  });

  test('executors without Node give an error that names the option, and that option works', async () => {
    await using spark = await SparkSession.builder
      .remote(url)
      .config('spark.faisca.cluster.node', 'no-such-node')
      .create();
    const where = () =>
      spark.sparkContext
        .parallelize([1], 1)
        .map(() => process.execPath)
        .first();
    await assert.rejects(where(), { condition: 'NODE_NOT_FOUND', message: /spark\.faisca\.cluster\.shipNode=true/ });
    await spark.conf.set('spark.faisca.cluster.shipNode', true);
    assert.match(await where(), /faisca-modules/);
  });

  test('an executor that is killed after a shuffle costs a recomputation, and nothing counts twice', async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'faisca-kill-'));
    t.after(() => rmSync(folder, { recursive: true }));
    const marker = join(folder, 'killed');
    await using spark = await SparkSession.builder.remote(url).create();
    const seen = spark.sparkContext.accumulator(0);
    const pairs = spark.sparkContext.range(0, 100_000, 1, 4).map((n) => {
      seen.add(1);
      return [n % 10, n];
    });
    const sums = pairs
      .cache()
      .reduceByKey((a, b) => a + b, 4)
      .mapPartitionsWithIndex((index, rows) => {
        if (index === 2 && !existsSync(marker)) {
          writeFileSync(marker, '');
          process.kill(executorPid(), 'SIGKILL');
        }
        return rows;
      });
    const expected = Array.from({ length: 10 }, (_, key) => [key, 499_950_000 + key * 10_000]);
    assert.deepEqual((await sums.collect()).sort(), expected);
    assert.ok(existsSync(marker));
    assert.equal(await pairs.count(), 100_000);
    assert.equal(seen.value, 100_000);
  });
}

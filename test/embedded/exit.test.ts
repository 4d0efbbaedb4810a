import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { newPath } from './files/folder.ts';

/** Runs a program with a temp folder of its own, and gives how it ended and what it left there. */
function run(body) {
  const temp = newPath();
  mkdirSync(temp);
  const program = `import { SparkSession } from 'faisca';
    const spark = await SparkSession.builder.master('local[2]').config('spark.driver.memory', '64m').getOrCreate();
    await spark.range(1).count();
    ${body}`;
  const env = { ...process.env, TMPDIR: temp };
  const { status, signal, stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', program], {
    env,
    timeout: 120_000,
  });
  return { ended: status ?? signal, printed: String(stdout).trim(), left: readdirSync(temp) };
}

test('a program that spills, leaves a stream open and never stops its session still exits', () => {
  const outcome = run(`
    console.log(await spark.range(4e6).distinct().count());
    await spark.range(1e12).toLocalIterator()[Symbol.asyncIterator]().next();`);
  assert.deepEqual(outcome, { ended: 0, printed: '4000000', left: [] });
});

test('process.exit does not wait for a query', () => {
  const outcome = run(`spark.range(1e13).where('id % 7 = id').count(); setTimeout(() => process.exit(3), 300);`);
  assert.deepEqual(outcome, { ended: 3, printed: '', left: [] });
});

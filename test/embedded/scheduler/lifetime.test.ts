import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const DRIVER = fileURLToPath(new URL('fixtures/driver.js', import.meta.url));

/** Gives what the program left in its folder. Executors inherit its output, which so ends only when all have gone. */
async function runDriver(t, ending) {
  const folder = mkdtempSync(join(tmpdir(), 'rdd-lifetime-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const driver = spawn(process.execPath, [DRIVER, ending, folder], { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(driver, 'exit');
  const pids = [];
  for await (const line of createInterface(driver.stdout))
    if (pids.push(line) === 2 && ending === 'busy') driver.kill('SIGKILL');
  const [code] = await exited;
  return { code, pids, left: readdirSync(folder, { recursive: true }).sort() };
}

for (const ending of ['stop', 'forget']) {
  test(`a program that ends by ${ending} disposes of resources and leaves nothing`, { timeout: 60_000 }, async (t) => {
    const { code, pids, left } = await runDriver(t, ending);
    assert.equal(code, 0);
    assert.deepEqual(left, [...pids.map((pid) => `disposed-${pid}`).sort(), 'scratch']);
  });
}

test('a killed driver leaves no busy executor and no file behind', { timeout: 60_000 }, async (t) => {
  const { pids, left } = await runDriver(t, 'busy');
  assert.equal(new Set(pids).size, 2);
  assert.deepEqual(left, ['scratch']);
});

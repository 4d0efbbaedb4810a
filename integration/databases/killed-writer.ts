import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const PROGRAM = fileURLToPath(new URL('fixtures/endless-writer.ts', import.meta.url));

/** Starts an endless write of these expressions of `id`, and kills its process once the server has some of the rows. */
export async function killWriter(options: object, columns: string[], hasRows: () => Promise<boolean>) {
  const writer = spawn(process.execPath, ['--import', 'tsx', PROGRAM, JSON.stringify({ options, columns })], {
    stdio: 'inherit',
  });
  const ended = once(writer, 'exit');
  try {
    while (!(await hasRows())) {
      assert.equal(writer.exitCode, null, 'The writer ended by itself.');
      await setTimeout(50);
    }
  } finally {
    writer.kill('SIGKILL');
    await ended;
  }
}

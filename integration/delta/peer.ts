import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { newPath } from '../../test/embedded/files/folder.ts';

const PROGRAM = fileURLToPath(new URL('fixtures/peer.py', import.meta.url));

/** Starts fixtures/peer.py for the tests of one file, and gives the function that asks it. */
export function startPeer(python: string, ...args: string[]) {
  const env = { ...process.env, SPARK_LOCAL_IP: '127.0.0.1', PYSPARK_PYTHON: python };
  const peer = spawn(python, [PROGRAM, ...args], { env, cwd: dirname(newPath()) });
  const ended = once(peer, 'close');
  const lines = createInterface(peer.stdout)[Symbol.asyncIterator]();
  let log = '';
  peer.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  after(async () => {
    peer.stdin.end();
    await ended;
  });
  return async function ask(request: string) {
    peer.stdin.write(`${JSON.stringify(request)}\n`);
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      if (!line.value.startsWith('reply ')) continue;
      const { value, error } = JSON.parse(line.value.slice('reply '.length));
      if (error) throw new Error(`${request}\n${error}`);
      return value;
    }
    throw new Error(`The peer ended:\n${log}`);
  };
}

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { folderWith, startFaisca } from '../../test/command.ts';
import { startMariadb } from '../servers/mariadb.ts';
import { DATABASE, HOST } from '../servers/server.ts';

interface Run {
  readonly sends: string;
  readonly args?: string[];
  readonly env?: Record<string, string>;
  until(output: string): unknown;
}

/** Feeds an example from a socket, kills it once it has done what is expected, and gives what it printed. */
async function runExample(name: string, { sends, args = [], env, until }: Run) {
  const server = createServer((socket) => socket.on('error', () => {}).write(sends));
  await once(server.listen(0, HOST), 'listening');
  const port = String((server.address() as AddressInfo).port);
  const child = startFaisca(['submit', `examples/streaming/${name}.ts`, HOST, port, ...args], { env });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  try {
    for (const deadline = Date.now() + 180_000; !(await until(output)); await setTimeout(100)) {
      assert.ok(child.exitCode === null && Date.now() < deadline, output);
    }
    return output;
  } finally {
    child.kill('SIGKILL');
    await exited;
    server.close();
  }
}

describe('the streaming examples', { concurrency: true }, () => {
  test('blacklist', async () => {
    const output = await runExample('blacklist', {
      sends: '1 mallory\n2 ada\n',
      until: (text) => text.includes('2 ada'),
    });
    assert.doesNotMatch(output, /mallory/);
  });

  test('sql', async () => {
    const output = await runExample('sql', { sends: 'to be or to\n', until: (text) => text.includes('or|') });
    assert.match(output, /to\| +2\|\n\| +be\| +1\|/);
  });

  test('window', async () => {
    const output = await runExample('window', { sends: 'to be or to\n', until: (text) => text.includes("'or'") });
    assert.match(output, /\[ 'to', 2 \]\n\[ 'be', 1 \]/);
  });

  test('recoverable', async () => {
    const args = [folderWith()];
    await runExample('recoverable', { sends: 'the spark\n', args, until: (text) => text.includes('["spark",1]') });
    const output = await runExample('recoverable', {
      sends: 'a spark a\n',
      args,
      until: (text) => text.includes('["spark",2]'),
    });
    // The first run may have been killed before its commit, and its dropped word is then counted by the second.
    assert.match(output, /\[\["spark",2\]\], and [23] dropped/);
  });

  test('to-mysql', async (t) => {
    const database = await startMariadb();
    t.after(() => database.stop());
    const rows = () => database.run('SELECT word, n FROM word_counts ORDER BY word').catch(() => []);
    await runExample('to-mysql', {
      sends: "it's é it's\n",
      env: { MYSQL_URL: `mysql://${database.user}:${database.password}@${HOST}:${database.port}/${DATABASE}` },
      until: async () => (await rows()).length === 2,
    });
    assert.deepEqual(await rows(), [
      ["it's", '2'],
      ['é', '1'],
    ]);
  });
});

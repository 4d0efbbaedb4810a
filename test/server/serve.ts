import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { folderWith, startFaisca } from '../command.ts';

/** Starts `faisca serve` on a free port, in a folder of its own, until the tests of the file have run. */
export async function serve(args: string[] = [], env: Record<string, string> = {}) {
  const child = startFaisca(['serve', '--port', '0', ...args], { cwd: folderWith(), env });
  const exit = once(child, 'exit');
  child.stderr.pipe(process.stderr);
  after(() => child.kill() && exit);
  const failed = exit.then(([status]) => [`The server ended with ${status}.`]);
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), failed]);
  const [url, port] = /sc:\/\/[^:]+:(\d+)\S*/.exec(line) ?? [];
  if (!url) throw new Error(line);
  return { url, port, child };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

/** A new folder with these files, removed when the tests of the file have run. */
export function folderWith(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'faisca-test-'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  folders.push(folder);
  return folder;
}

const folders: string[] = [];
after(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

interface Launch {
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
}

export function startFaisca(args: string[], { cwd, input = '', env }: Launch = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...process.env, SPARK_REMOTE: '', ...env } });
  child.stdin.end(input);
  return child;
}

/** Runs the `faisca` command to its end. */
export async function faisca(args: string[], launch?: Launch) {
  const child = startFaisca(args, launch);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

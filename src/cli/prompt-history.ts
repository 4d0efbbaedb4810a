/** The lines typed at a prompt, newest first, in a file that only the user can read. */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isSecret, maskSecrets } from '../core/secrets.ts';

export const HISTORY_SIZE = 1000;
const HEADER = '# faisca history, version 1';

const pathOf = (name: string): string => join(homedir(), '.faisca', `${name}_history`);

export function readHistory(name: string): string[] {
  try {
    const [header, ...lines] = readFileSync(pathOf(name), 'utf8').split('\n');
    return header === HEADER ? lines.filter(Boolean) : [];
  } catch {
    return [];
  }
}

/** Leaves out a line that may hold a secret. The file is read again, since another prompt may have added to it. */
export function addToHistory(name: string, line: string): void {
  if (!line.trim() || (isSecret(line) && /['"`=]/.test(line)) || maskSecrets(line) !== line) return;
  const lines = [line, ...readHistory(name).filter((earlier) => earlier !== line)].slice(0, HISTORY_SIZE);
  const path = pathOf(name);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.${process.pid}`, [HEADER, ...lines, ''].join('\n'), { mode: 0o600 });
    renameSync(`${path}.${process.pid}`, path);
  } catch {
    // The prompt works as well in a home that cannot be written.
  }
}

/** Where generated data and the files of a run are kept. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('.', import.meta.resolve('faisca/package.json')));

export const BENCH = join(ROOT, 'bench');
export const CACHE = join(ROOT, '.cache', 'bench');

/** The folder of this name, which `fill` makes the first time. A run that was cut short leaves no half-made data. */
export async function cachedFolder(name: string, fill: (folder: string) => unknown): Promise<string> {
  const folder = join(CACHE, 'data', name);
  if (existsSync(folder)) return folder;
  console.error(`Making ${folder}`);
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  await fill(draft);
  renameSync(draft, folder);
  return folder;
}

/** The paths of the files that end so, by their names without the ending. */
export function filesIn(folder: string, extension: string): Record<string, string> {
  const files = readdirSync(folder).filter((file) => file.endsWith(extension));
  return Object.fromEntries(files.sort().map((file) => [parse(file).name, join(folder, file)]));
}

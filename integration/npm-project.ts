import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** A user's project under .cache/, with these packages installed, Faísca linked, and the fixtures copied in. */
export function npmProject(name: string, dependencies: Record<string, string>, fixtures?: URL): string {
  const folder = join(ROOT, '.cache', name);
  const [manifest, marker] = [
    JSON.stringify({ private: true, type: 'module', dependencies }),
    join(folder, 'installed'),
  ];
  if (!existsSync(marker) || readFileSync(marker, 'utf8') !== manifest) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), manifest);
    execFileSync('npm', ['install', '--no-audit', '--no-fund', '--ignore-scripts'], { cwd: folder });
    symlinkSync(ROOT, join(folder, 'node_modules', 'faisca'));
    writeFileSync(marker, manifest);
  }
  if (fixtures) cpSync(fixtures, folder, { recursive: true });
  return folder;
}

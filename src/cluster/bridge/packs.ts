// Code reaches the executors as packs, which bridge.py unpacks under one root, each file at its path on the driver.
// Packages go whole, so that their data files, their dynamic requires and their one copy of each class stay as they are.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { OWN_ROOT, type PackageUse, packageFolder, portablePath } from '../../closure/index.ts';
import { SparkError } from '../../core/errors.ts';
import { contentHash } from '../client/artifacts.ts';

export interface Pack {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** Files, and symbolic links with their targets. */
class Contents {
  readonly files = new Set<string>();
  readonly links = new Map<string, string>();
  readonly #packages = new Set<string>();

  addFolder(folder: string): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (UNNEEDED.test(entry.name)) continue;
      const path = join(folder, entry.name);
      if (entry.isDirectory()) this.addFolder(path);
      else if (statSync(path, { throwIfNoEntry: false })?.isFile()) this.files.add(path);
    }
  }

  /** Adds the package that `name` means in the folder `from`, where it is installed, and all that it depends on. */
  addDependency(name: string, from: string, withOptional = true): void {
    const installed = join(from, 'node_modules', name);
    if (existsSync(installed)) {
      const folder = realpathSync(installed);
      if (folder !== installed) this.links.set(installed, folder);
      this.addPackage(folder, withOptional);
    } else if (dirname(from) !== from) this.addDependency(name, dirname(from), withOptional);
  }

  addPackage(folder: string, withOptional = true): void {
    if (this.#packages.has(folder) || folder === OWN_PACKAGE) return;
    this.#packages.add(folder);
    this.addFolder(folder);
    const file = join(folder, 'package.json');
    const manifest = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
    const optional = withOptional ? { ...manifest.optionalDependencies, ...manifest.peerDependencies } : {};
    for (const name of Object.keys({ ...manifest.dependencies, ...optional })) {
      if (!name.startsWith('@types/')) this.addDependency(name, folder, withOptional);
    }
  }
}

const OWN_FOLDER = fileURLToPath(OWN_ROOT);
const OWN_PACKAGE = dirname(OWN_FOLDER);
/** Hidden files are left out since a linked package's may hold secrets, as `.env` does. */
const UNNEEDED = /^(\.|node_modules$)|\.(map|md|d\.[cm]?ts)$/;
const LARGEST_PACK_BYTES = 1 << 30;

/** Our dependencies that code on an executor loads. */
const EXECUTOR_DEPENDENCIES = ['@uwdata/flechette', 'acorn', 'eslint-scope', 'msgpackr', 'tinyglobby'];

/** Gzip of: the length of a JSON index, the index, and the files one after the other. */
function packOf({ files, links }: Contents, what: string): Pack {
  const paths = [...files].sort();
  if (paths.reduce((sum, path) => sum + statSync(path).size, 0) > LARGEST_PACK_BYTES) {
    throw new SparkError(
      'TASK_NOT_SERIALIZABLE',
      `Task not serializable: ${what} takes over 1 GB with its dependencies.`,
    );
  }
  const contents = paths.map((path) => readFileSync(path));
  const entries = [
    ...paths.map((path, index) => ({ path: portablePath(path), size: contents[index].length })),
    ...[...links].map(([path, target]) => ({ path: portablePath(path), link: portablePath(target) })),
  ];
  const index = Buffer.from(JSON.stringify(entries));
  const plain = Buffer.concat([new Uint8Array(Uint32Array.of(index.length).buffer), index, ...contents]);
  return { name: `faisca-${contentHash(plain).slice(0, 32)}.pack`, bytes: gzipSync(plain, { level: 1 }) };
}

const packs = new Map<string, Pack>();

function pack(key: string, what: string, fill: (contents: Contents) => void): Pack {
  if (!packs.has(key)) {
    const contents = new Contents();
    fill(contents);
    packs.set(key, packOf(contents, what));
  }
  return packs.get(key)!;
}

/** Faísca itself. */
export function runtimePack(): Pack {
  return pack(OWN_PACKAGE, 'Faísca', (contents) => {
    contents.files.add(join(OWN_PACKAGE, 'package.json'));
    contents.addFolder(OWN_FOLDER);
    for (const name of EXECUTOR_DEPENDENCIES) contents.addDependency(name, OWN_PACKAGE, false);
  });
}

export function filePack(file: string): Pack {
  return pack(file, file, (contents) => contents.files.add(file));
}

/** Nothing for a built-in, or for a file of the user's that a task loads by its path. */
export function packagePack(use: PackageUse): Pack[] {
  if ('file' in use) {
    const folder = packageFolder(use.file)!;
    return [pack(folder, folder, (contents) => contents.addPackage(folder))];
  }
  const name = /^(@[^/]+\/)?[\w-][^/:]*(?=\/|$)/.exec(use.specifier)?.[0];
  if (!name || isBuiltin(use.specifier)) return [];
  const from = dirname(use.from);
  return [pack(`${name} in ${from}`, name, (contents) => contents.addDependency(name, from))];
}

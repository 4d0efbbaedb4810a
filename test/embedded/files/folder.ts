import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after } from 'node:test';

const root = mkdtempSync(join(tmpdir(), 'faisca-test-'));
after(() => rmSync(root, { recursive: true }));

/** A path that does not exist yet, alone in its folder. */
export function newPath(name = 'out') {
  return join(mkdtempSync(join(root, 'case-')), name);
}

export function fileOf(contents, name = 'data.csv') {
  const path = newPath(name);
  writeFileSync(path, contents);
  return path;
}

export function folderOf(files) {
  const folder = newPath();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** The data files under a folder, relative to it. */
export function partsOf(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => /part-[^/]*$/.test(name))
    .sort();
}

export function textOf(folder) {
  return partsOf(folder)
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join('');
}

export async function valuesOf(frame) {
  return (await frame.collect()).map(Object.values);
}

export async function typesOf(frame) {
  return (await frame.schema()).fields.map((field) => field.dataType.simpleString());
}

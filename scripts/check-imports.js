// Enforces the arrows of docs/architecture.md: a folder imports what is listed here, and what those may import.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import { globSync } from 'tinyglobby';

const arrows = {
  core: [],
  plan: ['core'],
  parser: ['plan'],
  functions: ['plan'],
  analyzer: ['parser', 'functions'],
  closure: ['core'],
  executor: ['closure'],
  engine: ['analyzer', 'executor'],
  embedded: ['engine', 'protocol'],
  protocol: ['plan'],
  cluster: ['engine', 'protocol'],
  connectors: ['engine'],
  api: ['engine'],
  streaming: ['api'],
  ml: ['api'],
  graph: ['api'],
  testing: ['streaming'],
};

const reachable = (folder) => [folder, ...arrows[folder].flatMap(reachable)];
const folderOf = (file) => file.split('/')[1];

for (const file of globSync('src/*/**/*.ts').filter((path) => folderOf(path) in arrows)) {
  const allowed = new Set(reachable(folderOf(file)));
  for (const [, specifier] of readFileSync(file, 'utf8').matchAll(/^(?!\s*\*).*?(?:from |import ?\(?)'(\.[^']+)'/gm)) {
    const target = folderOf(join(dirname(file), specifier));
    if (allowed.has(target)) continue;
    console.error(`${file}: ${folderOf(file)}/ may not import ${target} (${specifier})`);
    process.exitCode = 1;
  }
}

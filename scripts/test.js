// Runs the tests of one folder: `node scripts/test.js test [part of a path…]`. Node 20's runner takes no globs.
import { spawnSync } from 'node:child_process';
import { globSync } from 'tinyglobby';

const [folder, ...filters] = process.argv.slice(2);
const files = globSync(`${folder}/**/*.test.ts`, { ignore: '**/fixtures/**' })
  .filter((file) => filters.length === 0 || filters.some((part) => file.includes(part)))
  .sort();
if (files.length === 0) throw new Error(`No test file under ${folder}/ matches.`);

// Integration and soak tests share servers and memory, so they take turns.
const concurrency = folder === 'test' ? 2 : 1;
const flags = ['--import', 'tsx', '--test', '--test-reporter=spec', `--test-concurrency=${concurrency}`];
const run = spawnSync(process.execPath, [...flags, ...files], { stdio: 'inherit', env: { ...process.env, TZ: 'UTC' } });
process.exitCode = run.status ?? 1;

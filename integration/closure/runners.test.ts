import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { buildSync } from 'esbuild';
import { npmProject, ROOT } from '../npm-project.ts';

const NEWEST_LTS = `node-${process.platform === 'darwin' ? 'bin-darwin' : process.platform}-${process.arch}`;
const PACKAGES = { 'big.js': '7.0.1', lodash: '4.17.21', 'lodash-es': '4.17.21', mysql2: '3.15.3' };
const fixtures = new URL('fixtures', import.meta.url);
const cwd = npmProject('closure-runners', { ...PACKAGES, vitest: '3.2.4', [NEWEST_LTS]: '26' }, fixtures);

const source = readFileSync(join(cwd, 'cases.ts'), 'utf8').split('\n');
const refused = (path) => `TASK_NOT_SERIALIZABLE: \`${path}\``;
const EXPECTED = {
  variables: 34,
  modules: ['one', '#4', 2],
  classes: ['square in cm: 9', 'new in cm: 9', true],
  counters: [1, 2, 1],
  this: 2,
  builtins: ['a/1', 'd41d'],
  platform: ['function', '/a', true, '50%'],
  own: ['2.10', true, 0],
  'commonjs package': [[1, 2], [3]],
  'module package': 'twoWords',
  'package instance': '0.3',
  perExecutor: 'function',
  pool: refused('pool'),
  'made by a package': refused('cached'),
  session: refused('spark'),
  rdd: refused('one'),
  assignment: refused('total'),
  'too early': refused('late'),
  throws: `TASK_FAILED: cases.ts:${source.findIndex((line) => line.includes('throw new')) + 1}`,
  'instance back': true,
};

function compile(folder, options) {
  const entryPoints = options.bundle ? ['program.ts'] : ['program.ts', 'cases.ts', 'helpers.ts'];
  const common = {
    absWorkingDir: cwd,
    outdir: folder,
    platform: 'node',
    target: 'node20',
    sourcemap: true,
    write: false,
  };
  mkdirSync(join(cwd, folder), { recursive: true });
  for (const { path, text } of buildSync({ ...common, entryPoints, ...options }).outputFiles) {
    writeFileSync(path, path.endsWith('.js') ? text.replace(/(\.\/\w+)\.ts"/g, '$1.js"') : text);
  }
  writeFileSync(
    join(cwd, folder, 'package.json'),
    JSON.stringify({ type: options.format === 'cjs' ? 'commonjs' : 'module' }),
  );
  return join(folder, 'program.js');
}

cpSync(fixtures, join(cwd, 'typed-commonjs'), { recursive: true });
writeFileSync(join(cwd, 'typed-commonjs', 'package.json'), '{}');

const RUNNERS = {
  'node, as ES modules': [compile('modules', { format: 'esm' })],
  'node, as CommonJS': [compile('commonjs', { format: 'cjs' })],
  'tsx, as ES modules': ['--import', 'tsx', 'program.ts'],
  'tsx, as CommonJS': ['--import', 'tsx', 'typed-commonjs/program.ts'],
  'faisca submit': [join(ROOT, 'dist/cli/main.js'), 'submit', 'program.ts'],
  'an esbuild bundle whose packages are external': [
    compile('bundle', { format: 'esm', bundle: true, packages: 'external' }),
  ],
};

for (const [version, node] of [
  [process.version, process.execPath],
  ['the newest LTS', join(cwd, 'node_modules', NEWEST_LTS, 'bin', 'node')],
]) {
  const run = (args) => execFileSync(node, args, { cwd, encoding: 'utf8', timeout: 180_000, stdio: 'pipe' });

  describe(`closures on Node ${version}`, () => {
    for (const [name, args] of Object.entries(RUNNERS)) {
      test(name, () => assert.deepEqual(JSON.parse(run(args)), EXPECTED));
    }

    test('vitest', () => {
      run(['node_modules/vitest/vitest.mjs', 'run', '--root', '.', '--exclude', 'typed-commonjs', 'program.spec.ts']);
      assert.deepEqual(JSON.parse(readFileSync(join(cwd, 'results.json'), 'utf8')), EXPECTED);
    });

    test('hand-written CommonJS', () => assert.deepEqual(JSON.parse(run(['plain.cjs'])), [3, 4, 7, true]));

    test('with packages inside the bundle, each case is right or refused by name', () => {
      const results = JSON.parse(run([compile('full-bundle', { format: 'cjs', bundle: true, external: ['faisca'] })]));
      for (const [name, expected] of Object.entries(EXPECTED)) {
        if (!/^TASK_NOT_SERIALIZABLE: `/.test(results[name])) assert.deepEqual(results[name], expected, name);
      }
      assert.equal(results.variables, EXPECTED.variables);
    });

    if (node !== process.execPath) {
      test("Node's own type stripping", () => assert.deepEqual(JSON.parse(run(['program.ts'])), EXPECTED));
    }
  });
}

// Installs the committed project into empty projects, from a tarball and from a git URL, and uses it as its users do.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';

const root = mkdtempSync(join(tmpdir(), 'faisca-package-'));
const clone = join(root, 'clone');
const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, SPARK_REMOTE: '' },
  });

/** It fails where `require` and `import()` load two copies of our classes. */
const QUERY = `SparkSession.builder.getOrCreate().then(async (spark) => {
  await assertDataFrameEqual(spark.range(4).agg(F.sum('id').alias('n')), [{ n: 6 }]);
  const error = await spark.range(1).select('idd').collect().catch((caught) => caught);
  console.log(error instanceof SparkError && error.condition, /query\\.\\w+:5/.test(error.message));
});`;
const NAMES = '{ SparkError, SparkSession, functions as F }';
const IMPORTS = `import ${NAMES} from 'faisca';\nimport { assertDataFrameEqual } from 'faisca/testing';\n`;
const REQUIRES = `const ${NAMES.replace(' as', ':')} = require('faisca');\nconst { assertDataFrameEqual } = require('faisca/testing');\n`;

const MISSPELT = `import { SparkSession } from 'faisca';
// @ts-expect-error
SparkSession.active().createDataFrame([{ id: 1 }]).select('idd');`;

const sources = {
  tarball: () => {
    run(clone, 'npm', 'ci');
    return join(root, run(clone, 'npm', 'pack', '--silent', '--pack-destination', root).trim().split('\n').at(-1)!);
  },
  'git URL': () => `git+${pathToFileURL(clone)}`,
};

before(() => run('.', 'git', 'clone', '--quiet', '.', clone));
after(() => rmSync(root, { recursive: true, force: true }));

for (const [name, locate] of Object.entries(sources)) {
  describe(`installed from a ${name}`, () => {
    const project = join(root, name);

    before(() => {
      mkdirSync(project);
      run(project, 'npm', 'init', '--yes');
      run(project, 'npm', 'install', locate(), 'typescript', '@types/node@20');
      cpSync('examples/exams', project, { recursive: true });
    });

    test('the command runs the example', () => {
      assert.match(run(project, 'npx', 'faisca', 'submit', 'job.ts'), /Wrote 4 rows/);
    });

    const runners = { 'query.mjs': 'node', 'query.cjs': 'node', 'query.mts': 'tsx', 'query.cts': 'tsx' };
    for (const [file, runner] of Object.entries(runners)) {
      test(`${runner} runs ${file}`, () => {
        writeFileSync(join(project, file), (file.endsWith('.cjs') ? REQUIRES : IMPORTS) + QUERY);
        const output = runner === 'node' ? run(project, process.execPath, file) : run(project, 'npx', runner, file);
        assert.equal(output, 'UNRESOLVED_COLUMN.WITH_SUGGESTION true\n');
      });
    }

    test('the types check the example and catch a misspelt column, as ESM and as CommonJS', () => {
      cpSync(join(project, 'job.ts'), join(project, 'job.mts'));
      for (const file of ['misspelt.mts', 'misspelt.cts']) writeFileSync(join(project, file), MISSPELT);
      const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node'];
      assert.equal(run(project, 'npx', 'tsc', ...flags, 'job.mts', 'misspelt.mts', 'misspelt.cts'), '');
    });
  });
}

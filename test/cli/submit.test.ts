import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { faisca, folderWith, startFaisca } from '../command.ts';

const START = `import { SparkSession } from 'faisca';\nconst spark = await SparkSession.builder.config('b', 'program').getOrCreate();`;

test('it runs TypeScript outside any project, with the options as settings and the rest as arguments', async () => {
  const cwd = folderWith({
    'keys.ts': `export const keys: string[] = ['spark.master', 'spark.app.name', 'spark.executor.memory', 'a', 'b'];`,
    'job.ts': `${START}\nimport { keys } from './keys';
      console.log(JSON.stringify([await Promise.all(keys.map((key) => spark.conf.get(key))), process.argv.slice(2)]));`,
  });
  const options = [
    '--master',
    'local[1]',
    '--name=demo',
    '--executor-memory',
    '1g',
    '-c',
    'a=x=y',
    '--conf',
    'b=command',
  ];
  const { stdout, stderr, status } = await faisca(['submit', ...options, 'job.ts', '--name', 'mine'], { cwd });
  assert.deepEqual([stderr, status], ['', 0]);
  assert.deepEqual(JSON.parse(stdout), [
    ['local[1]', 'demo', '1g', 'x=y', 'program'],
    ['--name', 'mine'],
  ]);
});

test('it runs a CommonJS program in TypeScript', async () => {
  const job = `import { SparkSession } from 'faisca';
    SparkSession.builder.getOrCreate().then(async (spark) => console.log(typeof require, await spark.range(3).count()));`;
  assert.deepEqual(await faisca(['submit', 'job.ts'], { cwd: folderWith({ 'job.ts': job }) }), {
    stdout: 'function 3\n',
    stderr: '',
    status: 0,
  });
});

test("a failure is printed with the program's line, and the status is 1", async () => {
  const cwd = folderWith({
    'job.ts': `${START}\ninterface Unused {}\nconst frame = spark.range(1).select('idd');\nawait frame.show();`,
  });
  const { stderr, status } = await faisca(['submit', 'job.ts'], { cwd });
  assert.match(stderr, /^\[UNRESOLVED_COLUMN.*job\.ts:4:/s);
  assert.equal(status, 1);
});

test('a failed command that nobody observes ends the program', async () => {
  const cwd = folderWith({ 'job.mjs': `${START}\nspark.sql('CREATE TEMP VIEW v AS SELECT * FROM missing');` });
  const { stderr, status } = await faisca(['submit', 'job.mjs'], { cwd });
  assert.match(stderr, /TABLE_OR_VIEW_NOT_FOUND/);
  assert.equal(status, 1);
});

test('Ctrl-C stops a running query and leaves no scratch files', async () => {
  const job = `${START}\nawait spark.range(1).count();
    setTimeout(console.log, 100, 'running');\nawait spark.range(1e14).where('id % 7 = 9 - id % 2').count();`;
  const scratch = folderWith();
  const child = startFaisca(['submit', 'job.mjs'], { cwd: folderWith({ 'job.mjs': job }), env: { TMPDIR: scratch } });
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'close'), [130, null]);
  assert.deepEqual(readdirSync(scratch), []);
});

test('a wrong command line is named, with the usage', async () => {
  const cases = [
    [['submit', 'missing.ts'], /'missing.ts' does not exist/],
    [['submit', '--mastr', 'x'], /--mastr/],
    [['sumbit'], /no command 'sumbit'/],
  ] as const;
  for (const [args, message] of cases) {
    const { stderr, status } = await faisca([...args]);
    assert.match(stderr, message);
    assert.match(stderr, /Usage: faisca/);
    assert.equal(status, 2);
  }
});

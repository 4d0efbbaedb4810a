import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { globSync } from 'tinyglobby';

/** The part of the behavioural suite that shows the most in a few minutes. soak/cluster runs all of it. */
const CHOSEN = [
  'test/api/catalog.test.ts',
  'test/api/dataframe/{arrow,functions,grouping,transformations}.test.ts',
  'test/api/session/{files,session}.test.ts',
  'test/api/rdd/{frames,operators}.test.ts',
];

async function node(args: string[], variables: Record<string, string> = {}): Promise<string> {
  const { NODE_TEST_CONTEXT: _, SPARK_REMOTE: __, ...inherited } = process.env;
  const options = { env: { ...inherited, TZ: 'UTC', ...variables }, timeout: 1_200_000, maxBuffer: 1 << 26 };
  const failure = ({ stdout, stderr }) => assert.fail(`${stdout}${stderr}`);
  return (await promisify(execFile)(process.execPath, args, options).catch(failure)).stdout;
}

export function suiteTests(url: string, files: readonly string[]): void {
  for (const file of files) {
    test(file, async () => {
      assert.match(
        await node(['--import', 'tsx', '--test-reporter=tap', file], { FAISCA_TEST_REMOTE: url }),
        /^# fail 0$/m,
      );
    });
  }
}

export function exampleTests(url: string, pattern: string): void {
  for (const example of globSync(pattern).sort()) {
    test(example, async () => {
      const submit = (...flags) => node(['dist/cli/main.js', 'submit', ...flags, example]);
      assert.equal(await submit('--remote', url), await submit());
    });
  }
}

export function sameProgramTests(url: string): void {
  suiteTests(url, globSync(CHOSEN).sort());
  exampleTests(url, 'examples/{blacklist,exams,group-means,page-rank,word-count}/job.ts');
}

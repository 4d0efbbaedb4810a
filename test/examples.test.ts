// Runs the example and the programs in the documentation, each in a folder that holds the example's exams.csv.
//
// A `ts` block is a program if it imports Faísca and builds a session. A block fenced as `ts continued` goes on from
// the program before it, and one fenced with any other word, such as `ts cluster`, is not run.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { faisca, folderWith } from './command.ts';

const exams = readFileSync('examples/exams/exams.csv', 'utf8');

function programsOf(page: string) {
  const programs: { line: number; blocks: string[] }[] = [];
  for (const { 1: word, 2: code, index } of page.matchAll(/^```ts ?(.*)\n([\s\S]*?)^```/gm)) {
    const line = page.slice(0, index).split('\n').length;
    if (word === 'continued') programs.at(-1)!.blocks.push(code);
    else if (!word && code.includes("from 'faisca") && code.includes('SparkSession.builder'))
      programs.push({ line, blocks: [code] });
  }
  // Each block is nested in the one before, so that it may declare a name again.
  return programs.map(({ line, blocks }) => ({ line, source: blocks.join('{\n') + '}'.repeat(blocks.length - 1) }));
}

for (const job of globSync('examples/*/job.ts')) {
  test(`${job} runs`, async () => {
    const { stdout, stderr, status } = await faisca(['submit', resolve(job)], { cwd: folderWith() });
    assert.equal(status, 0, stderr);
    assert.notEqual(stdout, '');
  });
}

for (const page of globSync(['README.md', 'docs/*.md'])) {
  for (const { line, source } of programsOf(readFileSync(page, 'utf8'))) {
    test(`the program at ${page}:${line} runs`, async () => {
      const cwd = folderWith({
        'program.mts': source,
        'exams.csv': exams,
        'book.txt': 'a spark neglected makes a mighty fire\n',
      });
      const { stderr, status } = await faisca(['submit', 'program.mts'], { cwd });
      assert.equal(status, 0, stderr);
    });
  }
}

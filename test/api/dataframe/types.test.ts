import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';

const COLUMNS = Array.from({ length: 50 }, (_, index) => `c${index}`);

/** A hundred calls on fifty columns that add, replace, rename and drop, with the row type checked at the end. */
function longChain() {
  const calls = Array.from({ length: 100 }, (_, step) => {
    const column = COLUMNS[step % COLUMNS.length];
    if (step % 10 === 9) return `.withColumnRenamed('n${step - 1}', 'r${step}')`;
    if (step % 10 === 7) return `.drop('n${step - 1}')`;
    return `.withColumn('${step % 2 ? column : `n${step}`}', F.col('${column}').plus(F.col('c1')))`;
  });
  return `import { functions as F, SparkSession } from 'faisca';
    const frame = SparkSession.active().createDataFrame([], '${COLUMNS.map((name) => `${name} int not null`).join(', ')}')
    ${calls.join('\n')};
    const [row] = await frame.collect();
    export const numbers: number[] = [row.c0, row.c45, row.n0, row.r99];
    // @ts-expect-error
    export const text: string = row.c45;
    // @ts-expect-error
    frame.select('n96');
    const counted = frame.withColumn('m0', F.lit(0))
    ${calls.map((_, step) => `.withColumn('m${step + 1}', F.col('m${step}').plus(1))`).join('\n')};
    export const last: number = (await counted.collect())[0].m100;`;
}

function compile(options: string) {
  const { stdout, status } = spawnSync(`npx tsc ${options}`, { encoding: 'utf8', shell: true });
  assert.deepEqual([stdout, status], ['', 0]);
}

test('the type statements, a long chain of calls and the example compile against the published declarations', () => {
  compile('--outDir .cache/types/faisca');
  writeFileSync('.cache/types/long-chain.ts', longChain());
  compile('-p test/api/dataframe/fixtures/types');
});

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { SparkSession } from 'faisca';

export function fileTests(url: string): void {
  test("Spark is given safe defaults, and an explicit option keeps Spark's meaning", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'faisca-files-'));
    t.after(() => rmSync(folder, { recursive: true }));
    await using spark = await SparkSession.builder.remote(url).create();
    const read = (text, options) => {
      const path = join(folder, `${crypto.randomUUID()}.csv`);
      writeFileSync(path, text);
      return spark.read.csv(path, { schema: 'n int, s string', ...options }).collect();
    };
    await assert.rejects(read('x,a\n'), /Malformed records/);
    assert.deepEqual(await read('x,a\n', { mode: 'PERMISSIVE' }), [{ n: null, s: 'a' }]);
    await assert.rejects(read('1,"say ""hi"", twice"\n'), /Unescaped quote|Malformed records/);
    assert.deepEqual(await read('1,"say ""hi"""\n', { escape: '"' }), [{ n: 1, s: 'say "hi"' }]);
    await assert.rejects(read('title\n1,a\n', { skipRows: 1 }), { condition: 'NOT_IMPLEMENTED' });

    const exact = spark.sql(`SELECT ' "a" ' AS s, timestamp'2024-01-02 03:04:05.678901' AS t`);
    for (const format of ['csv', 'json']) {
      await exact.write.format(format).save(join(folder, format));
      const back = spark.read.format(format).schema(exact.schema()).load(join(folder, format));
      assert.deepEqual(await back.collect(), await exact.collect());
    }
  });
}

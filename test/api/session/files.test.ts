import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertDataFrameEqual } from 'faisca/testing';
import { globSync } from 'tinyglobby';
import { folderWith } from '../../command.ts';
import { remote, spark } from '../../session.ts';

const frame = spark.createDataFrame(
  [
    [1, 'a'],
    [2, 'b'],
  ],
  'id int, kind string',
);

test('options come by method or in a trailing object, in any case, and a null takes one away', async () => {
  const path = join(folderWith(), 'out');
  await frame.write.option('SEP', ';').csv(path, { header: true });
  await assertDataFrameEqual(spark.read.csv(path, { header: true, sep: ';', schema: frame.schema() }), frame);
  const reader = spark.read.format('csv').options({ header: true, sep: ';', path });
  assert.equal(await reader.load().count(), 2);
  assert.equal((await reader.option('HEADER', null).load().count()) > 2, true);
});

test('writes take effect in call order, and a later action waits for them', async () => {
  const path = join(folderWith(), 'out');
  void frame.write.parquet(path, { partitionBy: 'kind' });
  void frame.write.partitionBy('kind').mode('append').parquet(path);
  assert.equal(await spark.read.parquet(path).count(), 4);
  assert.ok(readdirSync(path).includes('kind=a'));
  await assert.rejects(frame.write.parquet(path), { condition: 'PATH_ALREADY_EXISTS' });
});

test('a signal cancels a write, which leaves nothing', async () => {
  const folder = folderWith();
  const endless = spark.range(1e14).where('id % 7 = 9 - id % 2');
  await assert.rejects(endless.write.json(join(folder, 'out'), { signal: AbortSignal.timeout(50) }), {
    condition: 'OPERATION_CANCELED',
  });
  // Spark may have made the folder by then, and leaves it.
  assert.deepEqual(remote ? globSync('out/{part-*,_SUCCESS}', { cwd: folder }) : readdirSync(folder), []);
});

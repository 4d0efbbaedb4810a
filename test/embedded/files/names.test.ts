import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { functions as F } from 'faisca';
import { read, spark, tableOf } from '../../connectors/delta/tables.ts';
import { folderOf, valuesOf } from './folder.ts';

test('each row knows its file', async () => {
  const cases = { csv: ['1\n', '2\n3\n'], json: ['{"a":1}', '{"a":2}\n{"a":3}'], text: ['1', '2\r3'] };
  for (const [format, [first, second]] of Object.entries(cases)) {
    const folder = folderOf({ 'p=1/a b': first, 'p=2/c': second });
    const [a, c] = ['p=1/a b', 'p=2/c'].map((name) => pathToFileURL(join(folder, name)).href);
    const frame = spark.read.format(format).load(folder);
    assert.deepEqual(await valuesOf(frame.select('p').select('p', F.input_file_name())), [
      [1, a],
      [2, c],
      [2, c],
    ]);
    assert.deepEqual(await valuesOf(frame.groupBy(F.input_file_name()).count().orderBy('count')), [
      [a, 1],
      [c, 2],
    ]);
    assert.equal(await frame.where(F.input_file_name().endswith('/c')).count(), 2);
    assert.deepEqual(await frame.union(frame).where('p = 1').inputFiles(), [a, c]);
    await assert.rejects(frame.distinct().select(F.input_file_name()).collect(), /NOT_IMPLEMENTED/);
  }
  assert.deepEqual(await spark.sql('SELECT input_file_name()').collect(), [{ 'input_file_name()': '' }]);
});

test('so does a row of a Delta table', async () => {
  const table = read(await tableOf('SELECT id p, id FROM range(2)', ['p']));
  const files = await table.inputFiles();
  const named = table.withColumn('file', F.input_file_name());
  assert.deepEqual(await valuesOf(named.orderBy('id')), [
    [0, 0, files[0]],
    [1, 1, files[1]],
  ]);
  assert.equal(await table.where(F.input_file_name().equalTo(files[1])).count(), 1);
});

test('spark.fs.ls lists a folder of this machine', async () => {
  const folder = folderOf({ 'b.txt': 'abc' });
  mkdirSync(join(folder, 'a'));
  const listed = async (path) =>
    (await spark.fs.ls(path)).map(({ path, name, isDir, size }) => [path, name, isDir, size]);
  const file = [join(folder, 'b.txt'), 'b.txt', false, 3];
  assert.deepEqual(await listed(`file://${folder}/`), [[join(folder, 'a'), 'a', true, 0], file]);
  assert.deepEqual(await listed(file[0]), [file]);
  assert.deepEqual(await listed(join(folder, 'a')), []);
  await assert.rejects(listed(join(folder, 'c')), /PATH_NOT_FOUND/);
});

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { backupOf, newMarks } from '../../../src/embedded/files/write/journal.ts';
import { spark } from '../../session.ts';
import { fileOf, folderOf, newPath, partsOf, textOf, typesOf, valuesOf } from './folder.ts';

const linesOf = async (path, options) => (await valuesOf(spark.read.text(path, options))).flat();
const idsOf = async (path) => (await valuesOf(spark.read.parquet(path).select('id').orderBy('id'))).flat();

test('a path is a file, a folder or a pattern', async () => {
  const folder = folderOf({
    'a.txt': 'a',
    'b.log': 'b',
    _SUCCESS: 'x',
    '.a.crc': 'x',
    'deep/c.txt': 'c',
    '_temporary/d.txt': 'x',
  });
  assert.deepEqual(await linesOf(folder), ['a', 'b']);
  assert.deepEqual(await linesOf(`file://${folder}/*.{txt,csv}`), ['a']);
  assert.deepEqual(await linesOf(`${folder}/*/[^a].tx?`), ['c']);
  assert.deepEqual(await linesOf(folder, { recursiveFileLookup: true, pathGlobFilter: '*.txt' }), ['a', 'c']);
  assert.deepEqual(await linesOf(folder, { modifiedBefore: '2000-01-01T00:00:00' }), []);
  await assert.rejects(linesOf(`${folder}/nope*`), { condition: 'PATH_NOT_FOUND', message: /nope\*/ });
});

test('text is read by line or whole, and written by line', async () => {
  const path = fileOf('a\r\n\n"b,\rc', 'data.txt');
  assert.deepEqual(await linesOf(path), ['a', '', '"b,', 'c']);
  assert.deepEqual(await linesOf(path, { lineSep: ',' }), ['a\r\n\n"b', '\rc']);
  assert.deepEqual(await linesOf(path, { wholetext: true }), ['a\r\n\n"b,\rc']);
  const out = newPath();
  await spark.read.text(path).write.text(out);
  assert.equal(textOf(out), 'a\n\n"b,\nc\n');
});

test('partition folders are written as Spark names them, and read back', async () => {
  const rows = [
    [1, 'a/b=é %', 2024],
    [2, null, 2024],
    [3, '007', 2025],
  ];
  for (const format of ['parquet', 'csv', 'json']) {
    const path = newPath();
    await spark
      .createDataFrame(rows, 'id bigint, k string, year int')
      .write.partitionBy('year', 'k')
      .format(format)
      .option('header', true)
      .save(path);
    assert.deepEqual(partsOf(path).map(dirname), [
      'year=2024/k=__HIVE_DEFAULT_PARTITION__',
      'year=2024/k=a%2Fb%3Dé %25',
      'year=2025/k=007',
    ]);
    const frame = spark.read.format(format).load(path, { header: true, inferSchema: true });
    assert.deepEqual((await typesOf(frame)).slice(1), ['int', 'string']);
    assert.deepEqual(await valuesOf(frame.select('id', 'k', 'year').orderBy('id')), rows);
    const one = spark.read
      .format(format)
      .load(`${path}/year=2025`, { header: true, inferSchema: true, basePath: path });
    assert.deepEqual(await one.collect(), [{ id: 3, year: 2025, k: '007' }]);
  }
});

test('a filter keeps other partitions from being read', async () => {
  const frame = spark.read
    .schema('id int')
    .json(folderOf({ 'day=2024-01-01/a': '{"id":1}', 'day=2024-01-02/a': 'broken' }));
  assert.deepEqual(await valuesOf(frame.where("day < '2024-01-02'")), [[1, new Date('2024-01-01')]]);
  assert.equal(await frame.where('day IS NULL').count(), 0);
  await assert.rejects(frame.collect(), /broken/);
});

test('the save modes', async () => {
  const path = newPath();
  await spark.range(2).write.parquet(path);
  assert.ok(existsSync(join(path, '_SUCCESS')));
  await assert.rejects(spark.range(1).write.parquet(path), { condition: 'PATH_ALREADY_EXISTS' });
  await spark.range(9).write.mode('ignore').parquet(path);
  await Promise.all(
    [2, 3].map((id) =>
      spark
        .range(id, id + 1)
        .write.mode('append')
        .parquet(path),
    ),
  );
  assert.deepEqual(await idsOf(path), [0, 1, 2, 3]);
  const old = spark.read.parquet(path);
  await old.where('id > 1').write.mode('overwrite').parquet(path);
  assert.deepEqual(await idsOf(path), [2, 3]);
  await assert.rejects(old.collect(), { condition: 'FAILED_READ_FILE.FILE_NOT_EXIST' });
  await spark.range(0).write.mode('overwrite').parquet(path);
  assert.deepEqual(await idsOf(path), []);
  assert.deepEqual(readdirSync(dirname(path)), ['out']);
});

test('a dynamic overwrite keeps the other partitions', async () => {
  const path = newPath();
  const write = (from, to) =>
    spark
      .range(from, to)
      .selectExpr('id', 'id % 2 AS odd')
      .write.partitionBy('odd')
      .mode('overwrite')
      .option('partitionOverwriteMode', 'dynamic')
      .parquet(path);
  await write(0, 4);
  await write(7, 8);
  assert.deepEqual(await idsOf(path), [0, 2, 7]);
});

test('maxRecordsPerFile cuts the rows in order', async () => {
  const path = newPath();
  await spark.range(5).write.csv(path, { maxRecordsPerFile: 2 });
  assert.deepEqual([partsOf(path).length, textOf(path)], [3, '0\n1\n2\n3\n4\n']);
});

test('repartition sets the number of files, and a sort holds inside partition folders', async () => {
  const [dealt, sorted] = [newPath(), newPath()];
  await spark.range(7).repartition(3).write.parquet(dealt);
  assert.deepEqual([partsOf(dealt).length, await idsOf(dealt)], [3, [0, 1, 2, 3, 4, 5, 6]]);
  const shuffled = spark.range(600_000).selectExpr('id % 3 AS k', 'id * 7919 % 1000003 AS v');
  await shuffled.orderBy('v').write.partitionBy('k').parquet(sorted);
  const values = (await valuesOf(spark.read.parquet(`${sorted}/k=1`))).flat();
  assert.ok(values.length === 200_000 && values.every((value, i) => i === 0 || values[i - 1] < value));
});

test('a write that fails or is killed leaves the old data', async () => {
  const path = newPath();
  await spark.range(2).write.parquet(path);
  for (const mode of ['overwrite', 'append']) {
    const failing = spark.range(300_000).selectExpr('1 DIV (id - 299999) AS id');
    await assert.rejects(failing.write.mode(mode).parquet(path), { condition: 'DIVIDE_BY_ZERO' });
    const program = `import { SparkSession } from 'faisca';
      const spark = await SparkSession.builder.master('local[1]').getOrCreate();
      await spark.range(1e10).write.mode('${mode}').parquet(process.argv[1]);`;
    const writer = spawn(process.execPath, ['--input-type=module', '-e', program, path], { stdio: 'inherit' });
    const exited = once(writer, 'exit');
    const begun = () =>
      readdirSync(dirname(path), { recursive: true }).some((name) =>
        new RegExp(`staging-.*-${writer.pid}-.*part-`).test(name),
      );
    while (writer.exitCode === null && !begun()) await setTimeout(10);
    writer.kill('SIGKILL');
    assert.deepEqual(await exited, [null, 'SIGKILL']);
    assert.deepEqual(await idsOf(path), [0, 1]);
  }
  await spark.range(1).write.mode('overwrite').parquet(path);
  assert.deepEqual(readdirSync(dirname(path)), ['out']);
});

test('a commit that stopped half-way counts for nothing', async () => {
  const { id, pending } = newMarks();
  const folder = folderOf({ 'old.txt': 'old', [`part-00000-${id}-c000.txt`]: 'new' });
  writeFileSync(join(folder, pending), '');
  assert.deepEqual(await linesOf(folder), ['old']);
  renameSync(folder, backupOf(folder));
  assert.deepEqual(await linesOf(folder), ['old']);
});

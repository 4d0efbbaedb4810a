import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { SparkSession } from 'faisca';
import { newPath, valuesOf } from '../../test/embedded/files/folder.ts';
import { startAzurite } from '../servers/azurite.ts';
import { startSeaweedfs } from '../servers/seaweedfs.ts';

const [s3, azure] = await Promise.all([startSeaweedfs(), startAzurite()]);
const settings = { ...s3.settings, ...azure.settings };
const sessionWith = (changes = {}) =>
  SparkSession.builder
    .master('local[2]')
    .config({ ...settings, ...changes })
    .create();
const spark = await sessionWith();
after(() => Promise.all([spark.stop(), s3.stop(), azure.stop()]));

const idsOf = async (frame) => (await valuesOf(frame.select('id').orderBy('id'))).flat();
const rows = (from, to) => spark.range(from, to).selectExpr('id', "'a b%+ç' || id % 2 p");

for (const [name, { root, put }] of Object.entries({ S3: s3, Azure: azure })) {
  test(`${name}: files by name, folder and pattern, and their list`, async () => {
    await put('in/a.csv', 'id\n1\n');
    await put('in/b c.csv.gz', gzipSync('id\n2\n'));
    await put('in/_notes', 'no data');
    await put('in/deeper/c.csv', 'id\n3\n');
    await put('inner/d.csv', 'id\n4\n');
    const read = (path, options = {}) =>
      idsOf(spark.read.csv(`${root}/${path}`, { header: true, inferSchema: true, ...options }));
    assert.deepEqual(await read('in/'), [1, 2]);
    assert.deepEqual(await read('in/a.csv'), [1]);
    assert.deepEqual(await read('in*/*.csv'), [1, 4]);
    assert.deepEqual(await read('in', { recursiveFileLookup: true }), [1, 2, 3]);
    await put('in/a.csv', 'id\n5\n');
    assert.deepEqual(await read('in/a.csv'), [5]);
    await assert.rejects(read('nothing'), /PATH_NOT_FOUND/);
    await assert.rejects(read('in/a.csv', { schema: 'id date' }), (error) =>
      error.message.includes(`${root}/in/a.csv, line 2`),
    );
    const listed = await spark.fs.ls(`${root}/in`);
    assert.deepEqual(
      listed.map((file) => [file.name, file.isDir]),
      [
        ['_notes', false],
        ['a.csv', false],
        ['b c.csv.gz', false],
        ['deeper', true],
      ],
    );
    assert.deepEqual([listed[1].path, listed[1].size], [`${root}/in/a.csv`, 5]);
    await assert.rejects(spark.fs.ls(`${root}/nothing`), /PATH_NOT_FOUND/);
  });

  test(`${name}: the save modes of plain files`, async () => {
    const path = `${root}/out`;
    const write = (frame, mode, options = {}) => frame.write.mode(mode).options(options).partitionBy('p').parquet(path);
    await write(rows(0, 2), 'error');
    await assert.rejects(write(rows(2, 4), 'error'), /PATH_ALREADY_EXISTS/);
    await write(rows(2, 4), 'ignore');
    await write(rows(4, 6), 'append');
    await write(rows(7, 8), 'overwrite', { partitionOverwriteMode: 'dynamic' });
    assert.deepEqual(await idsOf(spark.read.parquet(path)), [0, 4, 7]);
    await write(spark.read.parquet(path).where("p = 'a b%+ç0'"), 'overwrite');
    assert.deepEqual(await valuesOf(spark.read.parquet(path).orderBy('id')), [
      [0, 'a b%+ç0'],
      [4, 'a b%+ç0'],
    ]);
  });

  test(`${name}: a Delta table with several writers, a checkpoint and VACUUM`, async () => {
    const path = `${root}/delta`;
    const write = (frame, mode) => frame.write.format('delta').mode(mode).partitionBy('p').save(path);
    await write(rows(100, 102), 'error');
    await write(rows(0, 1), 'overwrite');
    const sessions = await Promise.all(Array.from({ length: 10 }, () => spark.newSession()));
    await Promise.all(sessions.map((session, i) => write(session.sql(`SELECT ${i + 1} id, 'x' p`), 'append')));
    await Promise.all(sessions.map((session) => session.stop()));
    assert.ok((await spark.fs.ls(`${path}/_delta_log`)).some((file) => file.name.endsWith('10.checkpoint.parquet')));
    assert.equal(await spark.sql(`FROM delta.\`${path}\` VERSION AS OF 10 SELECT *`).count(), 10);
    await spark.conf.set('spark.databricks.delta.retentionDurationCheck.enabled', false);
    assert.equal(await spark.sql(`VACUUM '${path}' RETAIN 0 HOURS DRY RUN`).count(), 2);
    await spark.sql(`VACUUM '${path}' RETAIN 0 HOURS`);
    assert.equal(await spark.sql(`VACUUM '${path}' RETAIN 0 HOURS DRY RUN`).count(), 0);
    assert.deepEqual(await idsOf(spark.read.format('delta').load(path)), [...Array(11).keys()]);
  });
}

test('S3: a file of several parts, and a cache that is too small for all files at once', async () => {
  const large = spark.sql("SELECT repeat('x', 1000) || id value FROM range(40000)");
  await large.write.text(`${s3.root}/large`);
  assert.equal(await spark.read.text(`${s3.root}/large`).count(), 40000);
  await spark
    .sql('SELECT id % 3 p, sha2(string(id), 256) text FROM range(3000)')
    .write.partitionBy('p')
    .parquet(`${s3.root}/parts`);
  await using small = await sessionWith({ 'spark.faisca.stores.cacheSize': '100k' });
  const frame = small.read.parquet('s3://lake/parts');
  for (const p of [0, 1, 2, 0]) assert.equal(await frame.where(`p = ${p}`).count(), 1000);
  await assert.rejects(frame.count(), /Raise spark\.faisca\.stores\.cacheSize/);
});

test('SAS tokens grant what they say, and no error shows a secret', async () => {
  const denied = (secret) => (error) =>
    /access was denied/.test(error.message) && !inspect(error, { depth: 9 }).includes(secret);
  const path = 'wasbs://lake@faisca.blob.core.windows.net/signed';
  await using writer = await sessionWith({
    'fs.azure.sas.lake.faisca.blob.core.windows.net': await azure.sasToken('racwdl'),
  });
  await writer.range(2).write.json(path);
  await using reader = await sessionWith({
    'spark.hadoop.fs.azure.account.auth.type': 'SAS',
    'spark.hadoop.fs.azure.sas.fixed.token': await azure.sasToken('rl'),
    'spark.hadoop.fs.s3a.bucket.lake.secret.key': 'not-the-secret',
  });
  assert.deepEqual(await idsOf(reader.read.json(`${azure.root}/signed`)), [0, 1]);
  await assert.rejects(reader.range(1).write.mode('overwrite').json(path), denied('sig='));
  await assert.rejects(reader.fs.ls(s3.root), denied('not-the-secret'));
  await assert.rejects(spark.read.csv('s3a://key:hidden@lake/x').count(), (error) => !error.message.includes('hidden'));
  await assert.rejects(spark.read.csv('s3a://no-such-bucket/x').count(), /PATH_NOT_FOUND/);
});

for (const [format, mode, root] of [
  ['delta', 'overwrite', dirname(newPath())],
  ['delta', 'append', s3.root],
  ['parquet', 'overwrite', s3.root],
  ['parquet', 'append', azure.root],
]) {
  test(`a killed ${mode} of ${format} in ${root.startsWith('/') ? 'a folder' : root} leaves only whole writes`, async () => {
    const path = `${root}/killed-${format}-${mode}`;
    const program = fileURLToPath(new URL('fixtures/writer.js', import.meta.url));
    for (const share of [0.5, 0.8]) {
      const env = { ...process.env, TMPDIR: dirname(newPath()) };
      const writer = spawn(process.execPath, [program, JSON.stringify({ settings, format, mode, path })], {
        env,
        stdio: ['ignore', 'pipe', 2],
      });
      const lines = createInterface(writer.stdout)[Symbol.asyncIterator]();
      await lines.next();
      const start = performance.now();
      assert.equal((await lines.next()).value, 'written');
      await setTimeout((performance.now() - start) * share);
      writer.kill('SIGKILL');
      await once(writer, 'close');
      // Requests that were on their way may still arrive.
      await setTimeout(300);
      const counts = await valuesOf(spark.read.format(format).load(path).groupBy('generation').count().select('count'));
      assert.deepEqual(counts.flat(), Array(mode === 'overwrite' ? 1 : Math.max(2, counts.length)).fill(60));
    }
  });
}

import assert from 'node:assert/strict';
import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { newPath, valuesOf } from '../../embedded/files/folder.ts';
import { actionsOf, commit, commitPath, idsOf, read, spark, tableOf, write } from './tables.ts';

test('every type comes back, as data and as a partition value', async () => {
  const flat = `true b, 1Y y, 2S s, 3 i, 9223372036854775807 l, 1.1F f, 1e-7 d, 12345678901234567890.0123456789 n,
    'a/b=c %20 ç?#' t, DATE '0001-02-03' day, TIMESTAMP '2024-01-31 12:00:00.000001' at, TIMESTAMP_NTZ '2024-01-31 01:02:03' clock`;
  const rows = spark.sql(
    `SELECT ${flat}, CAST(NULL AS int) nothing, X'00ff' bytes, array(named_struct('k', map('a', 1))) nested`,
  );
  for (const partitionBy of [[], (await rows.columns()).slice(0, -2)]) {
    const path = await tableOf(rows, partitionBy);
    assert.deepEqual(await read(path).collect(), await rows.collect());
    assert.deepEqual(actionsOf(path, 0, 'protocol')[0].readerFeatures, ['timestampNtz']);
  }
});

test('a view follows the table, and time travel does not', async () => {
  const path = await tableOf('SELECT 1 id');
  await read(path).createOrReplaceTempView('live');
  assert.deepEqual(await idsOf(spark.table('live')), [1]);
  await assert.rejects(spark.sql('SELECT * FROM live VERSION AS OF 0').count(), /TIME_TRAVEL/);
  assert.deepEqual(await valuesOf(spark.sql(`DESCRIBE delta.\`${path}\``)), [['id', 'int', null]]);
  await write('SELECT 2 id', path);
  await write('SELECT 3 id', path, 'overwrite', { userMetadata: 'nightly' });
  for (const version of [0, 1, 2]) utimesSync(commitPath(path, version), 0, 86400 * (version + 1));
  assert.deepEqual(await idsOf(spark.table('live')), [3]);
  assert.deepEqual(await idsOf(spark.sql(`SELECT * FROM delta.\`${path}\` VERSION AS OF 1`)), [1, 2]);
  assert.deepEqual(await idsOf(spark.sql(`SELECT * FROM delta.\`${path}\` TIMESTAMP AS OF '1970-01-02 12:00'`)), [1]);
  await assert.rejects(read(path, { versionAsOf: 3 }).count(), /no version 3\. It has 0 to 2/);
  await assert.rejects(read(path, { versionAsOf: -1 }).count(), /DELTA_VERSION_NOT_FOUND/);
  await assert.rejects(read(path, { timestampAsOf: '1970-01-01' }).count(), /EARLIER_THAN_COMMIT/);
  await assert.rejects(read(path, { timestampAsOf: '1971-01-01' }).count(), /GREATER_THAN_COMMIT/);
  const history = spark.sql(`DESCRIBE HISTORY '${path}' LIMIT 2`);
  assert.deepEqual(await valuesOf(history.selectExpr('version', 'operationParameters.mode', 'userMetadata')), [
    [2, 'Overwrite', 'nightly'],
    [1, 'Append', null],
  ]);
  await write("SELECT 'x' id", path, 'overwrite', { overwriteSchema: true });
  await assert.rejects(spark.table('live').count(), /DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS/);
});

test('a checkpoint stands in for the commits before it', async () => {
  const path = await tableOf("SELECT 0 id, 'a' p", ['p']);
  for (let id = 1; id <= 11; id++)
    await write(`SELECT ${id} id, 'a' p`, path, id === 8 ? 'overwrite' : 'append', {
      txnAppId: `app${id}`,
      txnVersion: 1,
    });
  for (let version = 0; version <= 11; version++) utimesSync(commitPath(path, version), 0, 0);
  for (let version = 0; version < 10; version++) rmSync(commitPath(path, version));
  assert.deepEqual(await idsOf(read(path).where("p = 'a'")), [8, 9, 10, 11]);
  await write("SELECT 99 id, 'a' p", path, 'append', { txnAppId: 'app3', txnVersion: 1 });
  assert.equal(await read(path).count(), 4);
  await assert.rejects(read(path, { versionAsOf: 9 }).count(), /It has 10 to 11/);
});

test('files that a filter rules out are not opened', async () => {
  const path = await tableOf("SELECT 1 id, 'a' name, DATE '2024-01-01' day, 1.5 price, 'x' p", ['p']);
  await write("SELECT 2 id, 'b' name, DATE '2024-02-01' day, 2.5 price, 'y' p", path);
  rmSync(join(path, actionsOf(path, 0, 'add')[0].path));
  for (const filter of ['id > 1', 'id IN (2, 3)', "name = 'b'", "day >= DATE '2024-01-02'", 'price = 2.5', "p = 'y'"])
    assert.deepEqual(await idsOf(read(path).where(filter)), [2], filter);
  await assert.rejects(read(path).count(), /is missing/);
});

test('skipping files never changes an answer', async () => {
  const long = 'x'.repeat(40);
  const choices = {
    l: ['-1L', '9007199254740992L', '9007199254740993L', 'CAST(NULL AS bigint)'],
    s: ["''", `'${long}a'`, `'${long}😀'`, `'${'é'.repeat(300)}'`, "'\\uFFFF'", "'😀'", 'CAST(NULL AS string)'],
    t: ["TIMESTAMP '2024-01-01 00:00:00.000999'", "TIMESTAMP '2024-01-01'", "TIMESTAMP '1969-12-31 23:59:59.9995'"],
    day: ["DATE '2024-01-01'", "DATE '-0002-11-27'", "DATE '+12345-01-01'"],
    d: ['1D', "double('NaN')", '-0D'],
  };
  const row = fc.tuple(...Object.values(choices).map((values) => fc.constantFrom(...values)));
  const rows = fc.sample(row, { seed: 6, numRuns: 12 }).map((values, id) => `(${id}, ${id >> 1}, ${values})`);
  const source = spark.sql(`SELECT * FROM VALUES ${rows} AS t(id, p, ${Object.keys(choices)})`);
  const table = read(await tableOf(source, ['p']));
  const filter = fc
    .constantFrom(...Object.entries(choices))
    .chain(([name, values]) =>
      fc.tuple(fc.constant(name), fc.constantFrom('=', '!=', '<', '<=', '>', '>=', '<=>'), fc.constantFrom(...values)),
    )
    .map((parts) => parts.join(' '));
  const agrees = async (text) => assert.deepEqual(await idsOf(table.where(text)), await idsOf(source.where(text)));
  await fc.assert(fc.asyncProperty(filter, agrees), { seed: 6, numRuns: 40 });
});

test('a date before the year 1 is not skipped', async () => {
  assert.equal(
    await read(await tableOf("SELECT DATE '-0002-11-27' day"))
      .where("day < DATE '0001-01-01'")
      .count(),
    1,
  );
});

test('what cannot be read is named', async () => {
  await assert.rejects(read(newPath()).count(), /DELTA_MISSING_DELTA_TABLE/);
  await assert.rejects(spark.sql('SELECT * FROM parquet.`sales` VERSION AS OF 1').count(), /TIME_TRAVEL/);
  const path = await tableOf('SELECT 1 id');
  const protocol = { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: [], writerFeatures: ['rowTracking'] };
  commit(path, 1, { protocol });
  assert.equal(await read(path).count(), 1);
  await assert.rejects(write('SELECT 2 id', path), /FEATURES_FOR_WRITE.*rowTracking/);
  commit(path, 2, { protocol: { ...protocol, readerFeatures: ['catalogManaged'] } });
  await assert.rejects(read(path).count(), /FEATURES_FOR_READ.*catalogManaged/);
  writeFileSync(commitPath(path, 2), '{"add":');
  await assert.rejects(read(path).count(), /00002\.json has no valid JSON in line 1/);
  rmSync(commitPath(path, 1));
  await assert.rejects(read(path).count(), /00001\.json is missing/);
});

test('an inline deletion vector hides rows of its own file alone', async () => {
  const path = await tableOf('SELECT id, id file_row_number, 0 file_index FROM range(4)');
  await write('SELECT id, id file_row_number, 0 file_index FROM range(4, 8)', path);
  // The magic number, one bucket and its key, a bitmap of one container with two values, and those: 1 and 3.
  const words = [1681511377, 1, 0, 0, 12346, 1, 1 << 16, 16, 1 + (3 << 16)];
  const bytes = Buffer.from(Uint32Array.from(words).buffer);
  const digits = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';
  const z85 = words.flatMap((_, i) =>
    [4, 3, 2, 1, 0].map((power) => digits[Math.floor(bytes.readUInt32BE(i * 4) / 85 ** power) % 85]),
  );
  const deletionVector = { storageType: 'i', pathOrInlineDv: z85.join(''), sizeInBytes: bytes.length, cardinality: 2 };
  const [add] = actionsOf(path, 1, 'add');
  commit(path, 2, { add: { ...add, deletionVector } }, { remove: add });
  assert.deepEqual(await idsOf(read(path)), [0, 1, 2, 3, 4, 6]);
  assert.equal(await read(path).count(), 6);
  commit(path, 3, { add: { ...add, deletionVector: { ...deletionVector, offset: 0, cardinality: 3 } } });
  await assert.rejects(read(path).count(), /deletion vector that is damaged/);
});

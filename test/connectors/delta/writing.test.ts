import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderOf, newPath, partsOf, valuesOf } from '../../embedded/files/folder.ts';
import { actionsOf, commit, configure, idsOf, read, spark, tableOf, write } from './tables.ts';

const days = (...pairs) => `SELECT * FROM VALUES ${pairs.map((pair) => `(${pair})`)} AS t(id, day)`;

test('the modes, and a write that reads its own table', async () => {
  const path = await tableOf('SELECT 1 id');
  await assert.rejects(write('SELECT 2 id', path, 'error'), /DELTA_PATH_EXISTS/);
  await write('SELECT 2 id', path, 'ignore');
  await assert.rejects(write('SELECT 2 id', folderOf({ 'notes.txt': '' })), /other files, such as notes.txt/);
  await write(read(path).selectExpr('id + 10 id'), path, 'overwrite');
  await spark.sql(`INSERT INTO delta.\`${path}\` VALUES (12)`);
  await assert.rejects(write('SELECT CAST(1 / id AS int) id FROM range(2)', path, 'overwrite'), /DIVIDE_BY_ZERO/);
  assert.deepEqual(await idsOf(read(path)), [11, 12]);
  await write('SELECT 1 id WHERE false', path, 'overwrite');
  assert.deepEqual(await idsOf(read(path)), []);
  assert.deepEqual(
    readdirSync(path).filter((name) => !name.startsWith('part-')),
    ['_delta_log'],
  );
});

test('columns go by name, and new ones need mergeSchema', async () => {
  const path = await tableOf("SELECT 1L id, array(named_struct('a', 1, 'b', 'x')) items");
  await write("SELECT array(named_struct('B', 'y')) ITEMS, 2 id", path);
  await assert.rejects(write('SELECT 3 id, 1 extra', path), /no column `extra`.*mergeSchema/);
  await assert.rejects(write("SELECT '3' id", path), /DELTA_FAILED_TO_MERGE_FIELDS/);
  await assert.rejects(write('SELECT 3 id', path, 'append', {}, ['id']), /is partitioned by \(\)/);
  await assert.rejects(write('SELECT 1 `a b`', newPath()), /INVALID_CHARACTERS/);
  await write("SELECT 3 id, array(named_struct('c', true)) items, 1 extra", path, 'append', { mergeSchema: true });
  assert.deepEqual(await valuesOf(read(path).orderBy('id')), [
    [1, [{ a: 1, b: 'x', c: null }], null],
    [2, [{ a: null, b: 'y', c: null }], null],
    [3, [{ a: null, b: null, c: true }], 1],
  ]);
});

test('a load can be run again, with replaceWhere or by partition', async () => {
  for (const [partitionBy, options] of [
    [['day'], { replaceWhere: 'day = 2' }],
    [[], { replaceWhere: 'day = 2' }],
    [['day'], { replaceWhere: 'day = 2 AND id > 0' }],
    [['day'], { partitionOverwriteMode: 'dynamic' }],
  ]) {
    const path = await tableOf(days('1, 1', '2, 2', '3, NULL'), partitionBy);
    for (const _ of [1, 2]) await write(days('4, 2', '5, 2'), path, 'overwrite', options);
    assert.deepEqual(await idsOf(read(path)), [1, 3, 4, 5]);
    if (options.replaceWhere)
      await assert.rejects(write(days('6, 1'), path, 'overwrite', options), /REPLACE_WHERE_MISMATCH/);
  }
});

test("the table's constraints hold", async () => {
  const path = await tableOf("SELECT 1 id, array('a') tags");
  configure(path, 1, { 'delta.constraints.positive': 'id > 0', 'delta.appendOnly': 'true' });
  await assert.rejects(write('SELECT 0 id', path), /breaks the constraint positive \(id > 0\)/);
  await assert.rejects(write('SELECT 2 id', path, 'overwrite'), /APPEND_ONLY/);
  const [metaData] = actionsOf(path, 0, 'metaData');
  commit(path, 2, {
    metaData: { ...metaData, schemaString: metaData.schemaString.replace('true', 'false').replace('true', 'false') },
  });
  await assert.rejects(write("SELECT array('a') tags", path), /null in `id`/);
  await assert.rejects(write("SELECT 2 id, array('a', NULL) tags", path), /null in `tags`/);
  await write('SELECT 2 id', path);
  assert.equal(partsOf(path).length, 2);
});

test('appends at the same time all land, and of clashing overwrites none is mixed with another', async () => {
  const path = await tableOf(days('0, 0'), ['day']);
  const sessions = await Promise.all([1, 2, 3, 4].map(() => spark.newSession()));
  const together = (mode, options, day) =>
    Promise.allSettled(
      sessions.map((session, i) => write(session.sql(days(`${i + 1}, ${day(i)}`)), path, mode, options)),
    );
  const failures = (results) => results.flatMap(({ reason }) => reason?.condition ?? []);
  assert.deepEqual(failures(await together('append', {}, () => 0)), []);
  assert.deepEqual(await idsOf(read(path)), [0, 1, 2, 3, 4]);
  assert.deepEqual(failures(await together('overwrite', { partitionOverwriteMode: 'dynamic' }, (i) => i)), []);
  assert.deepEqual(await idsOf(read(path)), [1, 2, 3, 4]);
  const lost = failures(await together('overwrite', { replaceWhere: 'day = 9' }, () => 9));
  assert.match(String(lost), /^(DELTA_CONCURRENT_\w+,?){1,3}$/);
  assert.equal(await read(path).where('day = 9').count(), 1);
  assert.equal(partsOf(join(path, 'day=9')).length, 4 - lost.length);
  await Promise.all(sessions.map((session) => session.stop()));
});

test('VACUUM removes only what no recent version needs', async () => {
  const path = await tableOf("SELECT 1 id, 'a b%' p UNION ALL SELECT 2, 'c'", ['p']);
  await write("SELECT 3 id, 'c' p", path, 'overwrite', { partitionOverwriteMode: 'dynamic' });
  await write('SELECT 9 id', join(path, 'inner'));
  mkdirSync(join(path, '_staging-killed'));
  writeFileSync(join(path, '_staging-killed', 'part-0'), '');
  await spark.sql(`VACUUM '${path}'`);
  await assert.rejects(spark.sql(`VACUUM '${path}' RETAIN 0 HOURS`).collect(), /RETENTION_PERIOD_TOO_SHORT/);
  await spark.conf.set('spark.databricks.delta.retentionDurationCheck.enabled', false);
  assert.equal(await spark.sql(`VACUUM delta.\`${path}\` RETAIN 0 HOURS DRY RUN`).count(), 2);
  assert.deepEqual(await idsOf(read(path, { versionAsOf: 0 })), [1, 2]);
  await spark.sql(`VACUUM delta.\`${path}\` RETAIN 0 HOURS`);
  assert.deepEqual(await idsOf(read(path)), [1, 3]);
  assert.deepEqual(await idsOf(read(join(path, 'inner'))), [9]);
  assert.ok(!existsSync(join(path, '_staging-killed', 'part-0')));
  await assert.rejects(read(path, { versionAsOf: 0 }).count(), /VACUUM may have removed it/);
});

test('a table of the catalog', async () => {
  await spark.sql('CREATE TABLE events (day int, id int) USING delta PARTITIONED BY (day)');
  await spark.sql('INSERT INTO events VALUES (7, 1)');
  await spark.sql('SELECT 2 id, 8 day').write.mode('append').saveAsTable('events');
  assert.deepEqual(await valuesOf(spark.table('events').orderBy('id')), [
    [7, 1],
    [8, 2],
  ]);
  assert.deepEqual(await idsOf(spark.sql('SELECT * FROM events VERSION AS OF 1')), [1]);
  await spark.sql("CREATE OR REPLACE TABLE events USING delta AS SELECT 'x' id");
  assert.equal(await spark.sql('DESCRIBE HISTORY events').count(), 4);
  await spark.sql(`CREATE TABLE outside (id int) USING delta LOCATION '${newPath()}'`);
  await spark.sql('INSERT INTO outside VALUES (5)');
  assert.deepEqual(await idsOf(spark.table('outside')), [5]);
  await assert.rejects(spark.sql('ALTER TABLE outside ADD COLUMNS (x int)').collect(), /NOT_IMPLEMENTED/);
  await assert.rejects(
    spark.sql("ALTER TABLE outside SET TBLPROPERTIES ('delta.appendOnly' = true)").collect(),
    /NOT_IMPLEMENTED/,
  );
});

import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CACHE, sparkPython } from '../../scripts/python-env.js';
import { actionsOf, commitPath, read, spark, tableOf, write } from '../../test/connectors/delta/tables.ts';
import { newPath, valuesOf } from '../../test/embedded/files/folder.ts';
import { startPeer } from './peer.ts';

const ask = startPeer(sparkPython(), 'spark', 'io.delta:delta-spark_4.1_2.13:4.3.1', join(CACHE, 'ivy'));

const named = (path) => `delta.\`${path}\``;

/** Both give the same rows, of which there are some. */
async function agree(query) {
  const asText = `SELECT to_json(struct(*)) FROM (${query}) ORDER BY 1`;
  const rows = await valuesOf(spark.sql(asText));
  assert.deepEqual(rows, await ask(asText));
  assert.ok(rows.length > 0);
}

const TYPES = `SELECT id, id = 1 b, 1Y y, 9223372036854775807 l, 1.1F f, 12345678901234567890.0123456789 n,
  nullif('a/b=c %20+?#' || id, 'a/b=c %20+?#0') t, DATE '2024-02-29' day, TIMESTAMP '2024-01-31 12:00:00.000001' at,
  TIMESTAMP '2024-01-31 12:00:00.000999' since, TIMESTAMP_NTZ '2024-01-31 01:02:03.000004' clock, X'00ff' bytes,
  array(named_struct('k', map('a', id))) nested, repeat('x', 40) || id long FROM range(2)`;

test('Spark reads our tables, from our checkpoint, and we read what it then does to them', async () => {
  const path = await tableOf(TYPES, ['b', 't', 'day', 'at']);
  for (let version = 1; version <= 10; version++) await write(TYPES, path, 'overwrite', { replaceWhere: 'id < 2' });
  for (let version = 0; version < 10; version++) rmSync(commitPath(path, version));
  await agree(`SELECT *, unix_micros(at), CAST(clock AS string) FROM ${named(path)}`);
  await agree(
    `SELECT id FROM ${named(path)} WHERE since > TIMESTAMP '2024-01-31 12:00:00.0005' AND long = repeat('x', 40) || 1 AND f > 1`,
  );
  await ask(`INSERT INTO ${named(path)} ${TYPES}`);
  await agree(`SELECT *, unix_micros(at), unix_micros(since) FROM ${named(path)}`);
  await agree(`SELECT count(*) FROM ${named(path)} VERSION AS OF 10`);
  assert.equal((await ask(`DESCRIBE HISTORY ${named(path)}`))[1][4], 'WRITE');
});

test('deletion vectors, V2 checkpoints and in-commit timestamps', async () => {
  const path = newPath();
  await ask(`CREATE TABLE ${named(path)} USING delta TBLPROPERTIES (delta.enableDeletionVectors = true,
    delta.checkpointPolicy = 'v2', delta.checkpointInterval = 2, delta.enableInCommitTimestamps = true)
    AS SELECT id, id % 5 rest FROM range(0, 400000, 1, 2)`);
  // A bitmap has a container of its own kind for dense rows, for a run and for a few.
  await ask(
    `DELETE FROM ${named(path)} WHERE (id < 60000 AND rest = 1) OR id BETWEEN 70000 AND 140000 OR id IN (199999, 200007)`,
  );
  await ask(`DELETE FROM ${named(path)} WHERE id = 300000`);
  assert.equal(actionsOf(path, 2, 'add')[0].deletionVector.cardinality, 2);
  assert.ok(readdirSync(join(path, '_delta_log', '_sidecars')).length > 0);
  const digest = `SELECT count(*), sum(id), sum(id * rest) FROM ${named(path)}`;
  await agree(digest);
  await agree(`${digest} WHERE id BETWEEN 199990 AND 200010`);
  assert.deepEqual(await valuesOf(read(path).select('id').limit(3)), [[0], [2], [3]]);
  const [, [, secondCommit]] = await ask(`DESCRIBE HISTORY ${named(path)}`);
  assert.equal((await read(path, { timestampAsOf: secondCommit }).count()) - (await read(path).count()), 1);
  await write('SELECT 5L id, 9L rest', path, 'overwrite', { replaceWhere: 'id < 100' });
  await write('SELECT -1L id, 1L rest', path);
  await spark.conf.set('spark.databricks.delta.retentionDurationCheck.enabled', false);
  await spark.sql(`VACUUM ${named(path)} RETAIN 0 HOURS`);
  await agree(digest);
});

for (const mode of ['name', 'id']) {
  test(`column mapping by ${mode}, and a widened type`, async () => {
    const path = newPath();
    const table = named(path);
    await ask(`CREATE TABLE ${table} USING delta PARTITIONED BY (\`a part\`)
      TBLPROPERTIES (delta.columnMapping.mode = '${mode}', delta.enableTypeWidening = true)
      AS SELECT 1 id, 'p' \`a part\`, named_struct('x y', 1, 'list', array(named_struct('z', 2))) s, 'old' gone`);
    await ask(`ALTER TABLE ${table} RENAME COLUMN s.\`x y\` TO x`);
    await ask(`ALTER TABLE ${table} DROP COLUMN gone`);
    await ask(`ALTER TABLE ${table} ADD COLUMN gone string`);
    await ask(`ALTER TABLE ${table} ALTER COLUMN id TYPE bigint`);
    await agree(`SELECT * FROM ${table} WHERE id = 1 AND \`a part\` = 'p'`);
    await assert.rejects(write('SELECT 2L id', path), /FEATURES_FOR_WRITE.*columnMapping/);
  });
}

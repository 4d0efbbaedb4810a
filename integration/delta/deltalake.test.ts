import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { pythonWith } from '../../scripts/python-env.js';
import { commitPath, idsOf, read, spark, tableOf, write } from '../../test/connectors/delta/tables.ts';
import { newPath, valuesOf } from '../../test/embedded/files/folder.ts';
import { startPeer } from './peer.ts';

const ask = startPeer(pythonWith('deltalake', ['deltalake==1.8.0', 'pyarrow']), 'deltalake');

const rowsOf = (path, filters = 'None') =>
  ask(`sorted(list(row.values()) for row in DeltaTable('${path}').to_pyarrow_table(filters=${filters}).to_pylist())`);

test('deltalake reads our tables, from our checkpoint and by our statistics', async () => {
  const row = (id) => `SELECT ${id}L id, 'a/b ç%' p, DATE '2024-02-29' day, TIMESTAMP '2024-01-31 12:00:00.000001' at,
    1.25 price, 0.5D ratio, named_struct('tags', array('x')) s`;
  const path = await tableOf(row(0), ['p', 'day']);
  for (let id = 1; id <= 11; id++) await write(row(id), path, id === 9 ? 'overwrite' : 'append');
  for (let version = 0; version < 10; version++) rmSync(commitPath(path, version));
  const expected = (id) => [
    id,
    'a/b ç%',
    '2024-02-29',
    '2024-01-31 12:00:00.000001+00:00',
    '1.25',
    0.5,
    { tags: ['x'] },
  ];
  assert.deepEqual(await rowsOf(path), [9, 10, 11].map(expected));
  assert.deepEqual(await rowsOf(path, "[('id', '=', 10), ('ratio', '>', 0.1)]"), [expected(10)]);
});

test("we read deltalake's tables, after a delete and from its checkpoint", async () => {
  const path = newPath();
  const columns =
    "{'id': [1, 2, 3], 'p': ['a b/ç%', None, 'c'], 'x': [1.5, float('nan'), None], 's': [{'k': [1]}, None, None]}";
  await ask(`write_deltalake('${path}', table(${columns}), partition_by=['p'])`);
  await ask(`DeltaTable('${path}').delete('id = 3')`);
  assert.deepEqual(await idsOf(read(path, { versionAsOf: 0 })), [1, 2, 3]);
  await ask(`DeltaTable('${path}').create_checkpoint()`);
  rmSync(commitPath(path, 0));
  assert.deepEqual(await valuesOf(read(path).where('x > 1').orderBy('id')), [
    [1, 'a b/ç%', 1.5, { k: [1] }],
    [2, null, Number.NaN, null],
  ]);
  await ask(`DeltaTable('${path}').alter.add_constraint({'small': 'id < 10'})`);
  await assert.rejects(write('SELECT 10 id', path), /constraint small/);
  await write("SELECT 4 id, 'a b/ç%' p", path, 'overwrite', { partitionOverwriteMode: 'dynamic' });
  assert.deepEqual(await ask(`sorted(DeltaTable('${path}').to_pyarrow_table()['id'].to_pylist())`), [2, 4]);
  assert.deepEqual(await valuesOf(spark.sql(`DESCRIBE HISTORY '${path}' LIMIT 2`).select('operation')), [
    ['WRITE'],
    ['ADD CONSTRAINT'],
  ]);
});

test('both append to one table at the same time', async () => {
  const path = await tableOf('SELECT 0L id');
  const theirs = ask(`[write_deltalake('${path}', table({'id': [i]}), mode='append') for i in range(1, 13)]`);
  for (let id = 13; id < 25; id++) await write(`SELECT ${id} id`, path);
  await theirs;
  const all = [...Array(25).keys()];
  assert.deepEqual(await idsOf(read(path)), all);
  assert.deepEqual((await rowsOf(path)).flat(), all);
});

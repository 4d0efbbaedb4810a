import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { spark } from '../session.ts';

const { catalog } = spark;
const folder = mkdtempSync(join(tmpdir(), 'faisca-catalog-'));
after(() => rmSync(folder, { recursive: true, force: true }));

test('the catalog tells of databases, tables and columns', async () => {
  await spark.sql(`CREATE DATABASE library COMMENT 'books' LOCATION '${folder}'`);
  try {
    await catalog.setCurrentDatabase('library');
    assert.deepEqual([await catalog.currentCatalog(), await catalog.currentDatabase()], ['spark_catalog', 'library']);
    assert.deepEqual(await catalog.listDatabases('lib*|none'), [
      { name: 'library', catalog: 'spark_catalog', description: 'books', locationUri: `file:${folder}` },
    ]);
    await spark.sql(
      "CREATE TABLE books (year int, title string COMMENT 'as printed') USING parquet PARTITIONED BY (year)",
    );
    const loans = await catalog.createTable('loans', { schema: 'id bigint', description: "who's got what" });
    assert.equal(await loans.count(), 0);
    assert.deepEqual(await catalog.listTables('library', 'l*'), [
      {
        name: 'loans',
        catalog: 'spark_catalog',
        namespace: ['library'],
        description: "who's got what",
        tableType: 'MANAGED',
        isTemporary: false,
      },
    ]);
    assert.deepEqual(await catalog.listColumns('books'), [
      { name: 'title', description: 'as printed', dataType: 'string', nullable: true, isPartition: false },
      { name: 'year', description: null, dataType: 'int', nullable: true, isPartition: true },
    ]);
    const asked = [
      catalog.tableExists('books', 'library'),
      catalog.tableExists('nowhere.books'),
      catalog.databaseExists('nowhere'),
    ];
    assert.deepEqual(await Promise.all(asked), [true, false, false]);
    assert.equal(await catalog.dropTempView('books'), false);
  } finally {
    await catalog.setCurrentDatabase('default');
    await spark.sql('DROP DATABASE library CASCADE');
  }
});

test('temporary views are found, cached and dropped in call order', async () => {
  spark.range(3).createTempView('three');
  spark.range(4).createGlobalTempView('four');
  assert.equal((await catalog.getTable('three')).tableType, 'TEMPORARY');
  assert.deepEqual((await catalog.getTable('global_temp.four')).namespace, ['global_temp']);
  await catalog.cacheTable('three');
  assert.equal(await catalog.isCached('three'), true);
  await catalog.uncacheTable('three');
  assert.equal(await catalog.isCached('three'), false);
  const dropped = [catalog.dropTempView('three'), catalog.dropTempView('three'), catalog.dropGlobalTempView('four')];
  assert.deepEqual(await Promise.all(dropped), [true, false, true]);
});

test('functions are listed', async () => {
  assert.deepEqual(await catalog.listFunctions(undefined, 'to_js*'), [{ name: 'to_json' }]);
  assert.deepEqual([await catalog.functionExists('ABS'), await catalog.functionExists('ab*')], [true, false]);
});

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { SparkSession } from 'faisca';
import fc from 'fast-check';

const folder = mkdtempSync(join(tmpdir(), 'faisca-catalog-'));
const warehouse = join(folder, 'warehouse');
const start = () => SparkSession.builder.master('local[1]').config('spark.sql.warehouse.dir', warehouse).create();
const spark = await start();
after(async () => {
  await spark.stop();
  rmSync(folder, { recursive: true });
});

/** Runs the statements, and gives the rows of the last. */
async function sql(script: string, session = spark) {
  let rows: object[] = [];
  for (const statement of script.split(';')) rows = await session.sql(statement).collect();
  return rows.map(Object.values);
}
const fails = (script: string, condition: string) => assert.rejects(sql(script), { condition }, script);

test('databases, tables and views outlive the engine', async () => {
  await sql(`CREATE DATABASE shop COMMENT 'sales'; USE shop; CREATE TABLE items AS SELECT 1 AS id, 'pen' AS name;
    CREATE VIEW names (label COMMENT 'upper') AS SELECT upper(name) FROM items; USE default`);
  await using other = await start();
  assert.deepEqual(await sql('SELECT * FROM shop.names', other), [['PEN']]);
  assert.deepEqual(await sql('SELECT spark_catalog.shop.items.id FROM Shop.Items', other), [[1]]);
  assert.deepEqual(await sql('SHOW TABLES IN shop', other), [
    ['shop', 'items', false],
    ['shop', 'names', false],
  ]);
  assert.deepEqual(await sql('DESCRIBE shop.names', other), [['label', 'string', 'upper']]);
  await fails('DROP DATABASE shop', 'SCHEMA_NOT_EMPTY');
  await sql('DROP DATABASE shop CASCADE');
  assert.equal(existsSync(join(warehouse, 'shop.db')), false);
  assert.deepEqual(await sql('SHOW DATABASES', other), [['default']]);
});

test('INSERT follows the rules of store assignment', async () => {
  await sql(`CREATE TABLE typed (n int, code varchar(3) DEFAULT 'z', s struct<a: int, b: string>);
    INSERT INTO typed VALUES (1.9, 'ab    ', (1, 2)); INSERT INTO typed (code, n) VALUES (DEFAULT, 2L);
    INSERT INTO typed BY NAME SELECT named_struct('b', 'x', 'a', 7) AS s, 3 AS n`);
  const rows = [
    [1, 'ab ', { a: 1, b: '2' }],
    [2, 'z', null],
    [3, 'z', { a: 7, b: 'x' }],
  ];
  assert.deepEqual(await sql('TABLE typed ORDER BY n'), rows);
  await fails("INSERT INTO typed (n) VALUES ('1')", 'INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST');
  await fails('INSERT INTO typed VALUES (1)', 'INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS');
  await fails('INSERT INTO typed (m) VALUES (1)', 'UNRESOLVED_COLUMN.WITH_SUGGESTION');
  await fails("INSERT OVERWRITE typed (code) VALUES ('abcd')", 'EXCEED_LIMIT_LENGTH');
  await fails('SET spark.sql.ansi.enabled=false; INSERT OVERWRITE typed (n) VALUES (3000000000)', 'CAST_OVERFLOW');
  assert.deepEqual(await sql('RESET spark.sql.ansi.enabled; TABLE typed ORDER BY n'), rows);
});

test('partitions are overwritten, listed and dropped', async () => {
  await sql(`CREATE TABLE sales (y int, city string, n int) PARTITIONED BY (y, city);
    INSERT INTO sales VALUES (1, 2020, 'a/b'), (2, 2020, NULL), (3, 2021, 'c');
    INSERT OVERWRITE sales PARTITION (y = '2020', city = 'a/b') VALUES (10)`);
  assert.deepEqual(await sql('TABLE sales ORDER BY n'), [
    [2, 2020, null],
    [3, 2021, 'c'],
    [10, 2020, 'a/b'],
  ]);
  assert.deepEqual(await sql('SHOW PARTITIONS sales PARTITION (y = 2020)'), [
    ['y=2020/city=__HIVE_DEFAULT_PARTITION__'],
    ['y=2020/city=a%2Fb'],
  ]);
  await sql("INSERT OVERWRITE sales PARTITION (y = 2020, city) VALUES (4, '007')");
  assert.deepEqual(await sql('TABLE sales ORDER BY n'), [
    [3, 2021, 'c'],
    [4, 2020, '007'],
  ]);
  await sql("SET spark.sql.sources.partitionOverwriteMode=dynamic; INSERT OVERWRITE sales VALUES (5, 2021, 'c')");
  assert.deepEqual(await sql('SELECT n FROM sales ORDER BY n'), [[4], [5]]);
  assert.deepEqual(await sql('ALTER TABLE sales DROP PARTITION (y = 2021); SELECT n FROM sales'), [[4]]);
  await fails('ALTER TABLE sales DROP PARTITION (y = 1999)', 'PARTITIONS_NOT_FOUND');
  assert.deepEqual(await sql('TRUNCATE TABLE sales; RESET; TABLE sales'), []);
});

test('a table holds what any series of writes leaves', async () => {
  await sql('CREATE TABLE model (n int, p string) PARTITIONED BY (p)');
  const step = fc.record({ overwrite: fc.boolean(), p: fc.constantFrom('a', 'A b', '../x', '%41', '*', 'é=') });
  let expected: [number, string][] = [];
  for (const [n, { overwrite, p }] of fc.sample(step, { seed: 3, numRuns: 14 }).entries()) {
    await spark.sql(`INSERT ${overwrite ? 'OVERWRITE' : 'INTO'} model PARTITION (p = ?) VALUES (?)`, [p, n]);
    expected = [...expected.filter((row) => !overwrite || row[1] !== p), [n, p]];
    assert.deepEqual(await sql('TABLE model ORDER BY n'), expected);
  }
});

test('saveAsTable matches by name, and insertInto by position', async () => {
  await spark.sql('SELECT 1 AS a, 2 AS b').write.saveAsTable('saved');
  const swapped = spark.sql('SELECT 20 AS b, 10 AS a');
  await assert.rejects(swapped.write.saveAsTable('saved'), { condition: 'TABLE_OR_VIEW_ALREADY_EXISTS' });
  await swapped.write.mode('ignore').saveAsTable('saved');
  await swapped.write.mode('append').saveAsTable('saved');
  await swapped.write.insertInto('saved');
  assert.deepEqual(await sql('TABLE saved ORDER BY a'), [
    [1, 2],
    [10, 20],
    [20, 10],
  ]);
  await spark.table('saved').selectExpr('sum(a) AS total').write.mode('overwrite').saveAsTable('saved');
  await assert.rejects(spark.sql('SELECT 1 / 0 AS x').write.mode('overwrite').saveAsTable('saved'), {
    condition: 'DIVIDE_BY_ZERO',
  });
  assert.deepEqual(await spark.table('saved').collect(), [{ total: 31 }]);
});

test('rows are added with the options of the table, not of the writer', async () => {
  await sql("CREATE TABLE plain USING csv AS SELECT 'a' AS x, 'b' AS y");
  const writer = () => spark.sql("SELECT 'a' AS x, 'b' AS y").write.options({ header: true, sep: ';' });
  await writer().insertInto('plain');
  await writer().mode('append').saveAsTable('plain');
  assert.deepEqual(await sql('TABLE plain'), Array(3).fill(['a', 'b']));
});

test("files that are not a managed table's are never deleted", async () => {
  const path = join(folder, 'outside');
  await spark.sql("SELECT 1 AS n, 'x' AS p").write.partitionBy('p').parquet(path);
  await sql(`CREATE TABLE outside USING parquet LOCATION '${path}'; INSERT INTO outside VALUES (2, 'y')`);
  assert.deepEqual(await sql(`DROP TABLE outside; SELECT * FROM parquet.\`${path}\` ORDER BY n`), [
    [1, 'x'],
    [2, 'y'],
  ]);

  mkdirSync(join(warehouse, 'taken'));
  writeFileSync(join(warehouse, 'taken', 'notes.txt'), 'mine');
  await fails('CREATE TABLE taken (a int)', 'LOCATION_ALREADY_EXISTS');
  await fails('CREATE TABLE moving (a int); ALTER TABLE moving RENAME TO taken', 'LOCATION_ALREADY_EXISTS');
  await assert.rejects(spark.range(1).write.mode('overwrite').saveAsTable('taken'), {
    condition: 'LOCATION_ALREADY_EXISTS',
  });
  await fails('CREATE TABLE `../escape` (a int)', 'INVALID_SCHEMA_OR_RELATION_NAME');
  await fails('CREATE DATABASE `..`', 'INVALID_SCHEMA_OR_RELATION_NAME');
  assert.equal(readFileSync(join(warehouse, 'taken', 'notes.txt'), 'utf8'), 'mine');
});

test('ALTER renames, adds columns and sets properties, and a view keeps its columns', async () => {
  await sql(`CREATE TABLE old COMMENT 'it\\'s' AS SELECT 1 AS a; ALTER TABLE old RENAME TO new; CREATE VIEW whole AS SELECT * FROM new;
    ALTER TABLE new ADD COLUMNS (b string COMMENT 'late'); ALTER TABLE new SET TBLPROPERTIES (k = 'v', gone = 1); ALTER TABLE new UNSET TBLPROPERTIES (gone)`);
  assert.deepEqual([await sql('TABLE new'), await sql('TABLE whole')], [[[1, null]], [[1]]]);
  const text =
    "CREATE TABLE spark_catalog.default.new (\n  a INT,\n  b STRING COMMENT 'late')\nUSING parquet\nCOMMENT 'it\\'s'\nTBLPROPERTIES (\n  'k' = 'v')\n";
  assert.deepEqual(await sql('SHOW CREATE TABLE new'), [[text]]);
  await fails('TABLE old', 'TABLE_OR_VIEW_NOT_FOUND');
  await fails('DROP TABLE whole', 'WRONG_COMMAND_FOR_OBJECT_TYPE');
  await fails('ALTER VIEW whole AS TABLE whole', 'RECURSIVE_VIEW');
});

test('a view of SQL follows the views that it names, and a frame keeps them', async () => {
  await sql('CREATE TEMP VIEW base AS SELECT 1 AS n; CREATE TEMP VIEW top AS SELECT n + 1 FROM base; CACHE TABLE top');
  assert.deepEqual(await sql('CREATE OR REPLACE TEMP VIEW base AS SELECT 10 AS n; TABLE top'), [[11]]);
  const kept = spark.table('base');
  await kept.selectExpr('n * 2 AS n').createOrReplaceTempView('base');
  assert.deepEqual([await kept.collect(), await sql('TABLE top')], [[{ n: 10 }], [[21]]]);
  await fails('CREATE OR REPLACE TEMP VIEW base AS TABLE top', 'RECURSIVE_VIEW');
  await fails('CREATE VIEW lasting AS TABLE base', 'INVALID_TEMP_OBJ_REFERENCE');

  await sql('CREATE GLOBAL TEMP VIEW everyone AS SELECT 5');
  await using other = await spark.newSession();
  assert.deepEqual(await sql('TABLE global_temp.everyone', other), [[5]]);
  await assert.rejects(sql('TABLE base', other), { condition: 'TABLE_OR_VIEW_NOT_FOUND' });
});

test('a write refreshes the caches that read its table, and no others', async () => {
  await sql('CREATE TABLE hot AS SELECT 1 AS n; CREATE VIEW warm AS TABLE hot; CACHE TABLE hot; CACHE TABLE warm');
  const total = spark.sql('SELECT sum(n) AS n FROM hot').cache();
  const unrelated = spark.sql('SELECT uuid()').cache();
  const before = [await total.collect(), await unrelated.collect()];
  assert.deepEqual(
    await sql('INSERT INTO hot VALUES (2); SELECT count(*) FROM hot UNION ALL SELECT count(*) FROM warm'),
    [[2], [2]],
  );
  assert.deepEqual([before[0], await total.collect(), await unrelated.collect()], [[{ n: 1 }], [{ n: 3 }], before[1]]);
  assert.equal(await spark.catalog.isCached('hot'), true);
  await spark.catalog.clearCache();
  assert.equal(await spark.catalog.isCached('hot'), false);
});

test('a view over files sees new ones after REFRESH', async () => {
  const path = join(folder, 'growing');
  mkdirSync(path);
  writeFileSync(join(path, 'a.csv'), 'n\n1\n');
  await sql(`CREATE TEMP VIEW growing (n int) USING csv OPTIONS (path '${path}', header true); CACHE TABLE growing`);
  writeFileSync(join(path, 'b.csv'), 'n\n2\n');
  assert.deepEqual(
    [await sql('TABLE growing'), await sql('REFRESH TABLE growing; TABLE growing ORDER BY n')],
    [[[1]], [[1], [2]]],
  );
});

test('secrets are masked, and kept in a private file', async () => {
  await sql("CREATE TABLE guarded (a int) OPTIONS (password 'hunter2')");
  const shown = ['SET my.token=hunter2', 'SET', 'DESCRIBE EXTENDED guarded', 'SHOW CREATE TABLE guarded'];
  for (const statement of shown) assert.match(JSON.stringify(await sql(statement)), /^(?!.*hunter2).*redacted/);
  assert.equal(statSync(join(warehouse, '.catalog', 'default', 'guarded.json')).mode & 0o077, 0);
});

test('an entry of a later version is refused', async () => {
  writeFileSync(join(warehouse, '.catalog', 'default', 'future.json'), '{"version": 99}');
  await assert.rejects(sql('TABLE future'), { condition: 'CORRUPTED_CATALOG_ENTRY', message: /version 99/ });
  rmSync(join(warehouse, '.catalog', 'default', 'future.json'));
});

test('settings are set, shown and reset', async () => {
  assert.deepEqual(await sql("SET TIME ZONE INTERVAL '-3:30' HOUR TO MINUTE"), [
    ['spark.sql.session.timeZone', '-03:30'],
  ]);
  assert.deepEqual(await sql("SET my.key = it's -- text; SET my.key"), [['my.key', "it's -- text"]]);
  assert.deepEqual(await sql('RESET; SET my.key'), [['my.key', '<undefined>']]);
  await fails('SET spark.sql.warehouse.dir=/elsewhere', 'CANNOT_MODIFY_STATIC_CONFIG');
});

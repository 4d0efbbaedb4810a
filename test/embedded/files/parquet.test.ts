import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spark } from '../../session.ts';
import { fileOf, newPath, partsOf, typesOf, valuesOf } from './folder.ts';

async function written(...queries) {
  const paths = queries.map(() => newPath('a [1]*'));
  for (const [i, query] of queries.entries()) await spark.sql(query).write.parquet(paths[i]);
  return paths;
}

test('every type survives', async () => {
  const values = [
    'true',
    '1Y',
    '1S',
    '1',
    '1L',
    '1.5F',
    "double('NaN')",
    '1.5',
    "CAST('1234567890123456789012.345' AS decimal(38,10))",
    "'é'",
    "X'00FF'",
    "date'0001-01-01'",
    "timestamp'2024-01-01 10:00:00.000001'",
    "timestamp_ntz'2024-01-01 10:00:00.000001'",
    "INTERVAL '1' YEAR",
    "INTERVAL '1 02' DAY TO HOUR",
    'NULL',
    `parse_json('{"a":[1,"x"]}')`,
    "array(named_struct('a \"b', timestamp'2024-01-01', 'select', map('k', array(1, NULL))), NULL)",
    "map(1, named_struct('x', 1))",
  ];
  const query = `SELECT ${values.map((value, i) => `${value} AS c${i}`)}`;
  const frame = spark.read.parquet(await written(query));
  assert.deepEqual(await typesOf(frame), await typesOf(spark.sql(query)));
  assert.equal(String((await frame.first()).c17), '{"a":[1,"x"]}');
  const comparable = (each) => each.selectExpr('* EXCEPT (c17)', 'to_json(c17) AS variant').collect();
  assert.deepEqual(await comparable(frame), await comparable(spark.sql(query)));
});

test('filters find NaN and timestamps', async () => {
  const frame = spark.read.parquet(
    await written("SELECT if(id = 1, double('NaN'), id) AS x, timestamp_seconds(id) AS at FROM range(3)"),
  );
  assert.equal(await frame.where('x > 5').count(), 1);
  assert.deepEqual(await valuesOf(frame.where("at >= timestamp'1970-01-01 00:00:02'").select('x')), [[2]]);
});

test('files of different schemas are matched by name, and never rounded', async () => {
  const [first, second, third] = await written(
    "SELECT 1 AS a, 'x' AS b",
    'SELECT true AS c, 2 AS A',
    'SELECT 2.5D AS a',
  );
  assert.deepEqual(await valuesOf(spark.read.parquet(first, second)), [
    [1, 'x'],
    [2, null],
  ]);
  assert.deepEqual(await valuesOf(spark.read.parquet(first, second, { mergeSchema: true })), [
    [1, 'x', null],
    [2, null, true],
  ]);
  assert.deepEqual(await valuesOf(spark.read.schema('a double').parquet(first, third)), [[1], [2.5]]);
  await assert.rejects(spark.read.parquet(first, third).collect(), /`a` is stored as double/);
  await assert.rejects(spark.read.parquet(first, third, { mergeSchema: true }).schema(), {
    condition: 'CANNOT_MERGE_SCHEMAS',
  });
});

test('the codec is in the name of the file', async () => {
  const path = newPath();
  await spark.range(3).write.parquet(path, { compression: 'zstd' });
  assert.match(partsOf(path)[0], /^part-00000-.*-c000\.zstd\.parquet$/);
  assert.equal(await spark.read.parquet(path).count(), 3);
  await assert.rejects(spark.range(3).write.parquet(newPath(), { compression: 'zip' }), /snappy/);
});

test('another kind of file is named as such', async () => {
  await assert.rejects(spark.read.parquet(fileOf('a,b\n1,2\n3,4\n5,6\n')).collect(), /data\.csv is not a Parquet file/);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as apache from 'apache-arrow';
import { Decimal } from 'faisca';
import { assertDataFrameEqual } from 'faisca/testing';
import { spark } from '../../session.ts';

const frame = spark.createDataFrame(
  [
    [2n ** 60n + 1n, Decimal.from('1.25'), new Date(1e12), ['a', null], { x: 1.5 }],
    [null, null, null, null, null],
  ],
  'big bigint, exact decimal(20,2), time timestamp, list array<string>, nested struct<x: double>',
);

test('a frame goes to Arrow and back with nothing lost', async () => {
  const table = await frame.toArrow();
  assert.equal(table.numRows, 2);
  assert.equal(table.getChild('big').at(0), 2n ** 60n + 1n);
  await assertDataFrameEqual(spark.createDataFrame(table), frame);
  await assertDataFrameEqual(spark.createDataFrame(await frame.toArrowStream()), frame);
});

test('apache-arrow reads our stream, and we read its tables', async () => {
  assert.equal(apache.tableFromIPC(await frame.toArrowStream()).get(0)?.nested.x, 1.5);
  const table = apache.tableFromArrays({ n: Int32Array.of(1, 2), word: Float64Array.of(1, 2) });
  await assertDataFrameEqual(spark.createDataFrame(table, ['id', 'name']), [
    { id: 1, name: 1 },
    { id: 2, name: 2 },
  ]);
});

test('bytes that are no Arrow data are a SparkError', async () => {
  await assert.rejects(spark.createDataFrame(new TextEncoder().encode('id,name\n1,Ana\n')).collect(), {
    name: 'SparkError',
  });
});

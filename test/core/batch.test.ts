import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { batchOfDatums } from '../../src/core/batch/build.ts';
import { datumsOf } from '../../src/core/batch/read.ts';
import { concatBatches, sliceBatch } from '../../src/core/batch/reshape.ts';
import { batchOfRows, rowsOf } from '../../src/core/batch/rows.ts';
import { decodeBatch, encodeBatch } from '../../src/core/batch/serialize.ts';
import { BIGINT, INT, StructType } from '../../src/core/types.ts';
import { anyTable } from './arbitrary-data.ts';

const seeded = { seed: 7, numRuns: 150 };

test('datums survive a batch, its rows and its bytes', () => {
  const survives = ({ schema, rows }) => {
    const batch = batchOfDatums(schema, rows);
    assert.deepEqual(datumsOf(batch), rows);
    assert.deepEqual(datumsOf(batchOfRows(schema, rowsOf(batch))), rows);
    const unaligned = Buffer.concat([Buffer.of(0), encodeBatch(batch)]).subarray(1);
    assert.deepEqual(datumsOf(decodeBatch(schema, unaligned)), rows);
  };
  fc.assert(fc.property(anyTable, survives), seeded);
});

test('slices hold their rows, and join up again', () => {
  const rejoins = ({ schema, rows }, cut) => {
    const batch = batchOfDatums(schema, rows);
    const parts = [sliceBatch(batch, 0, cut), sliceBatch(batch, cut, cut), sliceBatch(batch, cut)];
    assert.deepEqual(datumsOf(parts[2]), rows.slice(cut));
    assert.deepEqual(datumsOf(concatBatches(schema, parts)), rows);
  };
  fc.assert(fc.property(anyTable, fc.nat(20), rejoins), seeded);
});

test('a bigint is a number only where that is exact', () => {
  const edge = 2n ** 53n;
  const batch = batchOfDatums(new StructType().add('n', BIGINT), [[edge - 1n], [edge], [1n - edge], [-edge], [-1n]]);
  const values = (options) => rowsOf(batch, options).map((row) => row.n);
  assert.deepEqual(values({}), [2 ** 53 - 1, edge, 1 - 2 ** 53, -edge, -1]);
  assert.equal(values({ alwaysBigInt: true })[4], -1n);
});

test('any column name is an own property', () => {
  const names = ['__proto__', 'constructor', '"});throw 1;//'];
  const schema = names.reduce((all, name) => all.add(name, INT), new StructType());
  const [given, missing] = rowsOf(batchOfRows(schema, [[1, 2, 3], {}]));
  assert.deepEqual(Object.keys(given), names);
  assert.deepEqual(Object.values(given), [1, 2, 3]);
  assert.deepEqual(Object.values(missing), [null, null, null]);
});

test('two columns of one name are an error', () => {
  const batch = batchOfDatums(new StructType().add('a', INT).add('a', INT), [[1, 2]]);
  assert.throws(() => rowsOf(batch), /`a`.*alias.*toDF/);
});

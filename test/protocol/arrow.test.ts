import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  dateMillisecond,
  dictionary,
  largeUtf8,
  TimeUnit,
  tableFromArrays,
  tableFromIPC,
  tableToIPC,
  timestamp,
  uint8,
  uint64,
  utf8,
} from '@uwdata/flechette';
import fc from 'fast-check';
import { batchOfDatums } from '../../src/core/batch/build.ts';
import { datumsOf } from '../../src/core/batch/read.ts';
import { sliceBatch } from '../../src/core/batch/reshape.ts';
import { BOOLEAN, INT, STRING, StructType } from '../../src/core/types.ts';
import { decodeArrow, encodeArrow } from '../../src/protocol/arrow.ts';
import { decodeType, encodeType } from '../../src/protocol/data-types.ts';
import { schemaAndRow } from './typed-data.ts';

test('any type comes back from its message', () => {
  const roundTrips = ([schema]) => assert.deepEqual(decodeType(encodeType(schema)), schema);
  fc.assert(fc.property(schemaAndRow, roundTrips), { seed: 1 });
});

test('any rows, sliced anywhere, come back from Arrow with their schema', () => {
  const tables = schemaAndRow.chain(([schema, row]) => fc.tuple(fc.constant(schema), fc.array(row), fc.nat(10)));
  fc.assert(
    fc.property(tables, ([schema, rows, cut]) => {
      const batch = batchOfDatums(schema, rows);
      const read = decodeArrow(encodeArrow(schema, [sliceBatch(batch, 0, cut), sliceBatch(batch, cut)]));
      assert.deepEqual(read.schema, schema);
      assert.deepEqual(read.batches.flatMap(datumsOf), datumsOf(batch));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('another reader sees the same values', () => {
  const schema = new StructType().add('flag', BOOLEAN).add('text', STRING);
  const batch = batchOfDatums(schema, [
    [true, null],
    [null, 'é'],
  ]);
  assert.deepEqual(tableFromIPC(encodeArrow(schema, [batch])).toArray(), [
    { flag: true, text: null },
    { flag: null, text: 'é' },
  ]);
});

test('large strings and other time units are read, and a wrong type is refused', () => {
  const types = { text: largeUtf8(), at: timestamp(TimeUnit.MILLISECOND, 'UTC') };
  const stream = tableToIPC(tableFromArrays({ text: ['a'], at: [new Date(5)] }, { types }), {});
  assert.deepEqual(decodeArrow(stream).batches.flatMap(datumsOf), [['a', 5000n]]);
  const wrong = new StructType().add('text', INT).add('at', INT);
  assert.throws(() => decodeArrow(stream, wrong), { condition: 'ARROW_TYPE_MISMATCH' });
});

test('dictionaries, unsigned integers and 64-bit dates become the nearest Spark types', () => {
  const types = { word: dictionary(utf8()), small: uint8(), large: uint64(), day: dateMillisecond() };
  const columns = {
    word: ['a', null],
    small: [255, 0],
    large: [2n ** 64n - 1n, 0n],
    day: [new Date(-86_400_000), null],
  };
  const { schema, batches } = decodeArrow(tableToIPC(tableFromArrays(columns, { types }), {}));
  assert.equal(schema.simpleString(), 'struct<word:string,small:smallint,large:decimal(20,0),day:date>');
  assert.deepEqual(batches.flatMap(datumsOf), [
    ['a', 255, 2n ** 64n - 1n, -1],
    [null, 0, 0n, null],
  ]);
});

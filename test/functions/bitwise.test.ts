import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('bits are combined and counted', () =>
  assertAnswers(spark, ['5', '-1', '-2147483648', 'NULL'], {
    'x & 6L': ['4', '6', '0', null],
    'x | 2Y': ['7', '-1', '-2147483646', null],
    'x ^ 1': ['4', '-2', '-2147483647', null],
    '~x': ['-6', '0', '2147483647', null],
    'x << 33': ['10', '-2', '0', null],
    'x >> -1': ['0', '-1', '-1', null],
    'x >>> 1': ['2', '2147483647', '1073741824', null],
    'shiftrightunsigned(bigint(x), 1)': ['2', '9223372036854775807', '9223372035781033984', null],
    'bit_count(x)': ['2', '64', '33', null],
    'getbit(x, 31)': ['0', '1', '1', null],
  }));

test('bad arguments are named', () =>
  assertConditions(spark, {
    'getbit(1Y, 8)': 'INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE',
    '1.5D & 1': 'DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES',
    "~'1'": 'DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE',
  }));

test('shifts wrap around as those of 64-bit integers do', async () => {
  const samples = fc.sample(
    fc.tuple(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }), fc.integer({ min: -70, max: 70 })),
    { seed: 5, numRuns: 300 },
  );
  const rows = await spark
    .createDataFrame(samples, 'n bigint, d int')
    .selectExpr('n', 'd', 'array(n << d, n >> d, n >>> d) AS shifted')
    .collect();
  assert.equal(rows.length, samples.length);
  for (const { n, d, shifted } of rows) {
    const [value, by] = [BigInt(n), BigInt(d & 63)];
    const expected = [value << by, value >> by, BigInt.asUintN(64, value) >> by];
    assert.deepEqual(
      shifted.map(BigInt),
      expected.map((bits) => BigInt.asIntN(64, bits)),
    );
  }
});

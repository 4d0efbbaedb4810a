import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSession, spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('text is read as Spark reads it', () =>
  assertAnswers(spark, ["' 42 '", "'1.5'", "'1_0'", "'0x10'", "'1e2'", "'-inf'", "'Yes'", "'2.5d'", 'NULL'], {
    'try_cast(x AS int)': ['42', null, null, null, null, null, null, null, null],
    'try_cast(x AS double)': ['42.0', '1.5', null, null, '100.0', '-Infinity', null, '2.5', null],
    'try_cast(x AS decimal(3,0))': ['42', '2', null, null, '100', null, null, null, null],
    'try_cast(x AS boolean)': [null, null, null, null, null, null, 'true', null, null],
  }));

test('doubles print as in Java', () =>
  assertAnswers(
    spark,
    ['1e7D', '12345678.9D', '0.00099D', '-0.0D', '2e23D', '4.9e-324D', '2147483648D', '1.00390625D'],
    {
      x: [
        '1.0E7',
        '1.23456789E7',
        '9.9E-4',
        '-0.0',
        '1.9999999999999998E23',
        '4.9E-324',
        '2.147483648E9',
        '1.00390625',
      ],
      'float(x)': ['1.0E7', '1.2345679E7', '9.9E-4', '-0.0', '2.0E23', '0.0', '2.14748365E9', '1.0039062'],
      'try_cast(x AS int)': ['10000000', '12345678', '0', '0', null, '0', null, '1'],
      'try_cast(x AS decimal(12,4))': [
        '10000000.0000',
        '12345678.9000',
        '0.0010',
        '0.0000',
        null,
        '0.0000',
        null,
        '1.0039',
      ],
    },
  ));

test('nested values are cast by position', () =>
  assertAnswers(spark, ["named_struct('a', array('1', 'x'), 'b', map(1, 2.5))", 'NULL'], {
    'try_cast(x AS struct<p: array<int>, q: map<bigint, int>>)': ['{[1, null], {1 -> 2}}', null],
  }));

test('intervals and timestamps are cast by their last field', () =>
  assertAnswers(spark, ["INTERVAL '1 02:03:04.5' DAY TO SECOND", "INTERVAL '-0 00:00:00.25' DAY TO SECOND"], {
    'CAST(x AS INTERVAL HOUR)': ["INTERVAL '26' HOUR", "INTERVAL '00' HOUR"],
    'CAST(x AS INTERVAL MINUTE TO SECOND)': [
      "INTERVAL '1563:04.5' MINUTE TO SECOND",
      "INTERVAL '-00:00.25' MINUTE TO SECOND",
    ],
    'CAST(x AS decimal(8,1))': ['93784.5', '-0.3'],
    'bigint(timestamp(CAST(x AS decimal(8,2))))': ['93784', '-1'],
  }));

test('a cast that fails names the cause', () =>
  assertConditions(spark, {
    "int('1.5')": 'CAST_INVALID_INPUT',
    'tinyint(300)': 'CAST_OVERFLOW',
    "int(double('NaN'))": 'CAST_OVERFLOW',
    'CAST(100 AS decimal(3,1))': 'NUMERIC_VALUE_OUT_OF_RANGE',
    "decimal('1e40')": 'NUMERIC_OUT_OF_SUPPORTED_RANGE',
    "int(DATE '2020-01-01')": 'DATATYPE_MISMATCH',
    'CAST(array(1) AS int)': 'DATATYPE_MISMATCH',
  }));

test('with ANSI off, a cast wraps around or gives null', async (t) => {
  const lenient = await createSession({ 'spark.sql.ansi.enabled': false });
  t.after(() => lenient.stop());
  await assertAnswers(lenient, ["'300.7'", "'x'"], {
    'int(x)': ['300', null],
    'tinyint(int(x))': ['44', null],
    'int(x) * 2147483647': ['-300', null],
    'x / 0': [null, null],
  });
});

test('a cast keeps an error that stands in for a value', () =>
  assert.rejects(
    spark
      .createDataFrame([[1], [null]], 'n int')
      .selectExpr("coalesce(n, raise_error('gap'))")
      .collect(),
    /gap/,
  ));

import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('integers divide as in Java', () =>
  assertAnswers(spark, ['7', '-7', '-2147483648', '0', 'NULL'], {
    'x % -1': ['0', '0', '0', '0', null],
    'x % 3': ['1', '-1', '-2', '0', null],
    'pmod(x, 3)': ['1', '2', '1', '0', null],
    'pmod(x, -3)': ['1', '-1', '-2', '0', null],
    'x div 2': ['3', '-3', '-1073741824', '0', null],
    'x / 2': ['3.5', '-3.5', '-1.073741824E9', '0.0', null],
    'try_multiply(x, 2)': ['14', '-14', null, '0', null],
    'try_divide(1, x)': ['0.14285714285714285', '-0.14285714285714285', '-4.6566128730773926E-10', null, null],
  }));

test('decimals keep the digits that Spark keeps', () =>
  assertAnswers(spark, ['CAST(2 AS decimal(15,2))', 'CAST(-9999999999999.99 AS decimal(15,2))'], {
    'x * x': ['4.0000', '99999999999999800000000000.0001'],
    'x / 3': ['0.666667', '-3333333333333.330000'],
    '1 / x': ['0.5000000000000000', '-0.0000000000001000'],
    'x % 0.7': ['0.60', '-0.19'],
    'x div 0.3': ['6', '-33333333333333'],
    'x * CAST(0.125 AS decimal(38,18))': ['0.250000', '-1249999999999.998750'],
    'typeof(x + 1)': ['decimal(16,2)', 'decimal(16,2)'],
    'typeof(x * 100L)': ['decimal(19,2)', 'decimal(19,2)'],
  }));

test('comparisons treat NaN, -0.0 and inner nulls as Spark does', () =>
  assertAnswers(spark, ["double('NaN')", '-0.0D', 'NULL'], {
    'x = x': ['true', 'true', null],
    'x > 1e308D': ['true', 'false', null],
    'x IN (0, NULL)': [null, 'true', null],
    'x <=> NULL': ['false', 'false', 'true'],
    'array(x) < array(-1D)': ['false', 'false', 'true'],
    'greatest(x, 1)': ['NaN', '1.0', '1.0'],
    'nanvl(x, 5)': ['5.0', '-0.0', null],
    'nullif(x, 0)': ['NaN', null, null],
  }));

test('AND and OR skip the right side where the left decides', () =>
  assertAnswers(spark, ['0', '4'], {
    'x <> 0 AND 8 / x > 1': ['false', 'true'],
    'x = 0 OR 8 div x > 2': ['true', 'false'],
  }));

test('arithmetic that fails names the cause', () =>
  assertConditions(spark, {
    '2147483647 + 1': 'ARITHMETIC_OVERFLOW',
    '127Y * 2Y': 'BINARY_ARITHMETIC_OVERFLOW',
    '-(-128Y)': 'ARITHMETIC_OVERFLOW',
    '1 / 0': 'DIVIDE_BY_ZERO',
    'pmod(7, 0)': 'REMAINDER_BY_ZERO',
    '1.5 % 0': 'REMAINDER_BY_ZERO',
    "'1' + '2'": 'DATATYPE_MISMATCH',
    'map(1, 1) = map(1, 1)': 'DATATYPE_MISMATCH',
  }));

import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('rounding goes by the printed digits', () =>
  assertAnswers(spark, ['1.005D', '2.5D', '-0.4D', '-1250D', "double('Infinity')"], {
    'round(x, 2)': ['1.01', '2.5', '-0.4', '-1250.0', 'Infinity'],
    'round(x)': ['1.0', '3.0', '0.0', '-1250.0', 'Infinity'],
    'bround(x)': ['1.0', '2.0', '0.0', '-1250.0', 'Infinity'],
    'bround(x, -2)': ['0.0', '0.0', '0.0', '-1200.0', 'Infinity'],
    'rint(x)': ['1.0', '2.0', '-0.0', '-1250.0', 'Infinity'],
    'ceil(x)': ['2', '3', '0', '-1250', '9223372036854775807'],
    'floor(x, 1)': ['1.0', '2.5', '-0.4', '-1250.0', null],
  }));

test('logarithms are null outside their domain', () =>
  assertAnswers(spark, ['8D', '0D', '-1D'], {
    'log2(x)': ['3.0', null, null],
    'log(2, x)': ['3.0', null, null],
    'sqrt(x)': ['2.8284271247461903', '0.0', 'NaN'],
    'sign(x)': ['1.0', '0.0', '-1.0'],
    'width_bucket(x, 0, 10, 5)': ['5', '1', '0'],
    'factorial(int(x))': ['40320', '1', null],
  }));

test('numbers are written in other bases', () =>
  assertAnswers(spark, ['255L', '-2L'], {
    'hex(x)': ['FF', 'FFFFFFFFFFFFFFFE'],
    'conv(x, 10, 36)': ['73', '3W5E11264SGSE'],
    'conv(x, 10, -2)': ['11111111', '-10'],
  }));

test('numbers are formatted', () =>
  assertAnswers(spark, ['1234.5', '-0.125', '0.0'], {
    'format_number(x, 2)': ['1,234.50', '-0.12', '0.00'],
    "format_number(x, '#,##0.0#;(#)')": ['1,234.5', '(0.12)', '0.0'],
    "format_number(x, '0.0E0')": ['1.2E3', '-1.2E-1', '0.0E0'],
    "format_number(x, '0%')": ['123450%', '-12%', '0%'],
    "to_char(x, 'S9,999.000')": ['+1,234.500', '     -.125', '     +.000'],
    "to_char(x, '$000.9PR')": ['$###.#  ', '<$###.#>', '$000.0  '],
  }));

test('numbers are read by a format', () =>
  assertAnswers(spark, ["'$1,234.50'", "'$12-'", "'12'", "'$12,34'"], {
    "try_to_number(x, '$9,999.99MI')": ['1234.50', '-12.00', null, null],
  }));

test('a seed gives the numbers of Spark', () =>
  assertAnswers(spark, ['0'], {
    'rand(7)': ['0.28188121484885875'],
    'round(randn(7), 10)': ['-1.7737555561'],
    'uniform(10, 20, 7)': ['12'],
  }));

test('bad arguments are named', () =>
  assertConditions(spark, {
    'round(127Y, -1)': 'ARITHMETIC_OVERFLOW',
    "conv('10000000000000000', 16, 10)": 'ARITHMETIC_OVERFLOW',
    "to_number('1', '9,')": 'INVALID_FORMAT',
    "to_number('x', '9')": 'INVALID_FORMAT',
    'ceil(1.5, NULL)': 'NON_FOLDABLE_ARGUMENT',
  }));

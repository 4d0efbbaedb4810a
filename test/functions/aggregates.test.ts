import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions, assertTotals } from './column-answers.ts';

test('sums and means have the types of Spark', () =>
  assertTotals(spark, ['1.25', '2.50', 'NULL', '2.50'], {
    'sum(x)': '6.25',
    'avg(x)': '2.083333',
    'sum(DISTINCT x)': '3.75',
    'avg(CAST(x AS decimal(20,2)))': '2.083333',
    'count(x, position)': '3',
    'sum(make_ym_interval(0, position))': "INTERVAL '0-6' YEAR TO MONTH",
    'avg(timestamp(x))': '2.0833333333333335',
  }));

test('a sum that overflows can give null', () =>
  assertTotals(spark, ['9223372036854775807L', '1L'], {
    'try_sum(x)': null,
    'try_sum(CAST(x AS decimal(38,19)) + 100000000000000000)': '9423372036854775808.000000000000000000',
    "try_sum(CAST('9e37' AS decimal(38,0)))": null,
  }));

test('statistics are those of Spark', () =>
  assertTotals(spark, ['1', '2', '2', '9', 'NULL'], {
    'round(stddev(x), 9)': '3.696845502',
    'round(skewness(x), 9)': '1.097025449',
    'round(kurtosis(x), 9)': '-0.705532421',
    'round(corr(x, position), 9)': '0.838116355',
    'regr_count(x, position)': '4',
    'median(x)': '2.0',
    'percentile(x, array(0.25, 0.5), position)': '[2.0, 5.5]',
    'percentile_disc(0.3) WITHIN GROUP (ORDER BY x DESC)': '2.0',
    'percentile_approx(x, 0.8)': '9',
    'mode(x)': '2',
    'approx_count_distinct(x)': '3',
    'histogram_numeric(x, 2)': '[{1, 3.0}, {9, 1.0}]',
  }));

test('values are picked and collected', () =>
  assertTotals(spark, ['NULL', "'b'", "'a'", "'b'"], {
    'first(x, true)': 'b',
    "max_by(position, nullif(x, 'b'))": '2',
    'min(array(x))': '[null]',
    'sort_array(collect_list(x))': '[a, b, b]',
    "listagg(DISTINCT x, '-') WITHIN GROUP (ORDER BY x DESC)": 'b-a',
    'bitmap_count(bitmap_construct_agg(position))': '4',
    'bit_xor(position)': '0',
  }));

test('window functions read their neighbours', () =>
  assertAnswers(spark, ['10', 'NULL', '30', '30'], {
    'lag(x) IGNORE NULLS OVER (ORDER BY position)': [null, '10', '10', '30'],
    'lead(x, 2, -1) OVER (ORDER BY position)': ['30', '30', '-1', '-1'],
    'nth_value(x, 2) IGNORE NULLS OVER (ORDER BY position)': [null, null, '30', '30'],
    'last(x, true) OVER (ORDER BY position)': ['10', '10', '30', '30'],
    'rank() OVER (ORDER BY x)': ['2', '1', '3', '3'],
    'cume_dist() OVER (ORDER BY x)': ['0.5', '0.25', '1.0', '1.0'],
    'ntile(3) OVER (ORDER BY position)': ['1', '1', '2', '3'],
  }));

test('aggregates that fail name the cause', () =>
  assertConditions(spark, {
    'sum(x) FROM VALUES (9223372036854775807L), (1L) AS t(x)': 'ARITHMETIC_OVERFLOW',
    'try_sum(x + 1) FROM VALUES (9223372036854775807L) AS t(x)': 'ARITHMETIC_OVERFLOW',
    'percentile(1, 2)': 'DATATYPE_MISMATCH',
    'percentile_cont(0.5)': 'INVALID_WITHIN_GROUP_EXPRESSION',
    'max(map(1, 1))': 'DATATYPE_MISMATCH',
  }));

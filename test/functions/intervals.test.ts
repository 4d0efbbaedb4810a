import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('intervals add, scale and round half away from zero', async () => {
  await assertAnswers(spark, ['3', '-2', '0', 'NULL'], {
    'make_ym_interval(1, x) / 2': [
      "INTERVAL '0-8' YEAR TO MONTH",
      "INTERVAL '0-5' YEAR TO MONTH",
      "INTERVAL '0-6' YEAR TO MONTH",
      null,
    ],
    'make_dt_interval(x, 0, 0, 0.000001) * 1.5': [
      "INTERVAL '4 12:00:00.000002' DAY TO SECOND",
      "INTERVAL '-2 23:59:59.999999' DAY TO SECOND",
      "INTERVAL '0 00:00:00.000002' DAY TO SECOND",
      null,
    ],
    'make_dt_interval(0, x) * 0.1D': [
      "INTERVAL '0 00:18:00' DAY TO SECOND",
      "INTERVAL '-0 00:12:00' DAY TO SECOND",
      "INTERVAL '0 00:00:00' DAY TO SECOND",
      null,
    ],
    'try_divide(INTERVAL 1 HOUR, x)': [
      "INTERVAL '0 00:20:00' DAY TO SECOND",
      "INTERVAL '-0 00:30:00' DAY TO SECOND",
      null,
      null,
    ],
    'make_interval(0, x, 0, x) * 0.5': ['1 months 1 days 12 hours', '-1 months -1 days', '0 seconds', null],
    'extract(HOUR FROM make_dt_interval(1, x))': ['3', '22', '0', null],
    'try_add(make_ym_interval(178956970, 5), make_ym_interval(0, x))': [
      null,
      "INTERVAL '178956970-3' YEAR TO MONTH",
      "INTERVAL '178956970-5' YEAR TO MONTH",
      null,
    ],
  });
});

test('an interval moves a date, a timestamp or text', async () => {
  await assertAnswers(spark, ["DATE '2024-01-31'", "DATE '2023-03-01'", 'NULL'], {
    'x + INTERVAL 1 MONTH': ['2024-02-29', '2023-04-01', null],
    'x - INTERVAL 1 DAY': ['2024-01-30', '2023-02-28', null],
    'x - INTERVAL 90 MINUTES': ['2024-01-30 22:30:00', '2023-02-28 22:30:00', null],
    'x + make_interval(1, 1, 1)': ['2025-03-07', '2024-04-08', null],
    "x - DATE '2024-01-01'": ["INTERVAL '30' DAY", "INTERVAL '-306' DAY", null],
    "x - TIMESTAMP '2024-01-01 06:00:00'": [
      "INTERVAL '29 18:00:00' DAY TO SECOND",
      "INTERVAL '-306 06:00:00' DAY TO SECOND",
      null,
    ],
    'string(x) + INTERVAL 1 SECOND': ['2024-01-31 00:00:01', '2023-03-01 00:00:01', null],
  });
});

test("bad arithmetic has Spark's conditions", async () => {
  await assertConditions(spark, {
    'INTERVAL 1 DAY / 0': 'INTERVAL_DIVIDED_BY_ZERO',
    'INTERVAL 1 DAY + INTERVAL 1 MONTH': 'DATATYPE_MISMATCH',
    'make_ym_interval(200000000)': 'INTERVAL_ARITHMETIC_OVERFLOW',
    'current_date() + make_interval(0, 0, 0, 0, 1)': 'INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION',
    'now() + 1': 'DATATYPE_MISMATCH',
  });
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSession, spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('fields, shifts and truncation follow the proleptic calendar', async () => {
  await assertAnswers(
    spark,
    [
      "TIMESTAMP '2024-02-29 13:45:10.25'",
      "TIMESTAMP '1969-12-31 23:59:59.999999'",
      "TIMESTAMP '-0100-01-01 00:00:00'",
      'NULL',
    ],
    {
      'dayofweek(x)': ['5', '4', '2', null],
      'weekofyear(x)': ['9', '1', '1', null],
      'extract(SECOND FROM x)': ['10.250000', '59.999999', '0.000000', null],
      'unix_seconds(x)': ['1709214310', '-1', '-65322892800', null],
      'add_months(x, 12)': ['2025-02-28', '1970-12-31', '-0099-01-01', null],
      "next_day(x, 'thu')": ['2024-03-07', '1970-01-01', '-0100-01-04', null],
      "date_trunc('week', x)": ['2024-02-26 00:00:00', '1969-12-29 00:00:00', '-0100-01-01 00:00:00', null],
      "trunc(x, 'day')": [null, null, null, null],
      'timestampadd(QUARTER, 1, x)': [
        '2024-05-29 13:45:10.25',
        '1970-03-31 23:59:59.999999',
        '-0100-04-01 00:00:00',
        null,
      ],
      "timestampdiff(MONTH, x, TIMESTAMP '2025-01-29 13:00:00')": ['10', '660', '25500', null],
      "months_between(x, DATE '2023-11-30')": ['3.0', '-647.0', '-25486.93548387', null],
    },
  );
});

test('a cast reads the usual forms of text and the rare ones alike', async () => {
  await assertAnswers(
    spark,
    [
      "'2023-05-06 07:08:09'",
      "'2023-05-06T07:08:09.1234567-03:00'",
      "' 2023-5-6 7:8:9 Asia/Tokyo'",
      "'2023-02-29'",
      "'2023-05-06 24:00:00'",
      'NULL',
    ],
    {
      'try_cast(x AS DATE)': ['2023-05-06', '2023-05-06', '2023-05-06', null, '2023-05-06', null],
      'try_cast(x AS TIMESTAMP)': [
        '2023-05-06 07:08:09',
        '2023-05-06 10:08:09.123456',
        '2023-05-05 22:08:09',
        null,
        null,
        null,
      ],
      'try_cast(x AS TIMESTAMP_NTZ)': [
        '2023-05-06 07:08:09',
        '2023-05-06 07:08:09.123456',
        '2023-05-06 07:08:09',
        null,
        null,
        null,
      ],
    },
  );
});

test('a time that the clocks skip moves on, and one that they repeat is the earlier', async () => {
  await using losAngeles = await createSession({ 'spark.sql.session.timeZone': 'America/Los_Angeles' });
  await assertAnswers(losAngeles, ["'2022-03-13 02:30:00'", "'2022-11-06 01:30:00'", "'2022-11-05 12:00:00'"], {
    'timestamp(x)': ['2022-03-13 03:30:00', '2022-11-06 01:30:00', '2022-11-05 12:00:00'],
    "date_format(x, 'HH:mm XXX z')": ['03:30 -07:00 PDT', '01:30 -07:00 PDT', '12:00 -07:00 PDT'],
    "date_format(timestamp(x) + INTERVAL 1 DAY, 'dd HH:mm X')": ['14 03:30 -07', '07 01:30 -08', '06 12:00 -08'],
    'timestampadd(HOUR, 24, x)': ['2022-03-14 03:30:00', '2022-11-07 00:30:00', '2022-11-06 11:00:00'],
    "date_format(date_trunc('hour', timestamp(x) + INTERVAL 1 HOUR), 'HH X')": ['04 -07', '01 -08', '13 -07'],
    "to_utc_timestamp(x, 'Europe/Lisbon')": ['2022-03-13 03:30:00', '2022-11-06 01:30:00', '2022-11-05 12:00:00'],
  });
});

test('patterns print', async () => {
  await assertAnswers(
    spark,
    [
      "TIMESTAMP '2023-01-05 00:07:09.012'",
      "TIMESTAMP '+10000-12-31 12:00:00'",
      "TIMESTAMP '0000-06-01 23:00:00'",
      'NULL',
    ],
    {
      "date_format(x, 'yyyy-MM-dd hh:mm a')": [
        '2023-01-05 12:07 AM',
        '+10000-12-31 12:00 PM',
        '0000-06-01 11:00 PM',
        null,
      ],
      "date_format(x, 'EEE d MMMM yy, D')": [
        'Thu 5 January 23, 5',
        'Sun 31 December 00, 366',
        'Thu 1 June 00, 153',
        null,
      ],
      "date_format(x, 'y G QQQ k K SSSS')": [
        '2023 AD Q1 24 0 0120',
        '10000 AD Q4 12 0 0000',
        '1 BC Q2 23 11 0000',
        null,
      ],
      "date_format(x, \"h 'o''clock' '%d'\")": ["12 o'clock %d", "12 o'clock %d", "11 o'clock %d", null],
    },
  );
});

test('patterns read strictly', async () => {
  await assertAnswers(
    spark,
    ["'05/01/2023'", "'5/1/2023'", "'31/04/2023'", "'05/01/2023 7:30 pm'", "'20230105'", 'NULL'],
    {
      "try_to_date(x, 'dd/MM/yyyy')": ['2023-01-05', null, null, null, null, null],
      "try_to_date(x, 'd/M/y')": ['2023-01-05', '2023-01-05', null, null, null, null],
      "try_to_date(x, 'yyyyMMdd')": [null, null, null, null, '2023-01-05', null],
      "try_to_timestamp(x, 'dd/MM/yyyy[ h:mm a]')": [
        '2023-01-05 00:00:00',
        null,
        null,
        '2023-01-05 19:30:00',
        null,
        null,
      ],
    },
  );
});

test('with ANSI off, what is not a date is null', async () => {
  await using lenient = await createSession({ 'spark.sql.ansi.enabled': false });
  await assertAnswers(lenient, ['2', '13', 'NULL'], {
    'make_date(2024, x, 29)': ['2024-02-29', null, null],
    'make_timestamp(2024, 1, 1, 23, 59, x * 30)': ['2024-01-02 00:00:00', null, null],
    "to_date(string(x), 'M')": ['1970-02-01', null, null],
    "next_day(DATE '2024-01-01', string(x))": [null, null, null],
  });
});

test("bad input has Spark's conditions", async () => {
  await assertConditions(spark, {
    "CAST('2023-13-01' AS DATE)": 'CAST_INVALID_INPUT',
    "to_date('5/1/2023', 'dd/MM/yyyy')": 'CANNOT_PARSE_TIMESTAMP',
    "date_format(now(), 'YYYY')": 'INCONSISTENT_BEHAVIOR_CROSS_VERSION',
    "date_format(now(), 'yyyy-bb')": 'INVALID_DATETIME_PATTERN',
    'make_date(2023, 2, 29)': 'DATETIME_FIELD_OUT_OF_BOUNDS',
    "from_utc_timestamp(now(), 'europe/lisbon')": 'INVALID_TIMEZONE',
    'extract(century FROM now())': 'INVALID_EXTRACT_FIELD',
    'date_add(current_date(), 1L)': 'DATATYPE_MISMATCH',
    'timestampadd(YEAR, 400000, now())': 'DATETIME_OVERFLOW',
  });
});

const clicks = `VALUES ('a', 0), ('a', 5), ('a', 5), ('a', 11), ('b', 7), ('b', NULL) AS clicks(who, minute)`;
const minutesOf = (window) => `int(${window}.start) div 60 AS first, int(${window}.end) div 60 AS last`;

test('a row counts in every window that holds it', async () => {
  const rows = await spark
    .sql(`SELECT ${minutesOf('window')}, count(*) AS n FROM ${clicks}
      GROUP BY window(timestamp(minute * 60), '10 minutes', '5 minutes') ORDER BY first`)
    .collect();
  assert.deepEqual(rows.map(Object.values), [
    [-5, 5, 1],
    [0, 10, 4],
    [5, 15, 4],
    [10, 20, 1],
  ]);
});

test('a session goes on while its rows touch', async () => {
  const rows = await spark
    .sql(`SELECT who, ${minutesOf('session_window')}, count(*) AS n FROM ${clicks}
      GROUP BY 1, session_window(timestamp(minute * 60), '5 minutes') ORDER BY who, first`)
    .collect();
  assert.deepEqual(rows.map(Object.values), [
    ['a', 0, 10, 3],
    ['a', 11, 16, 1],
    ['b', 7, 12, 1],
  ]);
});

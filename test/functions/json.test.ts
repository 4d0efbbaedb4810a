import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('a path finds the same in plain and in odd documents', async () => {
  await assertAnswers(
    spark,
    [
      '\'{"a":{"b":[1,2.50]},"s":"é"}\'',
      '\'{"a":{},"a":{"b":[1e9]}}\'',
      "'{\\'s\\':\\'quoted\\'}'",
      '\'{"s":"x",}\'',
      '\'[{"s":1},{"s":null},{"s":"y"}]\'',
      'NULL',
    ],
    {
      "get_json_object(x, '$.s')": ['é', null, 'quoted', null, null, null],
      "get_json_object(x, '$.a.b')": ['[1,2.5]', '[1.0E9]', null, null, null, null],
      "get_json_object(x, '$[*].s')": [null, null, null, null, '[1,"y"]', null],
      'json_array_length(x)': [null, null, null, null, '3', null],
      'json_object_keys(x)': ['[a, s]', '[a, a]', '[s]', null, null, null],
    },
  );
});

test('from_json keeps what fits and coerces nothing', async () => {
  await assertAnswers(
    spark,
    [
      '\'{"n":1,"t":[{"d":"2024-01-02"}],"other":[{}]}\'',
      '\'{"n":"1","t":[]}\'',
      '\'{"n":1,"n":2}\'',
      '\'{"n":9007199254740993,"t":[3]}\'',
      '\'{"n":\'',
      "''",
      'NULL',
    ],
    {
      "from_json(x, 'n BIGINT, t ARRAY<STRUCT<d: DATE>>')": [
        '{1, [{2024-01-02}]}',
        '{null, []}',
        '{2, null}',
        '{9007199254740993, null}',
        '{null, null}',
        null,
        null,
      ],
      "from_json(x, 'n INT, _corrupt_record STRING')": [
        '{1, null}',
        '{null, {"n":"1","t":[]}}',
        '{2, null}',
        '{null, {"n":9007199254740993,"t":[3]}}',
        '{null, {"n":}',
        null,
        null,
      ],
      "from_json(x, 'MAP<STRING, BIGINT>').n": [null, null, '1', null, null, null, null],
    },
  );
});

test('to_json writes every type', async () => {
  await assertAnswers(spark, ['1.0E10D', "double('nan')", 'NULL'], {
    "to_json(named_struct('x', x, 'list', array(x), 's', 'a\"b'))": [
      '{"x":1.0E10,"list":[1.0E10],"s":"a\\"b"}',
      '{"x":"NaN","list":["NaN"],"s":"a\\"b"}',
      '{"list":[null],"s":"a\\"b"}',
    ],
    "to_json(map('at', TIMESTAMP '2024-01-02 03:04:05'), map('timeZone', '+01:00'))": [
      '{"at":"2024-01-02T04:04:05.000+01:00"}',
      '{"at":"2024-01-02T04:04:05.000+01:00"}',
      '{"at":"2024-01-02T04:04:05.000+01:00"}',
    ],
    "to_json(struct(x), map('ignoreNullFields', 'false', 'pretty', 'true'))": [
      '{\n  "x" : 1.0E10\n}',
      '{\n  "x" : "NaN"\n}',
      '{\n  "x" : null\n}',
    ],
  });
});

test('schemas are inferred from a sample', async () => {
  await assertAnswers(spark, ['1'], {
    'schema_of_json(\'{"b":[1,2.5],"a":{"c":null},"e":{}}\')': ['STRUCT<a: STRUCT<c: STRING>, b: ARRAY<DOUBLE>>'],
    "schema_of_json('[12345678901234567890]')": ['ARRAY<DECIMAL(20,0)>'],
  });
});

test("bad JSON and schemas have Spark's conditions", async () => {
  await assertConditions(spark, {
    "from_json('{\"a\":true}', 'a INT', map('mode', 'FAILFAST'))": 'MALFORMED_RECORD_IN_PARSING',
    "from_json('1', 'INT')": 'DATATYPE_MISMATCH',
    "from_json('{}', 'a INT', 'x')": 'INVALID_OPTIONS',
    'to_json(1)': 'DATATYPE_MISMATCH',
  });
});

test('json_tuple gives one row, of nulls for malformed text', async () => {
  const rows = await spark
    .sql(`SELECT json_tuple(x, 'a', 'b') FROM VALUES ('{"b":[1, 2],"a":"x"}'), ('{') AS t(x)`)
    .collect();
  assert.deepEqual(rows, [
    { c0: 'x', c1: '[1,2]' },
    { c0: null, c1: null },
  ]);
});

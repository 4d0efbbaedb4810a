import assert from 'node:assert/strict';
import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('a variant keeps exact numbers and casts its parts', async () => {
  await assertAnswers(
    spark,
    [
      'parse_json(\'{"b":[1.50,"7"],"a":12345678901234567890123}\')',
      'parse_json(\'{"b":{"c":1e3}}\')',
      "parse_json('null')",
      'NULL',
    ],
    {
      x: ['{"a":12345678901234567890123,"b":[1.5,"7"]}', '{"b":{"c":1000.0}}', null, null],
      'schema_of_variant(x)': [
        'OBJECT<a: DECIMAL(23,0), b: ARRAY<VARIANT>>',
        'OBJECT<b: OBJECT<c: DOUBLE>>',
        'VOID',
        null,
      ],
      'is_variant_null(x)': ['false', 'false', 'true', 'false'],
      "variant_get(x, '$.a', 'decimal(30,1)')": ['12345678901234567890123.0', null, null, null],
      "try_variant_get(x, '$.b', 'array<int>')": ['[1, 7]', null, null, null],
      "variant_get(x, '$.b', 'string')": ['[1.5,"7"]', '{"c":1000.0}', null, null],
    },
  );
});

test('values become variants', async () => {
  await assertAnswers(spark, ["named_struct('d', DATE '2024-01-02', 'm', map('k', x'01'), 'n', array(1.10, NULL))"], {
    'to_variant_object(x)': ['{"d":"2024-01-02","m":{"k":"AQ=="},"n":[1.1,null]}'],
    'schema_of_variant(CAST(x.n AS VARIANT))': ['ARRAY<DECIMAL(2,1)>'],
  });
});

test("bad variants have Spark's conditions", async () => {
  await assertConditions(spark, {
    'variant_get(parse_json(concat(\'{"a":1,"b":[{"c":1,\', \'"c":2}]}\')), \'$.a\', \'int\')':
      'MALFORMED_RECORD_IN_PARSING',
    'parse_json(\'{"a":1,"a":2}\')': 'MALFORMED_RECORD_IN_PARSING',
    "variant_get(parse_json('1'), 'a')": 'INVALID_VARIANT_GET_PATH',
    "CAST(parse_json('300') AS TINYINT)": 'INVALID_VARIANT_CAST',
  });
});

test('the members of variants are rows, and their types merge', async () => {
  const members = `variant_explode(parse_json('[{"a":1},{"a":2.5,"b":"x"},{"b":1}]'))`;
  const rows = await spark
    .sql(`SELECT max(pos) AS last, schema_of_variant_agg(value) AS type FROM ${members}`)
    .collect();
  assert.deepEqual(rows, [{ last: 2, type: 'OBJECT<a: DECIMAL(21,1), b: VARIANT>' }]);
});

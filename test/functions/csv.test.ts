import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('from_csv reads plain and quoted lines', async () => {
  await assertAnswers(spark, ["'1,ann,2024-01-02'", '\'2,"b,\\\\"c\\\\"",\'', "'x,,2024-1-2'", "'3'", 'NULL'], {
    "from_csv(x, 'id INT, name STRING, day DATE')": [
      '{1, ann, 2024-01-02}',
      '{2, b,"c", null}',
      '{null, null, 2024-01-02}',
      '{3, null, null}',
      null,
    ],
    "from_csv(x, 'id INT, name STRING, day DATE, _corrupt_record STRING')._corrupt_record": [
      null,
      null,
      'x,,2024-1-2',
      '3',
      null,
    ],
  });
});

test('to_csv quotes what needs it', async () => {
  await assertAnswers(spark, ["'plain'", "' padded '", '\'a,"b"\'', "''", 'NULL'], {
    'to_csv(struct(1, x))': ['1,plain', '1,padded', '1,"a,\\"b\\""', '1,""', '1,'],
    "to_csv(struct(x, array(1, NULL)), map('sep', ';', 'nullValue', '-'))": [
      'plain;[1, -]',
      'padded;[1, -]',
      '"a,\\"b\\"";[1, -]',
      '"";[1, -]',
      '-;[1, -]',
    ],
  });
});

test('a schema is inferred from a sample', async () => {
  await assertAnswers(spark, ['1'], {
    "schema_of_csv('1,3000000000,1.5,2024-01-02,2024-01-02 03:04:05,true,x')": [
      'STRUCT<_c0: INT, _c1: BIGINT, _c2: DOUBLE, _c3: DATE, _c4: TIMESTAMP, _c5: BOOLEAN, _c6: STRING>',
    ],
  });
});

test("bad CSV has Spark's conditions", async () => {
  await assertConditions(spark, {
    "from_csv('x', 'a INT', map('mode', 'FAILFAST'))": 'MALFORMED_RECORD_IN_PARSING',
    "from_csv('1', 'a ARRAY<INT>')": 'UNSUPPORTED_DATATYPE',
    'to_csv(1)': 'DATATYPE_MISMATCH',
  });
});

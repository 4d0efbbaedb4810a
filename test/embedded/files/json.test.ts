import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import { Decimal } from 'faisca';
import fc from 'fast-check';
import { spark } from '../../session.ts';
import { fileOf, newPath, textOf, typesOf, valuesOf } from './folder.ts';

const read = (text, options = {}) => spark.read.json(fileOf(text, 'data.json'), options);

test("inference gives Spark's sorted fields and types", async () => {
  const frame = read(
    '{"n":1,"s":{"z":[1],"a":null},"mixed":1}\n{"n":2.5,"id":12345678901234567890123,"mixed":{"x":true}}\n',
  );
  assert.deepEqual(await typesOf(frame), ['decimal(23,0)', 'string', 'double', 'struct<a:string,z:array<bigint>>']);
  assert.deepEqual(await valuesOf(frame), [
    [null, '1', 1, { a: null, z: [1] }],
    [new Decimal('12345678901234567890123'), '{"x":true}', 2.5, null],
  ]);
});

test('lines, arrays and indented objects all read right', async () => {
  const rows = [
    { a: 1, b: { c: ['}', '"'] } },
    { a: 2, b: null },
  ];
  const lines = rows.map((row) => JSON.stringify(row));
  const forms = [
    lines.join('\n'),
    `\ufeff${lines.join('\r\n\r\n')}\r\n`,
    lines.join(''),
    JSON.stringify(rows),
    `\ufeff${JSON.stringify(rows, null, 2)}`,
    lines.map((line) => `[${line}]`).join('\n'),
    rows.map((row) => JSON.stringify(row, null, '\t')).join('\n'),
  ];
  for (const form of forms) assert.deepEqual(await read(form).collect(), rows, form);
});

test('what does not fit names the place', async () => {
  const cases = [
    ['{"a":1}\n\n{"a":\n', {}, /data\.json, line 3, does not hold a valid JSON object/],
    ['[{"a":1},\n{"a":2}', {}, /line 1, opens an array/],
    ['{"a":1}\n7\n', {}, /line 2/],
    [
      '{"a":[{"b":1}]}\n{"a":[{"b":1},{"b":1.5}]}',
      { schema: 'a array<struct<b:int>>' },
      /line 2, column a\[1\]\.b, has '1.5'/,
    ],
    ['{"a":3000000000}', { schema: 'a int' }, /line 1, column a/],
    ['{"a":"1"}', { schema: 'a int' }, /the string '1'/],
    ['{"a":"31/01/2024"}', { schema: 'a date' }, /dateFormat/],
    [`{"a":${'['.repeat(200_000)}${']'.repeat(200_000)}}`, {}, /line 1/],
    [Buffer.from('{"a":"\xe9"}', 'latin1'), {}, /encoding/],
  ];
  for (const [text, options, message] of cases) await assert.rejects(read(text, options).collect(), message);
});

test('bad records are kept or dropped when that is asked for', async () => {
  const text = '{"a":1}\n{"a":\n{"a":2}\n';
  assert.deepEqual(await valuesOf(read(text, { mode: 'PERMISSIVE' })), [
    [null, 1],
    ['{"a":', null],
    [null, 2],
  ]);
  assert.deepEqual(await valuesOf(read(text, { mode: 'DROPMALFORMED' })), [[1], [2]]);
});

test('the quick and the exact reader agree', async () => {
  const scalar = fc.constantFrom(
    'null',
    'true',
    '1',
    '-1',
    '1.50',
    '1e2',
    '-0',
    '9223372036854775808',
    '9007199254740993',
    '""',
    '"é\\n"',
    '"1"',
  );
  const objectOf = (value) =>
    fc
      .dictionary(fc.constantFrom('a', 'b c', '$.d'), value, { maxKeys: 2 })
      .map((members) => `{${Object.entries(members).map(([key, text]) => `"${key}":${text}`)}}`);
  const nested = (inner) =>
    fc.oneof(
      scalar,
      objectOf(inner),
      fc.array(inner, { maxLength: 2 }).map((items) => `[${items}]`),
    );
  const outcome = (path) => {
    const frame = spark.read.json(path);
    return Promise.all([typesOf(frame), valuesOf(frame)]).catch((error) => error.condition);
  };
  const agree = async (lines) => {
    const path = fileOf(lines.join('\n'), 'data.json');
    // Only JavaScript reads this compression.
    writeFileSync(`${path}.deflate`, deflateSync(lines.join('\n')));
    assert.deepEqual(await outcome(path), await outcome(`${path}.deflate`));
  };
  const files = fc.array(objectOf(nested(nested(scalar))), { minLength: 1, maxLength: 2 });
  await fc.assert(fc.asyncProperty(files, agree), { seed: 8, numRuns: 25 });
});

test('values survive being written and read with their schema', async () => {
  const columns =
    "1 AS i, NULL AS n, array(date'2024-01-31') AS days, named_struct('at', timestamp'2024-01-01 10:00:00.000001') AS s";
  const frame = spark.sql(`SELECT ${columns}, 1.10 AS d, map('k', X'01') AS m`);
  const path = newPath();
  await frame.write.json(path);
  assert.equal(
    textOf(path),
    '{"i":1,"days":["2024-01-31"],"s":{"at":"2024-01-01T10:00:00.000001Z"},"d":1.10,"m":{"k":"AQ=="}}\n',
  );
  const back = spark.read.schema(frame.schema()).json(path);
  assert.deepEqual(await back.collect(), await frame.collect());
  assert.deepEqual(await back.select('i', 'days', 's').collect(), await frame.select('i', 'days', 's').collect());
});

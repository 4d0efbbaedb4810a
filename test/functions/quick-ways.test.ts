/** A pattern, zone or path in a column takes the way through JavaScript. As a literal it takes DuckDB's, which must agree. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { createSession, spark } from '../session.ts';

const sample = (arbitrary) => fc.sample(arbitrary, { seed: 5, numRuns: 400 });

/** The same text, in a form that is not known before the row is. */
const perRow = (text) => `if(x IS NULL, '', ${text})`;

async function assertAgree(session, inputs, pairs) {
  const frame = session.createDataFrame(
    inputs.map((x) => [x]),
    'x string',
  );
  for (const [quick, slow] of pairs) {
    const rows = await frame.selectExpr('x', `string(${quick}) AS quick`, `string(${slow}) AS slow`).collect();
    assert.deepEqual(
      rows.filter((row) => row.quick !== row.slow),
      [],
      quick,
    );
    assert.ok(
      rows.some((row) => row.quick !== null),
      quick,
    );
  }
}

const bothWays = (call, texts) => texts.map((text) => [call(text), call(perRow(text))]);

/** Texts of which a third have one character changed or dropped. */
function damaged(texts, characters) {
  const edit = fc.tuple(texts, fc.nat(), fc.constantFrom('', ...characters), fc.nat(2));
  return edit.map(([text, at, put, luck]) =>
    luck > 0 ? text : text.slice(0, at % text.length) + put + text.slice((at % text.length) + 1),
  );
}

const times = fc.integer({ min: 0, max: 2 ** 21 }).map((step) => new Date(step * 900_123).toISOString().slice(0, 23));

test('patterns print and read the same either way', async () => {
  await using session = await createSession({ 'spark.sql.session.timeZone': 'America/Sao_Paulo' });
  const printed = ["'y-M-d h:m:s a EEE D'", "'yyyy MMMM dd HH:mm:ss.SSSXXXXX'"];
  const read = [`"yyyy-MM-dd'T'HH:mm:ss.SSS"`, `"y-M-d'T'H:m:s.SSS"`];
  await assertAgree(session, sample(damaged(times, '0169 -:')), [
    ...bothWays((pattern) => `date_format(try_to_timestamp(x), ${pattern})`, printed),
    ...bothWays((pattern) => `unix_micros(try_to_timestamp(x, ${pattern}))`, read),
    ...bothWays((pattern) => `try_to_date(left(x, 10), ${pattern})`, ["'yyyy-MM-dd'"]),
  ]);
});

test('zones resolve the same either way around a change of the clocks', async () => {
  const quarters = (day) =>
    Array.from({ length: 200 }, (_, i) => new Date(Date.parse(day) + i * 900_000).toISOString());
  const zones = ["'America/Sao_Paulo'", "'Australia/Lord_Howe'"];
  await assertAgree(spark, ['2018-02-17', '2018-03-31', '2018-10-06', '2018-11-03'].flatMap(quarters), [
    ...bothWays((zone) => `to_utc_timestamp(x, ${zone})`, zones),
    ...bothWays((zone) => `from_utc_timestamp(x, ${zone})`, zones),
  ]);
});

test('documents read the same either way', async () => {
  const leaf = fc.oneof(fc.integer(), fc.double({ noNaN: true }), fc.string(), fc.constantFrom(null, true, 1.5));
  const inner = fc.record({ a: leaf }, { requiredKeys: [] });
  const documents = fc
    .record({ a: leaf, b: fc.array(inner), c: leaf }, { requiredKeys: [] })
    .map((value) => JSON.stringify(value));
  const fields = 'a INT, b ARRAY<STRUCT<a: STRING>>, c DOUBLE';
  await assertAgree(spark, sample(damaged(documents, 'ab,:"0')), [
    ...bothWays((path) => `get_json_object(x, ${path})`, ["'$.a'", "'$.b'", "'$.b[1].a'"]),
    ...['int', 'double', 'string'].flatMap((type) =>
      bothWays((path) => `try_variant_get(try_parse_json(x), ${path}, '${type}')`, ["'$.a'", "'$.b[0].a'"]),
    ),
    [`to_json(from_json(x, '${fields}'))`, `to_json(from_json(x, '${fields}, \`not plain\` BINARY'))`],
  ]);
});

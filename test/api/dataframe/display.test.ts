import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { printed } from '../../printed.ts';
import { spark } from '../../session.ts';

const frame = spark.createDataFrame(
  [
    [1, 'a rather long piece of text'],
    [null, '東京\n'],
    [3, ''],
  ],
  'id int, text string',
);

const lines = (...each: string[]) => `${each.join('\n')}\n`;

test('show truncates, aligns right, and counts wide characters twice', async () => {
  assert.equal(
    await printed(() => frame.show()),
    lines(
      '+----+--------------------+',
      '|  id|                text|',
      '+----+--------------------+',
      '|   1|a rather long pie...|',
      '|NULL|              東京\\n|',
      '|   3|                    |',
      '+----+--------------------+',
      '',
    ),
  );
});

test('show without truncation aligns left, and says when there are more rows', async () => {
  const expected = lines(
    '+---+---------------------------+',
    '|id |text                       |',
    '+---+---------------------------+',
    '|1  |a rather long piece of text|',
    '+---+---------------------------+',
    'only showing top 1 row',
  );
  assert.equal(await printed(() => frame.show(1, false)), expected);
  assert.equal(await printed(() => frame.show({ n: 1, truncate: 0 })), expected);
});

test('show prints records vertically', async () => {
  assert.equal(
    await printed(() => frame.show(2, 3, true)),
    lines(
      '-RECORD 0-----',
      ' id   | 1     ',
      ' text | a r   ',
      '-RECORD 1-----',
      ' id   | NUL   ',
      ' text | 東京\\ ',
      'only showing top 2 rows',
    ),
  );
  assert.equal(await printed(() => frame.limit(0).show({ vertical: true })), '(0 rows)\n');
});

test('show prints columns that share a name, which collect refuses', async () => {
  const twice = frame.limit(1).select('id', 'id');
  assert.match(await twice.showString(), /\| id\| id\|\n.*\n\| {2}1\| {2}1\|/);
  await assert.rejects(twice.collect(), /alias/);
});

test('printSchema prints the tree, down to a level', async () => {
  const nested = spark.createDataFrame(
    [],
    'id bigint not null, s struct<tags: array<string>, m: map<string, decimal(5,2)>>',
  );
  const top = ['root', ' |-- id: long (nullable = false)', ' |-- s: struct (nullable = true)'];
  assert.equal(
    await printed(() => nested.printSchema()),
    lines(
      ...top,
      ' |    |-- tags: array (nullable = true)',
      ' |    |    |-- element: string (containsNull = true)',
      ' |    |-- m: map (nullable = true)',
      ' |    |    |-- key: string',
      ' |    |    |-- value: decimal(5,2) (valueContainsNull = true)',
      '',
    ),
  );
  assert.equal(await printed(() => nested.printSchema(1)), lines(...top, ''));
});

test('toJSON keeps every digit', async () => {
  const exact = spark.sql(`SELECT 9007199254740993 AS n, 1.10 AS d, NULL AS none,
    array(TIMESTAMP'2026-01-02 03:04:05.1', TIMESTAMP'2026-01-02 03:04:05.000006') AS times`);
  assert.deepEqual(await exact.toJSON().collect(), [
    '{"n":9007199254740993,"d":1.10,"times":["2026-01-02T03:04:05.100Z","2026-01-02T03:04:05.000006Z"]}',
  ]);
});

test('logging a frame shows none of its options', () => {
  assert.doesNotMatch(inspect(spark.read.option('password', 'hunter2').csv('a.csv'), { depth: 9 }), /hunter2/);
});

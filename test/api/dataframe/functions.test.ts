import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ArrayType, functions as F, IntegerType, Window } from 'faisca';
import { spark } from '../../session.ts';
import { valuesOf } from '../../table.ts';

const frame = spark.createDataFrame(
  [['ab', '-', 1.26, [1, 2], '{"n":1}', 10]],
  's string, dash string, d double, xs array<int>, json string, x int',
);
const value = async (column) => (await valuesOf(frame.select(column)))[0];

test('a string names a column, except where PySpark takes a value', async () => {
  assert.equal(await value(F.concat('s', 'dash')), 'ab-');
  assert.equal(await value(F.concat_ws('dash', 's', 's')), 'abdashab');
  assert.equal(await value(F.concat(['s', F.lit('!')])), 'ab!');
  assert.equal(await value(F.regexp_replace('s', 'a', 's')), 'sb');
  assert.equal(await value(F.trim(F.lit('-a-'), 'dash')), 'a');
});

test('optional arguments may be named in a trailing object', async () => {
  assert.equal(await value(F.round('d', { scale: 1 })), 1.3);
  assert.equal(await value(F.lag('x', { default: 7 }).over(Window.orderBy('x'))), 7);
  assert.deepEqual(await value(F.sort_array('xs', { asc: false })), [2, 1]);
  assert.throws(() => F.round('d', { digits: 1 } as never), /among scale/);
});

test('a JavaScript function is a lambda whose parameters hide no column', async () => {
  assert.deepEqual(await value(F.transform('xs', (x, i) => x.plus(i).plus(F.col('x')))), [11, 13]);
  assert.deepEqual(
    await value(F.transform('xs', (a) => F.aggregate('xs', F.lit(0), (sum, b) => sum.plus(a.multiply(b))))),
    [3, 6],
  );
  assert.throws(() => F.filter('xs', (x) => x === null), { condition: 'HIGHER_ORDER_FUNCTION_SHOULD_RETURN_COLUMN' });
});

test('schemas are text, types or promises, and options are objects', async () => {
  assert.deepEqual(await value(F.from_json('json', 'n int')), { n: 1 });
  assert.deepEqual(await value(F.from_json(F.lit('[1]'), new ArrayType(new IntegerType()))), [1]);
  assert.deepEqual(await value(F.from_json('json', spark.sql('SELECT 5 AS n').schema())), { n: 1 });
  assert.equal(
    await value(F.to_json(F.struct(F.lit(null).cast('int').alias('n')), { ignoreNullFields: false })),
    '{"n":null}',
  );
});

test('lit takes every kind of value, and rand keeps its numbers from action to action', async () => {
  for (const given of [
    null,
    2 ** 40,
    0.1,
    2n ** 62n,
    "it's",
    new Date(5),
    [1, null],
    new Map([['a', 1]]),
    { a: [true] },
  ]) {
    assert.deepEqual(await value(F.lit(given)), given);
  }
  for (const random of [F.rand(), F.randn(), F.uniform(0, 1e9), F.uuid(), F.shuffle(F.sequence(1, 20))]) {
    assert.deepEqual(await value(random), await value(random));
  }
});

test('a function can be handed to Array.map', async () => {
  assert.deepEqual(await frame.select(['d', 'x'].map(F.abs)).columns(), ['abs(d)', 'abs(x)']);
});

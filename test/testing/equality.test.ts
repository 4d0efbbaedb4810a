import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertDataFrameEqual, assertSchemaEqual } from 'faisca/testing';
import fc from 'fast-check';
import { spark } from '../session.ts';

const frame = (rows: unknown[][], schema = 'id int, x double') => spark.createDataFrame(rows, schema);
const different = { condition: 'DIFFERENT_ROWS' };

test('rows match in any order unless the order is checked, and duplicates count', async () => {
  const [forwards, backwards] = [
    frame([
      [1, 1],
      [2, null],
    ]),
    frame([
      [2, null],
      [1, 1],
    ]),
  ];
  await assertDataFrameEqual(forwards, backwards);
  await assertDataFrameEqual(forwards, [{ x: null, id: 2 }, [1, 1]]);
  await assert.rejects(assertDataFrameEqual(forwards, backwards, { checkRowOrder: true }), different);
  await assert.rejects(
    assertDataFrameEqual(
      frame([
        [1, 1],
        [1, 1],
      ]),
      [[1, 1]],
    ),
    different,
  );
  await assert.rejects(assertDataFrameEqual(frame([[1, 1]]), [{ id: 1, x: 1, more: 1 }]), different);
});

test('only floating-point numbers have a tolerance', async () => {
  await assertDataFrameEqual(
    frame([
      [1, 0.1 + 0.2],
      [2, Number.NaN],
    ]),
    [
      [1, 0.3],
      [2, Number.NaN],
    ],
  );
  await assert.rejects(assertDataFrameEqual(frame([[1, 0.1 + 0.2]]), [[1, 0.3]], { rtol: 0, atol: 0 }), different);
  await assert.rejects(assertDataFrameEqual(frame([[1_000_000, 0]]), [[1_000_001, 0]]), different);
});

test('the error shows the rows that differ, and no others', async () => {
  await assert.rejects(
    assertDataFrameEqual(
      frame([
        [1, 1],
        [2, 2],
      ]),
      [
        [1, 1],
        [3, 2],
      ],
    ),
    ({ message }) => {
      assert.match(
        message,
        /actual result, 1 of 2 rows:\n {2}row 1: { id: 2, x: 2 }\n.*expected.*\n {2}row 1: { id: 3, x: 2 }/,
      );
      return true;
    },
  );
});

test('noise and shuffling never make a difference, and a changed row always does', async () => {
  const rows = fc.array(fc.tuple(fc.nat(3), fc.nat(3), fc.double({ min: -1e-9, max: 1e-9, noNaN: true })), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(rows, async (each) => {
      const clean = each.map(([a, b]) => ({ a: a + 0.5, b: b + 0.5 }));
      const noisy = each.map(([a, b, noise]) => ({ a: a + 0.5 + noise, b: b + 0.5 })).reverse();
      await assertDataFrameEqual(noisy, clean);
      await assert.rejects(assertDataFrameEqual(noisy.with(0, { a: noisy[0].a, b: noisy[0].b + 1 }), clean), different);
    }),
    { seed: 3 },
  );
});

test('schemas match by names and types, with options to ignore more', async () => {
  const schemaError = { condition: 'DIFFERENT_SCHEMA' };
  assertSchemaEqual('a int not null', 'a int');
  await assertSchemaEqual(spark.range(1).schema(), 'id bigint');
  assert.throws(() => assertSchemaEqual('a int not null', 'a int', { ignoreNullable: false }), schemaError);
  assert.throws(() => assertSchemaEqual('a array<int>', 'a array<bigint>'), schemaError);
  const base = frame([[1, 2]], 'a int, b int');
  const variants = {
    ignoreColumnOrder: frame([[2, 1]], 'b int, a int'),
    ignoreColumnName: frame([[1, 2]], 'x int, y int'),
    ignoreColumnType: frame([[1, '2']], 'a bigint, b string'),
  };
  for (const [option, other] of Object.entries(variants)) {
    await assert.rejects(assertDataFrameEqual(base, other), schemaError);
    await assertDataFrameEqual(base, other, { [option]: true });
  }
});

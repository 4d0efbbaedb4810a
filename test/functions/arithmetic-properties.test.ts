/** The native lowerings agree with plain arithmetic on BigInt, whichever path a row takes. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Decimal } from 'faisca';
import fc from 'fast-check';
import { spark } from '../session.ts';

const decimalType = fc
  .integer({ min: 1, max: 38 })
  .chain((precision) => fc.tuple(fc.constant(precision), fc.integer({ min: 0, max: precision })));

/** Every length of number is as likely as any other, and ties are common. */
const unscaled = (precision) =>
  fc.oneof(
    fc
      .integer({ min: 1, max: precision })
      .chain((digits) => fc.bigInt(1n - 10n ** BigInt(digits), 10n ** BigInt(digits) - 1n)),
    fc
      .tuple(fc.constantFrom(1n, -2n, 4n, 5n, -5n, 8n), fc.nat(precision - 1))
      .map(([n, zeros]) => n * 10n ** BigInt(zeros)),
  );

const tables = fc.tuple(decimalType, decimalType).chain(([[p1, s1], [p2, s2]]) =>
  fc.record({
    schema: fc.constant(`a decimal(${p1},${s1}), b decimal(${p2},${s2})`),
    rows: fc.array(
      fc.tuple(unscaled(p1), unscaled(p2)).map(([a, b]) => [new Decimal(a, s1), new Decimal(b, s2)]),
      { minLength: 60, maxLength: 60 },
    ),
  }),
);

function remainder(a, b) {
  const scale = Math.max(a.scale, b.scale);
  return new Decimal(a.round(scale).unscaled % b.round(scale).unscaled, scale);
}

const DECIMAL_OPERATIONS = {
  try_add: (a, b) => a.plus(b),
  try_subtract: (a, b) => a.minus(b),
  try_multiply: (a, b) => a.multiply(b),
  try_divide: (a, b, scale) => (b.equals(0) ? null : a.divide(b, scale)),
  try_mod: (a, b) => (b.equals(0) ? null : remainder(a, b)),
};

test('decimal arithmetic is exact for any two types', async () => {
  const names = Object.keys(DECIMAL_OPERATIONS);
  for (const { schema, rows } of fc.sample(tables, { seed: 1, numRuns: 25 })) {
    const frame = spark
      .createDataFrame(rows, schema)
      .selectExpr('a', 'b', ...names.map((name) => `${name}(a, b) AS ${name}`));
    const results = await frame.collect();
    for (const { name, dataType } of (await frame.schema()).fields.slice(2)) {
      for (const row of results) {
        const exact = DECIMAL_OPERATIONS[name](row.a, row.b, dataType.scale)?.round(dataType.scale);
        const expected = exact && exact.precision <= dataType.precision ? exact : null;
        assert.deepEqual(row[name], expected, `${name}(${row.a}, ${row.b}) with ${schema}`);
      }
    }
  }
});

test('a sum of products is exact where some of them pass 64 bits', async () => {
  const pairs = fc.sample(fc.tuple(unscaled(15), unscaled(15)), { seed: 2, numRuns: 300 });
  const rows = pairs.map((pair) => pair.map((value) => new Decimal(value, 2)));
  const [{ total }] = await spark
    .createDataFrame(rows, 'a decimal(15,2), b decimal(15,2)')
    .selectExpr('sum(a * (1 - b)) AS total')
    .collect();
  assert.deepEqual(
    total,
    rows.reduce((sum, [a, b]) => sum.plus(a.multiply(b.negate().plus(1))), new Decimal(0)),
  );
});

test('a double is rounded by its printed digits', async () => {
  const printed = fc.tuple(
    fc.integer(),
    fc.constantFrom('', '5', '49999999', '50000001'),
    fc.integer({ min: -14, max: 2 }),
  );
  const doubles = fc
    .sample(printed, { seed: 3, numRuns: 3000 })
    .map(([n, tail, power]) => [Number(`${n}${tail}e${power}`)]);
  const scales = [0, 1, 2, 5, 9];
  const calls = scales.flatMap((s) => [`round(x, ${s}) AS r${s}`, `try_cast(x AS decimal(38, ${s})) AS d${s}`]);
  for (const row of await spark
    .createDataFrame(doubles, 'x double')
    .selectExpr('x', 'string(x) AS text', ...calls)
    .collect()) {
    assert.equal(Number(row.text), row.x);
    for (const scale of scales) {
      const expected = new Decimal(row.text).round(scale);
      assert.deepEqual(
        [row[`r${scale}`], row[`d${scale}`]],
        [expected.toNumber(), expected],
        `${row.text} to ${scale}`,
      );
    }
  }
});

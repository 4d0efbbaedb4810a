/** A cast of a column runs in DuckDB where it can, and that of a literal in JavaScript. They must agree. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { formatDatum } from '../../src/core/text/index.ts';
import * as types from '../../src/core/types.ts';
import { castDatum } from '../../src/functions/cast/exact.ts';
import { spark } from '../session.ts';

const TARGETS = [
  types.BOOLEAN,
  types.TINYINT,
  types.INT,
  types.BIGINT,
  types.FLOAT,
  types.DOUBLE,
  new types.DecimalType(3, 3),
  new types.DecimalType(9, 2),
  new types.DecimalType(38, 18),
  types.STRING,
];

const numberLike = fc.stringMatching(/^[ +-]?[0-9]{0,20}(\.[0-9]{0,22})?([eE_][+-]?[0-9]{1,2})?[ dx]?$/);
const ordinary = fc.tuple(fc.integer(), fc.integer({ min: -12, max: 8 })).map(([n, power]) => Number(`${n}e${power}`));

const SOURCES = [
  [types.STRING, fc.oneof(numberLike, fc.stringMatching(/^-?[0-9]{1,4}(\.[0-9]{1,4})?$/))],
  [types.DOUBLE, fc.oneof(fc.double(), ordinary)],
  [types.FLOAT, fc.oneof(fc.float(), ordinary.map(Math.fround))],
  [types.BIGINT, fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(-200n, 200n))],
] as const;

for (const [from, arbitrary] of SOURCES) {
  test(`both ways of casting a ${from} agree`, async () => {
    const values = fc.sample(arbitrary, { seed: 1, numRuns: 1000 });
    const rows = await spark
      .createDataFrame(
        values.map((value) => [value]),
        `x ${from}`,
      )
      .selectExpr(...TARGETS.map((to, i) => `string(try_cast(x AS ${to})) AS c${i}`))
      .collect();
    for (const [i, to] of TARGETS.entries()) {
      const exact = (value) => castDatum(value, { from, to, mode: 'try', timeZone: 'UTC' });
      for (const [row, value] of values.entries()) {
        const expected = exact(value) === null ? null : formatDatum(exact(value), to, { timeZone: 'UTC' });
        assert.equal(rows[row][`c${i}`], expected, `${value} as ${to}`);
      }
    }
  });
}

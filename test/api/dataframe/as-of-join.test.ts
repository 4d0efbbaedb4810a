import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertDataFrameEqual } from 'faisca/testing';
import fc from 'fast-check';
import { spark } from '../../session.ts';
import { assertTable } from '../../table.ts';

const at = (second: number) => new Date(second * 1000);
const trades = spark.createDataFrame(
  [
    [at(10), 'A', 1],
    [at(20), 'A', 2],
    [at(20), 'B', 3],
  ],
  'time timestamp, ticker string, price int',
);
const quotes = spark.createDataFrame(
  [
    [at(9), 'A', 10],
    [at(21), 'B', 30],
  ],
  'time timestamp, ticker string, price int',
);

test('shared keys appear once, other shared names get suffixes, and a tolerance may be text', async () => {
  await assertTable(
    trades.joinAsOf(quotes, 'time', { by: 'ticker', tolerance: '5 seconds' }),
    ['time', 'ticker', 'price_x', 'price_y'],
    [at(10), 'A', 1, 10],
    [at(20), 'A', 2, null],
    [at(20), 'B', 3, null],
  );
  const renamed = quotes.toDF('quoted', 'ticker', 'bid');
  await assertTable(
    trades.joinAsOf(renamed, 'time', 'quoted', { by: 'ticker', direction: 'forward', how: 'inner' }),
    ['time', 'ticker', 'price', 'quoted', 'bid'],
    [at(20), 'B', 3, at(21), 30],
  );
  assert.throws(() => trades.joinAsOf(quotes, 'time', { tolerance: -1 }), /0 or more/);
});

test('it finds the row that a search through all rows finds', async () => {
  const side = fc.array(fc.tuple(fc.option(fc.nat(12)), fc.option(fc.nat(1))), { maxLength: 15, size: 'max' });
  const options = fc.record({
    direction: fc.constantFrom('backward', 'forward', 'nearest'),
    tolerance: fc.option(fc.nat(3), { nil: undefined }),
    allowExactMatches: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(side, side, options, async (left, right, { direction, tolerance, allowExactMatches }) => {
      const numbered = right.map(([time, key], n) => [time, key, n]);
      const expected = left.map(([time, key]) => {
        const candidates = numbered
          .filter((row) => time !== null && key !== null && row[0] !== null && row[1] === key)
          .map(([other, , n]) => ({ gap: other - time, n }))
          .filter(({ gap }) => Math.abs(gap) <= (tolerance ?? Infinity) && (allowExactMatches || gap !== 0))
          .sort((a, b) => a.gap - b.gap);
        const before = candidates.findLast(({ gap }) => gap <= 0);
        const after = candidates.find(({ gap }) => gap >= 0);
        const nearest = !before || (after && after.gap < -before.gap) ? after : before;
        return [time, key, { backward: before, forward: after, nearest }[direction]?.n ?? null];
      });
      const joined = spark
        .createDataFrame(left, 't int, k int')
        .joinAsOf(spark.createDataFrame(numbered, 't int, k int, n int'), {
          on: 't',
          by: 'k',
          direction,
          tolerance,
          allowExactMatches,
        });
      await assertDataFrameEqual(joined, expected);
    }),
    { seed: 5, numRuns: 30 },
  );
});

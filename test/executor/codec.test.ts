import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { dateOfMicros } from '../../src/core/values/dates.ts';
import { Decimal } from '../../src/core/values/decimal.ts';
import { CalendarInterval, DayTimeInterval, YearMonthInterval } from '../../src/core/values/intervals.ts';
import { decodeAll } from '../../src/executor/codec/decode.ts';
import { encodeRecords } from '../../src/executor/codec/encode.ts';
import { LineSplitter } from '../../src/executor/lines.ts';

const roundTrip = (records) => decodeAll([encodeRecords(records)]);

test('any records come back as they were', () => {
  const record = fc.anything({
    withBigInt: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
    withNullPrototype: true,
    stringUnit: 'binary',
  });
  const alike = fc.record(
    { id: fc.double(), tags: fc.array(fc.string()), at: fc.date({ noInvalidDate: true }) },
    { noNullPrototype: true },
  );
  fc.assert(
    fc.property(fc.oneof(fc.array(record), fc.array(alike)), (records) =>
      assert.deepEqual(roundTrip(records), records),
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('exact values and odd ones survive', () => {
  const records = [
    [new Decimal('-12345678901234567890.120'), dateOfMicros(1_700_000_000_123_456n), -0, NaN, '\ud800'],
    [new YearMonthInterval(14), new DayTimeInterval(5n), new CalendarInterval(1, 2, 3n), Buffer.from('x')],
    JSON.parse('{"__proto__": 1, "a\\"b\\u2028": 2}'),
  ];
  assert.deepEqual(roundTrip(records), records);
});

test('a record that holds itself keeps its cycle', () => {
  const parent = { children: [] };
  for (let i = 0; i < 500; i++) parent.children.push({ i, parent });
  const [copy] = roundTrip([parent]);
  assert.equal(copy.children[499].parent, copy);
});

test('a block of another format is refused', () => {
  const block = encodeRecords([1]);
  block[0]++;
  assert.throws(() => decodeAll([block]), { condition: 'UNSUPPORTED_RECORD_FORMAT' });
});

test('lines are the same however the bytes are cut', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\r', '\n') });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 5 }), (content, size) => {
      const bytes = Buffer.from(content);
      const splitter = new LineSplitter(true);
      const lines = [];
      for (let at = 0; at < bytes.length; at += size) lines.push(...splitter.push(bytes.subarray(at, at + size)));
      const expected = content.split(/\r\n|\r|\n/);
      if (expected.at(-1) === '') expected.pop();
      assert.deepEqual([...lines, ...splitter.end()], expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});

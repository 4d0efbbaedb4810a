import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { civilOf, daysOf } from '../../src/core/datetime/calendar.ts';
import {
  datetimeFormatter,
  datetimeParser,
  findZone,
  formatDate,
  formatTimestamp,
  parseDate,
  parseTimestamp,
  zoneOf,
} from '../../src/core/datetime/index.ts';
import { TIMESTAMP } from '../../src/core/types.ts';

const seeded = { seed: 7, numRuns: 300 };
const anyInstant = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
/** From 1973, when the last offset with seconds had gone, to 2033. */
const recentInstant = fc.bigInt({ min: 10n ** 14n, max: 2n * 10n ** 15n });
const region = fc.constantFrom('America/Sao_Paulo', 'Australia/Lord_Howe', 'Pacific/Apia', '-09:30');

test("the calendar agrees with JavaScript's", () => {
  const agrees = (days) => {
    const date = new Date(days * 86_400_000);
    const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
    assert.deepEqual(civilOf(days), { year, month, day });
    assert.equal(daysOf(year, month, day), days);
  };
  for (let days = 0; days < 146_097; days += 7) agrees(days);
  fc.assert(fc.property(fc.integer({ min: -1e8, max: 1e8 }), agrees), seeded);
});

test('every date and timestamp comes back from its text', () => {
  fc.assert(
    fc.property(fc.integer(), (days) => parseDate(formatDate(days)) === days),
    seeded,
  );
  fc.assert(
    fc.property(anyInstant, (micros) => parseTimestamp(formatTimestamp(micros, 'UTC'), 'UTC') === micros),
    seeded,
  );
});

test('an instant comes back from a pattern that has its offset', () => {
  const patterns = fc.constantFrom(
    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    'yyyyMMddHHmmss SSSSSS Z',
    'G y D h:m:s.SSSSSSSSS a O',
    'd MMMM y[ k-mm-ss,SSSSSS] xx',
  );
  const comesBack = (pattern, zone, micros) =>
    datetimeParser(pattern, TIMESTAMP, 'UTC')(datetimeFormatter(pattern, TIMESTAMP, zone)(micros)) === micros;
  fc.assert(fc.property(patterns, region, recentInstant, comesBack), seeded);
});

test('a wall-clock time leads to an instant that shows it, and never to a later one', () => {
  const leadsBack = (id, micros) => {
    const zone = zoneOf(id);
    const instant = zone.toInstant(zone.toLocal(micros));
    return instant <= micros && zone.toLocal(instant) === zone.toLocal(micros);
  };
  fc.assert(fc.property(region, recentInstant, leadsBack), seeded);
});

test("zones go by Java's ids", () => {
  const ids = ['PST', 'GMT+1', '-3:30', 'utc', '+19:00', 'Mars/Base'].map((id) => findZone(id)?.id);
  assert.deepEqual(ids, ['America/Los_Angeles', 'GMT+01:00', '-03:30', undefined, undefined, undefined]);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { DEEPEST_JSON, parseJson } from '../../src/core/json/parse.ts';
import { printPretty } from '../../src/core/json/print.ts';
import { formatVariant, variantOfJson } from '../../src/core/variant/index.ts';

const seeded = { seed: 11, numRuns: 300 };
const document = fc.json({ stringUnit: 'grapheme' });

test('a document comes back from its tree', () => {
  const comesBack = (text) => assert.deepEqual(JSON.parse(printPretty(parseJson(text))), JSON.parse(text));
  fc.assert(fc.property(document, comesBack), seeded);
});

test('a document comes back from its variant', () => {
  const wide = fc.dictionary(fc.string(), fc.array(fc.string({ maxLength: 90, size: 'max' })), {
    minKeys: 260,
    maxKeys: 300,
  });
  const comesBack = (text) =>
    assert.deepEqual(JSON.parse(formatVariant(variantOfJson(parseJson(text)), 'UTC')), JSON.parse(text));
  fc.assert(fc.property(document, comesBack), seeded);
  fc.assert(
    fc.property(
      wide.map((value) => JSON.stringify(value)),
      comesBack,
    ),
    { ...seeded, numRuns: 3 },
  );
});

test('an array that is cut short is malformed', () => {
  const isRefused = (text, cut) => parseJson(`[${text}`.slice(0, cut)) === undefined;
  fc.assert(fc.property(document, fc.nat(60), isRefused), seeded);
});

test('nesting has a limit', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  assert.equal(formatVariant(variantOfJson(parseJson(nested(DEEPEST_JSON))), 'UTC'), nested(DEEPEST_JSON));
  assert.equal(parseJson(nested(DEEPEST_JSON + 1)), undefined);
});

test('a variant has the bytes of the Parquet encoding', () => {
  const [value, metadata] = variantOfJson(parseJson('{"b":1,"a":"x"}')).map((bytes) =>
    Buffer.from(bytes).toString('hex'),
  );
  assert.deepEqual({ value, metadata }, { value: '020201000200040c010578', metadata: '01020001026261' });
  assert.throws(() => formatVariant([Buffer.from(value.slice(0, -4), 'hex'), Buffer.from(metadata, 'hex')], 'UTC'), {
    condition: 'MALFORMED_VARIANT',
  });
});

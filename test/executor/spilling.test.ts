import assert from 'node:assert/strict';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import fc from 'fast-check';
import { zipPairs } from '../../src/executor/codec/columns.ts';
import { Aggregator } from '../../src/executor/combine.ts';
import { join } from '../../src/executor/join.ts';
import { compareKeys } from '../../src/executor/keys/compare.ts';
import { hashKey } from '../../src/executor/keys/hash.ts';
import { MemoryPool } from '../../src/executor/memory.ts';
import { unzipPairs } from '../../src/executor/pairs.ts';
import { Sorter } from '../../src/executor/sort/sorter.ts';
import { SpillFile } from '../../src/executor/spill.ts';
import { bag, canonical, groups, joined, key } from './model.ts';

const spill = new SpillFile(tmpdir());
after(() => spill.close());

const workspace = fc.constantFrom(20_000, 2 ** 30).map((bytes) => ({ memory: new MemoryPool(bytes), spill }));
const numbered = (keys) =>
  fc.array(keys, { maxLength: 300, size: 'max' }).map((all) => all.map((each, i) => [each, i]));
const inChunks = (pairs) =>
  Array.from({ length: Math.ceil(pairs.length / 50) }, (_, i) => pairs.slice(i * 50, i * 50 + 50));

/** Checks a property, and that some of its runs went to disk. */
async function checkWithSpills(property, numRuns) {
  const before = spill.size;
  await fc.assert(property, { seed: 2, numRuns });
  assert.ok(spill.size > before);
}

test('the order of keys is total, and agrees with their hashes', () => {
  fc.assert(
    fc.property(key, key, key, (a, b, c) => {
      assert.equal(compareKeys(a, b) === 0, canonical(a) === canonical(b));
      assert.equal(Math.sign(compareKeys(a, b)) + Math.sign(compareKeys(b, a)), 0);
      if (compareKeys(a, b) === 0) assert.equal(hashKey(a), hashKey(b));
      if (compareKeys(a, b) <= 0 && compareKeys(b, c) <= 0) assert.ok(compareKeys(a, c) <= 0);
    }),
    { seed: 2, numRuns: 3000 },
  );
});

test('sorting is stable, in memory and on disk', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 9 });
  const kinds = [
    key,
    fc.double(),
    fc.integer({ min: -50, max: 50 }),
    text('\0', 'a', 'ÿ'),
    text('\0', 'a', '日', '\uffff'),
  ];
  const property = fc.property(fc.oneof(...kinds.map(numbered)), fc.boolean(), workspace, (pairs, ascending, space) => {
    const sorter = new Sorter(space, ascending);
    for (const chunk of inChunks(pairs)) sorter.add(unzipPairs(chunk));
    const expected = pairs.toSorted((a, b) => (ascending ? 1 : -1) * compareKeys(a[0], b[0]));
    assert.deepEqual([...sorter.sorted()].flatMap(zipPairs), expected);
  });
  return checkWithSpills(property, 150);
});

test('combining keeps the order of values, in memory and on disk', () => {
  const lists = {
    create: (value) => [value],
    mergeValue: (all, value) => [...all, value],
    mergeResults: (a, b) => [...a, ...b],
  };
  const property = fc.property(numbered(fc.oneof(key, fc.nat(200), fc.string())), workspace, (pairs, space) => {
    const aggregator = new Aggregator(lists, space);
    for (const [each, value] of pairs) aggregator.table.add(each, value);
    assert.deepEqual(bag([...aggregator.results()].flatMap(zipPairs)), bag(groups(pairs)));
  });
  return checkWithSpills(property, 40);
});

test('a hash join that does not fit gives the same answer by sorting', () => {
  const side = numbered(fc.oneof(key, fc.nat(200)));
  const options = fc.record({
    preserved: fc.subarray(['left', 'right']),
    build: fc.constantFrom('left', 'right', undefined),
  });
  const property = fc.asyncProperty(side, side, options, workspace, async (left, right, how, space) => {
    const { chunks } = await join({ chunks: inChunks(left) }, { chunks: inChunks(right) }, how, space);
    assert.deepEqual(
      bag([...chunks].flat()),
      bag(joined(left, right, how.preserved.includes('left'), how.preserved.includes('right'))),
    );
  });
  return checkWithSpills(property, 30);
});

test('one key with more values than fit is still joined', async () => {
  const many = Array.from({ length: 3000 }, (_, i) => ['key', `value ${i}`]);
  const few = [
    ['key', 1],
    ['key', 2],
  ];
  const { chunks } = await join(
    { chunks: [few] },
    { chunks: inChunks(many) },
    { preserved: [] },
    { memory: new MemoryPool(20_000), spill },
  );
  assert.deepEqual([...chunks].flat(), joined(few, many, false, false));
});

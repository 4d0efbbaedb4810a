import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { type DStream, Milliseconds, Seconds, type State, StateSpec } from 'faisca/streaming';
import fc from 'fast-check';
import { spark } from '../session.ts';
import { add, newFolder, newJob, record, sc, sorted } from './harness.ts';

test('operators work batch by batch, empty batches included', async () => {
  const { ssc, run } = newJob();
  const words = ssc
    .queueStream([['a b', 'a'], [], ['c']])
    .flatMap((line) => line.split(' '))
    .cache();
  const counts = record(words.map((word) => [word, 1]).reduceByKey(add));
  const sizes = record(words.count());
  const longest = record(
    words
      .union(words)
      .map((word) => word.length)
      .reduce(add),
  );
  const times = record(words.transform(async (rdd, time) => sc.parallelize([time.getTime() + (await rdd.count())])));
  await run(4);
  assert.deepEqual(counts, [
    [
      ['a', 2],
      ['b', 1],
    ],
    [],
    [['c', 1]],
    [],
  ]);
  assert.deepEqual(sizes, [[3], [0], [1], [0]]);
  assert.deepEqual(longest, [[6], [], [2], []]);
  assert.deepEqual(times, [[1003], [2000], [3001], [4000]]);
});

test('a stream joins a stream, a window a window, and a stream an RDD', async () => {
  const { ssc, run } = newJob();
  const left = ssc.queueStream<[string, number]>([[['a', 1]], [['b', 2]]]);
  const right = ssc.queueStream<[string, string]>([[['b', 'x']]]);
  const streams = record(left.fullOuterJoin(right));
  const windows = record(left.window(Seconds(1)).join(right.window(Seconds(2))));
  const fixed = record(left.leftOuterJoin(sc.parallelize([['a', true]])));
  await run(2);
  assert.deepEqual(streams, [
    [
      ['a', [1, null]],
      ['b', [null, 'x']],
    ],
    [['b', [2, null]]],
  ]);
  assert.deepEqual(windows, [[], [['b', [2, 'x']]]]);
  assert.deepEqual(fixed, [[['a', [1, true]]], [['b', [2, null]]]]);
});

test('windows equal a plain model, with an inverse or without, across a restart', async () => {
  const lists = fc.array(fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 3 }), { minLength: 6, maxLength: 6 });
  const size = fc.integer({ min: 1, max: 4 });
  const property = fc.asyncProperty(lists, size, size, size, async (input, length, slide, stopAfter) => {
    const checkpoint = newFolder();
    const seen: unknown[][][] = [[], [], []];
    for (const part of [input.slice(0, stopAfter), input.slice(stopAfter)]) {
      const { ssc, run } = newJob({ checkpoint });
      const words = ssc.queueStream([...part]);
      const outputs = [
        record(words.window(length, slide)),
        record(words.countByValueAndWindow(length, slide)),
        record(words.map((word) => [word, 1]).reduceByKeyAndWindow(add, Seconds(length), Seconds(slide))),
      ];
      await run(part.length);
      for (const [index, output] of outputs.entries()) seen[index].push(...output);
    }
    const ends = input.map((_, index) => index + 1).filter((end) => end % slide === 0);
    const windows = ends.map((end) => sorted(input.slice(Math.max(0, end - length), end).flat()));
    const counts = windows.map((all) =>
      [...new Set(all)].map((word) => [word, all.filter((one) => one === word).length]),
    );
    assert.deepEqual(seen, [windows, counts, counts]);
  });
  await fc.assert(property, { seed: 7, numRuns: 5 });
});

test('with an inverse and no filter, a key that has left the window stays', async () => {
  const { ssc, run } = newJob();
  const numbers = ssc.queueStream([[], [1, 2], [3]]);
  const counts = record(numbers.countByWindow(Seconds(2)));
  const sums = record(numbers.reduceByWindow(add, null, Seconds(2)));
  const nested = record(numbers.window(Seconds(2), Seconds(2)).window(Seconds(4)));
  await run(5);
  assert.deepEqual(counts, [[], [2], [3], [1], [0]]);
  assert.deepEqual(sums, [[], [3], [6], [3], []]);
  assert.deepEqual(nested, [
    [1, 2],
    [1, 2, 3],
  ]);
});

test('a job that cannot work is refused where it is defined', async () => {
  const { ssc } = newJob();
  const lines = ssc.queueStream([['a']]);
  assert.throws(() => lines.window(Milliseconds(1500)), { condition: 'INVALID_WINDOW_DURATION' });
  assert.throws(() => lines.window(Seconds(4), Seconds(2)).window(Seconds(3)), {
    condition: 'INVALID_WINDOW_DURATION',
  });
  assert.throws(() => lines.union(lines.window(2, 2)), { condition: 'INVALID_STREAMING_GRAPH' });
  assert.throws(() => lines.map(() => ssc.batchDuration && ssc), { condition: 'TASK_NOT_SERIALIZABLE' });
  await assert.rejects(ssc.start(), /has no output/);
  lines.print();
  await ssc.start();
  assert.throws(() => lines.count(), { condition: 'INVALID_STREAMING_STATE' });
  await ssc.stop(false);
  await ssc.awaitTermination();
});

test('updateStateByKey visits every key, starts from an initial RDD and removes keys', async () => {
  const { ssc, run } = newJob();
  const pairs = ssc.queueStream<[string, number]>([
    [
      ['a', 1],
      ['a', 2],
    ],
    [['b', -5]],
  ]);
  const initialRDD = sc.parallelize([['b', 5]]);
  const totals = record(
    pairs.updateStateByKey((values, total = 0) => values.reduce(add, total) || null, { initialRDD }),
  );
  await run(3);
  assert.deepEqual(totals, [
    [
      ['a', 3],
      ['b', 5],
    ],
    [['a', 3]],
    [['a', 3]],
  ]);
});

test('mapWithState times out idle keys, and gives snapshots', async () => {
  const { ssc, run } = newJob();
  const spec = StateSpec.function((key: string, value: number | undefined, state: State<number>) => {
    if (state.isTimingOut()) return `${key} left with ${state.get()}`;
    state.update((state.getOption() ?? 0) + value!);
    return `${key}=${state.get()}`;
  });
  const mapped = ssc
    .queueStream<[string, number]>([
      [
        ['a', 1],
        ['a', 2],
      ],
      [['b', 1]],
      [['b', 1]],
    ])
    .mapWithState(spec.initialState(sc.parallelize([['b', 10]])).timeout(Seconds(1)));
  const [records, snapshots] = [record(mapped), record(mapped.stateSnapshots())];
  await run(5);
  assert.deepEqual(records, [['a=1', 'a=3'], ['b=11'], ['a left with 3', 'b=12'], [], ['b left with 12']]);
  assert.deepEqual(snapshots.slice(1), [
    [
      ['a', 3],
      ['b', 11],
    ],
    [['b', 12]],
    [['b', 12]],
    [],
  ]);
});

test('keyed state equals a Map, for keys of one hash and for any values, across restarts and compaction', async () => {
  // null, 0, NaN and false have one hash, and so have 1 and true.
  const key = fc.constantFrom<unknown>(null, 0, Number.NaN, false, 1, true, 'é\ud800', 2 ** 40);
  const value = fc.constantFrom<unknown>(
    'remove',
    'x'.repeat(100_000),
    -0,
    2n ** 70n,
    new Date(5),
    { a: [1, undefined] },
    [1],
  );
  const input = fc.sample(fc.array(fc.tuple(key, value), { maxLength: 10 }), { seed: 3, numRuns: 24 });
  const checkpoint = newFolder();
  const model = new Map<unknown, unknown>();
  for (let start = 0; start < input.length; start += 6) {
    const part = input.slice(start, start + 6);
    const { ssc, run } = newJob({ checkpoint });
    const pairs = ssc.queueStream([...part]);
    const spec = StateSpec.function((_: unknown, next: unknown, state: State<unknown>) =>
      next === 'remove' ? state.remove() : state.update(next),
    );
    const latest = (values: unknown[], state: unknown) =>
      values.at(-1) === 'remove' ? null : (values.at(-1) ?? state);
    const seen: Map<unknown, unknown>[] = [];
    const streams: DStream<[unknown, unknown]>[] = [
      pairs.mapWithState(spec).stateSnapshots(),
      pairs.updateStateByKey(latest),
    ];
    for (const stream of streams) stream.foreachRDD(async (rdd) => seen.push(new Map(await rdd.collect())));
    await run(part.length);
    for (const [index, batch] of part.entries()) {
      for (const [k, v] of batch) v === 'remove' ? model.delete(k) : model.set(k, v);
      assert.deepEqual(seen.slice(2 * index, 2 * index + 2), [model, model]);
    }
  }
  assert.ok(readdirSync(join(checkpoint, 'state', 'state-1')).length < 12);
});

test('outputs print, save and run SQL, and remembered RDDs can be sliced', async (t) => {
  const printed = t.mock.method(console, 'log', () => {});
  const { ssc, run } = newJob();
  const folder = newFolder();
  const words = ssc.queueStream([['a', 'b'], ['c']]);
  const counts: unknown[] = [];
  ssc.remember(Seconds(1));
  words.print(1);
  words.saveAsTextFiles(join(folder, 'words'), 'txt');
  words.foreachRDD(async (rdd) => {
    await rdd.toDF('word string').createOrReplaceTempView('words');
    counts.push((await spark.sql('SELECT count(*) AS n FROM words').collect())[0].n);
  });
  await run(3);
  assert.match(printed.mock.calls[0].arguments[0], /^-+\nTime: 1000 ms\n-+\na\n\.\.\.\n$/);
  assert.deepEqual(await sc.textFile(join(folder, 'words-2000.txt')).collect(), ['c']);
  assert.deepEqual(counts, [2, 1, 0]);
  assert.deepEqual(await Promise.all(words.slice(0, 3000).map((rdd) => rdd.collect())), [['c'], []]);
});

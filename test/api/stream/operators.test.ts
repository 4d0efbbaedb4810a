import assert from 'node:assert/strict';
import { test } from 'node:test';
import { functions as F, Window } from 'faisca';
import fc from 'fast-check';
import { newPath } from '../../embedded/files/folder.ts';
import { spark } from '../../session.ts';
import { drain, feed, sorted } from './feed.ts';

const ONE_BY_ONE = [undefined, { maxFilesPerTrigger: 1 }] as const;

function windowCounts(frame) {
  const counts = frame.withWatermark('t', '5 seconds').groupBy(F.window('t', '10 seconds')).count();
  return counts.selectExpr('unix_seconds(window.start)', 'count');
}

test('a window is appended once the watermark has passed it, and later rows of it are dropped', async () => {
  const { frame, add } = feed(...ONE_BY_ONE);
  for (const times of [[11, 12], [26], [13], [14, 41]]) add(...times.map((t) => ({ t })));
  assert.deepEqual(await drain(windowCounts(frame)), [[], [], [[10, 3]], [], [[20, 1]]]);
  assert.deepEqual(await drain(windowCounts(frame), 'update'), [[[10, 2]], [[20, 1]], [[10, 3]], [[40, 1]], []]);
  assert.deepEqual((await drain(windowCounts(frame), 'complete')).at(-1), [
    [10, 4],
    [20, 1],
    [40, 1],
  ]);
});

test('aggregates over any batches, with a restart after each, are those of all the rows', async () => {
  const calls = `count(*), count(v), count_if(v > 0), sum(v), avg(v), min(v), max(v), bit_or(v), bool_and(v > 0), max_by(v, id),
    sum(CAST(v / 4 AS decimal(8,2))), avg(CAST(v / 4 AS decimal(8,2))), avg(CAST(v AS decimal(20,3))), try_sum(v), round(var_samp(v), 7),
    round(stddev_pop(v), 7), sort_array(collect_list(v)), sort_array(collect_set(v)), percentile(v, 0.25), approx_count_distinct(v),
    round(covar_pop(v, id), 7), sum(v) FILTER (WHERE id % 2 = 0), median(v) FILTER (WHERE id % 2 = 0), first(k), last(k, true)`;
  const row = fc.record({ k: fc.constantFrom('a', 'b', null), v: fc.option(fc.integer({ min: -9, max: 9 })) });
  const batches = fc.array(fc.array(row, { minLength: 1, maxLength: 5 }), { minLength: 2, maxLength: 3 });
  const property = fc.asyncProperty(batches, fc.constantFrom('GROUP BY k', ''), async (files, grouping) => {
    const { frame, add, folder } = feed('id int, k string, v int');
    const query = async (rows) => {
      await rows.createOrReplaceTempView('rows');
      const keyed = grouping ? calls : calls.replace(', first(k), last(k, true)', '');
      return spark.sql(`SELECT ${keyed} FROM rows ${grouping}`);
    };
    const checkpoint = newPath();
    let [id, streamed] = [0, []];
    for (const rows of files) {
      add(...rows.map((one) => ({ ...one, id: id++ })));
      [streamed] = await drain(await query(frame), 'complete', checkpoint);
    }
    const whole = await query(spark.read.schema('id int, k string, v int').json(folder));
    assert.deepEqual(streamed, sorted((await whole.collect()).map(Object.values)));
  });
  await fc.assert(property, { seed: 7, numRuns: 4 });
});

test('first and last hold across batches', async () => {
  const { frame, add } = feed(...ONE_BY_ONE);
  for (const v of [null, 2, 3, null]) add({ v });
  const edges = frame.selectExpr('first(v) a', 'first(v, true) b', 'last(v) c', 'last(v, true) d');
  assert.deepEqual((await drain(edges, 'update')).at(-1), [[null, 2, null, 3]]);
});

test('a row that falls between two sessions joins them', async () => {
  const { frame, add } = feed(...ONE_BY_ONE);
  for (const times of [[10, 18], [14], [100]]) add(...times.map((t) => ({ k: 'a', t })));
  const sessions = frame.withWatermark('t', '20 seconds').groupBy('k', F.session_window('t', '5 seconds')).count();
  const bounds = sessions.selectExpr('unix_seconds(session_window.start)', 'unix_seconds(session_window.end)', 'count');
  assert.deepEqual((await drain(bounds)).flat(), [[10, 23, 3]]);
});

test('duplicates are dropped for good, or for as long as the watermark says', async () => {
  const { frame, add } = feed(...ONE_BY_ONE);
  add({ k: 'a', v: 1, t: 10 }, { k: 'a', v: 2, t: 11 });
  add({ k: 'b', v: 3, t: 50 });
  add({ k: 'b', v: 4, t: 51 });
  add({ k: 'a', v: 5, t: 52 });
  const values = async (rows) => (await drain(rows.select('v'))).flat(2);
  assert.deepEqual(await values(frame.dropDuplicates(['k'])), [1, 3]);
  assert.deepEqual(await values(frame.withWatermark('t', '5 seconds').dropDuplicatesWithinWatermark(['k'])), [1, 3, 5]);
  assert.deepEqual(await values(frame.limit(3)), [1, 2, 3]);
});

test('an outer join of streams gives a lone row once it can no longer match, across restarts', async () => {
  const [views, clicks] = [feed(), feed('ck string, ct timestamp')];
  const joined = views.frame
    .withWatermark('t', '0 seconds')
    .join(
      clicks.frame.withWatermark('ct', '0 seconds'),
      F.expr('k = ck AND ct BETWEEN t AND t + INTERVAL 10 SECONDS'),
      'left',
    )
    .select('k', 'ck');
  const checkpoint = newPath();
  const step = async () => (await drain(joined, 'append', checkpoint)).flat();
  views.add({ k: 'a', t: 10 }, { k: 'b', t: 10 });
  assert.deepEqual(await step(), []);
  clicks.add({ ck: 'a', ct: 15 });
  assert.deepEqual(await step(), [['a', 'a']]);
  views.add({ k: 'c', t: 30 });
  clicks.add({ ck: 'z', ct: 30 });
  assert.deepEqual(await step(), [['b', null]]);
});

test('SQL reads a stream through views, CTEs and subqueries on static rows, with UDFs', async () => {
  const { frame, add } = feed();
  add({ k: 'a', v: 1 }, { k: 'a', v: 2 }, { k: 'b', v: 3 });
  await frame.createOrReplaceTempView('events');
  await spark.udf.register('twice', (v: number) => v * 2, 'int');
  const pairs = await spark.sql(`WITH e AS (SELECT k, twice(v) v FROM events WHERE v IN (SELECT id FROM range(3)))
    SELECT x.v, y.v w FROM e x JOIN e y ON x.k = y.k AND x.v < y.v`);
  assert.equal(await pairs.isStreaming(), true);
  assert.equal(await spark.range(1).isStreaming(), false);
  assert.deepEqual(await drain(pairs), [[[2, 4]]]);
  const lengths = frame.mapPartitions((rows) => [...rows].map(({ k }) => [k.length]), 'n int');
  assert.deepEqual(await drain(lengths.groupBy('n').count(), 'update'), [[[1, 3]]]);
  assert.deepEqual(await drain(await spark.sql('SELECT k FROM events UNION SELECT k FROM events')), [[['a'], ['b']]]);
});

test('what Spark refuses of a stream is refused at the start', async () => {
  const { frame } = feed();
  const other = feed('k2 string').frame;
  const onKey = F.expr('k = k2');
  const counts = frame.groupBy('k').count();
  const refused = [
    [counts, 'append', /STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION/],
    [frame, 'complete', /STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION/],
    [frame.groupBy('k', F.session_window('t', '1 second')).count(), 'update', /sessions/],
    [frame.orderBy('k'), 'append', /sorted/],
    [frame.limit(1), 'update', /limit/],
    [frame.agg(F.count_distinct('k')), 'complete', /DISTINCT/],
    [counts.groupBy('count').count(), 'update', /follow an aggregate/],
    [frame.select(F.rank().over(Window.orderBy('t'))), 'append', /NON_TIME_WINDOW_NOT_SUPPORTED_IN_STREAMING/],
    [frame.select('k').union(spark.sql("SELECT 'a'")), 'append', /union/],
    [frame.join(other, onKey, 'left'), 'append', /watermark/],
    [frame.join(other, onKey), 'update', /append mode only/],
    [frame.crossJoin(other), 'append', /equality/],
    [frame.join(spark.sql("SELECT 'a' k2"), onKey, 'full'), 'append', /static/],
    [frame.dropDuplicatesWithinWatermark(['k']), 'append', /needs withWatermark/],
    [frame.withWatermark('t', '-1 second'), 'append', /negative/],
    [spark.range(1), 'append', /Use write instead/],
  ] as const;
  for (const [rows, mode, reason] of refused) await assert.rejects(drain(rows, mode), reason);
  for (const action of [() => frame.count(), () => counts.collect(), () => frame.write.json(newPath())])
    await assert.rejects(action, /writeStream\.start\(\)/);
});

test('each batch draws other random values', async () => {
  const { frame, add } = feed(...ONE_BY_ONE);
  for (const v of [1, 2]) add({ v });
  const drawn = await drain(frame.select(F.uuid(), F.rand(), F.randn(7), F.randstr(12)));
  assert.equal(new Set(drawn.flat(2)).size, 8);
});

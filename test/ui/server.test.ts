import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { type EngineEvent, SparkSession, TaskContext } from 'faisca';
import { api, request } from './page-client.ts';

const spark = await SparkSession.builder
  .master('local[2]')
  .appName('a "quoted" name')
  .config({ 'spark.ui.enabled': true, 'spark.ui.port': 0, 'spark.hadoop.fs.s3a.secret.key': 'hunter2' })
  .create();
const sc = spark.sparkContext;
const url = spark.uiWebUrl!;
after(() => spark.stop());

test('a job lists its stages with their parents, and a second one skips the shuffle', async () => {
  const sums = sc
    .range(0, 100, 1, 2)
    .map((n) => [n % 3, n])
    .reduceByKey((a, b) => a + b, 2);
  await sums.collect();
  await sums.count();
  const [second, first] = await api(url, 'jobs');
  assert.deepEqual(
    [first.name, first.status, first.numCompletedTasks, first.numSkippedStages],
    ['collect', 'SUCCEEDED', 4, 0],
  );
  assert.match(first.place, /^server\.test\.ts:\d+$/);
  assert.match(first.submissionTime, /^\d{4}-.*\.\d{3}GMT$/);
  const [result, shuffle] = await api(url, `stages?jobId=${first.jobId}`);
  assert.deepEqual(
    [result.parentIds, shuffle.output, shuffle.steps.slice(0, 2)],
    [[shuffle.stageId], 'shuffle', ['range', 'map']],
  );
  assert.ok(shuffle.shuffleWriteBytes > 0);
  const [last, skipped] = await api(url, `stages?jobId=${second.jobId}`);
  assert.deepEqual([skipped.status, last.parentIds], ['SKIPPED', [skipped.stageId]]);
});

test("a retried task keeps its error with the user's line, and listeners hear of it", async () => {
  const heard: EngineEvent[] = [];
  const listener = { onTaskEnd: (event: EngineEvent) => heard.push(event) };
  await using retrying = await SparkSession.builder.master('local[1,2]').create();
  sc.addSparkListener(listener);
  await retrying.sparkContext.parallelize([1], 1).foreach(() => {
    if (TaskContext.get()!.attemptNumber() === 0) throw new Error('not yet');
  });
  sc.removeSparkListener(listener);
  await sc.parallelize([1], 1).count();
  assert.deepEqual(
    heard.map((event) => 'outcome' in event && event.outcome),
    ['failed', 'succeeded'],
  );
  const [, { stageIds }] = await api(url, 'jobs');
  const [failed] = await api(url, `stages/${stageIds[0]}/0/taskList?status=failed`);
  assert.match(failed.errorMessage, /not yet\n.*server\.test\.ts:\d+/);
});

test("a query has its SQL, its plan and each operator's rows", async () => {
  const sql = 'SELECT id % 3 AS k, count(*) FROM range(1000) WHERE id % 2 = 0 GROUP BY 1';
  await spark.sql(sql).collect();
  const [query] = await api(url, 'sql');
  assert.deepEqual([query.status, query.description, query.sql, query.rows], ['COMPLETED', 'collect', sql, 3]);
  assert.match(query.planDescription, /Aggregate.*Filter.*Range/s);
  const rows = (name: RegExp) => query.nodes.find(({ nodeName }) => name.test(nodeName)).rows;
  assert.deepEqual([rows(/Scan/), rows(/Filter/), rows(/GroupBy/)], [1000, 500, 3]);
});

test('a query that fails says why, and one that is left early has not failed', async () => {
  await assert.rejects(spark.sql('SELECT 1 / id FROM range(2)').collect());
  for await (const _ of spark.range(10_000_000).toLocalIterator()) break;
  const [left, failed] = await api(url, 'sql');
  assert.deepEqual([left.status, failed.status], ['COMPLETED', 'FAILED']);
  assert.match(failed.errorMessage, /DIVIDE_BY_ZERO/);
});

test('cached frames and RDDs come and go', async () => {
  const [frame, rdd] = [spark.range(7).cache(), sc.range(0, 7, 1, 2).cache()];
  await frame.count();
  await rdd.count();
  const [ofFrame, ofRdd] = await api(url, 'storage/rdd');
  assert.deepEqual([ofFrame.name, ofFrame.rows, ofRdd.numCachedPartitions], ['DataFrame [id]', 7, 2]);
  await frame.unpersist();
  await rdd.unpersist();
  await spark.range(1).count();
  assert.deepEqual(await api(url, 'storage/rdd'), []);
});

test('secrets are masked in settings and in SQL', async () => {
  await spark.conf.set('my.url', 'postgres://ana:hunter2@db/x');
  await spark.sql("SELECT 'postgres://ana:hunter2@db/x', 'jdbc:x?password=hunter2&a=1'").collect();
  const shown = JSON.stringify([await api(url, 'environment'), await api(url, 'sql')]);
  assert.match(shown, /my\.url.*a=1/);
  assert.doesNotMatch(shown, /hunter2/);
});

test('the metrics are in the text format of Prometheus', async () => {
  await spark.range(1).count();
  const { body } = await request(`${url}/metrics`);
  assert.match(body, /^faisca_queries_total\{outcome="succeeded"\} [1-9]/m);
  assert.ok(body.includes('name="a \\"quoted\\" name"} 1\n'));
});

test('a foreign Host or Origin is refused, and so are bad paths and parameters', async () => {
  const statusOf = async (path: string, headers?: Record<string, string>) =>
    (await request(url + path, headers)).status;
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.match(String((await request(url)).headers['content-security-policy']), /default-src 'none'/);
  assert.equal(await statusOf('/', { host: 'localhost:9', origin: 'http://localhost:9' }), 200);
  for (const headers of [
    { host: 'example.test' },
    { host: 'localhost.example.test' },
    { origin: 'http://example.test' },
    { origin: 'null' },
  ])
    assert.equal(await statusOf('/api/v1/applications', headers), 403);
  const [{ id }] = JSON.parse((await request(`${url}/api/v1/applications`)).body);
  const paths = [
    '/package.json',
    '/api/v1/applications/nope/jobs',
    `/api/v1/applications/${id}/jobs/999`,
    `/api/v1/applications/${id}/jobs?length=x`,
  ];
  assert.deepEqual(await Promise.all(paths.map((path) => statusOf(path))), [404, 404, 404, 400]);
});

test('a frame displays in a notebook as a table of text', async () => {
  const { 'text/html': html } = await spark.createDataFrame([{ '<a>': '<b>' }])[Symbol.for('Jupyter.display')]();
  assert.match(html, /<th>&lt;a&gt;<\/th>.*<td>&lt;b&gt;<\/td>/s);
});

/** The page in Chromium. With FAISCA_SCREENSHOTS set to a folder, each view is saved there, light and dark. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, afterEach, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { functions as F, SparkSession, TaskContext } from 'faisca';
import { Milliseconds, StreamingContext } from 'faisca/streaming';
import { chromium } from 'playwright-core';
import { debianProgram } from '../servers/server.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

const browser = await chromium.launch({
  executablePath: debianProgram('chromium'),
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ],
});
const spark = await SparkSession.builder
  .master('local[2,2]')
  .appName('orders')
  .config({ 'spark.ui.enabled': true, 'spark.ui.port': 0, 'spark.hadoop.fs.s3a.secret.key': 'hunter2' })
  .create();
const sc = spark.sparkContext;
const url = spark.uiWebUrl!;
after(() => Promise.all([browser.close(), spark.stop()]));

const page = await browser.newPage({ viewport: { width: 1100, height: 620 } });
page.setDefaultTimeout(60_000);
const faults: string[] = [];
page.on('pageerror', (error) => faults.push(error.message));
page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
page.on('request', (request) => request.url().startsWith(url) || faults.push(`It loaded ${request.url()}`));
await page.goto(url);

afterEach(async () => {
  assert.deepEqual(faults.splice(0), []);
  assert.equal(await page.locator('main img').count(), 0);
});

const follow = (name: string | RegExp) => page.getByRole('link', { name, exact: true }).first().click();
const sees = (text: string | RegExp, within = 'main') =>
  page.locator(within).filter({ hasText: text }).first().waitFor();

async function photograph(name: string) {
  const folder = process.env.FAISCA_SCREENSHOTS;
  if (!folder) return;
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
  }
}

test('a batch job shows as it runs, with its stages, its skew and its retry', async () => {
  await sees('No job has run');
  const prices = sc
    .range(0, 100, 1, 2)
    .map((id) => [id, id * 3])
    .reduceByKey((a, b) => a + b, 2);
  await prices.count();
  const sales = sc.range(0, 16_000, 1, 16).mapPartitions(async (ids) => {
    const task = TaskContext.get()!;
    await setTimeout(task.partitionId() === 9 ? 3000 : 100);
    if (task.partitionId() === 5 && task.attemptNumber() === 0) throw new Error('The price service timed out');
    return [...ids].map((id): [number, number] => [id % 100, 1]);
  });
  const job = sales
    .reduceByKey((a, b) => a + b, 4)
    .join(prices, 4)
    .collect();
  await sees(/collect.*Running/, 'tr');
  await job;
  await sees(/collect.*Done.*1 skipped.*1 failed/, 'tr');
  await follow('collect');
  await sees(/shuffle.*Skipped/, 'svg[aria-label="Stage graph"]');
  await photograph('job');
  await follow(/^range → mapPartitions/);
  await sees(/skew: .* the median/);
  await sees(/Failed.*The price service timed out.*page\.test\.ts:\d+/s, 'tr');
  assert.equal(await page.locator('svg[aria-label="Task timeline"] .mark').count(), 17);
  await photograph('stage');
  await follow('Executors');
  await sees('Time in tasks');
  await photograph('executors');
});

test('a failed job shows its error and its line, and markup stays text', async () => {
  sc.setJobDescription(MARKUP);
  await assert.rejects(sc.range(2).foreach(() => assert.fail(`Bad order ${MARKUP}`)));
  sc.setJobDescription(null);
  await follow('Jobs');
  await sees(/Bad order.*Failed/, 'tr');
  await photograph('jobs');
  await follow(MARKUP);
  await sees(`Bad order ${MARKUP}`, '.error');
  await sees(/page\.test\.ts:\d+/, '.error');
  await photograph('failed');
});

test('a query shows its SQL, its operators and its plan; then the cache and the settings', async () => {
  await spark.range(200_000).withColumn('shop', F.expr('id % 50')).cache().createOrReplaceTempView('sales');
  await assert.rejects(spark.sql(`SELECT CAST('${MARKUP}' AS int)`).first());
  await spark
    .sql('SELECT shop, count(*) AS n FROM sales JOIN range(10) s ON shop = s.id GROUP BY shop ORDER BY n')
    .collect();
  await follow('Queries');
  await sees(`CAST('${MARKUP}'`, 'code');
  await photograph('queries');
  await follow('collect');
  await sees(/HashJoin inner40,000/, 'tr');
  await sees(/Aggregate.*Join inner/s, 'pre');
  await photograph('query');
  await follow('Cached data');
  await sees(/DataFrame \[id, shop\]200,000/, 'tr');
  await photograph('storage');
  await follow('Settings');
  await sees(/secret\.key\*+\(redacted\)/, 'tr');
  await photograph('settings');
});

test('both kinds of stream draw their charts', async () => {
  const rate = spark.readStream.format('rate').option('rowsPerSecond', 100).load();
  const query = await rate
    .groupBy(F.expr('value % 1000'))
    .count()
    .writeStream.queryName('counts')
    .outputMode('update')
    .format('noop')
    .start();
  const ssc = new StreamingContext(sc, Milliseconds(300));
  ssc.queueStream([1, 2, 3, 4].map((n) => sc.range(n * 10))).foreachRDD((rdd) => rdd.count());
  await ssc.start();
  await follow('Streams');
  for (const chart of ['Input rate', 'Processing time', 'Scheduling delay', 'Rows of state'])
    await page.locator(`svg[aria-label="${chart}"] circle`).nth(3).waitFor({ state: 'attached' });
  await photograph('streams');
  await query.stop();
  await sees(/countsStopped/, 'h1');
  await ssc.stop();
});

test('the page says so when the program has ended', async () => {
  await spark.stop();
  await sees('probably ended', '#notice');
  assert.ok(faults.splice(0).every((fault) => fault.includes('net::ERR_')));
});

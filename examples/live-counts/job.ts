// Counts page views by the minute as they arrive. Run it with `faisca submit examples/live-counts/job.ts`.
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { functions as F, SparkSession } from 'faisca';

const spark = await SparkSession.builder.appName('live counts').getOrCreate();
const incoming = mkdtempSync(join(tmpdir(), 'views-'));

const query = await spark.readStream
  .schema('time timestamp, page string')
  .csv(incoming)
  .withWatermark('time', '2 minutes')
  .groupBy(F.window('time', '1 minute'), 'page')
  .count()
  .selectExpr("date_format(window.start, 'HH:mm') AS minute", 'page', 'count')
  .writeStream.outputMode('update')
  .format('console')
  .start();

const deliveries = [
  ['12:00:05,/home', '12:00:40,/home', '12:01:10,/docs'],
  // The view at 12:00:55 is late, but within the watermark: it counts.
  ['12:00:55,/home', '12:05:00,/docs'],
  // By now the minute 12:00 is closed, and this one is dropped.
  ['12:00:59,/home', '12:05:30,/docs'],
];
for (const [number, views] of deliveries.entries()) {
  // A file must appear whole, so it is written under a hidden name first.
  writeFileSync(join(incoming, '.draft'), views.map((view) => `2025-03-01 ${view}\n`).join(''));
  renameSync(join(incoming, '.draft'), join(incoming, `${number}.csv`));
  await query.processAllAvailable();
}

await spark.stop();
rmSync(incoming, { recursive: true });

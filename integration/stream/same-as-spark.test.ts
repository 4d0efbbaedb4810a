// Each query gives Spark's rows and watermark, batch for batch, on the same files.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { functions as F, SparkSession } from 'faisca';
import { sparkPython } from '../../scripts/python-env.js';
import { SCHEMA, type Scenario, scenarios, writeEvents } from './scenarios.ts';

const folder = mkdtempSync(join(tmpdir(), 'faisca-streams-'));
writeEvents(join(folder, 'a'), 1, 4);
writeEvents(join(folder, 'b'), 2, 3);

async function onSpark() {
  const [job, output] = [join(folder, 'job.json'), join(folder, 'spark.json')];
  writeFileSync(job, JSON.stringify({ folder, schema: SCHEMA, scenarios, output }));
  const program = fileURLToPath(new URL('run_scenarios.py', import.meta.url));
  const env = { ...process.env, SPARK_LOCAL_IP: '127.0.0.1' };
  await promisify(execFile)(sparkPython(), [program, job], { cwd: folder, env, timeout: 1_200_000 });
  return JSON.parse(readFileSync(output, 'utf8'));
}

const expected = await onSpark();
const spark = await SparkSession.builder.master('local[2]').config('spark.sql.session.timeZone', 'UTC').create();
after(() => spark.stop().then(() => rmSync(folder, { recursive: true })));

const events = (name: string) => spark.readStream.schema(SCHEMA).json(join(folder, name), { maxFilesPerTrigger: 1 });
for (const view of ['a', 'b']) await events(view).withWatermark('t', '5 seconds').createTempView(view);
await events('a').createTempView('raw');

async function run({ sql, mode, method, keys }: Scenario) {
  const frame = method ? spark.sql(sql)[method](keys) : spark.sql(sql);
  const batches: string[][] = [];
  const query = await frame
    .select(F.to_json(F.struct('*')).alias('json'))
    .writeStream.outputMode(mode)
    .trigger({ availableNow: true })
    .foreachBatch(async (rows) => batches.push((await rows.collect()).map(({ json }) => json).sort()))
    .start();
  await query.awaitTermination();
  const reports = await query.recentProgress();
  return batches.map((rows, i) => ({ rows, watermark: reports[i].eventTime.watermark ?? null }));
}

for (const [i, scenario] of scenarios.entries()) {
  test(scenario.name, async () => {
    assert.ok(Array.isArray(expected[i]), expected[i]);
    assert.ok(expected[i].some(({ rows }) => rows.length > 0));
    assert.deepEqual(await run(scenario), expected[i]);
  });
}

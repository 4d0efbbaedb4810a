import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { faisca, folderWith, startFaisca } from '../command.ts';
import { api } from './page-client.ts';

const PROGRAM = `
import { get } from 'node:http';
import { SparkSession } from 'faisca';
const spark = await SparkSession.builder.getOrCreate();
await spark.range(5).count();
spark.sparkContext.setLogLevel('info');
await spark.sparkContext.range(5).count();
get(spark.uiWebUrl, (response) => console.log(response.resume().statusCode));`;

test('a program with the page on ends by itself, and its event log opens in the history', async (t) => {
  const cwd = folderWith({ 'job.mjs': PROGRAM });
  const settings = ['spark.ui.enabled=true', 'spark.ui.port=0', 'spark.eventLog.enabled=true', 'my.password=hunter2'];
  const run = await faisca(['submit', '--master', 'local[1]', ...settings.flatMap((pair) => ['-c', pair]), 'job.mjs'], {
    cwd,
  });
  assert.deepEqual([run.stdout, run.status], ['200\n', 0]);
  assert.match(run.stderr, /^\S+ INFO Job 0 started: count\n\S+ INFO Job 0 succeeded\n$/);

  const log = join(cwd, 'spark-events', readdirSync(join(cwd, 'spark-events'))[0]);
  assert.doesNotMatch(readFileSync(log, 'utf8'), /hunter2/);
  appendFileSync(log, '{"kind":"jobSt');
  const history = startFaisca(['history', '--port', '0'], { cwd });
  t.after(() => history.kill());
  const [url] = /http\S+/.exec(String(await once(history.stdout, 'data')))!;
  assert.deepEqual(
    (await api(url, 'jobs')).map(({ name, status }) => [name, status]),
    [['count', 'SUCCEEDED']],
  );
  assert.equal((await api(url, 'sql'))[0].place, 'job.mjs:5');
  assert.equal((await api(url, '')).attempts[0].completed, true);
});

test('a log of another version is refused', async () => {
  const cwd = folderWith({ log: '{"format":"faisca-event-log","version":2,"time":0}\n' });
  const { stderr, status } = await faisca(['history', 'log'], { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /INVALID_EVENT_LOG.*has version 2/);
});

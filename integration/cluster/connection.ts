import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, promisify } from 'node:util';
import { SparkSession } from 'faisca';
import { startRelay } from './relay.ts';

export function connectionTests(url: string): void {
  test('a connection that is cut again and again loses no row and doubles none', async () => {
    using relay = await startRelay(url, { cutAfter: 3 << 20 });
    await using spark = await SparkSession.builder.remote(relay.url).create();
    let next = 0;
    for await (const { id } of spark.range(0, 2_000_000, 1, 16).toLocalIterator()) assert.equal(id, next++);
    assert.equal(next, 2_000_000);
    assert.ok(relay.cuts >= 3, `The connection was cut ${relay.cuts} times.`);
  });

  test('a slow reader holds the result back', async () => {
    using relay = await startRelay(url, {});
    await using spark = await SparkSession.builder.remote(relay.url).create();
    for await (const _ of spark.range(0, 10_000_000, 1, 20).toLocalIterator()) {
      await sleep(3000);
      break;
    }
    assert.ok(relay.bytes < 20 << 20, `${relay.bytes} of 80 million bytes came.`);
  });

  test('a canceled query gives its cores back', async () => {
    await using spark = await SparkSession.builder.remote(url).create();
    const endless = spark.range(0, 1e15, 1, 4).where('hash(id) = 1 AND id < 0 OR xxhash64(id) = 1');
    await assert.rejects(endless.count({ signal: AbortSignal.timeout(2000) }), { condition: 'OPERATION_CANCELED' });
    assert.equal(await spark.range(0, 10, 1, 4).count({ signal: AbortSignal.timeout(60_000) }), 10);
  });

  test('a wrong token is refused, and appears nowhere', { skip: !url.includes('token=') }, async () => {
    const error = await SparkSession.builder
      .remote(url.replace(/token=.*/, 'token=wr0ng'))
      .create()
      .catch((e) => e);
    assert.equal(error.condition, 'UNAUTHENTICATED');
    assert.doesNotMatch(inspect(error), /wr0ng/);
    await using spark = await SparkSession.builder.remote(url).create();
    assert.doesNotMatch(JSON.stringify(await spark.conf.getAll()), /token/);
  });

  test('TLS works with a trusted certificate only', async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'faisca-tls-'));
    t.after(() => rmSync(folder, { recursive: true }));
    const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
    const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync(
      'openssl',
      ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject],
      { stdio: 'ignore' },
    );
    using relay = await startRelay(url, { tls: { key: readFileSync(key), cert: readFileSync(cert) } });
    const secure = `${relay.url};use_ssl=true`;
    await assert.rejects(SparkSession.builder.remote(secure).create(), /CONNECTION_FAILED.*self.signed/);
    // It does not stop its session, and must still exit.
    const program = `import { SparkSession } from 'faisca';
      console.log(await (await SparkSession.builder.getOrCreate()).range(7).count());`;
    const env = { ...process.env, SPARK_REMOTE: secure, NODE_EXTRA_CA_CERTS: cert };
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], {
      env,
      timeout: 60_000,
    });
    assert.equal(stdout, '7\n');
  });
}

// PySpark programs, and our own cluster engine, against `faisca serve` and under `faisca submit`.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { globSync } from 'tinyglobby';
import { sparkPython } from '../../scripts/python-env.js';
import { faisca, folderWith } from '../../test/command.ts';
import { serve } from '../../test/server/serve.ts';

const DOCTESTS = resolve('../shared/conformance/pyspark_doctests.py');
const DOCTEST_FLOOR = 600;

const python = sparkPython();
const env = { PYSPARK_PYTHON: python, PYTHONDONTWRITEBYTECODE: '1' };
const { url } = await serve([], env);

async function run(program: string, args: string[], more: Record<string, string | undefined> = {}) {
  const options = { env: { ...process.env, ...env, ...more }, timeout: 900_000, maxBuffer: 1 << 26 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) =>
    assert.fail(`${error}${error.stdout}`),
  );
  return stdout;
}

for (const script of ['frames', 'functions', 'streams']) {
  test(`PySpark's ${script} work`, () =>
    run(python, [`integration/server/fixtures/${script}.py`], { SPARK_REMOTE: url }).then());
}

test("the examples in PySpark's docstrings pass", { skip: !existsSync(DOCTESTS) }, async () => {
  const report = await run(python, [DOCTESTS, (await serve([], env)).url]);
  assert.ok(Number(/(\d+) passed/.exec(report)![1]) >= DOCTEST_FLOOR, report);
});

test('the cluster engine passes the DataFrame suite', async () => {
  // The test of the types runs the compiler, and no engine.
  const files = globSync('test/api/dataframe/*.test.ts', { ignore: '**/types.test.ts' });
  const suite = ['scripts/test.js', 'test', ...files];
  const report = await run(process.execPath, suite, { FAISCA_TEST_REMOTE: url, NODE_TEST_CONTEXT: undefined });
  assert.match(report, /pass [1-9]\d+/);
});

test('a client with the certificate and the token gets in over TLS', async () => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(folderWith(), name));
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', cert]);
  const secure = await serve(['--tls-cert', cert, '--tls-key', key], { SPARK_CONNECT_AUTHENTICATE_TOKEN: 'sesame' });
  const program = 'from pyspark.sql import SparkSession; print(SparkSession.builder.getOrCreate().range(3).count())';
  const access = { SPARK_REMOTE: `${secure.url};token=sesame`, GRPC_DEFAULT_SSL_ROOTS_FILE_PATH: cert };
  assert.equal(await run(python, ['-c', program], access), '3\n');
});

test('faisca submit runs a script with its own master, modules and arguments, on a server closed to others', async () => {
  const modules = folderWith({ 'rates.py': 'def taxed(n): return n * 2' });
  const cwd = folderWith({
    'job.py': `import os, sys, rates
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.master("local[2]").appName("job").getOrCreate()
print(spark.range(4).select(F.sum(F.udf(rates.taxed, "long")("id"))).first()[0], spark.conf.get("my.key"), sys.argv[1:])
try:
    type(spark)(os.environ["SPARK_REMOTE"].split(";")[0]).range(1).count()
except Exception as error:
    print("UNAUTHENTICATED" in str(error))
sys.exit(7)`,
  });
  const args = ['submit', '--py-files', join(modules, 'rates.py'), '-c', 'my.key=value', 'job.py', '--day', '1'];
  const { stdout, stderr, status } = await faisca(args, { cwd, env });
  assert.deepEqual([stdout, status], ["12 value ['--day', '1']\nTrue\n", 7], stderr);
});

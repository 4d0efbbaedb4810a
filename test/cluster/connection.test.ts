import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { SparkSession } from 'faisca';
import fc from 'fast-check';
import { parseAddress } from '../../src/cluster/client/address.ts';

const failureOf = (url) =>
  SparkSession.builder
    .remote(url)
    .create()
    .then(assert.fail, (error) => error);

test('a connection string gives the port, TLS, the token and headers', () => {
  const address = parseAddress('sc://spark.example:443/;use_ssl=true;token=a%3Db=;user_id=ana;x-cluster=7');
  assert.deepEqual(
    [address.baseUrl, address.token, address.userId, address.headers],
    ['https://spark.example:443', 'a=b=', 'ana', { 'x-cluster': '7' }],
  );
  assert.equal(parseAddress('sc://spark.example').baseUrl, 'http://spark.example:15002');
});

test('a token turns TLS on, except on loopback', () => {
  assert.equal(parseAddress('sc://spark.example/;token=t;use_ssl=false').baseUrl, 'https://spark.example:15002');
  assert.equal(parseAddress('sc://127.0.0.1.example/;token=t').baseUrl, 'https://127.0.0.1.example:15002');
  assert.equal(parseAddress('sc://[::1]:1/;token=t').baseUrl, 'http://[::1]:1');
});

test('any malformed address is refused without being quoted', () => {
  const piece = fc.constantFrom('host', ':', '/', ';', '=', '%', '\n', '99999', 'token=s3cret', 'use_ssl=', 'é');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        assert.doesNotMatch(parseAddress(`sc://${pieces.join('')}`).authority, /s3cret/);
      } catch (error) {
        assert.equal(error.condition, 'INVALID_CONNECT_URL');
        assert.doesNotMatch(error.message, /s3cret/);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('an address where no Spark answers fails with the cause, and without the token', async () => {
  const web = createServer().listen(0, '127.0.0.1');
  await once(web, 'listening');
  const url = `sc://127.0.0.1:${web.address().port}/;token=s3cret`;
  const notGrpc = await failureOf(url);
  await once(web.close(), 'close');
  const closed = await failureOf(url);
  assert.match(notGrpc.message, /CONNECTION_FAILED.*did not answer as a gRPC server/);
  assert.match(closed.message, /CONNECTION_FAILED.*ECONNREFUSED/);
  assert.doesNotMatch(inspect([notGrpc, closed]), /s3cret/);
});

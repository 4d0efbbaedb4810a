// The server as a client of the bare protocol sees it: reattaching, vanishing, limits and access.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { tableFromIPC } from '@uwdata/flechette';
import { SparkSession } from 'faisca';
import { parseAddress } from '../../src/cluster/client/address.ts';
import { Channel } from '../../src/cluster/client/channel.ts';
import type { ExecutePlanResponse } from '../../src/protocol/generated/base_pb.ts';
import { relation } from '../../src/protocol/messages.ts';
import { faisca, folderWith } from '../command.ts';
import { serve } from './serve.ts';

const settings = (pairs: Record<string, string>) => Object.entries(pairs).flatMap((pair) => ['-c', pair.join('=')]);

const [server, strict] = await Promise.all([
  serve(
    settings({
      'spark.faisca.server.maxOperationsPerSession': '1',
      'spark.connect.grpc.maxInboundMessageSize': '1m',
      'spark.connect.grpc.marshallerRecursionLimit': '200',
    }),
  ),
  serve([
    ...settings({
      'spark.faisca.server.maxSessions': '2',
      'spark.connect.session.manager.defaultSessionTimeout': '2s',
      'spark.connect.execute.manager.detachedTimeout': '100ms',
    }),
    ...['--token-file', join(folderWith({ token: 'open-sesame\n' }), 'token')],
  ]),
]);
const admitted = `${strict.url}/;token=open-sesame`;

const connect = (url: string) => new Channel(parseAddress(url));
const newIds = () => ({ sessionId: crypto.randomUUID(), operationId: crypto.randomUUID() });
const sql = (query: string) => relation({ case: 'sql', value: { query } });
const requestFor = (root: ReturnType<typeof sql>) => ({
  plan: { opType: { case: 'root' as const, value: root } },
  requestOptions: [{ requestOption: { case: 'reattachOptions' as const, value: { reattachable: true } } }],
});
const ENDLESS = requestFor(sql('SELECT id FROM range(1000000000000)'));

async function all(responses: AsyncIterable<ExecutePlanResponse>) {
  const seen = [];
  for await (const response of responses) seen.push(response);
  return seen;
}

const first = async (responses: AsyncIterable<ExecutePlanResponse>): Promise<ExecutePlanResponse> =>
  (await responses[Symbol.asyncIterator]().next()).value;

test('a result goes on where the broken connection left it', async () => {
  const [ids, broken] = [newIds(), connect(server.url)];
  const start = await first(broken.client.executePlan({ ...ids, ...requestFor(sql('SELECT id FROM range(2000000)')) }));
  broken.close();
  const rest = await all(connect(server.url).client.reattachExecute({ ...ids, lastResponseId: start.responseId }));
  let next = 0;
  for (const { responseType } of [start, ...rest]) {
    if (responseType.case !== 'arrowBatch') continue;
    for (const id of tableFromIPC(new Uint8Array(responseType.value.data)).getChild('id').toArray())
      assert.ok(id === next++);
  }
  assert.equal(next, 2_000_000);
  assert.equal(rest.at(-1)!.responseType.case, 'resultComplete');
});

test('an interrupted query ends with an error, and a session has a limit of operations', async () => {
  const [ids, { client }] = [newIds(), connect(server.url)];
  const responses = client.executePlan({ ...ids, ...ENDLESS, tags: ['slow'] })[Symbol.asyncIterator]();
  await responses.next();
  await assert.rejects(all(client.executePlan({ sessionId: ids.sessionId, ...ENDLESS })), /maxOperationsPerSession/);
  const byTag = (value: string) =>
    client.interrupt({ ...ids, interruptType: 2, interrupt: { case: 'operationTag', value } });
  assert.deepEqual((await byTag('other')).interruptedIds, []);
  assert.deepEqual((await byTag('slow')).interruptedIds, [ids.operationId]);
  await assert.rejects(all({ [Symbol.asyncIterator]: () => responses }), /OPERATION_CANCELED/);
});

test('a message that is too large or too deep is refused, and so is a malformed plan', async () => {
  const { client } = connect(server.url);
  const run = (root: ReturnType<typeof sql>) => all(client.executePlan({ ...newIds(), ...requestFor(root) }));
  let deep = sql('SELECT 1');
  for (let step = 0; step < 150; step++) deep = relation({ case: 'limit', value: { input: deep, limit: 1 } });
  await assert.rejects(run(deep), /maximum recursion depth of 200/);
  await assert.rejects(run(sql(`SELECT '${'x'.repeat(2 << 20)}'`)), /larger than configured/);
  await assert.rejects(run(relation({ case: 'filter', value: {} })), /CONNECT_INVALID_PLAN/);
  assert.equal((await run(sql('SELECT 1'))).length, 3);
});

test('an artifact stays in the folder of its session, and a damaged one does not count', async () => {
  const [ids, { client }] = [newIds(), connect(server.url)];
  const data = Buffer.from('text');
  async function* upload(name: string, crc = crc32(data)) {
    yield {
      ...ids,
      payload: { case: 'batch' as const, value: { artifacts: [{ name, data: { data, crc: BigInt(crc) } }] } },
    };
  }
  await assert.rejects(client.addArtifacts(upload('files/../../a')), /INVALID_ARTIFACT_PATH/);
  await client.addArtifacts(upload('files/whole'));
  await client.addArtifacts(upload('files/damaged', 1));
  const { statuses } = await client.artifactStatus({ ...ids, names: ['files/whole', 'files/damaged'] });
  assert.deepEqual([statuses['files/whole'].exists, statuses['files/damaged'].exists], [true, false]);
});

test('twenty clients at once see their own views and settings', async () => {
  const { url } = await serve();
  const clients = Array.from({ length: 20 }, async (_, n) => {
    const spark = await SparkSession.builder.remote(url).config('spark.app.own', n).create();
    await spark.range(n + 1).createOrReplaceTempView('numbers');
    const [{ total }] = await spark.sql('SELECT sum(id) AS total FROM numbers').collect();
    assert.deepEqual([total, await spark.conf.get('spark.app.own')], [(n * (n + 1)) / 2, String(n)]);
    await spark.stop();
  });
  await Promise.all(clients);
});

test('a server with a token lets in nobody without it', async () => {
  for (const url of [strict.url, `${strict.url}/;token=wrong`]) {
    await assert.rejects(connect(url).client.config(newIds()), /unauthenticated/);
  }
});

test('a server with a token keeps its monitoring page off', async () => {
  await using open = await SparkSession.builder.remote(server.url).create();
  await using closed = await SparkSession.builder.remote(admitted).create();
  assert.deepEqual(
    [await open.conf.get('spark.ui.enabled'), await closed.conf.get('spark.ui.enabled')],
    ['true', 'false'],
  );
});

test('a client that vanishes in mid-result loses its query, and then its session and its place', async () => {
  const { client } = connect(admitted);
  const vanished = [newIds(), newIds()];
  const channel = connect(admitted);
  await Promise.all(vanished.map((ids) => first(channel.client.executePlan({ ...ids, ...ENDLESS }))));
  const ids = newIds();
  const enter = () => client.artifactStatus(ids).then(() => '', String);
  assert.match(await enter(), /maxSessions/);
  channel.close();
  // A session with a query open never expires, so a free place shows that the query was ended.
  while (await enter()) await sleep(200);
  const closed = await Promise.all(vanished.map((each) => client.artifactStatus(each).then(() => '', String)));
  assert.match(closed.join(), /SESSION_CLOSED/);
});

test('an address that other machines can reach needs a token', async () => {
  const env = { SPARK_CONNECT_AUTHENTICATE_TOKEN: '' };
  const { status, stderr } = await faisca(['serve', '--host', '0.0.0.0', '--port', '0'], { env });
  assert.equal(status, 1);
  assert.match(stderr, /TOKEN_REQUIRED/);
});

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { compatibilityPartitioner, Producer } from '@platformatic/kafka';
import { Seconds } from 'faisca/streaming';
import { spark } from '../../test/session.ts';
import { newFolder, newJob, record } from '../../test/streaming/harness.ts';
import { startKafka } from '../servers/kafka.ts';
import { freePort, HOST, PASSWORD, USER } from '../servers/server.ts';

const broker = await startKafka();
after(() => broker.stop());

const servers = { 'kafka.bootstrap.servers': broker.plain };
type Options = Record<string, string | number | boolean>;

const create = (topic: string, partitions = 1) => broker.admin.createTopics({ topics: [topic], partitions });
const read = (options: Options) =>
  spark.read
    .format('kafka')
    .options({ ...servers, ...options })
    .load();
const write = (query: string, options: Options) =>
  spark
    .sql(query)
    .write.format('kafka')
    .options({ ...servers, ...options })
    .save();
const send = (topic: string, from: number, until: number) =>
  write(`SELECT string(id) AS value FROM range(${from}, ${until})`, { topic });

async function numbers(options: Options) {
  const rows = await read(options).selectExpr('int(string(value)) AS n').orderBy('n').collect();
  return rows.map(({ n }) => n);
}

test('rows go to Kafka and come back with the columns that Spark gives', async () => {
  await create('columns', 3);
  const header = "named_struct('key', 'h', 'value', X'00FF')";
  const began = Date.now();
  await write(
    `SELECT * FROM VALUES ('columns', 'é', X'80', array(${header}, ${header}), 2), ('columns', '', NULL, NULL, 2),
       ('columns', NULL, X'', NULL, 2) AS t(topic, key, value, headers, partition)`,
    {},
  );
  const frame = read({ subscribe: 'columns', includeHeaders: true });
  assert.equal(
    (await frame.schema()).simpleString(),
    'struct<key:binary,value:binary,topic:string,partition:int,offset:bigint,timestamp:timestamp,timestampType:int,headers:array<struct<key:string,value:binary>>>',
  );
  const rows = await frame
    .selectExpr('string(key) k', 'hex(value) v', 'partition', 'offset', 'to_json(headers) h')
    .collect();
  assert.deepEqual(rows.map(Object.values), [
    ['é', '80', 2, 0, '[{"key":"h","value":"AP8="},{"key":"h","value":"AP8="}]'],
    ['', null, 2, 1, null],
    [null, '', 2, 2, null],
  ]);
  assert.equal(
    await frame.where(`unix_millis(timestamp) BETWEEN ${began} AND ${Date.now()} AND timestampType = 0`).count(),
    3,
  );
  assert.equal(await frame.count(), 3);
});

test('tasks write in parallel and compressed, and a key goes to its partition', async () => {
  await create('bulk', 3);
  const query = "SELECT string(id % 7) AS key, lpad(string(id), 200, '0') AS value FROM range(0, 10000, 1, 2)";
  for (const codec of ['none', 'gzip', 'snappy', 'lz4'])
    await write(query, { topic: 'bulk', 'kafka.compression.type': codec });
  const frame = read({ subscribePattern: 'bu.k', minPartitions: 5 }).selectExpr(
    'string(key) k',
    'partition',
    'int(string(value)) n',
  );
  assert.deepEqual(await frame.selectExpr('count(*) c', 'sum(n) s').collect(), [{ c: 40_000, s: 4 * 49_995_000 }]);
  for (const { k, partition } of await frame.select('k', 'partition').distinct().collect()) {
    assert.equal(partition, compatibilityPartitioner({ topic: 'bulk' }, Buffer.from(k as string)) % 3);
  }
});

test('a read is bounded by offsets or by time, and reports what retention has removed', async () => {
  await send('bounds', 0, 3);
  const between = Date.now() + 1;
  await send('bounds', 3, 6);
  const topic = { assign: '{"bounds":[0]}' };
  assert.deepEqual(
    await numbers({ ...topic, startingOffsets: '{"bounds":{"0":1}}', endingOffsets: '{"bounds":{"0":4}}' }),
    [1, 2, 3],
  );
  assert.deepEqual(await numbers({ ...topic, startingTimestamp: between }), [3, 4, 5]);
  assert.deepEqual(await numbers({ ...topic, endingOffsetsByTimestamp: `{"bounds":{"0":${between}}}` }), [0, 1, 2]);
  await assert.rejects(numbers({ ...topic, startingTimestamp: 2 * between }), /startingOffsetsByTimestampStrategy/);
  await broker.admin.deleteRecords({ topics: [{ name: 'bounds', partitions: [{ partition: 0, offset: 4n }] }] });
  const lost = { ...topic, startingOffsets: '{"bounds":{"0":1}}' };
  await assert.rejects(numbers(lost), { condition: 'KAFKA_DATA_LOSS.COULD_NOT_READ_OFFSET_RANGE' });
  assert.deepEqual(await numbers({ ...lost, failOnDataLoss: false }), [4, 5]);
});

test('read_committed leaves out aborted transactions', async () => {
  await create('orders');
  const producer = new Producer({
    clientId: 'tests',
    bootstrapBrokers: [broker.plain],
    idempotent: true,
    transactionalId: 'orders',
  });
  try {
    for (const n of [0, 1, 2, 3]) {
      const transaction = await producer.beginTransaction();
      await transaction.send({ messages: [{ topic: 'orders', value: Buffer.from(String(n)) }] });
      await (n % 2 ? transaction.commit() : transaction.abort());
    }
    // Once this transaction has sent, the markers of those before it have been written.
    await (await producer.beginTransaction()).send({ messages: [{ topic: 'orders', value: Buffer.from('4') }] });
    assert.deepEqual(await numbers({ subscribe: 'orders', 'kafka.isolation.level': 'read_committed' }), [1, 3]);
    assert.deepEqual(await numbers({ subscribe: 'orders' }), [0, 1, 2, 3, 4]);
  } finally {
    await producer.close();
  }
});

test('TLS and a password get in, and errors name the cause but never the password', async () => {
  const login = (password: string) => ({
    'kafka.bootstrap.servers': broker.secure,
    'kafka.security.protocol': 'SASL_SSL',
    'kafka.sasl.mechanism': 'PLAIN',
    'kafka.sasl.jaas.config': `PlainLoginModule required username="${USER}" password="${password}";`,
    'kafka.ssl.truststore.certificates': broker.certificate,
    'fetchOffset.numRetries': 0,
    subscribe: 'secure',
  });
  await send('secure', 0, 2);
  assert.deepEqual(await numbers(login(PASSWORD)), [0, 1]);
  await assert.rejects(
    numbers(login('mistaken')),
    ({ message }: Error) => /authentication/i.test(message) && !message.includes('mistaken'),
  );
  const closed = {
    'kafka.bootstrap.servers': `${HOST}:${await freePort()}`,
    'fetchOffset.numRetries': 0,
    subscribe: 'a',
  };
  await assert.rejects(numbers(closed), /KAFKA_REQUEST_FAILED.*ECONNREFUSED/);
  await assert.rejects(numbers({ subscribe: 'absent' }), /Unknown topic absent/);
  await assert.rejects(numbers({}), /exactly one of/);
  await assert.rejects(write('SELECT 1 AS value', { topic: 'secure' }), /string or binary/);
  await assert.rejects(write("SELECT '' AS value, 9 AS partition", { topic: 'secure' }), /no partition 9/);
});

test('a DStream starts at the latest offsets, and a failed batch comes again as it was', async () => {
  await create('events', 2);
  await send('events', 0, 2);
  const checkpoint = newFolder();
  const options = { ...servers, subscribe: 'events' };
  const broken = newJob({ checkpoint });
  broken.ssc.kafkaStream(options).foreachRDD(() => assert.fail('a bug'));
  await broken.ssc.start();
  await send('events', 2, 4);
  await assert.rejects(broken.clock.advance(Seconds(1)), /a bug/);
  await send('events', 4, 6);
  const mended = newJob({ checkpoint });
  const values = record(mended.ssc.kafkaStream(options).map(({ value }) => value));
  await mended.run(2);
  assert.deepEqual(values, [['2', '3'], ['4', '5'], []]);

  const limited = newJob();
  const sizes = record(
    limited.ssc.kafkaStream({ ...options, startingOffsets: 'earliest', maxOffsetsPerTrigger: 4 }).count(),
  );
  await limited.run(2);
  assert.deepEqual(sizes, [[4], [2]]);
});

test('a structured query goes from topic to topic, and resumes from its checkpoint', async () => {
  const checkpointLocation = newFolder();
  for (const from of [0, 3]) {
    await send('in', from, from + 3);
    const query = await spark.readStream
      .format('kafka')
      .options({ ...servers, subscribe: 'in', startingOffsets: 'earliest', maxOffsetsPerTrigger: 2 })
      .load()
      .selectExpr('string(10 * int(string(value))) AS value')
      .writeStream.format('kafka')
      .options({ ...servers, topic: 'out', checkpointLocation })
      .trigger({ availableNow: true })
      .start();
    await query.awaitTermination();
  }
  assert.deepEqual(await numbers({ subscribe: 'out' }), [0, 10, 20, 30, 40, 50]);
});

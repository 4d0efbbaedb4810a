import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { inspect } from 'node:util';
import { Binary, BSONRegExp, Decimal128, Double, Long, MinKey, ObjectId, Timestamp, UUID } from 'mongodb';
import { printed } from '../../test/printed.ts';
import { spark } from '../../test/session.ts';
import { type MongoServer, startMongodb } from '../servers/mongodb.ts';
import { killWriter } from './killed-writer.ts';

const [alone, replicated] = await Promise.all([startMongodb(), startMongodb({ replicaSet: true })]);
after(() => Promise.all([alone.stop(), replicated.stop()]));

function accessTo({ uri, db }: MongoServer) {
  const options = (collection: string, more) => ({ format: 'mongodb', 'connection.uri': uri, collection, ...more });
  return {
    read: (collection: string, more = {}) => spark.read.load([], options(collection, more)),
    write: (frame, collection: string, more = {}) => frame.write.save(undefined, options(collection, more)),
    insert: (collection: string, documents) => db.collection(collection).insertMany(documents),
    stored: (collection: string, options = {}) =>
      db.collection(collection).find({}, options).sort({ _id: 1 }).toArray(),
    stages: async () => (await db.listCollections({ name: /^faisca_tmp/ }).toArray()).map(({ name }) => name),
  };
}
const { read, write, insert, stored, stages } = accessTo(alone);
const people = (...rows) => spark.createDataFrame(rows, '_id int, name string');
const typesOf = async (frame) =>
  Object.fromEntries((await frame.schema()).fields.map(({ name, dataType }) => [name, dataType.simpleString()]));

test('every BSON type is read, and written back as it was', async () => {
  const fields = {
    _id: [new ObjectId(), 'string'],
    'a.b"; $c': ["'😀;\0", 'string'],
    binary: [new Binary(Buffer.of(0, 255)), 'binary'],
    date: [new Date('1969-12-31T23:59:59.999Z'), 'timestamp'],
    decimal: [Decimal128.fromString('-123456789012345678901234.0123456789'), 'decimal(38,10)'],
    double: [new Double(2), 'double'],
    empty: [{}, 'struct<>'],
    flag: [true, 'boolean'],
    int: [-2147483648, 'int'],
    least: [new MinKey(), 'string'],
    long: [Long.MAX_VALUE, 'bigint'],
    mixed: [[1, new Double(2), Long.MAX_VALUE, { at: new Date(5) }], 'array<string>'],
    nested: [
      { items: [{ id: new ObjectId(), tags: [['a'], []] }, null] },
      'struct<items:array<struct<id:string,tags:array<array<string>>>>>',
    ],
    nothing: [null, 'string'],
    pattern: [new BSONRegExp('^a', 'ix'), 'string'],
    tick: [new Timestamp({ t: 7, i: 0 }), 'string'],
    uuid: [new UUID(), 'binary'],
  };
  const part = (i: number) => Object.fromEntries(Object.entries(fields).map(([name, pair]) => [name, pair[i]]));
  await insert('kinds', [part(0)]);
  assert.deepEqual(await typesOf(read('kinds')), part(1));
  for (const frame of [read('kinds'), read('kinds').repartition(2)]) {
    await write(frame, 'twin', { mode: 'overwrite' });
    assert.deepEqual(await stored('twin', { raw: true }), await stored('kinds', { raw: true }));
  }
});

test('Spark’s types come back under their schema', async () => {
  const frame = spark.sql(`SELECT 1Y AS tiny, 1.5F AS float, -0.10 AS decimal, DATE'1900-01-01' AS day,
    TIMESTAMP_NTZ'2024-03-31 01:30:00.123' AS wall, map('k', array(1L, NULL)) AS map, CAST(NULL AS STRUCT<a: INT>) AS none`);
  await write(frame, 'typed');
  assert.deepEqual(await read('typed', { schema: await frame.schema() }).collect(), await frame.collect());
  await assert.rejects(write(spark.sql(`SELECT ${'1'.repeat(35)} AS n`), 'wide'), /more than MongoDB's 34 digits/);
});

test('a field that changes type is widened, or becomes text', async () => {
  await insert('drift', [
    { _id: 1, count: 1, ratio: 1, code: 7, huge: 0.5 },
    { _id: 2, count: Long.fromBigInt(2n ** 40n), ratio: 0.5, code: 'x', huge: Long.MAX_VALUE, late: { a: 1 } },
  ]);
  assert.deepEqual(await read('drift').collect(), [
    { _id: 1, code: '7', count: 1, huge: '0.5', late: null, ratio: 1 },
    { _id: 2, code: 'x', count: 2 ** 40, huge: '9223372036854775807', late: { a: 1 }, ratio: 0.5 },
  ]);
});

test('what the sample missed is an error that names the field', async () => {
  const surprises = [
    [{ extra: 1 }, /field extra is in none of the documents.*sampleSize/],
    [{ inner: { b: 1 } }, /field inner\.b is in none/],
    [{ n: 'one' }, /"one" of the field n does not fit INT/],
    [{ n: 1.5 }, /1\.5 of the field n does not fit INT/],
  ] as const;
  for (const [i, [document, message]] of surprises.entries()) {
    await insert(`late${i}`, [{ n: 1, inner: { a: 1 } }]);
    const frame = read(`late${i}`);
    await frame.schema();
    await insert(`late${i}`, [{ ...document }]);
    await assert.rejects(frame.drop('_id').collect(), message);
    assert.equal((await read(`late${i}`).collect()).length, 2);
  }
  assert.deepEqual(await read('late0', { schema: 'n int' }).collect(), [{ n: 1 }, { n: null }]);
});

test('pushed filters give the answer of filters that are not', async () => {
  const id = new ObjectId();
  await alone.db.createCollection('words', { collation: { locale: 'en', strength: 1 } });
  const words = ['a', 'A', 'á', 'B', 5, '5', id, [null], null];
  await insert(
    'words',
    words.map((word, i) => ({
      _id: i,
      word,
      ratio: i === 3 ? Number.NaN : i / 2,
      at: new Date(i),
      price: Decimal128.fromString(`${i}.5`),
    })),
  );
  const whole = spark.createDataFrame(await read('words').collect(), await read('words').schema());
  const conditions = [
    ...[
      "word = 'a'",
      "word != 'a'",
      "word < 'a'",
      "word IN ('5', 'B')",
      `word = '${id}'`,
      'word IS NULL',
      'word IS NOT NULL',
    ],
    ...[
      'ratio > 2D',
      'ratio != 1D',
      "_id < 2 OR word = 'B'",
      'at >= timestamp_micros(2500)',
      'at = timestamp_millis(2)',
      'price <= 1.5',
    ],
  ];
  for (const condition of conditions) {
    const ids = (frame) => frame.where(condition).select('_id').orderBy('_id').collect();
    assert.notEqual((await ids(whole)).length, 0, condition);
    assert.deepEqual(await ids(read('words')), await ids(whole), condition);
  }
});

test('the server is asked only for the fields and documents that are needed', async () => {
  await insert('partly', [
    { _id: 1, n: 1 },
    { _id: 2, n: true },
  ]);
  const frame = read('partly', { schema: '_id int, n int' });
  await assert.rejects(frame.collect(), { condition: 'CANNOT_READ_MONGODB_VALUE' });
  assert.equal((await frame.select('_id').collect()).length, 2);
  for (const first of [frame.where('_id = 1'), frame.limit(1)])
    assert.deepEqual(await first.collect(), [{ _id: 1, n: 1 }]);
});

test('partitions cover each document once, whatever the types of _id', async () => {
  await insert(
    'parts',
    Array.from({ length: 20000 }, (_, n) => ({ n, _id: n % 50 === 0 ? `s${n}` : n % 51 === 0 ? new ObjectId() : n })),
  );
  const options = { 'partitioner.options.max.number.of.partitions': 4 };
  assert.deepEqual(await read('parts', options).selectExpr('count(*) AS n', 'sum(n) AS total').collect(), [
    { n: 20000, total: 199990000 },
  ]);
  const pipeline = "[{'$match': {n: {$lt: NumberLong(10)}}}, {$group: {_id: null, total: {$sum: '$n'}}}]";
  assert.deepEqual(
    await read('parts', { ...options, 'aggregation.pipeline': pipeline })
      .select('total')
      .collect(),
    [{ total: 45 }],
  );
  for (const bad of ['{$out: "x"}', '{$limit: process.exit(1)}']) {
    await assert.rejects(read('parts', { pipeline: bad }).collect(), { condition: 'INVALID_OPTION_VALUE' });
  }
});

test('the older connector’s name and settings work, and so does a SQL view', async () => {
  const _id = new ObjectId();
  await insert('legacy', [{ _id, n: 1 }]);
  await using session = await spark.newSession();
  await session.conf.set('spark.mongodb.input.uri', `${alone.uri}.legacy`);
  await session.conf.set('spark.mongodb.output.uri', `${alone.uri}.legacy`);
  const frame = session.read.format('com.mongodb.spark.sql.DefaultSource').load();
  await frame.selectExpr('_id', 'n + 1 AS n').write.format('mongo').mode('append').save();
  assert.deepEqual(await frame.collect(), [{ _id: { oid: String(_id) }, n: 2 }]);
  await session.sql(
    `CREATE TEMPORARY VIEW v USING mongodb OPTIONS (connection.uri '${alone.uri}', collection 'legacy')`,
  );
  assert.deepEqual(await session.sql('SELECT * FROM v').collect(), [{ _id: String(_id), n: 2 }]);
});

for (const [kind, server] of Object.entries({ 'a lone server': alone, 'a replica set': replicated })) {
  const { read, write, insert, stored, stages } = accessTo(server);
  const namesIn = async (collection: string) => (await stored(collection)).map(({ name }) => name);

  test(`on ${kind}, the modes create, refuse, ignore, append and overwrite`, async () => {
    await write(people([1, 'Ana']), 'modes');
    await assert.rejects(write(people([2, 'Rui']), 'modes'), { condition: 'TABLE_OR_VIEW_ALREADY_EXISTS' });
    await write(people([2, 'Rui']), 'modes', { mode: 'ignore' });
    await write(people([1, 'Eva'], [3, 'Ivo']).repartition(2), 'modes', { mode: 'append' });
    assert.deepEqual(await namesIn('modes'), ['Eva', 'Ivo']);
    await server.db.collection('modes').createIndex({ name: 1 }, { unique: true });
    await write(read('modes').where('_id > 1'), 'modes', { mode: 'overwrite' });
    const clashing = people([4, 'Zé'], [5, 'Ivo'], [6, 'Ivo']);
    for (const frame of [clashing, clashing.drop('_id')]) {
      for (const mode of ['append', 'overwrite'])
        await assert.rejects(write(frame, 'modes', { mode }), /duplicate key/);
    }
    await assert.rejects(
      write(people([7, 'Zé'], [3, 'Zi']), 'modes', { mode: 'append', operationType: 'insert' }),
      /duplicate key|matching document/,
    );
    assert.deepEqual(await namesIn('modes'), ['Ivo']);
    assert.deepEqual(await stages(), []);
  });

  test(`on ${kind}, an upsert updates and adds, or changes nothing`, async () => {
    await insert('members', [
      { _id: 1, shop: 1, code: 1, name: 'Ana', visits: 4 },
      { _id: 2, shop: 1, code: 2, name: 'Rui' },
    ]);
    await server.db.collection('members').createIndexes([
      { key: { shop: 1, code: 1 }, unique: true },
      { key: { name: 1 }, unique: true },
    ]);
    const members = (...rows) => spark.createDataFrame(rows, 'code int, name string').selectExpr('1 AS shop', '*');
    const upsert = (frame, keys = 'shop, code') => write(frame, 'members', { mode: 'upsert', keys });
    await upsert(members([1, 'Eva'], [3, 'Ivo']));
    await assert.rejects(upsert(members([1, 'Zé'], [1, 'Zi'])), { condition: 'DUPLICATE_UPSERT_KEYS' });
    await assert.rejects(upsert(members([1, 'Zé'], [8, 'Eva'], [9, 'Rui'])), /duplicate key/);
    await assert.rejects(upsert(members([1, 'Zé']), 'code'), { condition: 'INVALID_UPSERT_KEYS' });
    await write(members([2, 'Lia']), 'members', { mode: 'append', idFieldList: 'code', operationType: 'update' });
    assert.deepEqual(await stored('members', { projection: { _id: 0, shop: 0 } }), [
      { code: 1, name: 'Eva', visits: 4 },
      { code: 2, name: 'Lia' },
      { code: 3, name: 'Ivo' },
    ]);
  });
}

test('a writer that is killed leaves the old documents', async () => {
  await insert('victim', [{ _id: 1, name: 'Ana' }]);
  for (const options of [
    { mode: 'append' },
    { mode: 'overwrite' },
    { mode: 'upsert', keys: '_id' },
    { collection: 'unborn' },
  ]) {
    const earlier = await stages();
    const hasRows = async () => {
      const own = (await stages()).find((name) => !earlier.includes(name));
      return own !== undefined && (await alone.db.collection(own).findOne()) !== null;
    };
    await killWriter({ format: 'mongodb', uri: alone.uri, collection: 'victim', ...options }, ['id AS _id'], hasRows);
    assert.deepEqual(await stored('victim'), [{ _id: 1, name: 'Ana' }]);
  }
  assert.deepEqual(await stored('unborn'), []);
});

test('no password shows in a plan or an error', async () => {
  const password = 'loopback-only';
  await alone.db.command({ createUser: 'faisca', pwd: password, roles: [] });
  const signedIn = (secret: string, query = '') =>
    read('drift', { 'connection.uri': alone.uri.replace('//', `//faisca:${secret}@`) + query });
  const shown = [await printed(() => signedIn(password).explain('extended'))];
  for (const frame of [
    signedIn(`${password}!`),
    signedIn(`${password}/@`),
    signedIn(`${password}%`),
    signedIn(password, '?what=1'),
  ]) {
    await assert.rejects(frame.collect(), (error) => shown.push(inspect(error)) > 0);
  }
  for (const text of shown) assert.ok(!text.includes(password), text);
});

/** What holds for every SQL database. */
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import { Decimal } from 'faisca';
import fc from 'fast-check';
import { printed } from '../../test/printed.ts';
import { createSession, remote, spark } from '../../test/session.ts';
import type { SqlServer } from '../servers/server.ts';
import { accessTo } from './access.ts';
import { killWriter } from './killed-writer.ts';

interface Particulars {
  /** A text type that ignores case. */
  readonly caselessText: string;
  /** Counts the sessions that are loading rows. */
  readonly loadingSessions: string;
  /** Counts the sessions beside the test's own. */
  readonly otherSessions: string;
}

export function sqlSuite(server: SqlServer, { caselessText, loadingSessions, otherSessions }: Particulars) {
  const { url, user, password, run } = server;
  const { read, write } = accessTo(server, spark);
  const people = (...rows) => spark.createDataFrame(rows, 'id int, name string');
  const rowsIn = async (table: string) => (await run(`SELECT * FROM ${table} ORDER BY 1`)).map((row) => row.join(' '));
  const leftovers = () => run("SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'faisca_tmp%'");
  const create = (table: string) =>
    run(
      `CREATE TABLE ${table} (id INT PRIMARY KEY, name VARCHAR(8) UNIQUE); INSERT INTO ${table} VALUES (1, 'Ana'), (2, 'Rui')`,
    );

  test('any values of Spark’s types come back as they were written', async () => {
    const nullable = (values) => fc.option(values, { freq: 6 });
    const moment = fc.date({ min: new Date('1000-01-01Z'), max: new Date('9999-12-31Z'), noInvalidDate: true });
    const row = fc.tuple(
      ...[
        fc.boolean(),
        fc.integer({ min: -32768, max: 32767 }),
        fc.integer(),
        fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
        fc.float({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
        fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
        fc.integer().map((value) => value / 100),
        fc.integer().map((value) => new Decimal((value / 100).toFixed(2))),
        fc.bigInt(-(10n ** 27n), 10n ** 27n).map((value) => new Decimal(`${value}.0123456789`)),
        fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('\\N', 'NULL', '\\.', "a\tb\r\n'; --\\", '')),
        fc.uint8Array(),
        moment.map((date) => new Date(date.toISOString().slice(0, 10))),
        moment,
        moment,
      ].map(nullable),
    );
    const rows = fc.sample(row, { seed: 6, numRuns: 1500 }).map((values, id) => [id, ...values]);
    const types =
      'boolean smallint int bigint float double double decimal(12,2) decimal(38,10) string binary date timestamp timestamp_ntz';
    const frame = spark.createDataFrame(rows, `id int, ${types.split(' ').map((type, i) => `c${i} ${type}`)}`);
    await write(frame, 'direct');
    await write(frame.repartition(2), 'staged');
    for (const table of ['direct', 'staged'])
      assert.deepEqual(await read(table).orderBy('id').collect(), await frame.collect());
  });

  test('a large value and many rows cross the edges of packets and batches', async () => {
    await write(spark.sql("SELECT id, repeat('é', IF(id = 7, 3000000, id % 300)) AS text FROM range(30000)"), 'large');
    const totals = await read('large')
      .selectExpr('sum(id) AS ids', "count_if(text = repeat('é', IF(id = 7, 3000000, id % 300))) AS same")
      .collect();
    assert.deepEqual(totals, [{ ids: 449985000, same: 30000 }]);
    assert.equal(await read('large').count(), 30000);
  });

  test('instants and wall clocks keep their meaning in any time zone', async () => {
    await using lisbon = await spark.newSession();
    await lisbon.conf.set('spark.sql.session.timeZone', 'Europe/Lisbon');
    const values =
      "TIMESTAMP'2024-10-27 01:30:00.000001Z' AS t, TIMESTAMP_NTZ'2024-03-31 01:30:00' AS n, DATE'2024-07-01' AS d";
    await write(lisbon.sql(`SELECT ${values}`), 'moments');
    for (const session of [spark, lisbon]) {
      const found = read('moments', { preferTimestampNTZ: true }, session);
      assert.deepEqual(await found.collect(), await spark.sql(`SELECT ${values}`).collect());
    }
  });

  test('the modes create, refuse, ignore, append and overwrite', async () => {
    await write(people([1, 'Ana']), 'modes');
    await assert.rejects(write(people([2, 'Rui']), 'modes'), { condition: 'TABLE_OR_VIEW_ALREADY_EXISTS' });
    await write(people([2, 'Rui']), 'modes', { mode: 'ignore' });
    await write(people([3, 'Eva']).select('name', 'ID'), 'modes', { mode: 'append' });
    assert.deepEqual(await rowsIn('modes'), ['1 Ana', '3 Eva']);
    await write(read('modes').where('id > 1'), 'modes', { mode: 'overwrite' });
    assert.deepEqual(await rowsIn('modes'), ['3 Eva']);
    await write(read('modes').selectExpr('name', '0.5 AS share'), 'modes', { mode: 'overwrite' });
    assert.deepEqual(await rowsIn('modes'), ['Eva 0.5']);
    await write(read('modes').limit(0), 'modes', { mode: 'overwrite', truncate: true });
    assert.deepEqual(await read('modes').collect(), []);
    await assert.rejects(write(people([1, 'Ana']), 'modes', { mode: 'append' }), {
      condition: 'COLUMN_NOT_DEFINED_IN_TABLE',
    });
    assert.deepEqual(await leftovers(), []);
  });

  test('an overwrite keeps the indexes, and a row that is refused undoes the write', async () => {
    await create('indexed');
    await write(spark.sql("SELECT 5L AS id, 'Eva' AS name"), 'indexed', { mode: 'overwrite' });
    const refused = [people([6, 'Rui'], [6, 'Ivo']), people([6, 'far too long']), people([null, 'Rui'])];
    for (const frame of [...refused, refused[0].repartition(2)]) {
      for (const mode of ['append', 'overwrite']) {
        await assert.rejects(write(frame, 'indexed', { mode }), { condition: 'FAILED_JDBC.UNCLASSIFIED' });
      }
    }
    const failing = spark.range(10, 400000).selectExpr('id', 'string(id + 0 * (1 div (id - 390000))) AS name');
    await assert.rejects(write(failing, 'indexed', { mode: 'overwrite' }), { condition: 'DIVIDE_BY_ZERO' });
    assert.deepEqual(await rowsIn('indexed'), ['5 Eva']);
    assert.deepEqual(await leftovers(), []);
  });

  test('an overwrite does not cascade into another table', async () => {
    await create('parent');
    await run(
      'CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE); INSERT INTO child VALUES (1)',
    );
    for (const frame of [people([1, 'Eva']), spark.range(1)]) {
      await assert.rejects(write(frame, 'parent', { mode: 'overwrite' }), { condition: 'UNSUPPORTED_OVERWRITE.TABLE' });
    }
    await write(spark.range(2, 3), 'child', { mode: 'overwrite' });
    await assert.rejects(run('INSERT INTO child VALUES (9)'), /foreign key/);
  });

  test('createTableColumnTypes declares a column, and changes it on an overwrite', async () => {
    const options = (length: number) => ({
      mode: 'overwrite',
      createTableColumnTypes: `name VARCHAR(${length}), id LONG`,
    });
    await write(people([1, 'Ana']), 'declared', options(3));
    await assert.rejects(write(people([1, 'Joana']), 'declared', options(3)), /too long|truncated/);
    await write(people([1, 'Joana']), 'declared', options(5));
    assert.equal((await read('declared').schema()).simpleString(), 'struct<id:bigint,name:string>');
    await assert.rejects(write(people(), 'other', { createTableColumnTypes: 'id INT); DROP' }), {
      condition: 'INVALID_OPTION_VALUE',
    });
  });

  test('an upsert updates and adds, and leaves omitted columns alone', async () => {
    await create('members');
    await run('ALTER TABLE members ADD visits INT NOT NULL DEFAULT 7; UPDATE members SET visits = id');
    const upsert = (frame, keys = 'id') => write(frame, 'members', { mode: 'upsert', keys });
    await upsert(people([2, 'Ivo'], [3, 'Eva']));
    await upsert(people([3, 'Eva'], [4, null]).repartition(3));
    await assert.rejects(upsert(people([1, 'Zé'], [1, 'Zi'])), { condition: 'DUPLICATE_UPSERT_KEYS' });
    await assert.rejects(upsert(people([1, 'Zé'], [9, 'Eva'])), /duplicate/i);
    await assert.rejects(upsert(people([null, 'Zé'])), { condition: 'INVALID_UPSERT_KEYS' });
    await assert.rejects(upsert(people([1, 'Zé']), 'id, name'), { condition: 'INVALID_UPSERT_KEYS' });
    assert.deepEqual(await rowsIn('members'), ['1 Ana 1', '2 Ivo 2', '3 Eva 7', '4  7']);
  });

  test('a task that dies after staging its rows leaves no doubles', { skip: remote !== undefined }, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'faisca-retry-'));
    t.after(() => rmSync(folder, { recursive: true }));
    await run('CREATE TABLE retried (id BIGINT)');
    // New executors load this hook, which ends the first one that is about to hand in its receipt.
    const [hook, marker] = [join(folder, 'hook.cjs'), join(folder, 'died')];
    writeFileSync(
      hook,
      `const v8 = require('node:v8'), serialize = v8.serialize;
       v8.serialize = (value) => {
         if (!value?.rows || !value.attempt) return serialize(value);
         try { require('node:fs').writeFileSync(${JSON.stringify(marker)}, '', { flag: 'wx' }); } catch { return serialize(value); }
         process.kill(process.pid, 'SIGKILL');
       };
       require('node:module').syncBuiltinESMExports();`,
    );
    const before = process.env.NODE_OPTIONS ?? '';
    process.env.NODE_OPTIONS = `${before} --require ${hook}`;
    t.after(() => Object.assign(process.env, { NODE_OPTIONS: before }));
    await using session = await createSession();
    await write(session.range(1000).repartition(2), 'retried', { mode: 'append' });
    assert.ok(existsSync(marker));
    assert.deepEqual(await run('SELECT COUNT(*), COUNT(DISTINCT id) FROM retried'), [['1000', '1000']]);
  });

  test('a writer that is killed leaves the old rows, and the next one tidies up', async () => {
    await create('victim');
    const isLoading = async () => (await run(loadingSessions))[0][0] !== '0';
    const same = ['int(id) AS id', 'string(id) AS name'];
    const writes = [
      [{ mode: 'append' }, same],
      [{ mode: 'overwrite' }, same],
      [{ mode: 'overwrite', truncate: true }, same],
      [{ mode: 'overwrite' }, ['id']],
      [{ mode: 'upsert', keys: 'id' }, same],
      [{ mode: 'error', dbtable: 'unborn' }, same],
    ] as const;
    for (const [options, columns] of writes) {
      await killWriter({ format: 'jdbc', url, user, password, dbtable: 'victim', ...options }, [...columns], isLoading);
      while ((await run(otherSessions))[0][0] !== '0') await setTimeout(50);
      assert.deepEqual(await rowsIn('victim'), ['1 Ana', '2 Rui']);
    }
    await assert.rejects(run('SELECT * FROM unborn'), /exist/);
    await write(people([3, 'Eva']), 'victim', { mode: 'append' });
    assert.deepEqual(await leftovers(), []);
  });

  test('a signal cancels a write', async () => {
    await run('CREATE TABLE canceled (id BIGINT)');
    const writing = write(spark.range(1e10), 'canceled', { mode: 'append', signal: AbortSignal.timeout(700) });
    await assert.rejects(writing, { condition: 'OPERATION_CANCELED' });
    assert.deepEqual(await rowsIn('canceled'), []);
  });

  test('pushed filters give the answer of filters that are not', async () => {
    await run(
      `CREATE TABLE words (id INT, word ${caselessText}, price DECIMAL(6,2), day DATE, ratio DOUBLE PRECISION)`,
    );
    const words = ['a', 'A', 'a ', 'á', 'B', '', null, '50%', "o'k\\", '😀', '\uffee', 'a_!'];
    const rows = words.map((word, id) => [id, word]);
    await write(
      spark
        .createDataFrame(rows, 'id int, word string')
        .selectExpr('*', 'id / 4 AS price', "date_add('2024-01-01', id) AS day", 'id / 10 AS ratio'),
      'words',
      { mode: 'append' },
    );
    const conditions = [
      ...['=', '!=', '<', '>='].flatMap((operator) => ["'a'", "'á'", "'😀'"].map((word) => `word ${operator} ${word}`)),
      ...[
        "word IN ('A', 'o\\'k\\\\')",
        "startswith(word, 'a_')",
        "contains(word, '%')",
        "endswith(word, '!')",
        'word IS NULL',
      ],
      ...["id > 9 OR word = 'B'", 'price <= 0.75', "day BETWEEN '2024-01-03' AND '2024-01-04'", 'ratio = 0.3D'],
    ];
    for (const condition of conditions) {
      const ids = (options) => read('words', options).where(condition).select('id').orderBy('id').collect();
      const expected = await ids({ pushDownPredicate: false });
      assert.notEqual(expected.length, 0, condition);
      assert.deepEqual(await ids({}), expected, condition);
    }
  });

  test('the database is asked only for the columns and rows that are needed', async () => {
    await run("CREATE TABLE partly (id INT, raw VARCHAR(5)); INSERT INTO partly VALUES (1, '10'), (2, 'oops')");
    const frame = read('partly', { customSchema: 'raw DECIMAL(5,0)' });
    await assert.rejects(frame.collect(), /oops of the column `raw` does not fit DECIMAL\(5,0\)/);
    assert.equal((await frame.select('id').collect()).length, 2);
    for (const first of [frame.where('id = 1'), frame.limit(1)])
      assert.equal(String((await first.collect())[0].raw), '10');
  });

  test('partitions cover each row once, whatever the bounds', async () => {
    await write(
      spark.sql(
        "SELECT id, nullif(id, 7) AS n, date_add('2024-01-01', int(id)) AS d, timestamp_seconds(1e9 + id) AS t FROM range(100)",
      ),
      'parts',
    );
    const partitionings = [
      { column: 'N', lowerBound: 20, upperBound: 50, numPartitions: 4 },
      { partitionColumn: 'd', lowerBound: '2024-01-10', upperBound: '2024-02-10', numPartitions: 3 },
      { partitionColumn: 't', lowerBound: '2001-09-09 01:47:00', upperBound: '2001-09-09 01:48:00', numPartitions: 3 },
      { predicates: ['id < 10 OR id > 89', 'id BETWEEN 10 AND 89'] },
    ];
    for (const options of partitionings) {
      assert.deepEqual(
        await read('parts', options).where('id > 0').selectExpr('count(*) AS n', 'sum(id) AS total').collect(),
        [{ n: 99, total: 4950 }],
      );
      assert.equal(await read('parts', options).count(), 100);
    }
  });

  test('a query, a subquery and a SQL view read alike, by either form of URL', async () => {
    await create('viewed');
    const query = 'SELECT name FROM viewed WHERE id = 2';
    const nodeUrl = url.replace(/^jdbc:(\w+?)(ql(?<=postgresql))?:\/\//, `$1://${user}:${password}@`);
    await spark.sql(
      `CREATE TEMPORARY VIEW second USING jdbc OPTIONS (url '${nodeUrl}', query '${query};', driver 'any.Driver')`,
    );
    for (const frame of [spark.table('second'), read(`(${query}) v`, { fetchsize: 10 })])
      assert.deepEqual(await frame.collect(), [{ name: 'Rui' }]);
  });

  test('quotes and semicolons in names stay text', async () => {
    const [table, column] = ['a"b`c\'; DROP TABLE x; --', 'd"e`f\'; \\ ?:g.h'];
    const frame = people([1, "'); --"]).toDF('id', column);
    await write(frame, table);
    await write(frame.repartition(2), table, { mode: 'overwrite' });
    assert.deepEqual(await read(table).collect(), [{ id: 1, [column]: "'); --" }]);
  });

  test('no password shows in a plan or an error', async () => {
    await create('secretive');
    const withPassword = `${url}?user=${user}&password=${password}`;
    const shown: string[] = [await printed(() => spark.read.jdbc(withPassword, 'secretive').explain('extended'))];
    const attempts = [
      () => spark.read.jdbc(withPassword, 'missing').collect(),
      () => spark.read.jdbc(`${withPassword}-wrong`, 'secretive').collect(),
      () => spark.read.jdbc(url.replace('//', `//${user}:${password}?@`), 'secretive').collect(),
      () =>
        spark.sql(
          `CREATE TEMPORARY VIEW v USING jdbc OPTIONS (password '${password}', user '${user}', url '${url}', dbtable 'missing')`,
        ),
      () => spark.sql(`CREATE TEMPORARY VIEW v USING jdbc OPTIONS (password '${password}' oops)`),
      () => spark.sql(`CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url '${withPassword}' oops)`),
    ];
    for (const attempt of attempts)
      await assert.rejects(
        async () => attempt(),
        (error) => shown.push(inspect(error)) > 0,
      );
    for (const text of shown) assert.ok(!text.includes(password), text);
  });
}

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { spark } from '../../test/session.ts';
import { startPostgres } from '../servers/postgres.ts';
import { accessTo } from './access.ts';
import { sqlSuite } from './sql-suite.ts';

const server = await startPostgres();
after(() => server.stop());
const { run } = server;
const { read, write } = accessTo(server, spark);

await run("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
sqlSuite(server, {
  caselessText: 'TEXT COLLATE caseless',
  loadingSessions: 'SELECT COUNT(*) FROM pg_stat_progress_copy WHERE tuples_processed > 0',
  otherSessions: "SELECT COUNT(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'",
});

/** The column's type, a value, and the type and text that Spark's side shows, where that is not the value as a string. */
const COLUMNS = [
  ['boolean', 'true', 'boolean'],
  ['smallint', '-32768', 'smallint'],
  ['integer', '2147483647', 'int'],
  ['bigint', '-9223372036854775808', 'bigint'],
  ['real', '-Infinity', 'float'],
  ['double precision', 'NaN', 'double'],
  ['numeric(38,10)', `-${'9'.repeat(28)}.0123456789`, 'decimal(38,10)'],
  ['numeric(3,-2)', '12300', 'decimal(5,0)'],
  ['numeric', '1.500000000000000000', 'decimal(38,18)'],
  ['date', '0044-03-15 BC', 'date', '-0043-03-15'],
  ['timestamp', '9999-12-31 23:59:59.999999', 'timestamp'],
  ['timestamptz', '1969-12-31 23:59:59.000001+01', 'timestamp', '1969-12-31 22:59:59.000001'],
  ['time', '12:00:00.000001', 'timestamp', '1970-01-01 12:00:00.000001'],
  ['timetz', '12:00:00+00', 'timestamp', '1970-01-01 12:00:00'],
  ['bytea', '\\x00095c0a', 'binary', '\0\t\\\n'],
  ['bit(1)', '1', 'boolean', 'true'],
  ['bit(4)', '0101', 'binary'],
  ['integer[][]', '{{1,NULL},{3,4}}', 'array<array<int>>', '[[1, null], [3, 4]]'],
  ['text[]', '{"a\\"b","NULL",NULL,"\\\\"}', 'array<string>', '[a"b, NULL, null, \\]'],
  ['numeric(4,1)[]', '{1.5}', 'array<decimal(4,1)>', '[1.5]'],
  ['timestamptz[]', '{"2024-01-01 10:00+00"}', 'array<timestamp>', '[2024-01-01 10:00:00]'],
  ['bytea[]', '{"\\\\x41"}', 'array<binary>', '[A]'],
  ['uuid[]', '{}', 'array<string>', '[]'],
  ['positive', '5', 'int'],
  ['char(4)', 'ab  '],
  ['text', '😀'],
  ['varbit', '10'],
  ['money', '$1,234.50'],
  ['interval', '1 year 2 days 00:00:00.000001'],
  ['uuid', '123e4567-e89b-12d3-a456-426614174000'],
  ['json', '{"a":  1}'],
  ['jsonb', '{"a": 1}'],
  ['inet', '10.0.0.1'],
  ['point', '(1,2)'],
  ['int4range', '[1,5)'],
  ['mood', 'fine'],
];

test('every column type is read and written back', async () => {
  await run(`CREATE TYPE mood AS ENUM ('fine'); CREATE DOMAIN positive AS int CHECK (VALUE > 0);
             CREATE TABLE kinds (${COLUMNS.map(([type], i) => `c${i} ${type}`)}); CREATE TABLE twin (LIKE kinds);
             INSERT INTO kinds VALUES (${COLUMNS.map(([, value]) => `'${value}'`)}); INSERT INTO kinds DEFAULT VALUES`);
  const frame = read('kinds');
  const [texts] = await frame.selectExpr(...COLUMNS.map((_, i) => `string(c${i}) AS c${i}`)).collect();
  const found = (await frame.schema()).fields.map(({ name, dataType }) => [dataType.simpleString(), texts[name]]);
  assert.deepEqual(
    found,
    COLUMNS.map(([, value, type = 'string', text = value]) => [type, text]),
  );
  for (const rows of [frame, frame.repartition(2)]) {
    await write(rows, 'twin', { mode: 'overwrite', truncate: true });
    assert.deepEqual(await run('SELECT * FROM twin ORDER BY c0'), await run('SELECT * FROM kinds ORDER BY c0'));
  }
  await write(frame, 'created');
  assert.deepEqual(await read('created').collect(), await frame.collect());
});

test('a stored number is never rounded, while a computed one is', async () => {
  await run('CREATE TABLE thirds AS SELECT 1 / 3.0 AS n');
  await assert.rejects(
    read('thirds').collect(),
    /0\.3{20} of the column `n` does not fit DECIMAL\(38,18\).*customSchema/,
  );
  assert.equal(String((await read('thirds', { customSchema: 'n DECIMAL(21,20)' }).first()).n), `0.${'3'.repeat(20)}`);
  assert.equal(String((await read('(SELECT 2 / 3.0 AS n) q').first()).n), `0.${'6'.repeat(17)}7`);
});

test('names follow PostgreSQL’s rules of case and schema', async () => {
  await run('CREATE SCHEMA "Sales"; CREATE TABLE "Sales".orders AS SELECT 1 AS id');
  await write(read('"Sales".ORDERS'), '"Sales"."Copy"');
  assert.deepEqual(await read('"Copy"', { currentSchema: '"Sales"' }).collect(), [{ id: 1 }]);
});

test('a failure in mid-stream is an error, not a short result', async () => {
  const failing = read('(SELECT 1 / (n - 50000) AS n FROM generate_series(1, 60000) n) q');
  await assert.rejects(failing.collect(), /division by zero/);
  const cut = read(
    '(SELECT CASE WHEN n = 50000 THEN pg_terminate_backend(pg_backend_pid()) END AS n FROM generate_series(1, 900000) n) q',
  );
  await assert.rejects(cut.collect(), /FAILED_JDBC.CONNECTION/);
});

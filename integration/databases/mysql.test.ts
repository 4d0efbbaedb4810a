import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { spark } from '../../test/session.ts';
import { startMariadb } from '../servers/mariadb.ts';
import { accessTo } from './access.ts';
import { sqlSuite } from './sql-suite.ts';

const server = await startMariadb('--innodb-flush-log-at-trx-commit=0');
after(() => server.stop());
const { run } = server;
const { read, write } = accessTo(server, spark);

sqlSuite(server, {
  caselessText: 'VARCHAR(9) COLLATE utf8mb4_general_ci',
  loadingSessions: "SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE 'LOAD%'",
  otherSessions: `SELECT COUNT(*) - 1 FROM information_schema.processlist WHERE user = '${server.user}'`,
});

/** The column's type, a value, and the type and text that Spark's side shows. */
const COLUMNS = [
  ['TINYINT(1)', '2', 'tinyint', '2'],
  ['TINYINT UNSIGNED', '255', 'smallint', '255'],
  ['SMALLINT UNSIGNED', '65535', 'int', '65535'],
  ['MEDIUMINT', '-8388608', 'int', '-8388608'],
  ['INT(12) UNSIGNED ZEROFILL', '4294967295', 'bigint', '4294967295'],
  ['BIGINT', '-9223372036854775808', 'bigint', '-9223372036854775808'],
  ['BIGINT UNSIGNED', '18446744073709551615', 'decimal(20,0)', '18446744073709551615'],
  ['DECIMAL(38,10)', `-${'9'.repeat(28)}.0123456789`, 'decimal(38,10)', `-${'9'.repeat(28)}.0123456789`],
  ['DECIMAL(65,30)', '1.5', 'decimal(38,18)', '1.500000000000000000'],
  ['FLOAT', '1.2345678', 'float', '1.2345678'],
  ['DOUBLE', '0.30000000000000004', 'double', '0.30000000000000004'],
  ['BIT(1)', "b'1'", 'boolean', 'true'],
  ['BIT(16)', "x'4142'", 'binary', 'AB'],
  ['DATE', "'1000-01-01'", 'date', '1000-01-01'],
  ['DATETIME(6)', "'9999-12-31 23:59:59.999999'", 'timestamp', '9999-12-31 23:59:59.999999'],
  ['TIMESTAMP(6) NULL', "'2024-02-29 12:00:00.000001'", 'timestamp', '2024-02-29 12:00:00.000001'],
  ['TIME(6)', "'-25:00:00.5'", 'timestamp', '1969-12-30 22:59:59.5'],
  ['YEAR', '2155', 'date', '2155-01-01'],
  ['CHAR(4)', "'ab'", 'string', 'ab'],
  ['VARCHAR(9) CHARACTER SET latin1', "'ação'", 'string', 'ação'],
  ['TEXT COLLATE utf8mb4_bin', "'😀'", 'string', '😀'],
  ["ENUM('2', '1')", "'1'", 'string', '1'],
  ["SET('a', 'b')", "'a,b'", 'string', 'a,b'],
  ['JSON', `'{"a": 1}'`, 'string', '{"a": 1}'],
  ['UUID', "'123e4567-e89b-12d3-a456-426614174000'", 'string', '123e4567-e89b-12d3-a456-426614174000'],
  ['INET6', "'::1'", 'string', '::1'],
  ['BLOB', "x'00095c0a'", 'binary', '\0\t\\\n'],
  ['POINT', 'POINT(0, 0)', 'binary', `\0\0\0\0\x01\x01${'\0'.repeat(19)}`],
];

test('every column type is read, and written back by LOAD DATA and by INSERT', async () => {
  await run(`SET time_zone = '+00:00'; CREATE TABLE kinds (${COLUMNS.map(([type], i) => `c${i} ${type}`)});
             INSERT INTO kinds VALUES (${COLUMNS.map(([, value]) => value)}); INSERT INTO kinds () VALUES ()`);
  const frame = read('kinds');
  const [texts] = await frame.selectExpr(...COLUMNS.map((_, i) => `string(c${i}) AS c${i}`)).collect();
  const found = (await frame.schema()).fields.map(({ name, dataType }) => [dataType.simpleString(), texts[name]]);
  assert.deepEqual(
    found,
    COLUMNS.map((column) => column.slice(2)),
  );
  for (const options of [{}, { allowLoadLocalInfile: false }, { numPartitions: 2 }]) {
    await run('CREATE OR REPLACE TABLE twin LIKE kinds');
    await write('numPartitions' in options ? frame.repartition(2) : frame, 'twin', { mode: 'append', ...options });
    const all = (table: string) => run(`SELECT * FROM ${table} ORDER BY c0`);
    assert.deepEqual(await all('twin'), await all('kinds'));
  }
  await write(frame, 'created');
  assert.deepEqual(await read('created').collect(), await frame.collect());
});

test('a zero date is an error, unless the URL says what it is', async () => {
  await run("CREATE TABLE zeros (day DATE, moment DATETIME); INSERT INTO zeros VALUES ('0000-00-00', '0000-00-00')");
  await assert.rejects(read('zeros').collect(), /0000-00-00 of the column `day`.*zeroDateTimeBehavior/);
  const having = (behavior: string) => read('zeros', { url: `${server.url}?zeroDateTimeBehavior=${behavior}` });
  assert.deepEqual(await having('convertToNull').where('day IS NULL').collect(), [{ day: null, moment: null }]);
  assert.deepEqual(await having('ROUND').select('day').collect(), [{ day: new Date('0001-01-01') }]);
});

test('a table without transactions gets its rows only when all have arrived', async () => {
  await run('CREATE TABLE plain (id BIGINT) ENGINE = MyISAM; INSERT INTO plain VALUES (1)');
  const failing = spark.range(1e6).selectExpr('id + 1 div (id - 990000) AS id');
  await assert.rejects(write(failing, 'plain', { mode: 'append' }), { condition: 'DIVIDE_BY_ZERO' });
  assert.deepEqual(await run('SELECT * FROM plain'), [['1']]);
});

test('TLS that is required is not dropped', async () => {
  await assert.rejects(read('zeros', { sslMode: 'REQUIRED' }).collect(), { condition: 'FAILED_JDBC.CONNECTION' });
});

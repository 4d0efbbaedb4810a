import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, test } from 'node:test';
import fc from 'fast-check';
import { batchOfDatums } from '../../src/core/batch/build.ts';
import { datumsOf } from '../../src/core/batch/read.ts';
import { SparkError } from '../../src/core/errors.ts';
import { Settings } from '../../src/core/settings.ts';
import { ArrayType, BIGINT, INT, STRING, StructType } from '../../src/core/types.ts';
import { Database } from '../../src/embedded/duckdb/database.ts';
import { anyTable } from '../core/arbitrary-data.ts';

const database = await Database.open(new Settings([['spark.master', 'local[2]']]));
after(() => database.close());

const of = (type) => new StructType().add('x', type);
const ENDLESS = 'SELECT CAST(count(*) AS BIGINT) FROM range(1000000000000) WHERE hash(range) = 1';

async function withQuery(use, options = {}) {
  const query = database.query(options);
  return use(query).finally(() => query.close());
}

async function collect(query, sql, schema) {
  const rows = [];
  for await (const batch of query.stream(sql, schema)) rows.push(...datumsOf(batch));
  return rows;
}

test('every type survives a table and a callback', async () => {
  const survives = ({ schema, rows }) =>
    withQuery(async (query) => {
      const table = await query.load(schema, [batchOfDatums(schema, rows)]);
      assert.deepEqual(await collect(query, `FROM ${table}`, schema), rows);
      const calls = schema.fields.map(({ dataType: type }, i) =>
        query.callback([{ sql: `f${i}`, type }], type, (x) => x),
      );
      const odd = await collect(query, `SELECT ${calls} FROM ${table} WHERE rowid % 2 = 1`, schema);
      assert.deepEqual(
        odd,
        rows.filter((_, i) => i % 2 === 1),
      );
    });
  await fc.assert(fc.asyncProperty(anyTable, survives), { seed: 3, numRuns: 150 });
});

test('rows keep their order across chunks', () =>
  withQuery(async (query) => {
    const schema = of(new ArrayType(STRING));
    const rows = Array.from({ length: 5000 }, (_, i) => [[`é${i}`.repeat(i % 40), i % 3 ? `${i}` : null]]);
    const table = await query.load(schema, [batchOfDatums(schema, rows)]);
    assert.deepEqual(await collect(query, `FROM ${table}`, schema), rows);
    const echo = query.callback([{ sql: 'f0', type: schema.fields[0].dataType }], schema.fields[0].dataType, (x) => x);
    assert.deepEqual(await collect(query, `SELECT ${echo} FROM ${table}`, schema), rows);
  }));

test('an error is raised only where it is evaluated, with its details', () =>
  withQuery(async (query) => {
    const raise = query.raise((...details) => new SparkError('TEST', JSON.stringify(details)), `'a"\nb'`, 'NULL');
    const thrower = query.callback([{ sql: '1', type: INT }], INT, () => assert.fail(new SparkError('THROWN', '')));
    const select = (sql, from) => `SELECT CASE WHEN range >= ${from} THEN ${sql} ELSE 1 END FROM range(500000)`;
    for (const sql of [raise, thrower]) {
      assert.deepEqual(await collect(query, `${select(sql, 1e9)} LIMIT 1`, of(INT)), [[1]]);
    }
    await assert.rejects(collect(query, select(raise, 400000), of(INT)), { message: '[TEST] ["a\\"\\nb",null]' });
    await assert.rejects(collect(query, select(thrower, 9), of(INT)), { condition: 'THROWN' });
  }));

test("DuckDB's failures get Spark's conditions", () =>
  withQuery(async (query) => {
    const failures = {
      '2147483647 + 1': 'ARITHMETIC_OVERFLOW',
      '127::TINYINT + 1::TINYINT': 'BINARY_ARITHMETIC_OVERFLOW',
      '123.4::DECIMAL(3,1)': 'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
      '1234::TINYINT': 'CAST_OVERFLOW',
      '(FROM range(2))': 'SCALAR_SUBQUERY_TOO_MANY_ROWS',
      'map([1, 1], [1, 2])': 'DUPLICATED_MAP_KEY',
      'map([NULL], [1])': 'NULL_MAP_KEY',
      nonsense: 'INTERNAL_ERROR',
    };
    for (const [sql, condition] of Object.entries(failures)) {
      await assert.rejects(query.run(`SELECT ${sql}`), { condition, message: /^(?!.*(SELECT|INT\d|nonsense))/s });
    }
    const raise = query.raise(() => new SparkError('TEST', ''));
    await assert.rejects(query.run(`SELECT ${raise}, nonsense`), { condition: 'INTERNAL_ERROR' });
    await assert.rejects(collect(query, 'SELECT 1', of(STRING)), { condition: 'INTERNAL_ERROR' });
  }));

test('a signal stops queries, and files can be read while they run', async () => {
  const stop = new AbortController();
  const endless = () => withQuery((query) => collect(query, ENDLESS, of(BIGINT)), { signal: stop.signal });
  const stopped = Array.from({ length: 6 }, () => assert.rejects(endless(), { condition: 'OPERATION_CANCELED' }));
  await readFile(import.meta.filename);
  stop.abort();
  await Promise.all(stopped);
});

test('a stream can be left early, also in the middle of callbacks', () =>
  withQuery(async (query) => {
    const twice = query.callback([{ sql: 'range', type: BIGINT }], BIGINT, (n) => 2n * n);
    for await (const batch of query.stream(`SELECT ${twice} FROM range(1000000000000)`, of(BIGINT))) {
      assert.deepEqual(datumsOf(batch)[3], [6n]);
      break;
    }
  }));

test('a stored table outlives its query', async () => {
  const table = await withQuery((query) => database.store(query, 'SELECT 7 AS f0'));
  assert.deepEqual(await withQuery((query) => query.rows(`FROM ${table.name}`, of(INT))), [[7]]);
  await table.drop();
  await assert.rejects(withQuery((query) => query.run(`FROM ${table.name}`)));
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { addressOf } from '../../src/connectors/sql/address.ts';
import { ByteWriter } from '../../src/connectors/sql/byte-writer.ts';
import { ConditionWriter } from '../../src/connectors/sql/conditions.ts';
import { sqlServer } from '../../src/connectors/sql/dialects/sql-server.ts';
import { columnOf } from '../../src/connectors/sql/drivers/sql-server.ts';
import { writeTabSeparated } from '../../src/connectors/sql/tab-separated.ts';
import { textDecoder } from '../../src/connectors/sql/text-decoders.ts';
import { BatchBuilder } from '../../src/connectors/vector-builder.ts';
import { batchOfDatums } from '../../src/core/batch/build.ts';
import { datumsOf } from '../../src/core/batch/read.ts';
import { zoneOf } from '../../src/core/datetime/index.ts';
import { optionalPackage } from '../../src/engine/connector-package.ts';
import { parseSchema } from '../../src/parser/index.ts';

test('each form of URL gives its server and account', () => {
  const urls = [
    'jdbc:mysql://db:7/shop?user=ana&password=p%40%3B%7D',
    'postgres://ana:p@;}@db:7/shop',
    'jdbc:sqlserver://db:7;databaseName=shop; userName=ana;password={p@;}}}',
  ];
  for (const url of urls) {
    const { host, port, properties } = addressOf({ url });
    assert.deepEqual(
      { host, port, ...properties },
      { host: 'db', port: 7, database: 'shop', user: 'ana', password: 'p@;}' },
    );
  }
  assert.equal(addressOf({ url: 'jdbc:postgresql://[::1]/shop' }).port, 5432);
  assert.throws(() => addressOf({ url: 'jdbc:oracle:thin:@db' }), { condition: 'NOT_IMPLEMENTED' });
  assert.throws(() => addressOf({ url: 'jdbc:mysql://a,b/shop' }), { condition: 'INVALID_JDBC_URL' });
});

test('a missing driver names the command that installs it', async () => {
  const absent = './no-such-driver.js';
  await assert.rejects(
    optionalPackage('PostgreSQL', ['pg', 'pg-copy-streams'], () => import(absent)),
    /npm install pg pg-copy-streams/,
  );
});

test('numbers and times are read back from the text that is written for them', () => {
  const schema = parseSchema(
    'a int, b bigint, c decimal(12,2), d decimal(38,20), e double, f date, g timestamp, h timestamp_ntz',
  );
  const columns = schema.fields.map(({ name, dataType: type }) => ({
    name,
    type,
    native: '',
    size: 0,
    isComparable: true,
  }));
  const zone = zoneOf('-03:30');
  const within = (limit: bigint) => fc.oneof(fc.bigInt(-limit, limit), fc.integer().map(BigInt));
  const double = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.integer().map((value) => value / 1000),
  );
  const time = within(6n * 10n ** 16n);
  const values = [
    fc.integer(),
    within(2n ** 63n - 1n),
    within(10n ** 12n - 1n),
    within(10n ** 38n - 1n),
    double,
    fc.integer({ min: -719162, max: 2932896 }),
    time,
    time,
  ];
  const rows = fc.array(fc.tuple(...values.map((each) => fc.option(each))), {
    minLength: 1,
    maxLength: 200,
    size: 'max',
  });
  const decoders = columns.map((column) => textDecoder(column, zone));
  const builder = new BatchBuilder(schema);
  const roundTrip = (given) => {
    const out = new ByteWriter();
    writeTabSeparated(out, batchOfDatums(schema, given), columns, { zone });
    for (const line of out.take().toString().trimEnd().split('\n')) {
      for (const [i, field] of line.split('\t').entries()) {
        if (field === '\\N') builder.columns[i].null();
        else decoders[i](builder.columns[i], Buffer.from(field), 0, field.length);
      }
      builder.endRow(line.length);
    }
    assert.deepEqual(datumsOf(builder.take()), given);
  };
  fc.assert(fc.property(rows, roundTrip), { seed: 6, numRuns: 50 });
});

test('SQL Server is sent only the filters that it judges as Spark does', () => {
  const columns = [
    ['a]b', 'nvarchar(9)', '18', '0', '0'],
    ['price', 'decimal(9,2)', '5', '9', '2'],
    ['seen', 'datetime', '8', '23', '3'],
  ].map(columnOf);
  const conditions = new ConditionWriter(sqlServer, columns, zoneOf('UTC')).all([
    { kind: '=', column: 0, value: "o'k" },
    { kind: '<', column: 0, value: 'a' },
    { kind: '>', column: 1, value: -5n },
    { kind: '=', column: 2, value: 3000n },
  ]);
  assert.deepEqual(conditions, ["[a]]b] = N'o''k'", '[price] > -0.05']);
});

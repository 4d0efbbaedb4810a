import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SparkSession } from 'faisca';
import { accessTo } from '../databases/access.ts';
import { startMongodb } from '../servers/mongodb.ts';
import { startPostgres } from '../servers/postgres.ts';

export function databaseTests(url: string) {
  test('connectors run in Spark’s tasks, with pushdown, views and upserts', async (t) => {
    const postgres = await startPostgres();
    t.after(() => postgres.stop());
    const mongo = await startMongodb();
    t.after(() => mongo.stop());
    const spark = await SparkSession.builder.remote(url).create();
    t.after(() => spark.stop());
    const { read, write } = accessTo(postgres, spark);

    await postgres.run(
      "CREATE TABLE codes (id BIGINT PRIMARY KEY, raw TEXT); INSERT INTO codes VALUES (0, 'old'), (9, 'oops')",
    );
    await write(spark.range(0, 4, 1, 2).selectExpr('id', 'string(id * 10) AS raw'), 'codes', {
      mode: 'upsert',
      keys: 'id',
    });

    // The row with `oops` cannot be read in this type, so these succeed only if the database leaves it out.
    const strict = read('codes', { customSchema: 'raw DECIMAL(5,0)', predicates: ['id < 2', 'id >= 2'] });
    assert.deepEqual(await strict.where('id < 9').selectExpr('int(sum(raw)) AS total').collect(), [{ total: 60 }]);
    assert.deepEqual(await strict.selectExpr('max(id) AS last').collect(), [{ last: 9 }]);
    await assert.rejects(strict.collect(), { condition: 'CANNOT_READ_JDBC_VALUE' });

    const options = { format: 'mongodb', uri: mongo.uri, collection: 'codes' };
    await read('codes').write.save(undefined, options);
    await spark.sql(`CREATE TEMPORARY VIEW copied USING mongodb OPTIONS (uri '${mongo.uri}', collection 'codes')`);
    assert.deepEqual(await spark.sql('SELECT raw FROM copied WHERE id = 9').collect(), [{ raw: 'oops' }]);
  });
}

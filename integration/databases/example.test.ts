import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { faisca, folderWith } from '../../test/command.ts';
import { startMariadb } from '../servers/mariadb.ts';
import { startMongodb } from '../servers/mongodb.ts';

test('the example joins MongoDB and MySQL', async (t) => {
  const mysql = await startMariadb();
  t.after(() => mysql.stop());
  const mongo = await startMongodb();
  t.after(() => mongo.stop());
  Object.assign(process.env, {
    MYSQL_URL: `${mysql.url}?user=${mysql.user}&password=${mysql.password}`,
    MONGODB_URI: mongo.uri,
  });
  const { stderr, status } = await faisca(['submit', resolve('examples/databases/main.ts')], { cwd: folderWith() });
  assert.equal(status, 0, stderr);
  assert.deepEqual(await mysql.run('SELECT * FROM example_totals ORDER BY id'), [
    ['1', 'Ana', '31'],
    ['2', 'Rui', '4.5'],
  ]);
});

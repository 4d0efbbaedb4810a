import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faisca } from '../../test/command.ts';
import { tableOf } from '../../test/connectors/delta/tables.ts';
import { startPostgres } from '../servers/postgres.ts';

test('the example numbers a Delta table into a database', async (t) => {
  const server = await startPostgres();
  t.after(() => server.stop());
  const table = await tableOf(`FROM VALUES (1, 'ana', DATE '2024-03-01'), (2, 'rui', DATE '2024-01-01'),
    (3, 'ana', DATE '2024-02-01') AS t(id, customer, placed) SELECT *`);
  const args = ['submit', 'examples/delta-to-database/load.ts', table, `${server.url}?user=${server.user}`];
  const { status, stderr } = await faisca(args, { env: { DATABASE_PASSWORD: server.password } });
  assert.equal(status, 0, stderr);
  assert.deepEqual((await server.run('SELECT number FROM numbered_orders ORDER BY id')).flat(), ['2', '1', '1']);
});

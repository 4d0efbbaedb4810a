import assert from 'node:assert/strict';
import { test } from 'node:test';
import { accessTo } from '../../integration/databases/access.ts';
import { startPostgres } from '../../integration/servers/postgres.ts';
import { spark } from '../../test/session.ts';

const ROWS = 150_000;

test('a read of 1.5 GB keeps its order and its values in less memory than that', async (t) => {
  const server = await startPostgres();
  t.after(() => server.stop());
  const source = `(SELECT n, repeat(md5(n::text), 320) AS text, ARRAY[n / 4.0]::numeric(30,2)[] AS list FROM generate_series(1, ${ROWS}) n) q`;
  const rows = accessTo(server, spark)
    .read(source)
    .selectExpr('n', 'length(text) = 10240 AND list[0] * 4 = n AS whole');
  let expected = 1;
  for await (const { n, whole } of rows.toLocalIterator()) assert.ok(n === expected++ && whole);
  assert.equal(expected, ROWS + 1);
  const megabytes = process.resourceUsage().maxRSS >> 10;
  t.diagnostic(`${megabytes} MB at the peak`);
  assert.ok(megabytes < 1200);
});

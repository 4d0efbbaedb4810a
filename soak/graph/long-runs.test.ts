import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Graph } from 'faisca/graph';
import { spark } from '../../test/session.ts';

test('a message crosses a path of 500 edges, one round for each', async () => {
  const path = Graph.fromEdgeTuples(
    spark.sparkContext.range(0, 500, 1, 2).map((id) => [id, id + 1]),
    null,
  );
  const { vertices } = await path.shortestPaths([500]);
  assert.equal(await vertices.filter(([id, hops]) => hops.get(500) === 500 - id).count(), 501);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { clustersOf, sumClusters } from '../../src/ml/clustering/nearest.ts';
import { blockOf } from '../../src/ml/training/block.ts';

test('what k-means remembers of a block never changes a step', () => {
  const point = fc
    .array(fc.integer({ min: -9, max: 9 }), { minLength: 3, maxLength: 3 })
    .map((values) => new Float64Array(values));
  const property = fc.property(
    fc.array(point, { minLength: 30, maxLength: 60 }),
    fc.integer({ min: 1, max: 6 }),
    (points, k) => {
      const remembered = blockOf(points);
      let centers = points.slice(0, k);
      for (let step = 0; step < 8; step++) {
        const totals = sumClusters([remembered], centers);
        assert.deepEqual(totals, sumClusters([blockOf(points)], centers));
        centers = clustersOf(centers, totals).means;
      }
    },
  );
  fc.assert(property, { seed: 2, numRuns: 200 });
});

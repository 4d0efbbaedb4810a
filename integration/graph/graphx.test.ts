import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { GraphLoader } from 'faisca/graph';
import fc from 'fast-check';
import { sparkHome, sparkPython } from '../../scripts/python-env.js';
import { folderWith } from '../../test/command.ts';
import { spark } from '../../test/session.ts';

// Spark's own sample graph, and beside it a seeded one with loops, repeated edges and dead ends.
const followers = readFileSync(join(sparkHome(), 'data/graphx/followers.txt'), 'utf8');
const vertex = fc.noBias(fc.integer({ min: 7, max: 40 }));
const drawn = fc.sample(fc.tuple(vertex, vertex), { seed: 5, numRuns: 90 }).map((edge) => edge.join(' '));
const cwd = folderWith({ 'edges.txt': `${followers}\n${[...drawn, '50 51', '51 51'].join('\n')}\n` });
const edges = join(cwd, 'edges.txt');

execFileSync(
  sparkPython(),
  [resolve('bench/harness/scala_peer.py'), resolve('integration/graph/GraphXAnswers.scala'), edges],
  { cwd, stdio: 'pipe' },
);
const answers = readFileSync(join(cwd, 'answers.txt'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => line.split(' '));

const graph = GraphLoader.edgeListFile(spark.sparkContext, edges, { numEdgePartitions: 3 });
const algorithms = {
  staticPageRank: () => graph.staticPageRank(5),
  pageRank: () => graph.pageRank(0.02),
  staticPersonalizedPageRank: () => graph.staticPersonalizedPageRank(1, 5),
  personalizedPageRank: () => graph.personalizedPageRank(1, 0.02),
  connectedComponents: () => graph.connectedComponents(),
  twoRoundsOfComponents: () => graph.connectedComponents({ maxIterations: 2 }),
  stronglyConnectedComponents: () => graph.stronglyConnectedComponents(2),
  triangleCount: () => graph.triangleCount(),
  shortestPaths: async () => (await graph.shortestPaths([1])).mapVertices((_id, paths) => paths.get(1) ?? -1),
};

for (const [name, run] of Object.entries(algorithms)) {
  test(`${name} gives what GraphX gives`, async () => {
    const ours = await (await run()).vertices.collectAsMap();
    const theirs = answers.filter(([algorithm]) => algorithm === name);
    assert.equal(ours.size, theirs.length);
    for (const [, id, value] of theirs) {
      assert.ok(
        Math.abs(ours.get(Number(id)) - Number(value)) < 1e-9,
        `vertex ${id}: ${ours.get(Number(id))}, not ${value}`,
      );
    }
  });
}

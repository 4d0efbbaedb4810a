import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Graph, GraphLoader } from 'faisca/graph';
import fc from 'fast-check';
import { folderWith } from '../command.ts';
import { remote, spark } from '../session.ts';

const sc = spark.sparkContext;
const sorted = async (pairs) => (await pairs.collect()).sort((a, b) => a[0] - b[0]);
const valuesOf = async (graph) => (await sorted((await graph).vertices)).map(([, value]) => value);

const people = Graph.from(
  sc.parallelize(
    [
      [1, { name: 'Ana' }],
      [2, { name: 'Bia' }],
      [3, { name: 'Caio' }],
      [9, { name: 'Duda' }],
    ],
    2,
  ),
  sc.parallelize(
    [
      { srcId: 1, dstId: 2, attr: 7 },
      { srcId: 2, dstId: 3, attr: 1 },
      { srcId: 1, dstId: 3, attr: 9 },
      { srcId: 3, dstId: 4, attr: 2 },
    ],
    3,
  ),
  { name: 'nobody' },
);

test('a graph has the vertices that were given and those that edges name', async () => {
  assert.deepEqual([await people.numVertices(), await people.numEdges()], [5, 4]);
  const told = people.triplets.map((edge) => `${edge.srcAttr.name}>${edge.dstAttr.name}`);
  assert.deepEqual((await told.collect()).sort(), ['Ana>Bia', 'Ana>Caio', 'Bia>Caio', 'Caio>nobody']);
  assert.deepEqual(await sorted(people.inDegrees), [
    [2, 1],
    [3, 2],
    [4, 1],
  ]);
  assert.deepEqual(await sorted(people.reverse().outDegrees), [
    [2, 1],
    [3, 2],
    [4, 1],
  ]);
});

test('a subgraph keeps only edges between kept vertices', async () => {
  const part = people.subgraph({ vpred: (id) => id !== 2, epred: (edge) => edge.attr > 5 });
  assert.deepEqual(await part.edges.collect(), [{ srcId: 1, dstId: 3, attr: 9 }]);
  assert.equal(await part.numVertices(), 4);
});

test('messages are merged, and joined back onto the vertices', async () => {
  const weight = people
    .mapEdges((edge) => edge.attr * 10)
    .aggregateMessages(
      (edge) => edge.sendToDst(edge.attr),
      (a, b) => a + b,
    );
  assert.deepEqual(await valuesOf(people.outerJoinVertices(weight, (_id, _attr, sum) => sum)), [
    null,
    70,
    100,
    20,
    null,
  ]);
  const renamed = people.joinVertices(
    sc.parallelize([
      [4, 'Edu'],
      [77, 'x'],
    ]),
    (_id, _attr, name) => ({ name }),
  );
  assert.deepEqual((await valuesOf(renamed))[3], { name: 'Edu' });
});

test('a function that changes an attribute changes only its own copy', async () => {
  await people.mapVertices((_id, person) => Object.assign(person, { name: 'changed' })).vertices.count();
  assert.equal((await valuesOf(people))[0].name, 'Ana');
});

test('pregel finds weighted distances', async () => {
  const distances = people
    .mapVertices((id) => (id === 1 ? 0 : Infinity))
    .pregel(
      Infinity,
      (_id, known, offered) => Math.min(known, offered),
      (edge) => (edge.srcAttr + edge.attr < edge.dstAttr ? [[edge.dstId, edge.srcAttr + edge.attr]] : []),
      (a, b) => Math.min(a, b),
    );
  assert.deepEqual(await valuesOf(distances), [0, 7, 8, 10, Infinity]);
});

test('frames become a graph, with their other columns as attributes', async () => {
  const graph = Graph.fromDataFrames(
    spark.sql("SELECT 1L id, 'a' name"),
    spark.sql('SELECT 1 src, 2 dst, 0.5D weight'),
  );
  assert.deepEqual(await graph.triplets.collect(), [
    { srcId: 1, dstId: 2, attr: { weight: 0.5 }, srcAttr: { name: 'a' }, dstAttr: null },
  ]);
});

test('an edge list is read, and a bad line is named', { skip: remote }, async () => {
  const folder = folderWith({ 'good.txt': '# edges\r\n1\t2\r\n\r\n2 1\r\n1 2\r\n', 'bad.txt': '1,2\n' });
  const graph = GraphLoader.edgeListFile(sc, join(folder, 'good.txt'), { canonicalOrientation: true });
  assert.deepEqual(await graph.groupEdges((a, b) => a + b).edges.collect(), [{ srcId: 1, dstId: 2, attr: 3 }]);
  await assert.rejects(GraphLoader.edgeListFile(sc, join(folder, 'bad.txt')).numEdges(), /The line '1,2' of .*bad.txt/);
});

test('an id that is no whole number is refused, and an empty graph has no ranks', async () => {
  await assert.rejects(
    Graph.fromEdgeTuples(sc.parallelize([['a', 1]]), 0).numEdges(),
    /vertex id must be a whole number/,
  );
  assert.deepEqual(await valuesOf(Graph.fromEdgeTuples(sc.emptyRDD(), 0).staticPageRank(2)), []);
});

/** The number of edges from `start` to each vertex that it reaches. */
function hops(edges, start) {
  const found = new Map([[start, 0]]);
  for (const [vertex, distance] of found) {
    for (const [src, dst] of edges) if (src === vertex && !found.has(dst)) found.set(dst, distance + 1);
  }
  return found;
}

test('components, paths and triangles agree with a search of the plain edge list', async () => {
  const id = fc.constantFrom(-3, 0, 1, 2, 3, 4, 5, 2 ** 40);
  const property = fc.asyncProperty(
    fc.array(fc.tuple(id, id), { minLength: 6, maxLength: 14 }),
    fc.integer({ min: 1, max: 3 }),
    async (edges, slices) => {
      const graph = Graph.fromEdgeTuples(sc.parallelize(edges, slices), null);
      const ids = [...new Set(edges.flat())].sort((a, b) => a - b);
      const bothWays = [...edges, ...edges.map(([src, dst]) => [dst, src])];
      const linked = (a, b) => a !== b && bothWays.some(([src, dst]) => src === a && dst === b);
      assert.deepEqual(
        await valuesOf(graph.connectedComponents()),
        ids.map((v) => Math.min(...hops(bothWays, v).keys())),
      );
      assert.deepEqual(
        await valuesOf(graph.stronglyConnectedComponents()),
        ids.map((v) => ids.find((other) => hops(edges, v).has(other) && hops(edges, other).has(v))),
      );
      assert.deepEqual(
        await valuesOf(graph.shortestPaths([1, 2])),
        ids.map((v) => new Map([...hops(edges, v)].filter(([to]) => to === 1 || to === 2))),
      );
      assert.deepEqual(
        await valuesOf(graph.triangleCount()),
        ids.map(
          (v) => ids.flatMap((a) => ids.filter((b) => a < b && linked(v, a) && linked(v, b) && linked(a, b))).length,
        ),
      );
    },
  );
  await fc.assert(property, { seed: 3, numRuns: remote ? 1 : 6 });
});

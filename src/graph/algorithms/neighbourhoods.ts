/** The algorithms whose messages are collections: shortest paths, label propagation and triangles. */
import type { RunOptions } from '../../engine/engine.ts';
import { allPresent, tabulate, type Values, type VertexId } from '../blocks.ts';
import { exchange, runPregel } from '../pregel.ts';
import { type Blocks, type Layout, zipBlocks } from '../topology.ts';

export function append<T>(a: T[], b: readonly T[]): T[] {
  for (const element of b) a.push(element);
  return a;
}

function nearer(a: readonly number[], b: readonly number[]): number[] {
  return a.map((distance, i) => Math.min(distance, b[i]));
}

/** `vertexValues` are the ids. */
export async function shortestPaths<E>(
  layout: Layout<VertexId, E>,
  landmarks: readonly VertexId[],
  { signal }: RunOptions,
): Promise<Blocks<Values<Map<VertexId, number>>>> {
  const vertexValues = zipBlocks([layout.vertexValues], (ids) =>
    tabulate(ids.length, (i) => landmarks.map((landmark): number => (landmark === ids[i] ? 0 : Infinity))),
  );
  const distances = await runPregel<number[], E, number[]>(
    { ...layout, vertexValues },
    {
      limit: Infinity,
      signal,
      direction: 'In',
      send: (edge) =>
        edge.dstAttr.some((distance, i) => distance + 1 < edge.srcAttr[i]) &&
        edge.sendToSrc(edge.dstAttr.map((distance) => distance + 1)),
      merge: nearer,
      receive: (_id, old, offered) => nearer(old, offered),
    },
  );
  return zipBlocks([distances], (all) =>
    tabulate(
      all.length,
      (i) =>
        new Map(
          landmarks.map((landmark, k) => [landmark, all[i][k]] as const).filter(([, distance]) => distance < Infinity),
        ),
    ),
  );
}

/** Of several that are as common, the lowest. */
function commonest(labels: readonly number[]): number {
  const sorted = new Float64Array(labels).sort();
  let [best, most] = [sorted[0], 0];
  for (let start = 0, end = 1; end <= sorted.length; end++) {
    if (sorted[end] === sorted[start]) continue;
    if (end - start > most) [best, most] = [sorted[start], end - start];
    start = end;
  }
  return best;
}

/** `vertexValues` are the first labels. */
export function propagateLabels<E>(
  layout: Layout<VertexId, E>,
  limit: number,
  { signal }: RunOptions,
): Promise<Blocks<Values<VertexId>>> {
  return runPregel<VertexId, E, VertexId[]>(layout, {
    limit,
    signal,
    direction: 'Either',
    send: (edge) => {
      edge.sendToSrc([edge.dstAttr]);
      edge.sendToDst([edge.srcAttr]);
    },
    merge: append,
    receive: (_id, _old, labels) => commonest(labels),
  });
}

/** How many ids two sorted lists share. The longer is searched, so that a hub does not cost its whole degree for each edge. */
function countShared(a: Float64Array, b: Float64Array): number {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  let [shared, low] = [0, 0];
  for (const id of short) {
    for (let high = long.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (long[middle] < id) low = middle + 1;
      else high = middle;
    }
    if (long[low] === id) shared++;
  }
  return shared;
}

/** The graph must have each pair of neighbours once, and no loops. */
export function countTriangles<E>(layout: Layout<unknown, E>): Blocks<Values<number>> {
  const everyone = zipBlocks([layout.vertexValues], (values) => allPresent(values));
  const neighbours = exchange<unknown, E, VertexId[]>(layout, everyone, {
    direction: 'Either',
    send: (edge) => {
      edge.sendToSrc([edge.dstId]);
      edge.sendToDst([edge.srcId]);
    },
    merge: append,
  });
  const sorted = zipBlocks([neighbours], ({ values, present }) =>
    allPresent(tabulate(present.length, (i) => new Float64Array(present[i] === 1 ? values[i] : []).sort())),
  );
  const counts = exchange<Float64Array, E, number>(layout, sorted, {
    direction: 'Either',
    send: (edge) => {
      const shared = countShared(edge.srcAttr, edge.dstAttr);
      edge.sendToSrc(shared);
      edge.sendToDst(shared);
    },
    merge: (a, b) => a + b,
  });
  // Two edges of each triangle meet at a vertex.
  return zipBlocks([counts], ({ values }) => tabulate(values.length, (i) => values[i] / 2));
}

import { Graph } from 'faisca/graph';
import { startFaisca } from '../harness/faisca.ts';
import type { Contestant, Options } from '../harness/workload.ts';

interface Size {
  readonly vertices: number;
  readonly edges: number;
}

export async function graphSize({ scale }: Options): Promise<Size> {
  return { vertices: Math.round(5e5 * scale), edges: Math.round(5e6 * scale) };
}

/** Builds the graph of ScalaPeer.randomGraph and runs `algorithm` on it, both within the timed step. */
export function onRandomGraph(algorithm: (graph: Graph<null, number>) => Promise<number>): Contestant<Size> {
  return async ({ vertices, edges }) => {
    const sc = (await startFaisca()).sparkContext;
    const scatter = (x: number): number => (((x * 48271) % 2147483647) * 48271) % 2147483647;
    const run = (): Promise<number> => {
      const tuples = sc
        .range(0, edges, 1, 4)
        .map((i) => [scatter(i) % vertices, (scatter(scatter(i)) % vertices) >> (i % 3)]);
      return algorithm(Graph.fromEdgeTuples(tuples, null));
    };
    return [{ name: 'count', run }];
  };
}
